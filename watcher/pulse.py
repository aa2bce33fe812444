"""How other Segue processes wake a running watcher, and learn how it is."""

import time
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec import Struct

from converters.errors import SegueError
from converters.support import files, jsonl, processes
from watcher import places


class Pulse(Struct, frozen=True):
    pid: int
    identity: str | None
    at: float
    poked_by_event: bool  # whether the poke that it answers came as a file event
    sessions: int
    polled: list[str]  # folders that cannot be watched
    last_event_at: float | None
    last_error: str


def poke_file() -> Path:
    return places.state_folder() / "signals" / "poke"


def _pulse_file() -> Path:
    return places.state_folder() / "watcher.json"


def poke() -> None:
    """Have any watcher read the records again. If none has ever run, there is no folder and nothing to do."""
    with suppress(OSError):
        poke_file().write_text(repr(time.time()), encoding="ascii")


def beat(pulse: Pulse) -> None:
    with suppress(SegueError):
        files.publish(_pulse_file(), [msgspec.json.encode(pulse)], overwrite=True)


def last() -> Pulse | None:
    return jsonl.document(_pulse_file(), Pulse)


def ask(seconds: float = 5) -> tuple[Pulse | None, bool]:
    """The pulse of a watcher that is alive, and whether it answered a poke."""
    before = last()
    if before is None or processes.identity(before.pid) != before.identity:
        return None, False
    poke()
    deadline = time.monotonic() + seconds
    while (pulse := last()) == before and time.monotonic() < deadline:
        time.sleep(0.05)
    return pulse, pulse != before
