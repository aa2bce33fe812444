"""A task's checkpoints as they are stored: a numbered list for each, beside the contents that git lacks."""

import json
import shutil
import time
from contextlib import suppress
from hashlib import sha256
from pathlib import Path, PurePosixPath
from typing import Literal

import msgspec
from msgspec import Struct

from converters.errors import SegueError
from converters.support import files
from watcher.home import paths

FORMAT = 1
KEPT_DAYS = 30  # after a task's latest checkpoint

Why = Literal["handoff", "resumed", "turn-end", "restore"]
LeftOut = Literal["size", "unreadable", "worktree", "store"]


class File(Struct, frozen=True, array_like=True):
    mode: int
    size: int
    changed_ns: int
    modified_ns: int
    blob: str = ""


class Repository(Struct, frozen=True):
    objects: str  # its folder of them
    commit: str | None
    branch: str | None


class Tree(Struct, frozen=True, kw_only=True):
    """A work tree, as what each repository in it has committed and the files that differ from that."""

    root: str
    at: float
    repositories: dict[str, Repository]  # by their paths, which are empty or end with a slash
    files: dict[str, File | None]  # None where one is deleted
    ignored: frozenset[str]  # files and folders. Of these, it knows only what `files` has
    left_out: dict[str, LeftOut]

    @property
    def commit(self) -> str | None:
        return self.repositories[""].commit if "" in self.repositories else None

    @property
    def branch(self) -> str | None:
        return self.repositories[""].branch if "" in self.repositories else None


class Checkpoint(Struct, frozen=True, kw_only=True):
    version: int
    number: int
    why: Why
    agent: str  # the one that starts here, or whose turn has ended
    tree: Tree

    @property
    def starts_work(self) -> bool:
        return self.why in ("handoff", "resumed")


def is_under(path: str, others: frozenset[str] | dict[str, LeftOut]) -> bool:
    return bool(others) and (path in others or any(str(up) in others for up in PurePosixPath(path).parents))


def folder_of(task: str) -> Path:
    return paths.checkpoints_folder() / sha256(task.encode(errors="replace")).hexdigest()[:24]


def checkpoints(task: str) -> list[Checkpoint]:
    """Oldest first."""
    found = [_load(file) for file in folder_of(task).glob("*.json")]
    return sorted(found, key=lambda checkpoint: checkpoint.number)


def _load(file: Path) -> Checkpoint:
    # The standard library's JSON, since a file's name need not be UTF-8.
    with files.reading(file), suppress(ValueError, msgspec.ValidationError):
        if (found := msgspec.convert(json.loads(file.read_bytes()), Checkpoint)).version <= FORMAT:
            return found
    raise SegueError(
        f"The checkpoint {file} is damaged, or is from a newer Segue.", "Upgrade Segue, or delete that file."
    )


def save(task: str, checkpoint: Checkpoint) -> None:
    text = json.dumps(msgspec.to_builtins(checkpoint))
    files.publish(folder_of(task) / f"{checkpoint.number}.json", [text.encode()], overwrite=True)


def remove(task: str, checkpoint: Checkpoint) -> None:
    files.delete(folder_of(task) / f"{checkpoint.number}.json")


def expire() -> None:
    for entry in files.entries(paths.checkpoints_folder()):
        saved = [*(file for file in files.entries(entry.path) if file.name.endswith(".json"))] or [entry]
        with suppress(OSError):
            if time.time() - max(file.stat().st_mtime for file in saved) > KEPT_DAYS * 86400:
                shutil.rmtree(entry)
