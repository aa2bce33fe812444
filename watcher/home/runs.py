"""Which sessions a live `segue run` looks after, so that a standing order leaves them to it."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Protocol

import msgspec
from msgspec import Struct

from converters.agents.contract import Owner
from converters.agents.records import Wanted
from converters.errors import SegueError
from converters.support import files, jsonl, processes
from watcher.home import paths

_CLAIM = "claim.json"


class _Session(Protocol):
    @property
    def key(self) -> str: ...

    @property
    def owner(self) -> Owner | None: ...


class Claim(Struct, frozen=True):
    version: int = 1
    sessions: frozenset[str] = frozenset()
    pids: frozenset[int] = frozenset()  # of its agent, which may have opened a session a moment ago
    # How the run was asked for, so that the evening's check can tell what it will do.
    first: str = ""
    then: tuple[str, ...] | None = None
    allow: Wanted | None = None
    headless: bool = False


def is_supervised(status: _Session) -> bool:
    return claim_on(status) is not None


def claim_on(status: _Session) -> Claim | None:
    for folder in filter(_is_live, _folders()):
        claim = jsonl.document(folder / _CLAIM, Claim) or Claim()
        owner = status.owner
        if status.key in claim.sessions or (owner and owner.sole and owner.pid in claim.pids):
            return claim
    return None


@contextmanager
def own_folder() -> Iterator[Path]:
    """This process's, for its claim and its agents' notes. Those of runs that were killed are cleared away."""
    folder = _root() / f"{os.getpid()}-{processes.identity(os.getpid())}"
    for other in _folders():
        if not _is_live(other):
            _remove(other)
    with suppress(SegueError), files.private_folder(folder):  # a full disk must not keep the agent shut
        pass
    try:
        yield folder
    finally:
        _remove(folder)


def claim(folder: Path, wanted: Claim) -> None:
    files.publish(folder / _CLAIM, [msgspec.json.encode(wanted)], overwrite=True)


def _remove(folder: Path) -> None:
    with suppress(OSError):
        for entry in files.entries(folder):
            Path(entry).unlink()
        folder.rmdir()


def _root() -> Path:
    return paths.state_folder() / "runs"


def _folders() -> list[Path]:
    return [Path(entry) for entry in files.entries(_root())]


def _is_live(folder: Path) -> bool:
    pid, _, identity = folder.name.partition("-")
    return pid.isdecimal() and processes.identity(int(pid)) == identity
