"""JSON lines as they are found on people's disks, and as agents want them written.

Readers pass a msgspec type for a record, so that fields they do not name are skipped and cost little.
"""

import io
import re
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cache, partial
from itertools import islice
from pathlib import Path
from typing import Any, BinaryIO, TypeVar

import msgspec

from converters.errors import SegueError
from converters.support import files

T = TypeVar("T")
Place = int  # a line's offset and length, and a record's number on it, packed: a reader may hold a million

MAX_LINE = 128 << 20
MAX_IN_MEMORY = 512 << 20  # for UTF-16 and single-document files, which are not streamed
_COMPRESSED_TAIL = 2000  # lines
_MOST_PIECES = 100_000  # lines of one split record
_OPENS_RECORD = rb'[\0\s\xef\xbb\xbf]*\{\s*"'  # never inside a string, where a quote is escaped
_ZSTANDARD = b"\x28\xb5\x2f\xfd"
_ENCODER = msgspec.json.Encoder()
_decoder: Callable[[Any], msgspec.json.Decoder[Any]] = cache(msgspec.json.Decoder)
_REFUSED = (msgspec.DecodeError, UnicodeDecodeError)


@contextmanager
def opened(path: Path) -> Iterator[BinaryIO]:
    """A transcript's UTF-8 bytes, whatever its encoding or compression. Only a compressed one cannot seek."""
    import json

    with files.open_regular(path) as file:
        start = file.read(8)
        file.seek(0)
        if start.startswith(_ZSTANDARD):
            import zstandard

            stream: Any = zstandard.ZstdDecompressor().stream_reader(file, read_across_frames=True)
            try:
                yield io.BufferedReader(stream, 1 << 16)
            except zstandard.ZstdError as error:
                raise SegueError(f"{path} is damaged: {error}.", "Restore it from a backup.") from error
        elif json.detect_encoding(start.lstrip(b"\0")).startswith("utf-16"):  # stray NULs may come first
            data = _whole(file, path)
            yield io.BytesIO(data.decode(json.detect_encoding(data), errors="replace").encode())
        else:
            yield file


def _whole(file: BinaryIO, path: Path) -> bytes:
    data = bytearray()
    while chunk := file.read(1 << 20):
        data += chunk
        if len(data) > MAX_IN_MEMORY:
            raise SegueError(
                f"{path} is over {MAX_IN_MEMORY >> 20} MiB, the limit for a file of its kind.",
                "Save it as UTF-8 JSON lines.",
            )
    return bytes(data)


def _too_long() -> SegueError:
    return SegueError(
        f"The transcript has a line of over {MAX_LINE >> 20} MiB, which Segue does not read.",
        "Copy the file without that line, and name the copy.",
    )


def intact(line: bytes, shape: type[T]) -> T | None:
    """The record on a line that needs no mending; None for any other line."""
    try:
        record: T = _decoder(shape).decode(line)
    except (*_REFUSED, RecursionError):
        return None
    return record


def decode(data: bytes | str, shape: type[T], losses: Counter[str] | None = None) -> list[T]:
    """The records on one line, or in one database cell. What cannot be had is counted in `losses`."""
    if data.isspace():  # blank lines by the thousand must not each be salvaged
        return []
    losses = Counter() if losses is None else losses
    line = data.encode(errors="replace") if isinstance(data, str) else data
    try:
        return [_decoder(shape).decode(line)]
    except _REFUSED:
        from converters.support.salvage import salvage

    candidates, damaged = salvage(line)
    # The end of the file, half written, is no damage: the rest is on its way, or was never anyone's.
    losses["damaged"] += damaged and (line.endswith(b"\n") or b"\0" in line)
    found = []
    for candidate in candidates:
        try:
            found.append(_decoder(shape).decode(candidate))
        except _REFUSED:
            losses["unknown"] += 1
    return found


def located(file: BinaryIO, shape: type[T], losses: Counter[str] | None = None) -> Iterator[tuple[Place, T]]:
    """Every record of an `opened` file, with the place at which `fetch` finds it again."""
    quick = _decoder(shape).decode
    offset = 0
    refused: list[bytes] = []  # a line that is no record, and the lines after it that open none
    start = 0
    for line in iter(partial(file.readline, MAX_LINE + 1), b""):
        size = len(line)
        if size > MAX_LINE:
            raise _too_long()
        if refused and (re.match(_OPENS_RECORD, line) or not _has_room(refused, offset - start + size)):
            yield from _recovered(refused, start, shape, losses)
            refused = []
        try:
            record = quick(line)
        except _REFUSED:
            start = start if refused else offset
            refused.append(line)
        else:
            if refused:
                refused.append(line)
            else:
                yield offset << 64 | size << 32, record
        offset += size
    yield from _recovered(refused, start, shape, losses)


