"""File events, as hints. Where they cannot be had, the caller is told to poll."""

import logging
import os
import threading
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from msgspec import Struct
from watchdog import events
from watchdog.observers import Observer as SystemObserver
from watchdog.observers.api import ObservedWatch

from converters.support import files

log = logging.getLogger("segue")

_EVENTS: list[type[events.FileSystemEvent]] = [
    *(events.FileCreatedEvent, events.FileModifiedEvent, events.FileMovedEvent, events.FileDeletedEvent),
    *(events.DirCreatedEvent, events.DirMovedEvent, events.DirDeletedEvent, events.EventsLostEvent),
]
_MOST_HINTS = 2000  # beyond this, a scan is cheaper
_BUSY, _PAUSE = 4, 0.25  # with so many paths waiting, further events queue for so many seconds
_MOST_SEARCHED = 200  # subfolders of a store in which links are looked for


class _Handler(events.FileSystemEventHandler):
    """Gives each path under the folder's own name, though the watch is on where its links lead."""

    def __init__(self, folder: Path, note: Callable[[events.FileSystemEvent, list[Path]], None]) -> None:
        self.real = Path(os.path.realpath(folder))
        self._folder, self._note = folder, note

    def dispatch(self, event: events.FileSystemEvent) -> None:
        reported = (event.src_path, event.dest_path)
        self._note(event, [_renamed(path, self.real, self._folder) for path in reported if path])


@lru_cache(maxsize=64)  # a busy session's file is named again and again
def _renamed(path: str | bytes, real: Path, folder: Path) -> Path:
    """By depth and not by text, since FSEvents spells case and accents as the disk does."""
    return folder.joinpath(*Path(os.fsdecode(path)).parts[len(real.parts) :])


class _Watch(Struct):
    handler: _Handler
    watch: ObservedWatch
    inode: int


def _inode(folder: Path) -> int | None:
    if not os.access(folder, os.F_OK):  # most are missing, and are asked after in every round
        return None
    try:
        return folder.stat().st_ino
    except OSError:
        return None


def _links_near(folder: Path) -> list[Path]:
    """The links in a folder and in its subfolders. A project's folder lies no deeper."""
    found = files.entries(folder)
    for entry in [entry for entry in found if entry.is_dir(follow_symlinks=False)][:_MOST_SEARCHED]:
        found += files.entries(entry.path)
    return [Path(entry) for entry in found if entry.is_symlink()]


def _leads_to_another_folder(path: Path, folder: Path) -> bool:
    with suppress(OSError):
        if path.is_symlink() and path.is_dir():
            return not folder.resolve().is_relative_to(path.resolve())
    return False


class Observer:
    def __init__(self, wake: Callable[[], None]) -> None:
        self.refused: set[Path] = set()  # folders that exist and cannot be watched
        self._wake = wake
        self._lock = threading.Lock()
        self._paths: set[Path] = set()
        self._deleted: set[Path] = set()
        self._made: set[Path] = set()  # those of the paths that may be new links
        self._lost = False
        self._watches: dict[Path, _Watch] = {}
        self._links: dict[Path, Path] = {}  # each to the folder that holds it. No system's watch follows one
        self._observer = SystemObserver()
        self._observer.start()

    def _note(self, event: events.FileSystemEvent, paths: list[Path]) -> None:
        """Only notes the path: an exception here would end watchdog's thread."""
        if any(path.name.endswith("-shm") for path in paths):  # SQLite touches that even for a reader
            return
        with self._lock:
            if isinstance(event, events.DirDeletedEvent | events.DirMovedEvent):
                self._deleted.update(paths[:1])
                self._paths.update(paths[1:])
                self._made.update(paths[1:])
            elif isinstance(event, events.EventsLostEvent) or len(self._paths) > _MOST_HINTS:
                self._lost = True
            else:
                self._paths.update(paths)
                if not isinstance(event, events.FileModifiedEvent):
                    self._made.update(paths)
        self._wake()
        if len(self._paths) >= _BUSY and self._observer.event_queue.empty():
            time.sleep(_PAUSE)  # waking this thread costs more than an event does

    def drain(self) -> tuple[list[Path], bool]:
        """The paths that changed since the last call, and whether there may have been others."""
        with self._lock:
            paths, made, deleted, lost = self._paths, self._made, self._deleted, self._lost
            self._paths, self._made, self._deleted, self._lost = set(), set(), set(), False
        for folder in deleted & self._watches.keys():
            self._watches[folder].inode = -1  # made again, it can get its old inode, and would stay silent
        for path in made:
            for folder in path.parents[:2]:
                if folder in self._watches:
                    self._note_link(path, folder)
        return list(paths), lost

    def _note_link(self, path: Path, folder: Path) -> None:
        if self._watches[folder].watch.is_recursive and folder not in self._links:
            if _leads_to_another_folder(path, folder):
                self._links[path] = folder

    def reconcile(self, wanted: Mapping[Path, bool]) -> list[Path]:
        """Watch those of the folders that exist. Returns the ones that came or went, which need a scan."""
        self._links = {link: folder for link, folder in self._links.items() if folder in wanted}
        for folder in self._watches.keys() - wanted.keys() - self._links.keys():
            self._unwatch(folder)
        self.refused &= wanted.keys() | self._links.keys()
        changed = self._renew(wanted)
        for folder in changed:
            if wanted[folder] and folder in self._watches:
                for link in _links_near(folder):
                    self._note_link(link, folder)
        linked = self._renew({link: True for link in self._links if link not in wanted})
        return list(dict.fromkeys([*changed, *(self._links[link] for link in linked)]))

    def _renew(self, wanted: Mapping[Path, bool]) -> list[Path]:
        stale = {}
        for folder in wanted:
            inode = _inode(folder)
            if inode != (self._watches[folder].inode if folder in self._watches else None):
                stale[folder] = inode
                self._unwatch(folder)  # all before any is watched again: two names may share one dead watch
        changed = [folder for folder in stale if folder not in self.refused]
        for folder in changed:
            if (inode := stale[folder]) is not None:
                self._watch(folder, wanted[folder], inode)
        return changed

    def _watch(self, folder: Path, recursive: bool, inode: int) -> None:
        handler = _Handler(folder, self._note)
        try:
            watch = self._observer.schedule(
                handler, str(handler.real), recursive=recursive, event_filter=_EVENTS
            )
        except OSError as error:
            log.warning("Polling %s, which cannot be watched: %s", folder, error)
            self.refused.add(folder)
        else:
            self._watches[folder] = _Watch(handler, watch, inode)

    def _unwatch(self, folder: Path) -> None:
        if gone := self._watches.pop(folder, None):
            with suppress(KeyError, OSError):
                if any(other.watch == gone.watch for other in self._watches.values()):
                    self._observer.remove_handler_for_watch(gone.handler, gone.watch)
                else:
                    self._observer.unschedule(gone.watch)

    def close(self) -> None:
        self._observer.stop()
        self._observer.join(2)
