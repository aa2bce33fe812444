"""Which agents Segue has started and are still running. An agent itself may take many seconds to show that."""

import os
import time
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

import msgspec
from msgspec import Struct

from converters.errors import SegueError
from converters.support import files, jsonl, processes
from watcher.home import paths

_STARTING = 20  # seconds that a terminal and a login shell may take
_TICKET = ".ticket"  # a file that only one process can remove
_KEPT = 30 * 86400


class Started(Struct, frozen=True):
    at: float
    pid: int | None = None  # of the agent, or of the Segue that waits for it; None until either runs
    identity: str | None = None  # of that process; until then, of the announcer
    announcer: int | None = None

    @property
    def alive(self) -> bool:
        if self.pid is None:
            # If the announcer has died, the ticket still keeps its launch and a new one from both being made.
            under_way = self.announcer is not None and processes.identity(self.announcer) == self.identity
            return under_way and 0 <= time.time() - self.at < _STARTING
        # One that ended before it was noted has no identity.
        return self.identity is not None and processes.identity(self.pid) == self.identity


def file_of(name: str) -> Path:
    """`name` is a handoff's id, or the key of a session that is opened again."""
    return paths.state_folder() / "launches" / f"{quote(name, safe='')}.json"


def find(name: str) -> Started | None:
    return jsonl.document(file_of(name), Started)


def is_open(name: str) -> bool:
    launch = find(name)
    return launch is not None and launch.alive


def announce(name: str) -> None:
    """Before the handoff's lock is let go, so that a second click cannot start a second agent."""
    path = file_of(name)
    for entry in files.entries(path.parent):
        with suppress(OSError):
            if time.time() - entry.stat().st_mtime > _KEPT:
                Path(entry).unlink()
    _write(path, Started(time.time(), None, processes.identity(os.getpid()), os.getpid()))
    with suppress(OSError):
        path.with_suffix(_TICKET).touch(0o600)


def claim(path: Path) -> bool:
    """For a new terminal, just before it becomes the agent. A launch that was withdrawn or made elsewhere fails."""
    try:
        path.with_suffix(_TICKET).unlink()
    except FileNotFoundError:
        return False
    running(path)
    return True


def running(path: Path, pid: int | None = None) -> None:
    """Note the process that the launch has become: by default, this one."""
    pid = pid or os.getpid()
    _write(path, Started(time.time(), pid, processes.identity(pid)))


def withdraw(name: str) -> None:
    with suppress(SegueError):
        files.delete(file_of(name).with_suffix(_TICKET))
        files.delete(file_of(name))


def _write(path: Path, launch: Started) -> None:
    with suppress(SegueError):  # the agent's own sign of life follows soon
        files.publish(path, [msgspec.json.encode(launch)], overwrite=True)
