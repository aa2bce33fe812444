"""The watcher's copy of the records. It goes on from memory while the file cannot be used, and says so."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager

from converters.errors import SegueError
from watcher.handoff.lineage import Lineage, link_seeded
from watcher.home import journal
from watcher.home.records import DamagedRecordsError, Records, Remembered
from watcher.settings.catalog import Catalog

log = logging.getLogger("segue")


class HeldRecords:
    def __init__(self) -> None:
        self.lineage = Lineage(())
        self.remembered = Remembered()
        self.doubts: dict[str, str] = {}
        self.version = 0  # rises whenever any of those is read again
        self.trouble: SegueError | None = None  # while it lasts
        self._records = Records()
        self._unsaved = Remembered()
        self._unsaved_states: dict[str, str] = {}
        self._stale = False

    def load_states(self) -> dict[int, int]:
        states = {}
        with self._surviving():
            self.remembered = self._records.remembered()
            states = self._records.states()
            self._records.tidy()
        return states

    def remember(self, change: Remembered) -> None:
        self.remembered.update(change)
        self._unsaved.update(change)

    def save_state(self, key: str, signature: str) -> None:
        self._unsaved_states[key] = signature

    def reload(self, catalog: Catalog) -> None:
        self._stale = True
        with self._surviving():
            read = self._records.remembered()
            if read.set_aside != self.remembered.set_aside:
                # What was read before the damage is whole, so it goes into the new file.
                known = {handoff.id for handoff in self._records.handoffs()}
                self._records.save(*(h for h in self.lineage.handoffs if h.id not in known))
                self._unsaved = Remembered().update(self.remembered, read, self._unsaved)
            self.lineage = Lineage(link_seeded(self._records, catalog))
            self.remembered = read.update(self._unsaved)
            lately = journal.numbered(since=time.time() - 86400, kind="finished")
            self.doubts = {entry.mark: entry.reason for _, entry in lately if entry.reason}
            self.version += 1
            self._stale = False

    def save(self, catalog: Catalog) -> None:
        """What cannot be written now is kept for the next time."""
        if self._stale:
            self.reload(catalog)
        changed = self._unsaved != Remembered()
        if self._stale or not (changed or self._unsaved_states or self.trouble):
            return
        with self._surviving():
            if self.trouble:
                self._records.check()
            if changed:
                self._records.remember(self._unsaved)
            self._unsaved = Remembered()
            if self._unsaved_states:
                self._records.save_states(self._unsaved_states)
            self._unsaved_states, self.trouble = {}, None

    @contextmanager
    def _surviving(self) -> Iterator[None]:
        try:
            try:
                yield
            except DamagedRecordsError:
                log.warning("The records were damaged, and are now at %s", self._records.set_aside())
                self._stale = True
        except SegueError as error:
            if str(error) != str(self.trouble):
                log.warning("%s", error)
            self.trouble = error
