"""Listing sessions."""

import time

from msgspec import Struct

from converters.agents.contract import Store
from converters.errors import SegueError
from converters.support.paths import inside, same_folder
from converters.text import one_line
from watcher.sessions.evidence import survey
from watcher.sessions.index import Index
from watcher.sessions.state import Status
from watcher.settings.catalog import Catalog

RECENT = 7 * 86400
_RECENT_COUNT = 20


class Filter(Struct, frozen=True, kw_only=True):
    everything: bool = False  # lifts the limits on age and count
    agent: str | None = None
    cwd: str | None = None  # with the folders below it
    since: float | None = None
    limit: int | None = None

    @property
    def most(self) -> int | None:
        return _RECENT_COUNT if self.limit is None and not self.everything else self.limit

    def admits(self, status: Status) -> bool:
        in_folder = (
            self.cwd is None or same_folder(status.cwd, self.cwd) or inside(status.cwd or "", self.cwd)
        )
        return bool(in_folder) and status.updated_at >= (self.since or 0)


def stores_for(catalog: Catalog, wanted: Filter) -> list[Store]:
    if wanted.agent is None:
        return catalog.used_stores()
    return [catalog.store(wanted.agent)] if "@" in wanted.agent else catalog.stores_of(wanted.agent)


def why_unreadable(error: Exception) -> str:
    """Any other error's message might quote the session."""
    return str(error) if isinstance(error, SegueError | OSError) else type(error).__name__


def matching(catalog: Catalog, index: Index, wanted: Filter) -> tuple[list[Status], list[str]]:
    """Interrupted ones first, then the newest, however many; and what could not be read."""
    changed_since = 0 if wanted.everything or wanted.since is not None else time.time() - RECENT
    statuses, unreadable = survey(catalog, index, stores_for(catalog, wanted), changed_since)
    problems = [f"Cannot list {label}: {problem}" for label, problem in catalog.failures.items()]
    if unreadable:
        ref, error = unreadable[0]
        problems.append(f"{len(unreadable)} unreadable, such as {one_line(ref.key)}: {why_unreadable(error)}")
    admitted = filter(wanted.admits, statuses)
    return sorted(admitted, key=lambda status: (status.state != "interrupted", -status.updated_at)), problems
