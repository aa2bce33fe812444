"""A context for one action, with the look-ups that every front end shares."""

import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from types import TracebackType
from typing import TYPE_CHECKING, Any, Self

from msgspec.structs import replace

from converters.agents.records import level_of
from converters.errors import SegueError
from watcher.handoff.context import Context
from watcher.sessions.state import Status

if TYPE_CHECKING:
    from watcher.search.finding import Progress, Search
    from watcher.sessions.accounts import Account


class Core(Context):
    """A context manager, for one action on one thread. Each method imports what only it needs."""

    def __enter__(self) -> Self:
        if not self.read_only and self.lineage.pending:
            self.reconcile()
        return self

    def __exit__(
        self, _kind: type | None, _error: BaseException | None, _trace: TracebackType | None
    ) -> None:
        self.index.close()

    def reconcile(self) -> None:
        """Finish or clear away what a killed Segue was placing. One that is alive is left to it."""
        from watcher.handoff import recording
        from watcher.home import locks

        try:
            with locks.exclusively("handoff", seconds=0):
                recording.reconcile(self, wait=False)
        except locks.BusyError:
            return
        except SegueError as error:
            self.warn(str(error))

    def find(
        self, given: str, *, moving_to: str | None = None, agrees: Callable[[Status], bool] | None = None
    ) -> Status:
        """The options bear only on what `last` means: see `find_last`."""
        if given != "last":
            from watcher.sessions import lookup

            return lookup.find(given, self.catalog)
        from watcher.sessions.last import find_last

        return find_last(self.catalog, self.index, moving_to, agrees)

    @contextmanager
    def searching(
        self, progress: "Progress | None" = None, *, most_to_read: int | None = None
    ) -> "Iterator[Search]":
        """Over every session as it is now. Raises if more than `most_to_read` bytes have yet to be indexed."""
        from watcher.home import paths
        from watcher.search.finding import Search

        path = None if self.read_only else paths.search_file()
        tasks = {h.target.key: self.lineage.task(h.target.key) for h in self.lineage.handoffs}
        with closing(Search(self.catalog, self.index, path, tasks, self.warn)) as search:
            search.refresh(progress, most_to_read)
            yield search

    def accounts(self) -> "list[Account]":
        from watcher.sessions.accounts import accounts

        found = accounts(self.catalog, self.mutes(), self.recent, time.time())
        for label, problem in self.catalog.failures.items():
            self.warn(f"Cannot read the sessions of {label}: {problem}")
        return found

    def passed_over(self, label: str) -> str:
        """Why the standing order could give this agent no work in any project; empty if it could."""
        from converters.agents.kit.unattended import Opening
        from converters.support import programs
        from watcher.handoff import permissions

        store = next((store for store in self.catalog.stores() if store.label == label), None)
        if store is None or not programs.installed(store):
            return "It is not installed."
        if self.catalog.agent(label).is_source_only(store):
            return "Segue can only read its sessions."
        if (wanted := self.settings.allowed(label)) == "least" and self.catalog.agent(
            label
        ).unattended is None:
            return f'Segue cannot limit what it does. Set agents.{store.agent}.allow to "own" if it may do anything.'
        level = level_of(wanted)
        return permissions.obstacle_anywhere(
            self.catalog, Opening(store=store, cwd=Path(), allow=level, unattended=True)
        )

    def propose_order(self, **changes: Any) -> None:
        """Change the standing order for this action only, to say what it would do."""
        from watcher.settings.standing_order import amended

        self.settings = self.catalog.settings = replace(
            self.settings, auto=amended(self.settings.auto, **changes)
        )

    def as_json(self, status: Status) -> dict[str, Any]:
        return status.as_json(self.lineage.handed_to(status.key), self.lineage.handed_from(status.key))
