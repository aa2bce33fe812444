"""Which sessions exist and what state each is in. It has no thread and no clock of its own, and takes hints."""

import logging
import time
from collections import deque
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from converters.agents.contract import Owner, Ref, Store
from converters.errors import SegueError
from converters.support import processes
from converters.support.files import fingerprint
from watcher.daemon.alerts import old_history
from watcher.daemon.follower import Follower
from watcher.daemon.held_records import HeldRecords
from watcher.home.records import Remembered
from watcher.sessions.evidence import look, refreshed
from watcher.sessions.hook_evidence import is_answered, note_gone_at_approval
from watcher.sessions.index import Index
from watcher.sessions.state import Status
from watcher.settings.catalog import Catalog

log = logging.getLogger("segue")

NEWEST = 100  # sessions that are known before the watcher is ready
_KEPT = 100  # the newest, beside those that are active or limited, that stay in memory
_BATCH = 100
_CONFIRM = 0.6  # seconds before a missing owner is believed
_REPORTED = 0.5  # seconds between checks that a connected agent's process lives
_JUST_SEEN = 2  # seconds for which an approval that was seen unanswered is taken to be so still
_RELOOK = 3  # seconds, at least, between looks at a live session that has not changed
_QUIET = 1  # seconds after a followed session's last line at which to look, as its owner may now be waiting
_FOLLOWED = 40  # seconds, at most, between looks at a session that never falls quiet
_HOT = 3600  # seconds after its last change in which a session's file is polled
_POLLED = 20
_THRIFT = 400  # a repeated look waits this many times its own cost


class _Live(Struct):
    status: Status
    files: object  # its files' fingerprints when it was last looked at
    due: float | None  # when to look again, changed or not
    looked_at: float
    follower: Follower | None  # while it is working, if its agent has `steps`
    unchanged_at: float  # when its owner was last found alive, with no approval answered


def _fingerprints(path: str) -> object:
    return fingerprint(path), fingerprint(f"{path}-wal")


def _owner_died(status: Status, *, just_wrote: bool = False) -> bool:
    """The pid of one that has just written cannot yet be another's, so a cheaper question will do."""
    owner = status.owner
    if owner is None or owner.unknown or (just_wrote and processes.is_listed(owner.pid)):
        return False
    return processes.identity(owner.pid) != owner.identity


def _was_answered(status: Status) -> bool:
    owner, reported = status.owner, status.reported
    return bool(
        owner
        and reported
        and reported.answer_mark
        and is_answered(owner.pid, reported.at, reported.answer_mark)
    )


def _just_seen_asking(live: _Live, now: float) -> int | None:
    """The process, if it was awaiting approval a moment ago."""
    owner, recent = live.status.owner, 0 <= now - live.unchanged_at < _JUST_SEEN
    return owner.pid if owner and recent and live.status.state == "waiting" else None


def _is_plainly_working(status: Status) -> bool:
    """Not stalled, and not retrying a failure: the next line would change either."""
    glance = status.glance
    return status.state == "working" and glance.ending == "open" and not (status.stalled or glance.reason)


def _differs(old: Status, new: Status) -> bool:
    """In more than having got further in its turn, which no listener needs to hear of."""
    glance = old.glance
    if old.state == new.state == "working":
        glance = replace(glance, updated_at=new.glance.updated_at, tool_running=new.glance.tool_running)
    return replace(old, ref=new.ref, glance=glance) != new