def _has_room(pieces: list[bytes], size: int) -> bool:
    return len(pieces) < _MOST_PIECES and size <= MAX_LINE


def _rejoined(lines: list[bytes]) -> list[bytes]:
    """As one line, if they are a record whose writer left raw line breaks in a string."""
    if len(lines) < 2 or not lines[0].startswith(b'{"'):
        return lines
    from converters.support.salvage import salvage

    whole = b"".join(lines)
    return lines if salvage(whole)[1] else [whole]


def _recovered(
    lines: list[bytes], offset: int, shape: type[T], losses: Counter[str] | None
) -> Iterator[tuple[Place, T]]:
    for line in _rejoined(lines):
        for number, record in enumerate(decode(line, shape, losses)):
            yield offset << 64 | len(line) << 32 | number, record
        offset += len(line)


def fetch(file: BinaryIO, place: Place, shape: type[T]) -> T | None:
    """Only once `located` is done with the file. None if the record is not of this shape."""
    unbuffered = getattr(file, "raw", file)
    unbuffered.seek(place >> 64)
    line = unbuffered.read(place >> 32 & 0xFFFFFFFF)
    try:
        record: T = _decoder(shape).decode(line)
    except _REFUSED:
        return next(islice(decode(line, shape), place & 0xFFFFFFFF, None), None)
    return record


def records(path: Path, shape: type[T], losses: Counter[str] | None = None) -> Iterator[T]:
    """Oldest first, read only as far as they are asked for."""
    with opened(path) as file:
        for _, record in located(file, shape, losses):
            yield record


def newest_records(path: Path, shape: type[T]) -> Iterator[T]:
    """Newest first, read only as far back as they are asked for."""
    for line in _newest_whole_lines(path):
        if line:
            yield from reversed(decode(line, shape))


def _newest_whole_lines(path: Path) -> Iterator[bytes]:
    pieces: list[bytes] = []  # lines that open no record, newest first
    size = 0
    for line in newest_lines(path):
        opens = line.startswith(b'{"') or re.match(_OPENS_RECORD, line)
        if opens and not pieces:
            yield line
        elif line or pieces:
            pieces.append(line if line.endswith(b"\n") else line + b"\n")
            size += len(line)
            if opens or not _has_room(pieces, size):
                yield from reversed(_rejoined(pieces[::-1]))
                pieces, size = [], 0
    yield from pieces


def newest_lines(path: Path) -> Iterator[bytes]:
    """Of any text file, a log too. Of a compressed one, only the last few thousand."""
    with opened(path) as file:
        if not file.seekable():
            yield from reversed(deque(iter(partial(file.readline, MAX_LINE), b""), _COMPRESSED_TAIL))
            return
        position, step = file.seek(0, io.SEEK_END), 1 << 14
        unfinished: list[bytes] = []  # the pieces of a line whose start lies further back, newest first
        while position:
            step = min(step, position)
            position = file.seek(position - step)
            chunk = file.read(step)
            end = len(chunk)
            while (start := chunk.rfind(b"\n", 0, end)) >= 0:
                yield chunk[start + 1 : end] + b"".join(reversed(unfinished))
                unfinished, end = [], start
            unfinished.append(chunk[:end])
            if sum(map(len, unfinished)) > MAX_LINE:
                raise _too_long()
            step = min(step * 2, 1 << 20)
        yield b"".join(reversed(unfinished))


def document(path: Path, shape: type[T]) -> T | None:
    """A file that is one JSON object; None if it is missing, irregular or of another shape."""
    try:
        with opened(path) as file:
            data = _whole(file, path)
    except (OSError, SegueError):
        return None
    found = decode(data, shape)
    return found[0] if len(found) == 1 else None


def encode(value: object) -> bytes:
    """Compact JSON, with the two separators that some agents take for line ends escaped."""
    return _escaped(_ENCODER.encode(value))


def _escaped(data: bytes) -> bytes:
    if 0x80 not in data:  # the middle byte of both, and far quicker to look for
        return data
    return data.replace("\u2028".encode(), b"\\u2028").replace("\u2029".encode(), b"\\u2029")


def publish(path: Path, values: Iterable[object]) -> None:
    files.publish(path, [_escaped(_ENCODER.encode_lines(values))])
