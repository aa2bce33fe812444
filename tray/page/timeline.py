"""Each task as a lane: who worked, who waited, and each limit and reset."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

from tray import words
from watcher.handoff.report import TaskReport
from watcher.settings.catalog import Catalog

_TICKS = 4


def of(tasks: Sequence[TaskReport], catalog: Catalog, since: float, now: float) -> dict[str, Any]:
    """Places are in per cent of the width."""
    moments = [at for task in tasks for at in (task.status.updated_at, *(e.at for e in task.entries))]
    first, last = max(min(moments, default=now), since), max(moments, default=now)
    last = now if any(task.status.state != "finished" for task in tasks) else last
    margin = max((last - first) / 8, 30)
    start, span = first - margin, last - first + 2 * margin

    def place(moment: float) -> float:
        return round(min(max((moment - start) / span, 0), 1) * 100, 2)

    colours: dict[str, int] = {}
    lanes = []
    for task in tasks:
        bars = [
            {"left": place(a), "width": place(b) - place(a), "name": catalog.name(who) if who else "waiting"}
            | {"colour": colours.setdefault(who, len(colours) % 4) if who else None}
            | {"when": f"{words.clock(a, now)} to {words.clock(b, now)}"}
            for (a, who), (b, _) in pairwise(_turns(task, start, now))
        ]
        stops = [entry for entry in task.entries if entry.kind == "interrupted"]
        marks = [("stop", e.at, f"{catalog.name(e.agent)} {words.event(e.reason)}") for e in stops]
        marks += [  # no watcher saw these stop
            ("stop", e.at, f"It was handed on after {catalog.name(e.agent)} {words.event(e.reason)},")
            for e in task.entries
            if (e.kind, e.reason) == ("handoff", "usage-limit") and all(e.mark != stop.mark for stop in stops)
        ]
        marks += [("reset", e.until, f"{catalog.name(e.agent)}'s limit reset") for e in stops if e.until]
        lanes.append(
            {
                "bars": bars,
                "marks": [
                    {"kind": kind, "left": place(at), "text": f"{text} {words.at(at, now)}"}
                    for kind, at, text in marks
                    if at <= min(start + span, now)
                ],
            }
        )
    return {
        "lanes": lanes,
        "ticks": [words.clock(start + span * step / _TICKS, last) for step in range(_TICKS + 1)],
        "agents": [(catalog.name(label), colour) for label, colour in colours.items()],
    }


def _turns(task: TaskReport, start: float, now: float) -> Iterator[tuple[float, str]]:
    """Each moment at which somebody took over, or nobody did; and then the end."""
    status, woke = task.status, None
    yield start, task.entries[0].agent if task.entries else status.label
    for entry in task.entries:
        if entry.kind in ("handoff", "resumed"):
            woke = None
            yield entry.at, entry.to
        elif entry.kind == "interrupted":
            yield from [woke] if woke and woke[0] < entry.at else ()
            woke = min(entry.until or entry.at, status.updated_at), entry.agent
            yield entry.at, ""
    if woke and status.state != "interrupted":  # it went on by itself
        yield woke
    if status.state in ("waiting", "ready"):
        yield status.updated_at, ""
    yield status.updated_at if status.state == "finished" else now, ""
