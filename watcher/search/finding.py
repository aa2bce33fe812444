"""Finding tasks by their words."""

import os
import sqlite3
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TypeVar

from msgspec import Struct

from converters.agents.contract import Ref
from converters.errors import SegueError
from converters.text import one_line
from watcher.home import databases
from watcher.search import search_words
from watcher.search.search_index import SearchIndex
from watcher.search.search_words import Document, Passage
from watcher.sessions.evidence import look
from watcher.sessions.index import Index
from watcher.sessions.listing import Filter, stores_for, why_unreadable
from watcher.sessions.state import Status
from watcher.settings.catalog import Catalog

T = TypeVar("T")
Progress = Callable[[int, int], None]  # is told how many sessions have been read, and of how many

_SAVE_EVERY = 400  # sessions, so that a first build that is stopped need not start again
_DAMAGE = ("SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_ERROR", "SQLITE_CONSTRAINT", "SQLITE_IOERR_SHORT_READ")


class Hit(Struct, frozen=True):
    status: Status  # the task's newest session
    passage: Passage


class Search:
    """Belongs to one thread. `refresh` reads what has changed, and `find` may then be asked many times."""

    def __init__(
        self,
        catalog: Catalog,
        glances: Index,
        path: Path | None,
        tasks: dict[str, str],
        warn: Callable[[str], None],
    ) -> None:
        """`tasks` gives, for each session that continues another, the session in which its task began."""
        self._catalog, self._glances, self._path = catalog, glances, path
        self._tasks, self._warn = tasks, warn
        self._index: SearchIndex | None = None
        self._refs: dict[str, Ref] = {}
        self._progress: Progress | None = None
        self._most_to_read: int | None = None

    def close(self) -> None:
        if self._index:
            self._index.close()
        self._index = None

    def refresh(self, progress: Progress | None = None, most_to_read: int | None = None) -> None:
        self.close()
        catalog, self._progress, self._most_to_read = self._catalog, progress, most_to_read
        self._refs = {
            ref.key: ref for store in catalog.used_stores() for ref in catalog.sessions(store) or ()
        }
        for label, problem in catalog.failures.items():
            self._warn(f"Cannot search {label}: {problem}")
        self._using(lambda _index: None)

    def find(self, query: str, wanted: Filter) -> list[Hit]:
        """One for each task that holds every word, the best first."""
        labels = {store.label for store in stores_for(self._catalog, wanted)} if wanted.agent else None
        phrases = search_words.phrases(query)
        return self._using(lambda index: self._find(index, phrases, labels, wanted)) if phrases else []

    def _using(self, work: Callable[[SearchIndex], T]) -> T:
        """A damaged index is made again. Where none can be kept, one in memory serves."""
        rebuilt = False
        while True:
            try:
                if self._index is None:
                    self._index = SearchIndex(self._path)
                    self._update(self._index)
                return work(self._index)
            except (sqlite3.Error, OSError, UnicodeDecodeError) as error:
                self.close()
                if self._path is None:
                    raise SegueError(
                        f"Cannot search: {error}.", "Searching needs a Python whose SQLite has FTS5."
                    ) from error
                if rebuilt or not _is_damage(error) or not databases.delete(self._path):
                    self._warn(
                        f"Cannot keep the search index at {self._path}, so searches are slow: {error}."
                    )
                    self._path = None
                rebuilt = True

    def _update(self, index: SearchIndex) -> None:
        held = index.revisions()
        absent = [key for key in held if key not in self._refs]
        if gone := [key for key in absent if self._is_gone(key, index.location(key))]:
            index.forget(gone)
            self._glances.forget(gone)
        if stale := [ref for key, ref in self._refs.items() if held.get(key) != ref.revision]:
            self._read_into(index, stale)

    def _is_gone(self, key: str, location: str) -> bool:
        """Of a session that was not listed, which is also so where its store or its folder cannot be read."""
        label, _, session_id = str(key).partition(":")
        if label in self._catalog.failures or label.partition("@")[0] in self._catalog.failures:
            return False
        try:
            os.stat(location)  # noqa: PTH116 (an empty Path would be this folder)
            store = self._catalog.store(label)
        except (FileNotFoundError, NotADirectoryError, ValueError, SegueError):
            return True
        except OSError as error:
            self._warn(f"Cannot search the sessions in {Path(location).parent}: {error.strerror}.")
            return False
        if self._catalog.sessions(store, session_id) is None:
            self._warn(f"Cannot search all of {label}: {self._catalog.failures.pop(label)}")
            return False
        return True

    def _read_into(self, index: SearchIndex, stale: list[Ref]) -> None:
        from watcher.search.search_reading import batches

        if self._most_to_read is not None:
            locations = {one.location for ref in stale for one in (ref, *self._others(ref))}
            if sum(map(_size, locations)) > self._most_to_read:
                raise SegueError("The search index is far behind.", "Search from the command line.")
        unsaved: list[tuple[Ref, Document]] = []
        unreadable = []
        done = 0
        for batch in batches(stale, self._catalog, self._others):
            for ref, outcome in batch:
                if isinstance(outcome, str):
                    unreadable.append(f"{one_line(ref.key)}: {outcome}")
                elif not ref.key.isprintable():  # SQLite cannot store a name that is not UTF-8
                    unreadable.append(f"{one_line(ref.key)}: its name is not text")
                else:
                    unsaved.append((ref, outcome))
            if len(unsaved) >= _SAVE_EVERY:
                index.put(unsaved)
                unsaved = []
            done += len(batch)
            if self._progress:
                self._progress(done, len(stale))
        index.put(unsaved)
        if unreadable:
            self._warn(f"{len(unreadable)} unreadable, such as {unreadable[0]}")

    def _sessions_of(self, task: str) -> list[Ref]:
        keys = [task, *(key for key, first in self._tasks.items() if first == task != key)]
        return [self._refs[key] for key in keys if key in self._refs]

    def _others(self, ref: Ref) -> list[Ref]:
        task = self._tasks.get(ref.key)
        return [other for other in self._sessions_of(task) if other.key != ref.key] if task else []

    def _find(
        self, index: SearchIndex, phrases: list[str], labels: set[str] | None, wanted: Filter
    ) -> list[Hit]:
        refs = self._refs
        if labels is not None:
            refs = {key: ref for key, ref in refs.items() if ref.store.label in labels}
        scores = [index.scores(phrase) for phrase in phrases]
        chosen: dict[str, Status] = {}  # by the session that holds the best passage
        for task in self._ranked(refs, scores):
            if len(chosen) == wanted.most:
                break
            sessions = [ref for ref in self._sessions_of(task) if ref.key in refs]
            if statuses := list(filter(wanted.admits, self._statuses(sessions))):
                holder = max(sessions, key=lambda ref: sum(ref.key in one for one in scores))
                chosen[holder.key] = max(statuses, key=lambda status: status.updated_at)
        marked = index.marked(chosen, phrases)
        return [
            Hit(status, search_words.best_passage(marked[key]) if key in marked else Passage())
            for key, status in chosen.items()
        ]

    def _ranked(self, refs: dict[str, Ref], scores: list[dict[str, float]]) -> list[str]:
        """A word counts as much as in the task's best session, so a turn that was carried counts once."""
        totals: dict[str, float] | None = None
        modified: dict[str, float] = {}  # it decides between equals
        for by_session in scores:
            best: dict[str, float] = {}
            for key, score in by_session.items():
                task = self._tasks.get(key, key)
                if key in refs and score > best.get(task, 0):
                    best[task], modified[task] = score, refs[key].modified
            totals = (
                best if totals is None else {task: totals[task] + best[task] for task in totals.keys() & best}
            )
        ranked = sorted(
            [(total, modified[task], task) for task, total in (totals or {}).items()], reverse=True
        )
        return [task for _, _, task in ranked]

    def _statuses(self, refs: list[Ref]) -> Iterator[Status]:
        for ref in refs:
            try:
                status = look(ref, self._catalog, self._glances, time.time())
            except Exception as error:  # one odd file must not hide the others
                self._warn(f"Cannot read {one_line(ref.key)}: {why_unreadable(error)}")
                continue
            if status.glance.ending != "empty":
                yield status


def _size(location: str) -> int:
    try:
        return Path(location).stat().st_size
    except OSError:  # reading it will say why
        return 0


def _is_damage(error: Exception) -> bool:
    """As against a full disk, a folder that cannot be written, or another Segue that holds the file."""
    name = getattr(error, "sqlite_errorname", None)
    return name.startswith(_DAMAGE) if name else not isinstance(error, OSError)
