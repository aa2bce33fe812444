"""The running watcher: file events and a timer drive the tracker, and events go out to a listener."""

import logging
import math
import os
import threading
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path

from converters.agents.contract import Store
from converters.agents.kit import databases
from converters.errors import SegueError
from converters.support import processes
from converters.support.files import fingerprint
from watcher.core import Core
from watcher.daemon import heartbeat, memory
from watcher.daemon.edit_hashes import EditHashes
from watcher.daemon.held_records import HeldRecords
from watcher.daemon.leader import Leadership
from watcher.daemon.listener import Listener, View
from watcher.daemon.observer import Observer
from watcher.daemon.tracker import NEWEST, Tracker
from watcher.home import logs, paths, wakeup
from watcher.hooks import hook_reports
from watcher.sessions.index import Index
from watcher.sessions.state import Status
from watcher.settings import settings_file
from watcher.settings.catalog import Catalog

log = logging.getLogger("segue")

_TICK = 2  # seconds, while nothing is live
_BREATH = 0.1  # seconds between rounds, in which a burst of events becomes one
_IDLE_REVIEW = 60  # seconds between the listeners' reviews, while nothing happens and none has asked for one
_JUST_HANDED = 600  # seconds after a handoff in which its target may yet fail to start
_PACE = 0.4  # seconds between rounds, at least, while events keep coming
_LEADERSHIP_EVERY = 1  # seconds between looks at who should lead
_REDISCOVER = 30  # seconds between looks for new profiles
# A scan backs the events up. It waits at least so many seconds, and so many times its own cost.
_SCAN_WATCHED, _SCAN_POLLED = (30, 4000), (2, 50)


def _idle_for(view: View) -> float:
    """Seconds in which time alone can bring the listeners nothing that is urgent."""
    if any(view.now - handoff.created < _JUST_HANDED for handoff in view.lineage.handoffs[-1:]):
        return 0
    resets = (status.resets_at or 0 for status in view.statuses)
    moments = [*resets, *view.remembered.hushed.values(), view.remembered.paused_until or 0]
    return min([_IDLE_REVIEW, *(moment - view.now for moment in moments if moment > view.now)])


