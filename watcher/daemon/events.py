"""Keeps the journal of what the watcher sees, and tells its listeners of every new entry, whoever made it."""

import time
from collections.abc import Callable, Sequence
from contextlib import suppress

from msgspec.structs import replace

from converters.errors import SegueError
from watcher.daemon.alerts import Alerts
from watcher.daemon.listener import Listener, View
from watcher.handoff.lineage import Lineage
from watcher.home import journal
from watcher.home.journal import Entry
from watcher.home.records import Remembered
from watcher.sessions.state import Status
from watcher.settings.mutes import Mutes

Subscriber = Callable[[Sequence[Entry], View], None]

_NEWS = 3600  # seconds after which an entry that nobody passed on is left to the report
_FROM_ALERTS: dict[str, journal.Kind] = {"reset": "reset", "bring-back": "reset", "waiting": "waiting"}


class Events(Listener):
    def __init__(self, *subscribers: Subscriber) -> None:
        self._subscribers = subscribers
        self._alerts = Alerts("sent")
        self._changed: list[Status] = []
        self._read_up_to: int | None = None
        self._records_version = -1

    def changed(self, status: Status, lineage: Lineage) -> None:
        self._changed.append(status)

    def review(self, view: View) -> float | None:
        changed, self._changed = self._changed, []
        if self._read_up_to is None:
            self._read_up_to = self._starting_point(view)
        unsaved: list[Entry] = []
        for entry in self._seen(changed, view) if view.leads else ():
            try:
                journal.add(entry)
            except SegueError:  # word must reach the person all the same
                unsaved.append(entry)
        if news := [*self._news(view), *unsaved]:
            for tell in self._subscribers:
                tell(news, view)
        return 0.25 if self._alerts.gathering else None

    def _starting_point(self, view: View) -> int:
        if view.leads and view.remembered.journal_told is not None:
            return view.remembered.journal_told
        try:
            return max((number for number, _ in journal.numbered(since=time.time() - _NEWS)), default=0)
        except SegueError:
            return 0

    def _news(self, view: View) -> list[Entry]:
        if view.version[1] == self._records_version:
            return []
        self._records_version = view.version[1]
        try:
            found = journal.numbered(after=self._read_up_to or 0, since=time.time() - _NEWS)
        except SegueError:
            return []
        if found:
            self._read_up_to = found[-1][0]
            if view.leads:
                view.remember(Remembered(journal_told=self._read_up_to))
        return [entry for _, entry in found]

    def _seen(self, changed: Sequence[Status], view: View) -> list[Entry]:
        mutes = Mutes(view.catalog, view.remembered)
        endings = (_ending(status, view.lineage) for status in changed if not mutes.ignores(status))
        found = [entry for entry in endings if entry]
        for alert in self._alerts.review(view)[0]:
            if kind := _FROM_ALERTS.get(alert.kind):
                found += [journal.about(s, kind, view.lineage.task(s.key), view.now) for s in alert.statuses]
        return found


def _ending(status: Status, lineage: Lineage) -> Entry | None:
    task, glance = lineage.task(status.key), status.glance
    if status.state == "finished" and (open_since := _since_last_finish(task)):
        unattended = any(entry.unattended and entry.kind != "interrupted" for entry in open_since)
        return replace(journal.about(status, "finished", task, status.updated_at), unattended=unattended)
    if status.state != "interrupted" or status.reason == "cancelled":
        return None
    if status.reason == "killed" and glance.orderly_exit and not glance.tool_running:
        return None
    if glance.headless and not _since_last_finish(task):  # somebody else's script
        return None
    return replace(journal.about(status, "interrupted", task, status.updated_at), until=status.resets_at)


def _since_last_finish(task: str) -> list[Entry]:
    """Its stops and starts. Only a task that has been through one is worth a word when it ends."""
    found: list[Entry] = []
    with suppress(SegueError):
        for entry in journal.entries(task=task):
            if entry.kind == "finished":
                found = []
            elif entry.kind in ("interrupted", "handoff", "resumed"):
                found.append(entry)
    return found
