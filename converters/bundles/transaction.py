"""Replacing several files in a work tree as one step, which a full disk or a kill cannot leave half done.

The new files are written in full in a staging folder at the root. A journal then lists the replacements, and only
renames follow. The old files wait in the staging folder until the end, so going back writes nothing.
"""

import hashlib
import json
import os
import shutil
import signal
import stat
import threading
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import msgspec
from msgspec import Struct

from converters.errors import SegueError
from converters.support import files
from converters.support.locks import lock
from converters.text import one_line

FORMAT = 1
STAGING = ".segue-unpack"
_LOCK_PATIENCE = 300  # seconds


class Replacement(Struct, frozen=True):
    """Of a file or a whole folder. A stamp is None where nothing is there."""

    path: str
    before: str | None
    after: str | None


class _Journal(Struct, frozen=True):
    version: int
    replacements: Sequence[Replacement] = ()


def stamp(path: Path) -> str | None:
    """Changes when a file does, or anything in a folder. A rename keeps it."""
    if not os.path.lexists(path):
        return None
    status = path.lstat()
    if not stat.S_ISDIR(status.st_mode):
        return f"{status.st_mode:o}-{status.st_size}-{status.st_mtime_ns}"
    listing = [(inner.name, stamp(inner)) for inner in sorted(path.iterdir())]
    return hashlib.sha256(ascii(listing).encode()).hexdigest()


class Transaction:
    def __init__(self, root: Path, git_folder: Path) -> None:
        self._root, self._staging = root, root / STAGING
        self.new, self._old = self._staging / "new", self._staging / "old"
        # Not in the work tree, where a commit or a bundle could plant one.
        self._journal, self._lock = git_folder / "segue-unpack.json", git_folder / "segue-unpack.lock"

    @contextmanager
    def opened(self) -> Iterator[None]:
        """Write the files under `new`, then call `replace`. If the body fails, all goes back."""
        with self._locked():
            self._settle()
            try:
                with files.writing_to(self._root):
                    self._staging.mkdir(mode=self._root.stat().st_mode & 0o777 | 0o700)
                    (self._staging / ".gitignore").write_bytes(b"*\n")
                    self.new.mkdir()
                yield
            except BaseException:
                self._go_back(self._read_journal())
                self._clear()
                raise
            with suppress(SegueError):  # the work is done, and the next run clears up
                self._clear()

    def replace(self, stamps: dict[str, str | None]) -> None:
        """Give each path what `new` holds for it, if it still has the stamp. With nothing there, it is deleted."""
        with files.writing_to(self._root):
            steps = [Replacement(path, before, stamp(self.new / path)) for path, before in stamps.items()]
            for step in steps:
                if step.before:
                    (self._old / step.path).parent.mkdir(parents=True, exist_ok=True)
        # The standard library's JSON, since a file's name need not be UTF-8.
        files.publish(self._journal, [json.dumps(msgspec.to_builtins(_Journal(FORMAT, steps))).encode()])
        self._go_forward(steps)

    def recover(self) -> str | None:
        """Finish what an interrupted run left, or else take it back. Returns what to tell the person."""
        with self._locked():
            return self._settle()

    def _settle(self) -> str | None:
        outcome = None
        if self._staging.is_dir() and (steps := self._read_journal()):
            try:
                self._go_forward(steps)
                outcome = "The rest of its changes are now applied."
            except SegueError:
                self._go_back(steps)
                outcome = "It could not be finished, so its changes were taken back."
        self._clear()
        return (
            outcome and f"An earlier `unpack --apply` or `restore` in {self._root} was interrupted. {outcome}"
        )

    def _read_journal(self) -> Sequence[Replacement]:
        if not self._journal.exists():
            return ()
        with files.reading(self._journal), suppress(ValueError, msgspec.ValidationError):
            journal = msgspec.convert(json.loads(self._journal.read_bytes()), _Journal)
            if journal.version <= FORMAT:
                return journal.replacements
        raise self._stuck(f"{self._journal} is damaged, or is from a newer Segue")

    def _is_done(self, step: Replacement) -> bool:
        set_aside = step.before is None or os.path.lexists(self._old / step.path)
        return set_aside and not os.path.lexists(self.new / step.path)

    def _go_forward(self, steps: Sequence[Replacement]) -> None:
        for step in steps:
            if self._is_done(step):
                continue
            path, new, old = self._root / step.path, self.new / step.path, self._old / step.path
            with files.writing_to(path):
                found, set_aside = stamp(path), os.path.lexists(old)
                untouched = found == step.before or (found is None and set_aside)
                if not untouched or stamp(new) != step.after:
                    raise SegueError(f"{one_line(str(path), 300)} changed meanwhile.", "Try again.")
                if found and not set_aside:
                    _set_aside(path, old, keep_name=path.is_file() and new.is_file())
                if step.after:
                    new.replace(path)

    def _go_back(self, steps: Sequence[Replacement]) -> None:
        """Never over a file that somebody has changed since."""
        problems = []
        for step in reversed(steps):
            path, new, old = self._root / step.path, self.new / step.path, self._old / step.path
            try:
                if self._is_done(step) and (found := stamp(path)):
                    if found != step.after:
                        problems.append(f"{one_line(str(path), 300)} has changed since")
                        continue
                    if path.is_file() and old.is_file():
                        old.replace(path)
                    else:
                        path.rename(new)
                if os.path.lexists(old) and not os.path.lexists(path):
                    old.rename(path)
            except OSError as error:
                problems.append(f"{one_line(str(path), 300)} cannot be put back ({error.strerror})")
        if problems:
            raise self._stuck(problems[0])

    def _stuck(self, why: str) -> SegueError:
        return SegueError(
            f"An `unpack --apply` or a `restore` stopped part-way, and can be neither finished nor taken back: {why}.",
            f"The files that it replaced are in {self._old}. Take what you need, then delete {self._staging}.",
        )

    def _clear(self) -> None:
        files.delete(self._journal)  # first, since without it the staging folder is only litter
        shutil.rmtree(self._staging, ignore_errors=True)

    @contextmanager
    def _locked(self) -> Iterator[None]:
        """So that a run in progress is not taken for an interrupted one."""
        held = lock(self._lock, _LOCK_PATIENCE, f"replacing files in {self._root}")
        with _termination_postponed(), closing(held):
            try:
                yield
            finally:
                with suppress(OSError):  # Windows keeps a file that is open
                    self._lock.unlink()


def _set_aside(path: Path, old: Path, *, keep_name: bool) -> None:
    if keep_name:  # so that a file which is being replaced is never missing
        with suppress(OSError):  # not every file system has hard links
            os.link(path, old)
            return
    path.rename(old)


@contextmanager
def _termination_postponed() -> Iterator[None]:
    """SIGTERM and SIGHUP take effect once the body is over."""
    received: list[int] = []
    handlers = {}
    if threading.current_thread() is threading.main_thread():
        for name in ("SIGTERM", "SIGHUP"):
            if number := getattr(signal, name, None):
                handlers[number] = signal.signal(number, lambda given, _: received.append(given))
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
        for number in received:
            signal.raise_signal(number)
