"""The log that all OpenCode processes share. It alone shows a request that failed and waits to be retried."""

import io
import re
from pathlib import Path
from typing import BinaryIO

from msgspec import Struct

from converters.errors import SegueError
from converters.support import files
from converters.support.times import epoch

_WINDOW = 1 << 20  # bytes read from the moment of the request, so that the answer holds as the log grows
_STEP = 1 << 12
_TIME = rb"(?m)^timestamp=(\S+)"
_ERROR = r' error\.error=("(?:[^"\\]|\\.)*|\S*)'


class Retry(Struct, frozen=True):
    failures: int
    message: str
    at: float  # of the last failure
    asleep: bool  # no attempt has started since


def retry(path: Path, session_id: str, since: float) -> Retry | None:
    """The failures of the request that a session began at this time."""
    try:
        with files.open_regular(path) as file:
            file.seek(_offset(file, since))
            lines = file.read(_WINDOW)
    except (OSError, SegueError):
        return None
    found = None
    mark, end = f" session.id={session_id} small=false ".encode(), 0  # `small` requests are for titles
    while (hit := lines.find(mark, end)) >= 0 and (end := lines.find(b"\n", hit)) >= 0:
        head = lines[lines.rfind(b"\n", 0, hit) + 1 : hit]
        if (at := _time(head)) is None or at < since:
            continue
        if b' message="stream error" ' in head:
            found = Retry(found.failures + 1 if found else 1, _message(lines[hit:end]), at, True)
        elif found and b" message=stream " in head:
            found = Retry(found.failures, found.message, found.at, False)
    return found


def _message(line: bytes) -> str:
    match = re.search(_ERROR, line[:4000].decode(errors="replace"))
    return re.sub(r"^AI_\w+: ", "", match[1].removeprefix('"').replace('\\"', '"')) if match else ""


def _time(lines: bytes) -> float | None:
    match = re.search(_TIME, lines)
    return epoch(match[1].decode(errors="replace")) if match else None


def _offset(file: BinaryIO, moment: float) -> int:
    """A place shortly before the first line of that moment. The log is never rotated."""
    low, high = 0, file.seek(0, io.SEEK_END)
    while high - low > _STEP:
        middle = file.seek((low + high) // 2)
        at = _time(file.read(_STEP)) or _time(file.read(_STEP * 32))
        low, high = (middle, high) if at and at < moment else (low, middle)
    return low
