"""How other Segue processes learn how the leading watcher is."""

import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from converters.errors import SegueError
from converters.support import files, jsonl, processes
from watcher.home import paths, wakeup

EVERY = 600  # seconds, so that a watcher which dies shows about when
_SPANS = 50
_EVENT_PATIENCE = 1.5  # seconds


class Heartbeat(Struct, frozen=True):
    pid: int
    identity: str | None
    at: float
    poked_by_event: bool  # whether the poke that it answers came as a file event
    sessions: int
    polled: list[str]  # folders that cannot be watched
    last_event_at: float | None
    last_error: str
    trouble: str = ""  # what keeps it from saving its records just now
    spans: list[tuple[float, float]] = []  # in which a watcher has led, the latest last


def _heartbeat_file() -> Path:
    return paths.state_folder() / "watcher.json"


def beat(heartbeat: Heartbeat) -> None:
    before, start = last(), heartbeat.at
    spans = before.spans[-_SPANS:] if before else []
    if spans and before and (before.pid, before.identity) == (heartbeat.pid, heartbeat.identity):
        start = spans.pop()[0]
    heartbeat = replace(heartbeat, spans=[*spans, (start, heartbeat.at)])
    with suppress(SegueError):
        files.publish(_heartbeat_file(), [msgspec.json.encode(heartbeat)], overwrite=True)


def last() -> Heartbeat | None:
    return jsonl.document(_heartbeat_file(), Heartbeat)


def of_live_watcher() -> Heartbeat | None:
    found = last()
    return found if found and processes.identity(found.pid) == found.identity else None


def gaps(since: float, moments: Sequence[float]) -> list[tuple[float, float]]:
    """The times with no watcher that hold one of the moments, or that last until now."""
    found, now, is_alive = last(), time.time(), of_live_watcher() is not None
    spans = found.spans if found else []
    starts = [since, *(max(end, since) for _, end in spans)]
    ends = [*(start for start, _ in spans), *[now] * (not is_alive)]
    between = zip(starts, ends, strict=False)
    return [(a, b) for a, b in between if b == now or any(a < moment < b for moment in moments)]


def ask(seconds: float = 5) -> tuple[Heartbeat | None, bool]:
    """The heartbeat of a watcher that is alive, and whether it answered a poke."""
    before = of_live_watcher()
    if before is None:
        return None, False
    wakeup.poke()
    deadline = time.monotonic() + seconds
    while (heartbeat := last()) == before and time.monotonic() < deadline:
        time.sleep(0.05)
    # File events come in batches, so the watcher may have seen the poke before its event.
    deadline = min(deadline, time.monotonic() + _EVENT_PATIENCE)
    while heartbeat and not heartbeat.poked_by_event and time.monotonic() < deadline:
        time.sleep(0.05)
        heartbeat = last()
    return heartbeat, heartbeat != before
