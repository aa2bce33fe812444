"""Reading only what is appended to a working session, to tell whether its turn plainly goes on.

A probe costs too much to make at every write, so the agent's `steps.py` says which lines leave the turn open.
"""

import os
from collections.abc import Callable

from converters.agents.kit.steps import Steps
from converters.errors import SegueError
from converters.support import files

_OVERLAP = 128  # bytes that are read again, to see that the file was appended to and not rewritten
_MOST = 1 << 20  # bytes that are read at once, or held for calls that have not returned


class Follower:
    """It begins at the file's end. Once `plain` is False it stays so, until the caller has looked and resets it."""

    def __init__(self, location: str, steps: Steps) -> None:
        self.location, self.steps = location, steps
        self.plain = True
        self._inode = self.offset = -1
        self._last = b""  # what lies just before the offset
        self._awaited: set[str] = set()
        self._lines: list[bytes] = []  # from the first of the calls that are running
        self._may_edit = False
        self._appended()

    def advance(self, edited: Callable[[list[bytes]], None]) -> bool:
        """Read on, and return `plain`. `edited` is given the lines of calls that may have changed a file."""
        appended = self._appended()
        if appended is None:
            self._lose_track()
            return False
        *lines, torn = appended.split(b"\n")
        for line in lines:
            self._take(line, edited)
        # The rest of a torn line will be no step either.
        if torn or sum(map(len, self._lines)) > _MOST:
            self._lose_track()
        return self.plain

    def _take(self, line: bytes, edited: Callable[[list[bytes]], None]) -> None:
        step = self.steps.of_line(line)
        # What a result means can depend on its call, and on the other results of that reply.
        if step is None or not self._awaited.issuperset(step.answers):
            self._lose_track()
            return
        self._awaited.update(step.calls)
        if step.may_edit and not self._awaited:
            self._lose_track()
            return
        self._awaited.difference_update(step.answers)
        self._lines.append(line)
        self._may_edit |= step.may_edit
        if self._may_edit and step.answers:
            edited(list(self._lines))
        if not self._awaited:
            self._lines, self._may_edit = [], False

    def _lose_track(self) -> None:
        self.plain = False
        self._awaited, self._lines, self._may_edit = set(), [], False

    def _appended(self) -> bytes | None:
        """None unless the file has only grown, and by little. Either way the next call begins at its end."""
        try:
            descriptor, status = files.regular_descriptor(self.location)
            try:
                grown = status.st_ino == self._inode and 0 <= status.st_size - self.offset <= _MOST
                start = self.offset - len(self._last) if grown else max(status.st_size - _OVERLAP, 0)
                os.lseek(descriptor, start, os.SEEK_SET)
                data = os.read(descriptor, status.st_size - start)
            finally:
                os.close(descriptor)
        except (OSError, SegueError):
            self._inode = -1
            return None
        before = self._last
        self._inode, self.offset, self._last = status.st_ino, start + len(data), data[-_OVERLAP:]
        return data[len(before) :] if grown and data.startswith(before) else None