class Tracker:
    def __init__(
        self, catalog: Catalog, index: Index, records: HeldRecords, clock: Callable[[], float]
    ) -> None:
        self.catalog = catalog
        self.last_error = ""
        self.on_change: Callable[[Status], None] = lambda _: None
        self.on_write: Callable[[Status, bool], None] = lambda *_: None  # and whether it is new
        self.on_edit: Callable[[Status, list[bytes]], None] = lambda *_: None  # from a follower
        self.saves_states = True  # only the leading watcher's count
        self.version = 0  # rises whenever `statuses` changes
        self._trimmed = 0  # the version at the last trim
        self._index, self._records, self._clock = index, records, clock
        self._revisions: dict[str, dict[int, int]] = {}  # by store, then by hashes of key and revision
        self._live: dict[str, _Live] = {}
        self._backlog: deque[Ref] = deque()
        self._doubted: dict[str, tuple[Ref, float]] = {}
        self._states = records.load_states()
        self._first_run = records.remembered.first_run or clock()
        self._known_stores = set(records.remembered.indexed)
        self._history: set[int] = set()  # sessions that were there before Segue, and are no news
        if records.remembered.first_run is None:
            records.remember(Remembered(first_run=self._first_run))

    @property
    def statuses(self) -> list[Status]:
        return [live.status for live in self._live.values()]

    @property
    def behind(self) -> bool:
        return bool(self._backlog)

    @property
    def count(self) -> int:
        return sum(map(len, self._revisions.values()))

    @property
    def patience(self) -> float | None:
        """Seconds within which `tick` is wanted again; None while nothing is live."""
        if any(live.status.reported and live.status.active for live in self._live.values()):
            return _REPORTED
        if self._doubted:
            return _CONFIRM
        return 1 if any(live.due is not None for live in self._live.values()) else None

    def scan(self, stores: list[Store], *, only: bool = False) -> None:
        """Find what has changed without a hint. With `only`, any other store is forgotten."""
        changed = list(self._backlog)
        for store in stores:
            refs = self.catalog.sessions(store)
            if refs is None:
                self._failed(store.label, self.catalog.failures[store.label])
                continue
            first = store.label not in self._revisions
            known = self._revisions.get(store.label, {})
            current = {hash(ref.key): hash(ref.revision) for ref in refs}
            changed += [ref for ref in refs if known.get(hash(ref.key)) != hash(ref.revision)]
            if first and store.label not in self._known_stores:
                self._history |= {hash(ref.key) for ref in refs if ref.modified <= self._first_run}
            if first or known.keys() - current.keys():
                self._index.keep_only(store.label, lambda key: hash(key) in current)  # noqa: B023
            self._revisions[store.label] = current
            self._drop(lambda status: status.label == store.label and hash(status.key) not in current)  # noqa: B023
        if only:
            labels = {store.label for store in stores}
            self._revisions = {label: known for label, known in self._revisions.items() if label in labels}
            self._drop(lambda status: status.label not in labels)
        newest = {ref.key: ref for ref in changed if ref.store.label in self._revisions}
        self._backlog = deque(sorted(newest.values(), key=lambda ref: -ref.modified))

    def catch_up(self, count: int = _BATCH) -> None:
        for _ in range(min(count, len(self._backlog))):
            ref = self._backlog.popleft()
            known = self._revisions[ref.store.label].get(hash(ref.key))
            if known == hash(ref.revision):  # else a hint came first
                self._examine(ref)
        if not self._backlog and (indexed := self._revisions.keys() - self._known_stores):
            self._records.remember(Remembered(indexed=dict.fromkeys(indexed, self._clock())))
            self._known_stores |= indexed

    def unfollowed(self, paths: Iterable[Path]) -> list[Path]:
        """The changed files that need a `hint`. `tick` reads on in the others, whether they changed or not."""
        followed = {live.follower.location for live in self._live.values() if live.follower}
        return [path for path in paths if str(path) not in followed]

    def hint(self, store: Store, paths: Iterable[Path]) -> None:
        """A session is looked at once, however many of its files have changed."""
        touched: dict[str, Ref] = {}
        for path in paths:
            try:
                agent = self.catalog.agent(store.agent)
                if touched and agent.one_database:
                    break
                refs = list(agent.touched(store, path))
            except Exception as error:
                self._failed(store.label, error)
                continue
            touched |= {ref.key: ref for ref in refs}
            if not refs:
                for status in [status for status in self.statuses if status.ref.location == str(path)]:
                    self._revisit(status.ref)
        known = self._revisions.setdefault(store.label, {})
        for ref in touched.values():
            live = self._live.get(ref.key)
            if known.get(hash(ref.key)) != hash(ref.revision) or (live and live.due is not None):
                self._examine(ref)

    def hook_reported(self, agent_id: str, session_id: str, pid: int) -> None:
        """A session that is not known yet comes with its own file's event."""
        statuses = [status for status in self.statuses if status.ref.store.agent == agent_id]
        named = [status for status in statuses if status.ref.id == session_id]
        # Under another id, it still bears on the sessions of its process.
        for status in named or [status for status in statuses if status.owner and status.owner.pid == pid]:
            self._revisit(status.ref)

    def tick(self) -> None:
        """What no file event tells: an owner that died, a wait that ran out, an append that went unreported."""
        now = self._clock()
        for ref, since in list(self._doubted.values()):
            if not 0 <= now - since < _CONFIRM:
                self._revisit(ref)
        hot = sorted(self._live.values(), key=lambda live: (live.due is None, -live.status.ref.modified))
        for rank, live in enumerate(hot):
            status = live.status
            if live.due is None and (rank >= _POLLED or now - status.ref.modified > _HOT):
                break
            if status.key in self._doubted:
                continue
            wrote = False
            if live.follower:
                offset = live.follower.offset
                unread = not self._goes_on(live)
                wrote = not unread and live.follower.offset != offset
            else:
                unread = _fingerprints(status.ref.location) != live.files
            # Either way round, since the clock may have been set back.
            overdue = live.due is not None and not now < live.due < now + 600
            if unread or overdue or _owner_died(status, just_wrote=wrote) or _was_answered(status):
                self._revisit(status.ref)
            else:
                live.unchanged_at = now

    def tidy(self) -> None:
        self._index.save()
        if len(self._live) > _KEPT and self.version != self._trimmed:
            self._trim()
            self._trimmed = self.version

    def _goes_on(self, live: _Live) -> bool:
        """True if all that was appended since the last look leaves the turn open, so that the next can wait."""
        if live.follower is None:
            return False
        before = live.follower.offset
        if not self._read_on(live):
            return False
        if live.follower.offset != before:
            live.due = min(self._clock() + _QUIET, live.looked_at + _FOLLOWED)
        return True

    def _read_on(self, live: _Live) -> bool:
        try:
            return live.follower is not None and live.follower.advance(partial(self.on_edit, live.status))
        except Exception as error:  # a plug-in's fault; the session is still probed
            self._failed(live.status.key, error)
            live.follower = None
            return False

    def _follower(self, ref: Ref, live: _Live | None, now: float) -> Follower | None:
        """Made before the probe, so that no line can fall between the two."""
        if live and live.follower and live.follower.location == ref.location:
            return live.follower
        steps = self.catalog.agent(ref.store.agent).steps
        return Follower(ref.location, steps()) if steps and now - ref.modified < _HOT else None

    def _revisit(self, ref: Ref) -> None:
        try:
            found = refreshed(ref, self.catalog.agent(ref.store.agent))
        except Exception as error:
            self._doubted.pop(ref.key, None)
            self._failed(ref.key, error)
            return
        if found:
            self._examine(found)
        else:
            self._revisions.get(ref.store.label, {}).pop(hash(ref.key), None)
            self._doubted.pop(ref.key, None)
            self._drop(lambda status: status.key == ref.key)

    def _examine(self, ref: Ref) -> None:
        now, started, key = self._clock(), time.process_time(), ref.key
        live, files = self._live.get(key), _fingerprints(ref.location)
        doubted_since = self._doubted.pop(key, (ref, None))[1]
        known = self._revisions.setdefault(ref.store.label, {})
        new = hash(key) not in self._states and hash(key) not in self._history
        known[hash(key)] = hash(ref.revision)
        # The process that reported this session has ended, so the store already holds its last word.
        certain = live is not None and live.status.reported is not None and _owner_died(live.status)
        plain = live is not None and self._read_on(live)
        try:
            if live and certain and (pid := _just_seen_asking(live, now)):
                note_gone_at_approval(ref, self.catalog.agent(ref.store.agent), pid)
            follower = self._follower(ref, live, now)
            status = look(ref, self.catalog, self._index, now, self._recent_owner(live, now))
        except Exception as error:  # one odd file must not stop the watcher
            self._failed(key, error)
            return
        if status.glance.ending == "empty":
            self._drop(lambda status: status.key == key)
            return
        if live and follower and follower is live.follower:
            unread = not plain
        else:
            unread = live is None or live.status.ref.revision != ref.revision
        if unread:
            self.on_write(status, new)
        # An owner can seem missing for a moment, as when it restarts; a false alarm costs more than a second.
        inferred = status.state == "interrupted" and status.glance.ending != "stopped" and not certain
        changed = self._states.get(hash(key)) != hash(status.signature)
        if inferred and changed and (live or (now - ref.modified < _HOT and hash(key) not in self._history)):
            if doubted_since is None or 0 <= now - doubted_since < _CONFIRM:
                self._doubted[key] = ref, now if doubted_since is None else doubted_since
                if live:
                    live.follower = None
                return
        wait = min(max(_RELOOK, _THRIFT * (time.process_time() - started)), 30)
        if status.glance.ending == "stopped" and status.active:  # to be judged again once it has settled
            wait = min(wait, max(status.updated_at + status.glance.settle - now, 0.1))
        if live is None or _differs(live.status, status):
            self.version += 1
        if follower and _is_plainly_working(status):
            follower.plain = True
        else:
            follower = None
        self._live[key] = _Live(status, files, now + wait if status.owner else None, now, follower, now)
        self._tell(status, changed)

    def _recent_owner(self, live: _Live | None, now: float) -> Owner | None:
        owner = live.status.owner if live and live.due and now < live.due else None
        usable = owner and owner.activity is None and processes.identity(owner.pid) == owner.identity
        return owner if usable else None

    def _tell(self, status: Status, changed: bool) -> None:
        history = hash(status.key) in self._history and not status.active
        self._history.discard(hash(status.key))
        if changed:
            self._states[hash(status.key)] = hash(status.signature)
            if self.saves_states:
                self._records.save_state(status.key, status.signature)
            if not history or status.ref.modified > self._first_run:
                self.on_change(status)
            elif status.state == "interrupted":
                self._records.remember(old_history(status, self._first_run))

    def _trim(self) -> None:
        now = self._clock()
        by_age = sorted(self.statuses, key=lambda status: -status.updated_at)
        limited = [s for s in by_age if (s.resets_at or 0) > now - 86400][:_KEPT]
        stopped = [s for s in by_age if s.state == "interrupted" and now - s.updated_at < 3 * 86400][:_KEPT]
        latest_of_store = {status.label: status for status in reversed(by_age)}.values()
        kept = {status.key for status in (*by_age[:_KEPT], *limited, *stopped, *latest_of_store)}
        self._drop(lambda status: status.key not in kept and not status.owner)

    def _drop(self, unwanted: Callable[[Status], object]) -> None:
        for status in filter(unwanted, self.statuses):
            del self._live[status.key]
            self.version += 1

    def _failed(self, what: str, error: Exception | str) -> None:
        # Only the kind of an unforeseen error: its message could quote a conversation.
        told = (
            error if isinstance(error, str | SegueError) else getattr(error, "strerror", type(error).__name__)
        )
        if (message := f"Cannot read {what}: {told}") != self.last_error:
            log.warning("%s", message)
        self.last_error = message
