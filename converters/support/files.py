"""Reading other programs' folders without hanging, and writing into them whole or not at all."""

import codecs
import errno
import os
import stat
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from converters.errors import SegueError

MAX_FILE = 16 << 30
DRAFT = ".segue-draft-"
_ABANDONED_AFTER = 3600


def open_regular(path: Path | str, limit: int = MAX_FILE) -> BinaryIO:
    """Open for reading. A pipe or a device is refused, where a plain `open` would wait on it for ever."""
    descriptor, status = regular_descriptor(path, limit)
    return os.fdopen(descriptor, "rb", buffering=min(max(status.st_size, 4096), 1 << 16))


def regular_descriptor(path: Path | str, limit: int = MAX_FILE) -> tuple[int, os.stat_result]:
    """As `open_regular`, for one short read, which costs less than a file object does. The caller closes it."""
    descriptor = os.open(path, os.O_RDONLY | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_BINARY", 0))
    status = os.fstat(descriptor)
    if stat.S_ISREG(status.st_mode) and status.st_size <= limit:
        return descriptor, status
    os.close(descriptor)
    if stat.S_ISREG(status.st_mode):
        raise SegueError(f"{path} is over {limit >> 20:,} MiB, which Segue does not read.", "Check the file.")
    raise SegueError(f"{path} is not a regular file.", "Name a session's transcript.")


def read_small(path: Path | str, limit: int = 8 << 20) -> bytes | None:
    """A side file's bytes, or None if it is missing, unreadable, irregular or too large."""
    try:
        descriptor, status = regular_descriptor(path, limit)
        try:
            data = b""
            # To its end and not to its size, which is 0 under /proc.
            while chunk := os.read(descriptor, min(max(status.st_size, len(data), 4096), limit - len(data))):
                data += chunk
            return data
        finally:
            os.close(descriptor)
    except (OSError, ValueError, SegueError):
        return None


def entries(folder: Path | str) -> list[os.DirEntry[str]]:
    """A folder's entries; none if it is missing or unreadable."""
    try:
        with os.scandir(folder) as found:
            return list(found)
    except OSError:
        return []


def fingerprint(path: Path | str) -> tuple[str, float] | None:
    """A revision that changes whenever a regular file does, and its time. None for anything else."""
    try:
        status = os.stat(path)  # noqa: PTH116 (thousands at a time, so no Path is built)
    except (OSError, ValueError):
        return None
    if not stat.S_ISREG(status.st_mode):
        return None
    return f"{status.st_ino:x}-{status.st_size:x}-{status.st_mtime_ns:x}", status.st_mtime


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Turn a failure to read into one that says what to do."""
    try:
        yield
    except OSError as error:
        raise SegueError(
            f"Cannot read {path}: {error.strerror}.", "Check the file and its permissions."
        ) from error
    except RecursionError:
        raise SegueError(
            f"{path} has JSON nested far deeper than the 100 levels that Segue is sure to read.",
            "Copy the file without that record, and name the copy.",
        ) from None


@contextmanager
def writing_to(path: Path) -> Iterator[None]:
    """Turn the system's complaint into one that says what to do."""
    try:
        yield
    except OSError as error:
        full = error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
        advice = "Free some space" if full else "Check that folder and its permissions"
        raise SegueError(f"Cannot write {path}: {error.strerror}.", f"{advice}, then try again.") from error


@contextmanager
def private_folder(folder: Path) -> Iterator[None]:
    """Make a folder and its parents, and take away again those that a failure inside leaves empty."""
    missing = [path for path in (folder, *folder.parents) if not os.path.lexists(path)]
    try:
        with writing_to(folder):
            for path in reversed(missing):
                path.mkdir(mode=0o700, exist_ok=True)
        yield
    except BaseException:
        for path in missing:
            with suppress(OSError):
                path.rmdir()
        raise


def publish(
    path: Path, chunks: Iterable[bytes], *, overwrite: bool = False, like: Path | None = None
) -> None:
    """Create a file that appears only once it is complete. It is private, or has the permissions of `like`."""
    draft = path.with_name(DRAFT + os.urandom(6).hex())
    with private_folder(path.parent), writing_to(path):
        sweep_drafts(path.parent)
        try:
            flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL | getattr(os, "O_BINARY", 0)
            with os.fdopen(os.open(draft, flags, 0o600), "wb") as file:
                if like:
                    _copy_permissions(like, draft)
                file.writelines(chunks)
                file.flush()
                os.fsync(file.fileno())
            if overwrite:
                draft.replace(path)
            else:
                _name_once(draft, path)
        finally:
            with suppress(OSError):
                draft.unlink()


def _copy_permissions(source: Path, draft: Path) -> None:
    import shutil

    if sys.platform != "win32":
        os.chown(draft, source.stat().st_uid, source.stat().st_gid)
    shutil.copystat(source, draft)
    os.utime(draft)


def read_whole(path: Path) -> bytes | None:
    """None if there is no such file. Unlike `read_small`, it never takes an unreadable one for that."""
    with reading(path), suppress(FileNotFoundError, NotADirectoryError), open_regular(path, 8 << 20) as file:
        return file.read()
    return None


def rewrite(path: Path, change: Callable[[str | None], str | None]) -> None:
    """Edit a person's file, keeping its encoding, line ends, permissions and links, or else change nothing.

    `change` turns the text, with "\\n" for its line ends, into the new one. For both, None means no file.
    """
    import json

    real = Path(os.path.realpath(path))
    old = read_whole(real)
    if old is None:
        if (made := change(None)) is not None:
            publish(real, [made.encode(errors="surrogateescape")])
        return
    codec = json.detect_encoding(old if any(old) else b"").removesuffix("-sig")  # a crash can leave only NULs
    if codec in ("utf-16", "utf-32"):  # which would write in the machine's byte order, and not in the file's
        codec += "-le" if old.startswith(codecs.BOM_LE) else "-be"
    try:
        text = old.decode(codec, "surrogateescape")  # bytes of another encoding go back as they came
        end = next((end for end in ("\r\n", "\r") if end in text and "\n" not in text.replace(end, "")), "\n")
        if (changed := change(text.replace(end, "\n"))) is None:
            delete(real)
            return
        mark = "\ufeff" * text.startswith("\ufeff")
        new = (mark + changed.removeprefix(mark).replace("\n", end)).encode(codec, "surrogateescape")
    except UnicodeError:
        raise SegueError(
            f"Segue cannot keep the encoding of {path}, and left it alone.", "Save it as UTF-8."
        ) from None
    if new == old:
        return
    with writing_to(path):
        status = real.stat()
        if not (status.st_mode & 0o222 and os.access(real, os.W_OK)):  # a rename would not ask
            raise SegueError(f"{path} is read-only.", "Make it writable, or change it yourself.")
        if status.st_nlink == 1:
            publish(real, [new], overwrite=True, like=real)
        else:
            _write_in_place(real, old, new, "\n".encode(codec))


def _write_in_place(path: Path, old: bytes, new: bytes, blank: bytes) -> None:
    """For a file with several names. Blank lines claim the space first, and keep it valid at every step."""
    size = max(len(old), len(new))
    try:
        for content in (old, new):
            with path.open("r+b") as file:
                file.write((content + blank * size)[:size])
                file.flush()
                os.fsync(file.fileno())
    except OSError:
        os.truncate(path, len(old))
        with path.open("r+b") as file:
            file.write(old)
        raise
    os.truncate(path, len(new))


def _name_once(draft: Path, path: Path) -> None:
    try:
        os.link(draft, path)  # unlike a rename, this never replaces anything
    except OSError:
        if os.path.lexists(path):
            raise
        draft.rename(path)  # a file system without hard links


def sweep_drafts(folder: Path, older_than: float = _ABANDONED_AFTER) -> None:
    """Clear away what a killed Segue left."""
    for entry in entries(folder):
        with suppress(OSError):
            if entry.name.startswith(DRAFT) and time.time() - entry.stat().st_mtime >= older_than:
                Path(entry).unlink()


def delete(path: Path) -> None:
    with writing_to(path):
        path.unlink(missing_ok=True)
