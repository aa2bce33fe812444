"""How `segue run` puts each event, to a person and to a script."""

import time
from collections import Counter
from collections.abc import Iterator
from typing import Any

from converters.support.times import stamp
from converters.text import is_plain_word, one_line
from tray import words
from tray.words import events, verdicts
from watcher.handoff.cautions import NotHeld
from watcher.handoff.refusals import Refusal
from watcher.handoff.steps import Placement
from watcher.run.front import Event
from watcher.settings.catalog import Catalog

_REASONS = {"nowhere": "no-target", "too-many": "max-handoffs"}  # as scripts know them


def sentences(event: Event, catalog: Catalog) -> Iterator[str]:
    yield _sentence(event, catalog)
    yield from _warnings(event, catalog)
    if event.denied:
        counts = Counter(one_line(tool, 40) for tool in event.denied)
        tools = ", ".join(tool if count == 1 else f"{tool} ({count})" for tool, count in counts.items())
        were = words.counted(len(event.denied), "call was", "calls were")
        yield f"{were} denied, so the work may be incomplete: {tools}. --allow sets the level."
    if event.kind == "gave-up" and event.status and is_plain_word(event.status.key):
        yield f"To go on yourself:\n  segue resume {event.status.key}"


def _sentence(event: Event, catalog: Catalog) -> str:
    name, target = catalog.name(event.label), catalog.name(event.to)
    when = words.at(event.until, time.time()) if event.until else ""
    match event.kind:
        case "started":
            return f"Started {name}."
        case "interrupted":
            happened = words.event(event.status.reason) if event.status else "stopped"
            return f"{name} {happened}. It resets {when}." if when else f"{name} {happened}."
        case "failed":
            return f"Passing over {target}. {_why(event, catalog)}"
        case "countdown":
            return events.countdown(name, (event.until or 0) - time.time())
        case "deferred" if event.reason in events.WAITS:
            return events.WAITS[event.reason].format(to=target, until=when)
        case "deferred":
            return f"Waiting for {target}'s limit to reset, {when}."
        case "handoff":
            return f"Continuing in {target}."
        case "resumed":
            return f"Continuing in {name}, in the same session."
        case "finished":
            return f"{name} finished."
        case "gave-up":
            return _why(event, catalog)


def _why(event: Event, catalog: Catalog) -> str:
    if event.told and isinstance(event.told.result, Refusal):
        return verdicts.problem(event.told.result, catalog)
    why = event.detail or events.why(event.reason)
    return why[:1].upper() + why[1:]


def _reason(event: Event) -> str | None:
    if event.kind == "deferred" and event.reason not in events.WAITS:
        return "reset"
    if event.kind == "gave-up" and event.told and isinstance(event.told.result, Refusal):
        return "refused"
    if event.reason == "no-progress" and event.status and event.status.reason != "usage-limit":
        return "no-target"
    return _REASONS.get(event.reason, event.reason) or None


def _warnings(event: Event, catalog: Catalog) -> list[str]:
    if event.kind == "resumed" and event.detail:
        return [verdicts.warning(NotHeld(event.label, event.detail), catalog)]
    placed = event.told and event.told.result
    return (
        [verdicts.warning(one, catalog) for one in placed.cautions] if isinstance(placed, Placement) else []
    )


def as_json(event: Event, catalog: Catalog) -> dict[str, Any]:
    return {
        "event": event.kind,
        "at": stamp(time.time()),
        "agent": event.label,
        "session": event.status.key if event.status else None,
        "to": event.to or None,
        "reason": _reason(event),
        "until": stamp(event.until) if event.until else None,
        "message": _sentence(event, catalog),
        "warnings": _warnings(event, catalog),
        "answer": event.answer if event.kind == "finished" else None,
        "denied": list(event.denied),
    }