class Service:
    def __init__(
        self, env: Mapping[str, str], *listeners: Listener, clock: Callable[[], float] = time.time
    ) -> None:
        memory.prepare()
        self._env, self._listeners, self._clock = env, listeners, clock
        self._awake, self._stopped = threading.Event(), threading.Event()
        self._poke_file = wakeup.poke_file()
        self._hooks_folder = paths.hooks_folder()
        self._stamps: dict[str, object] = {}
        self._records = HeldRecords()
        self._leadership = Leadership(on_desktop=any(listener.on_desktop for listener in listeners))
        self._catalogs = 0  # how often the settings have been read
        self._failure: SegueError | None = None  # of the last round
        self._stores: list[Store] = []
        self._folders: dict[Path, tuple[list[Store], bool]] = {}
        self._changes: list[Status] = []
        self._scan_due = self._discovery_due = self._leadership_due = self._beat_due = self._skew = 0.0
        self._last_event_at: float | None = None
        self._reported = ("", "")
        self._mistake: SegueError | None = None  # in the settings
        self._poked = False
        self._stirred = True  # whether this round had any file event, or a scan in place of them
        self._reviewed: object = None
        self._unreviewed = 0.0, 0.0  # the span in which nothing is due to the listeners

    def stop(self) -> None:
        self._stopped.set()
        self._awake.set()

    def run(self, until: Callable[[], bool] = lambda: False) -> None:
        """Until `stop`, or until that is true before a round."""
        self.start()
        databases.KEPT.switch_on()
        try:
            indexed, last_woken = False, -math.inf
            while not (self._stopped.is_set() or until()):
                wait = self.round()
                databases.KEPT.close_old()
                if not indexed and not self._tracker.behind:
                    indexed = True
                    memory.give_back()
                    self._each(lambda listener: listener.indexed())
                due = time.monotonic() + wait
                if wait and self._awake.wait(wait):
                    self._stopped.wait(max(_BREATH, min(last_woken + _PACE, due) - time.monotonic()))
                    last_woken = time.monotonic()
                self._awake.clear()
        finally:
            databases.KEPT.switch_off()
            self.close()

    def start(self) -> None:
        self._index = Index(paths.index_file())
        self._edit_hashes = EditHashes()
        self._moved("settings", settings_file.revision())
        self._tracker = Tracker(self._load_catalog(), self._index, self._records, self._clock)
        self._tracker.on_change, self._tracker.on_write = self._changes.append, self._written
        self._tracker.on_edit = self._edited
        self._each(lambda listener: listener.problem(self._mistake))
        self._observer = Observer(self._awake.set)
        with suppress(OSError):
            self._poke_file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._renew_leadership()
        self._skew = self._clock() - time.monotonic()
        self._discover()
        self._observer.reconcile(self._wanted())
        self._scan()
        self._tracker.catch_up(NEWEST)
        self._reload_records()
        self._records.save(self._tracker.catalog)
        self._beat(by_event=False)
        log.info("Watching %d sessions", self._tracker.count)
        self._each(lambda listener: listener.ready())

    def close(self) -> None:
        self._each(lambda listener: listener.finish())
        self._beat(by_event=False)
        self._leadership.close()
        self._edit_hashes.close()
        self._observer.close()
        self._index.close()

    def round(self) -> float:
        """Do whatever is due, and return the seconds until the next round."""
        by_event = False
        try:
            by_event = self._gather()
            self._failure = None
        except Exception as error:  # whatever was seen before it must still be told
            self._failure = error if isinstance(error, SegueError) else SegueError(logs.where(error))
            self._failed(error)
        wait = self._publish()
        self._records.save(self._tracker.catalog)
        if self._poked or by_event or self._reported != self._condition() or time.time() > self._beat_due:
            self._beat(by_event=by_event)
        return _TICK if self._failure else wait

    def _failed(self, error: Exception) -> None:
        message = str(error) if isinstance(error, SegueError) else logs.where(error)
        if message != self._tracker.last_error:
            log.error("%s", message)
        self._tracker.last_error = message

    def _gather(self) -> bool:
        """True if a poke came as a file event."""
        changed, lost = self._observer.drain()
        if len(unfollowed := self._tracker.unfollowed(changed)) < len(changed):
            changed, self._last_event_at = unfollowed, self._clock()
        skew = self._clock() - time.monotonic()
        lost |= abs(skew - self._skew) > 5  # the machine slept, or its clock was set
        self._skew = skew
        self._stirred |= lost or bool(changed)
        if reread := self._moved("settings", settings_file.revision()):
            self._tracker.catalog = self._load_catalog()
            self._each(lambda listener: listener.problem(self._mistake))
            self._discovery_due = 0
        took_lead = time.monotonic() >= self._leadership_due and self._renew_leadership()
        unsettled = time.monotonic() >= self._discovery_due and bool(self._records.lineage.pending)
        if time.monotonic() >= self._discovery_due or any(map(self._is_new_folder, changed)):
            lost |= self._discover()
        arrived = self._observer.reconcile(self._wanted())
        if lost or time.monotonic() >= self._scan_due:
            self._scan()
        elif stores := {s.label: s for folder in arrived for s in self._folders.get(folder, ([], False))[0]}:
            self._tracker.scan(list(stores.values()))
        self._hint(changed)
        self._tracker.tick()
        self._tracker.catch_up()
        self._tracker.tidy()
        self._poked = self._moved("poke", fingerprint(self._poke_file)) or took_lead
        unlinked = self._changes and any(h.target.id is None for h in self._records.lineage.handoffs)
        if self._poked or reread or unlinked or unsettled:
            self._reload_records()
        return self._poke_file in changed

    def _publish(self) -> float:
        tracker, records = self._tracker, self._records
        known = tracker.version, records.version, self._catalogs, self._leadership.leads, self._condition()
        idle = not (self._stirred or self._changes or self._failure or tracker.patience or tracker.behind)
        since, until = self._unreviewed
        if idle and known == self._reviewed and since <= (now := self._clock()) < until:
            return min(_TICK, until - now)
        self._stirred, self._reviewed = bool(self._failure), known
        while self._changes:
            status = self._changes.pop(0)
            if not records.lineage.being_placed(status):
                log.info("%s: %s %s", status.key, status.state, status.reason or "")
                self._each(lambda listener: listener.changed(status, records.lineage))  # noqa: B023
        view = View(
            catalog=tracker.catalog,
            statuses=[status for status in tracker.statuses if not records.lineage.being_placed(status)],
            lineage=records.lineage,
            remembered=records.remembered,
            now=self._clock(),
            version=(tracker.version, records.version + self._catalogs),
            leads=self._leadership.leads,
            trouble=records.trouble or self._failure,
            remember=records.remember,
            doubts=records.doubts,
        )
        wishes = self._each(lambda listener: listener.review(view))
        self._unreviewed = view.now, view.now + min([_idle_for(view), *filter(None, wishes)])
        return 0 if tracker.behind else min(wish for wish in (*wishes, tracker.patience, _TICK) if wish)

    def _each(self, tell: Callable[[Listener], float | None]) -> list[float | None]:
        answers = []
        for listener in self._listeners:
            try:
                answers.append(tell(listener))
            except BrokenPipeError:
                raise
            except Exception as error:  # the other listeners must still hear
                self._failed(error)
        return answers

    def _renew_leadership(self) -> bool:
        changed = self._leadership.renew()
        self._leadership_due = time.monotonic() + _LEADERSHIP_EVERY
        self._tracker.saves_states = self._leadership.leads
        if changed:
            log.info("This watcher %s", "leads" if self._leadership.leads else "follows")
        return changed

    def _moved(self, name: str, stamp: object) -> bool:
        before, self._stamps[name] = self._stamps.get(name), stamp
        return before != stamp

    def _load_catalog(self) -> Catalog:
        loaded, mistake = settings_file.load()
        if mistake:
            log.warning("%s", mistake)
        self._mistake = mistake
        self._catalogs += 1
        return Catalog(self._env, loaded)

    def _reload_records(self) -> None:
        begun = {intent.target.key for intent in self._records.lineage.pending}
        self._records.reload(self._tracker.catalog)
        begun |= {intent.target.key for intent in self._records.lineage.pending}
        if self._records.lineage.pending and self._leadership.leads:
            with Core(self._env):  # which settles any that a killed Segue left
                self._records.reload(self._tracker.catalog)
        lineage = self._records.lineage
        if removed := begun - {handoff.target.key for handoff in (*lineage.pending, *lineage.handoffs)}:
            self._scan()  # or what was last seen of half a placement would pass for a killed session
            self._changes[:] = [status for status in self._changes if status.key not in removed]

    def _discover(self) -> bool:
        """True if the stores are not those of before."""
        catalog, before = self._tracker.catalog, self._stores
        self._stores, self._folders = catalog.stores(), {}
        for store in self._stores:
            with suppress(Exception):  # a plug-in's fault; its store is still scanned
                for folder, recursive in catalog.agent(store.agent).watched(store).items():
                    stores, deep = self._folders.get(folder, ([], False))
                    self._folders[folder] = [*stores, store], deep or recursive
        self._discovery_due = time.monotonic() + _REDISCOVER
        return before != self._stores

    def _is_new_folder(self, path: Path) -> bool:
        """One in a store that is watched folder by folder."""
        stores, deep = self._folders.get(path.parent, ([], True))
        return not deep and any(path.is_relative_to(store.root) for store in stores) and path.is_dir()

    def _wanted(self) -> dict[Path, bool]:
        own = {self._poke_file.parent: False, self._hooks_folder: True}
        return own | {folder: deep for folder, (_, deep) in self._folders.items()}

    def _scan(self) -> None:
        started = time.process_time()
        self._tracker.scan(self._stores, only=True)
        least, thrift = _SCAN_POLLED if self._observer.refused else _SCAN_WATCHED
        self._scan_due = time.monotonic() + max(least, thrift * (time.process_time() - started))

    def _hint(self, changed: list[Path]) -> None:
        by_store: dict[str, tuple[Store, list[Path]]] = {}
        for path in changed:
            if path.is_relative_to(self._hooks_folder):
                if subject := hook_reports.subject(path):
                    self._tracker.hook_reported(*subject)
            elif folder := next((folder for folder in path.parents if folder in self._folders), None):
                self._last_event_at = self._clock()
                for store in self._folders[folder][0]:
                    by_store.setdefault(store.label, (store, []))[1].append(path)
        for store, its_paths in by_store.values():
            self._tracker.hint(store, its_paths)

    def _edited(self, status: Status, lines: list[bytes]) -> None:
        if self._leadership.leads:
            self._edit_hashes.edited(status, self._tracker.catalog.agent(status.label), lines)

    def _written(self, status: Status, new: bool) -> None:
        if self._leadership.leads:
            self._edit_hashes.written(
                status, self._tracker.catalog.agent(status.label), self._clock(), new=new
            )

    def _condition(self) -> tuple[str, str]:
        return self._tracker.last_error, str(self._records.trouble or "")

    def _beat(self, *, by_event: bool) -> None:
        self._reported, self._poked = self._condition(), False
        self._beat_due = time.time() + heartbeat.EVERY
        if not self._leadership.leads:
            return
        heartbeat.beat(
            heartbeat.Heartbeat(
                os.getpid(),
                processes.identity(os.getpid()),
                time.time(),
                by_event,
                self._tracker.count,
                sorted(map(str, self._observer.refused)),
                self._last_event_at,
                *self._reported,
            )
        )
