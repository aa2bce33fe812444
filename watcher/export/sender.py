"""The thread that reads ended sessions into the outbox, and posts what is there."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from msgspec import Struct
from msgspec.structs import replace

from converters import pipeline
from converters.edits import disk
from converters.edits.ledger import ledger
from converters.errors import SegueError
from converters.ir import Session
from converters.secrets import Masker
from watcher.export import outbox, payload, posting
from watcher.export.outbox import Outbox
from watcher.handoff.history import task_masker
from watcher.handoff.lineage import Lineage
from watcher.home import locks, logs
from watcher.home.records import Records
from watcher.sessions.state import Status
from watcher.settings.catalog import Catalog
from watcher.settings.export_endpoint import logs_url

log = logging.getLogger("segue")

_FIRST_RETRY, _LAST_RETRY = 2, 600  # seconds, doubling


class Ending(Struct, frozen=True):
    status: Status
    since: float  # when the export was switched on
    ignored: bool


class Sender:
    def __init__(self, catalog: Catalog, warn: Callable[[str], None]) -> None:
        self._catalog, self._warn = catalog, warn
        self._shut_out_until = 0.0  # not stored, since a restart may bring a new token
        self._endings: dict[str, Ending] = {}
        self._awake = threading.Event()
        self._problem = ""
        threading.Thread(target=self._run, name="export", daemon=True).start()

    def follow(self, catalog: Catalog) -> None:
        """The settings have changed."""
        self._catalog, self._shut_out_until = catalog, 0.0
        self._awake.set()

    def take(self, ending: Ending) -> None:
        self._endings[ending.status.key] = ending
        self._awake.set()

    def _run(self) -> None:
        delay = 0
        while True:
            self._awake.clear()
            endpoint, pause = self._catalog.settings.export.endpoint, 0.0
            done = not endpoint
            if not done:
                # A watcher that led until just now may still be sending.
                with self._surviving(), locks.exclusively("export"), outbox.opened() as box:
                    done = self._round(box)
                    pause = box.pause(endpoint)
            delay = 0 if done else min(max(2 * delay, _FIRST_RETRY), _LAST_RETRY)
            self._awake.wait(None if done else max(delay, pause))

    @contextmanager
    def _surviving(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # one odd session, or a full disk, must not end the export
            self._report(str(error) if isinstance(error, SegueError) else logs.where(error))

    def _report(self, problem: str) -> None:
        if problem != self._problem:
            log.warning("Export: %s", problem)
        self._problem = problem

    def _round(self, box: Outbox) -> bool:
        """True once nothing is left to send."""
        while self._endings:
            with self._surviving():
                self._collect(self._endings.popitem()[1], box)
        _trim(box)
        while (endpoint := self._catalog.settings.export.endpoint) and (batch := box.oldest()):
            held = box.pause(endpoint) or time.monotonic() < self._shut_out_until
            if held or not self._send(box, endpoint, *batch):
                return False
        return True

    def _send(self, box: Outbox, endpoint: str, batch: int, body: bytes) -> bool:
        """False if the batch stays for another try."""
        refusal = None
        try:
            if discarded := posting.post(logs_url(endpoint), body, self._catalog.env):
                self._report(f"The collector discarded {discarded} records.")
        except posting.RejectedError as error:
            refusal = f"{error.problem} That batch was given up. {error.advice}"
            self._report(refusal)
        except SegueError as error:
            problem = str(error)
            if isinstance(error, posting.BusyError):
                problem = f"{error.problem} Segue will try again."
                box.answered(endpoint, wait=error.wait)
            elif isinstance(error, posting.ShutOutError):
                problem = f"{error.problem} Segue has stopped sending edits, and keeps them. {error.advice}"
                if not self._shut_out_until:
                    self._warn(problem)
                self._shut_out_until = time.monotonic() + _LAST_RETRY
            box.failed(batch, problem)
            self._report(problem)
            return False
        self._shut_out_until = 0.0
        box.answered(endpoint, refusal=refusal)
        box.remove(batch)
        return True

    def _collect(self, ending: Ending, box: Outbox) -> None:
        status = ending.status
        dealt_with, floor = box.progress(status.key)
        if dealt_with == status.signature:
            return
        if ending.ignored:  # so that these turns stay here even if the project is heeded again
            box.advance(status.key, status.signature, status.updated_at)
            return
        session = pipeline.read(status.ref, self._catalog.agent(status.label))
        session = replace(session, cwd=session.cwd or status.glance.cwd)
        start = _start_of_news(session, ending.since)
        hashes = Records().observed([status.key])
        checked = disk.check(ledger(session), lambda call_id, path: hashes.get((call_id, path)))
        news = [
            event
            for event in payload.events(status.ref, checked)
            if (at := event.checked.entry.at or status.updated_at) >= start and at > floor
            if not box.knows(event.id)
        ]
        ids = (event.id for event in news)
        masker = task_masker(status.ref, self._catalog, Lineage(Records().handoffs())) if news else Masker()
        for batch in payload.batches(payload.records(status.ref, news, masker)):
            box.add(b"".join(payload.document(batch)), [next(ids) for _ in batch])
            _trim(box)
        box.advance(status.key, status.signature, floor)


def _trim(box: Outbox) -> None:
    if count := box.trim():
        log.warning("Export: %d unsent batches were given up, being too old or too many.", count)


def _start_of_news(session: Session, since: float) -> float:
    """When the first turn began that was not over by `since`. The one that has just ended always counts."""
    start = 0.0
    for message in session.earlier + session.messages:
        if message.at and message.is_prompt:
            start = message.at
        if message.at and message.at >= since:
            break
    return start
