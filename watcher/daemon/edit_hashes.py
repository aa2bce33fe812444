"""Takes line hashes of a file just after an agent edits it, to tell later what something else changed."""

import logging
import threading
import time

from msgspec import Struct
from msgspec.structs import replace

from converters.agents.contract import Agent
from converters.edits import disk
from converters.edits.ledger import LedgerRow, ledger
from converters.ir import Session
from converters.passes.repair import repair
from converters.support.files import fingerprint
from watcher.home import logs
from watcher.home.records import Records
from watcher.sessions.state import Status

log = logging.getLogger("segue")

_LATELY = 3600  # seconds; an older session is left alone
_LAG = 2  # seconds by which a file's time may trail the record of its edit
_SESSIONS = 200
_SAVE_EVERY = (
    5  # seconds between transactions while the sessions work on; the hashes themselves are taken at once
)
_TAIL_PAUSE = 0.6  # seconds after reading a working session's tail, in which its next writes gather
_CALLS = 20  # of one session, that are held while this thread is busy
_TOO_LATE = 10  # seconds after which a file may no longer be as its edit left it


class _Work(Struct):
    status: Status
    agent: Agent
    since: float
    calls: list[list[bytes]] = []  # the lines of calls that were seen arriving
    tail: bool = False  # something was written that only the session's tail shows
    just_begun: bool = False


class EditHashes:
    """On a thread of its own: opening a project's file can block for hours."""

    def __init__(self) -> None:
        self._records = Records()
        self._seen: dict[str, set[str]] = {}  # the applied calls in each session's tail
        self._waiting: dict[str, _Work] = {}
        self._awake = threading.Condition()
        self._closed = False
        self._unsaved: list[tuple[str, str, str, bytes]] = []
        self._save_at = 0.0
        self._thread = threading.Thread(target=self._run, name="edit hashes", daemon=True)
        self._thread.start()

    def written(self, status: Status, agent: Agent, now: float, *, new: bool) -> None:
        age = now - status.ref.modified
        if agent.recent and age <= _LATELY:
            with self._awake:
                work = self._work(status, agent)
                work.tail = True
                work.just_begun |= new and age < 5 * _LAG

    def edited(self, status: Status, agent: Agent, lines: list[bytes]) -> None:
        """The lines of calls that have just returned, and may have changed a file."""
        if agent.recent:
            with self._awake:
                work = self._work(status, agent)
                if agent.steps and agent.steps().read and len(work.calls) < _CALLS:
                    work.calls.append(lines)
                else:
                    work.tail = True

    def _work(self, status: Status, agent: Agent) -> _Work:
        work = self._waiting.setdefault(status.key, _Work(status, agent, time.monotonic()))
        work.status = status
        self._awake.notify()
        return work

    def close(self) -> None:
        with self._awake:
            self._closed = True
            self._awake.notify()
        self._thread.join(1)

    def _run(self) -> None:
        while True:
            with self._awake:
                patience = self._save_at - time.monotonic() if self._unsaved else None
                self._awake.wait_for(lambda: self._waiting or self._closed, patience)
                closed = self._closed
                work = self._waiting.pop(next(iter(self._waiting))) if self._waiting else None
            if work and not closed:
                try:
                    self._do(work)
                except Exception as error:  # the next session's hashes can still be taken
                    log.warning("Edits of %s went unobserved: %s", work.status.key, logs.where(error))
            stopped = work is not None and not work.status.active  # and so may be handed off at any moment
            if self._unsaved and (closed or stopped or time.monotonic() >= self._save_at):
                self._save()
            if closed:
                return
            if work and work.tail and not stopped:
                self._pause_after(work)

    def _pause_after(self, work: _Work) -> None:
        """Unless another session has something new, or this one has stopped."""

        def is_wanted() -> bool:
            return self._closed or any(
                key != work.status.key or not one.status.active for key, one in self._waiting.items()
            )

        with self._awake:
            self._awake.wait_for(is_wanted, _TAIL_PAUSE)

    def _do(self, work: _Work) -> None:
        status, agent = work.status, work.agent
        assert agent.recent
        if time.monotonic() - work.since > _TOO_LATE:
            self._seen.pop(status.key, None)
            work.calls, work.tail, work.just_begun = [], True, False
        if work.calls and agent.steps and (read := agent.steps().read):
            applied = [entry for lines in work.calls for entry in _applied(read(status.ref, lines), status)]
            before = self._seen.get(status.key, set())
            self._take(status, applied, before)
            before.update(entry.call_id for entry in applied)
        if work.tail:
            applied = _applied(agent.recent(status.ref), status)
            earlier = self._seen.pop(status.key, set() if work.just_begun else None)
            self._seen[status.key] = {entry.call_id for entry in applied}
            if len(self._seen) > _SESSIONS:
                del self._seen[next(iter(self._seen))]
            self._take(status, applied, earlier)

    def _take(self, status: Status, applied: list[LedgerRow], before: set[str] | None) -> None:
        for entry in {entry.path: entry for entry in applied}.values():
            if before is not None and entry.call_id in before:
                continue
            # An edit that was not seen arriving counts only if its file has not been touched since.
            stamp = fingerprint(entry.path)
            if before is None and not (stamp and entry.at and stamp[1] <= entry.at + _LAG):
                continue
            text = disk.text_of(entry.path)
            if text is not None and disk.holds(entry, text):
                self._unsaved.append((status.key, entry.path, entry.call_id, disk.line_hashes(text)))

    def _save(self) -> None:
        unsaved, self._unsaved, self._save_at = self._unsaved, [], time.monotonic() + _SAVE_EVERY
        try:
            self._records.observe(*unsaved)
        except Exception as error:
            log.warning("%d edits went unobserved: %s", len(unsaved), logs.where(error))


def _applied(part: Session, status: Status) -> list[LedgerRow]:
    entries = ledger(replace(repair(part), cwd=status.glance.cwd))
    return [entry for entry in entries if entry.outcome == "applied" and not entry.carried_in]
