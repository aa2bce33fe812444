"""Finding a store's sessions. A missing store is empty; one that cannot be read is an error."""

import errno
import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from converters.agents.records import Glance, Ref, Store, file_ref
from converters.errors import SegueError
from converters.support import files

_LARGEST_STUB = 1 << 16  # bytes
_ABSENT = (errno.ENOENT, errno.ENOTDIR, errno.ELOOP, errno.ENAMETOOLONG, errno.EINVAL)


def _unreadable(path: Path | str, error: OSError) -> SegueError | None:
    if error.errno in _ABSENT:
        return None
    return SegueError(f"Cannot read {path}: {error.strerror}.", "Check its permissions, and its folder's.")


def is_file(path: Path | str) -> bool:
    """Raises where that cannot be told. It opens nothing, since closing a database drops SQLite's locks."""
    try:
        os.stat(path)  # noqa: PTH116 (thousands at a time)
    except OSError as error:
        if trouble := _unreadable(path, error):
            raise trouble from error
    return files.fingerprint(path) is not None


def entries(folder: Path | str) -> list[os.DirEntry[str]]:
    """None if the folder is missing. Raises if it cannot be read."""
    try:
        with os.scandir(folder) as found:
            return list(found)
    except OSError as error:
        if trouble := _unreadable(folder, error):
            raise trouble from error
        return []


class Listing:
    """Gathers sessions that are files.

    One unreadable folder, as a run under sudo leaves, must not hide the others. So trouble is raised only
    when nothing was found, which is always so when the session asked for lies in that folder.
    """

    def __init__(self, store: Store, prefix: str) -> None:
        self.prefix = prefix
        self._store = store
        self._found: dict[str, Ref] = {}
        self._copies: dict[str, list[Ref]] = {}  # of the few that were found more than once
        self._trouble: SegueError | None = None

    def entries(self, folder: Path | str) -> list[os.DirEntry[str]]:
        try:
            return entries(folder)
        except SegueError as error:
            self._trouble = error
            return []

    def add(self, session_id: str | None, path: str) -> bool:
        """Whether the file is a wanted session. Give no id for a file that did not yield one."""
        if session_id and not session_id.startswith(self.prefix):
            return False
        if session_id and (ref := file_ref(self._store, session_id, path)):
            if (first := self._found.setdefault(session_id, ref)) is not ref:
                self._copies.setdefault(session_id, [first]).append(ref)
            return True
        try:
            with suppress(SegueError, ValueError):  # not a regular file, and so no session
                files.open_regular(path).close()
        except OSError as error:
            self._trouble = _unreadable(path, error) or self._trouble
        return False

    def newest(self, rank: Callable[[Ref], Any] = lambda ref: ref.modified) -> list[Ref]:
        """Each session once: moving a project, an import and a migration all leave copies behind."""
        if self._trouble and not self._found:
            raise self._trouble
        for session_id, copies in self._copies.items():
            self._found[session_id] = max(copies, key=rank)
        return list(self._found.values())


def is_stub(ref: Ref, probe: Callable[[Ref], Glance]) -> bool:
    """Whether a file holds no conversation, and so must not stand for a copy that does."""
    try:
        return ref.path.stat().st_size < _LARGEST_STUB and probe(ref).ending == "empty"
    except (OSError, SegueError):
        return True


def remove_file(ref: Ref, folders: int = 0) -> None:
    """Also as many of the folders above it as are named, if that leaves them empty."""
    files.delete(ref.path)
    with suppress(OSError):
        for folder in ref.path.parents[:folders]:
            folder.rmdir()
