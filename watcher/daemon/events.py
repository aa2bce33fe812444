"""Keeps the journal of what the watcher sees, and tells its listeners of every new entry, whoever made it."""

import logging
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress

from msgspec.structs import replace

from converters.errors import SegueError
from watcher.checkpoints import stored
from watcher.daemon import memory
from watcher.daemon.alerts import Alerts
from watcher.daemon.listener import Listener, View
from watcher.handoff.lineage import Lineage
from watcher.home import journal, logs
from watcher.home.journal import Entry
from watcher.home.records import Records, Remembered
from watcher.sessions.state import Status
from watcher.settings.mutes import Mutes

log = logging.getLogger("segue")

Subscriber = Callable[[Sequence[Entry], View], None]

_PATIENCE = 30  # seconds
_NEWS = 3600  # seconds after which an entry that nobody passed on is left to the report
_FROM_ALERTS: dict[str, journal.Kind] = {"reset": "reset", "bring-back": "reset", "waiting": "waiting"}


class Events(Listener):
    def __init__(self, *subscribers: Subscriber) -> None:
        self._subscribers = subscribers
        self._alerts = Alerts("sent")
        self._changed: list[Status] = []
        self._read_up_to: int | None = None
        self._records_version = -1
        self._judging: list[threading.Thread] = []
        self._unsaved: list[Entry] = []

    def changed(self, status: Status, lineage: Lineage) -> None:
        self._changed.append(status)

    def review(self, view: View) -> float | None:
        changed, self._changed = self._changed, []
        if self._read_up_to is None:
            self._read_up_to = self._starting_point(view)
        for entry in self._seen(changed, view) if view.leads else ():
            self._save(entry)
        self._judging = [thread for thread in self._judging if thread.is_alive()]
        unsaved = [self._unsaved.pop(0) for _ in range(len(self._unsaved))]
        if news := [*self._news(view), *unsaved]:
            for tell in self._subscribers:
                tell(news, view)
        return 0.25 if self._alerts.gathering or self._judging else None

    def finish(self) -> None:
        for thread in self._judging:
            thread.join(_PATIENCE)

    def _save(self, entry: Entry) -> None:
        try:
            journal.add(entry)
        except SegueError:  # word must reach the person all the same
            self._unsaved.append(entry)

    def _judge(self, status: Status, finished: Entry | None, view: View) -> None:
        """On a thread of its own, since it opens the project."""
        from watcher.core import Core
        from watcher.handoff import outcome

        doubt = ""
        try:
            with Core(view.catalog.env) as core:
                doubt = outcome.at_turn_end(core, status)
        except Exception as error:
            log.warning("A turn's end was not looked at: %s", logs.where(error))
        if finished:
            self._save(replace(finished, reason=doubt))
        memory.give_back()

    def _starting_point(self, view: View) -> int:
        if view.leads and view.remembered.journal_told is not None:
            return view.remembered.journal_told
        try:
            return Records().journal_end()
        except SegueError:
            return 0

    def _news(self, view: View) -> list[Entry]:
        if view.version[1] == self._records_version:
            return []
        self._records_version = view.version[1]
        try:
            found = list(journal.numbered(after=self._read_up_to or 0, since=time.time() - _NEWS))
        except SegueError:
            return []
        if found:
            self._read_up_to = found[-1][0]
            if view.leads:
                view.remember(Remembered(journal_told=self._read_up_to))
        return [entry for _, entry in found]

    def _seen(self, changed: Sequence[Status], view: View) -> list[Entry]:
        mutes = Mutes(view.catalog, view.remembered)
        found = []
        for status in (status for status in changed if not mutes.ignores(status)):
            entry, has_ended = _ending(status, view.lineage), status.state in ("finished", "interrupted")
            finished = entry if entry and entry.kind == "finished" else None
            found += [entry] if entry and not finished else []
            if finished or (has_ended and stored.folder_of(view.lineage.task(status.key)).exists()):
                self._judging.append(
                    threading.Thread(target=self._judge, args=(status, finished, view), daemon=True)
                )
                self._judging[-1].start()
        for alert in self._alerts.review(view)[0]:
            if (kind := _FROM_ALERTS.get(alert.kind)) and not alert.amends:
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
