"""What every step of a handoff works with."""

import time
from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Protocol

from converters.agents.contract import Owner
from converters.errors import SegueError
from watcher.handoff.lineage import Lineage, link_seeded
from watcher.home import paths
from watcher.home.records import Records, Remembered
from watcher.sessions import listing
from watcher.sessions.evidence import look_again, owner_of, survey
from watcher.sessions.index import Index
from watcher.sessions.listing import Filter
from watcher.sessions.state import Status
from watcher.settings import settings_file
from watcher.settings.catalog import Catalog

if TYPE_CHECKING:
    from watcher.settings.mutes import Mutes

_RECENT = 8 * 86400  # seconds, which cover a weekly limit
_TO_SHOW_USE = 3  # old sessions of a store to look at, since the newest may be empty or never started


class Child(Protocol):
    """An agent that this process has started, and so knows better than any search could."""

    @property
    def pid(self) -> int: ...

    def look(self, status: Status) -> Status | None:
        """With its owner. None unless the session is, or was, its own."""

    def argv_of(self, status: Status) -> tuple[str, ...]:
        """With which it last opened the session, even if it has ended since. Empty if it never did."""

    def end(self, *, killed: bool = False) -> None: ...


class Context:
    """For one action on one thread. With `read_only`, it writes none of Segue's own files."""

    def __init__(self, env: Mapping[str, str], *, read_only: bool = False) -> None:
        self.settings, self.settings_problem = settings_file.load(remember=not read_only)
        self.warnings = [str(self.settings_problem)] if self.settings_problem else []
        self.catalog = Catalog(env, self.settings)
        self.records = Records()
        self.index = Index(None if read_only else paths.index_file())
        self.read_only = read_only
        self.child: Child | None = None

    def again(self, status: Status) -> Status:
        return (self.child and self.child.look(status)) or look_again(status, self.catalog)

    def owner(self, status: Status) -> Owner | None:
        own = self.child and self.child.look(status)
        return own.owner if own else owner_of(status, self.catalog)

    def sessions(self, wanted: Filter, *, by_task: bool = False) -> list[Status]:
        """Interrupted ones first, then the newest. With `by_task`, a chain of handoffs is its newest session."""
        statuses, problems = listing.matching(self.catalog, self.index, wanted)
        self.warnings += problems
        if self.lineage.pending:
            statuses = [status for status in statuses if not self.lineage.being_placed(status)]
        if by_task:
            statuses = self.lineage.one_for_each_task(statuses)
        return statuses[: wanted.most]

    def warn(self, warning: str) -> None:
        if warning not in self.warnings:
            self.warnings.append(warning)

    def masks(self, wish: bool | None = None) -> bool:
        return self.settings.mask_secrets if wish is None else wish

    @cached_property
    def lineage(self) -> Lineage:
        try:
            return self.reload_lineage()
        except SegueError as error:  # sessions can be listed and read without it
            self.warn(str(error))
            return Lineage(())

    def reload_lineage(self) -> Lineage:
        self.lineage = Lineage(link_seeded(self.records, self.catalog, save=not self.read_only))
        if count := self.records.bad_rows:
            self.warn(f"Damaged records of handoffs in {self.records.path} were passed over: {count}.")
        return self.lineage

    def mutes(self) -> "Mutes":
        from watcher.settings.mutes import Mutes

        try:
            return Mutes(self.catalog, self.records.remembered())
        except SegueError as error:
            self.warn(str(error))
            return Mutes(self.catalog, Remembered())

    @cached_property
    def recent(self) -> list[Status]:
        """Enough sessions to tell who is at work, who has quota, and who was ever used."""
        since = time.time() - _RECENT
        return survey(self.catalog, self.index, self.catalog.used_stores(), since, at_least=_TO_SHOW_USE)[0]
