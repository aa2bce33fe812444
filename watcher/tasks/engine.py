"""One step for one ending: decide, write the intent, act, and write the outcome."""

import logging
import math
import re
import time
from collections.abc import Callable
from typing import Protocol, assert_never

from msgspec import Struct
from msgspec.structs import replace

from converters.agents.contract import Owner
from converters.errors import SegueError
from converters.support import processes
from watcher.core import Core
from watcher.handoff import conversations, permissions, refusals, stop
from watcher.handoff.carry import Carried, carry, reopen
from watcher.handoff.cautions import NotHeld
from watcher.handoff.plan import has_moved_on, plan
from watcher.handoff.refusals import Refusal
from watcher.handoff.steps import Host, Placement, Plan, Terms, Witness
from watcher.handoff.undo import undo
from watcher.home import journal, launches
from watcher.home.records import DamagedRecordsError
from watcher.sessions import terminal
from watcher.sessions.state import Status
from watcher.tasks import decision, foresight
from watcher.tasks.facts import Facts, gather
from watcher.tasks.policy import Policy

log = logging.getLogger("segue")

_AT_ONCE, _SOON, LATER = 0.0, 5, 30  # seconds
_LINGERING = 10  # seconds after its ending in which an agent may still exit by itself
_MOST_ACTS = 40  # in one step, so that a fault of Segue's cannot become a loop
_BORDERS = "[\u2500-\u259f]"
_QUOTED = 400  # characters of a screen


class Told(Struct, frozen=True):
    """What the engine has just done, or is about to start."""

    entry: journal.Entry
    source: Status
    result: Placement | Carried | Refusal | Exception | None = None


class Driver(Protocol):
    """What sets the engine going: the watcher's file events, or `segue run`'s child."""

    def core(self) -> Core: ...

    def host(self, core: Core, source: Status, task: str, /) -> Host: ...

    def still_wants(self, source: Status, /) -> bool:
        """Asked at the last moment, so that a cancel takes effect at once."""

    def tell(self, told: Told, /) -> None: ...


def step(seen: Status, policy: Policy, driver: Driver) -> float | None:
    """Returns the seconds after which to come back; None if only a change could matter."""
    for _ in range(_MOST_ACTS):
        with driver.core() as core:
            now = time.time()
            try:
                facts = gather(core, seen, policy, now)
            except DamagedRecordsError:
                core.reconcile()  # which sets them aside
                facts = gather(core, seen, policy, now)
            has_ended = not facts.status.active if policy.once else facts.status.state == "interrupted"
            if not (has_ended or facts.case.unanswered):
                return (
                    LATER
                    if facts.case.failed_at_once or facts.status.state != "working" or policy.once
                    else None
                )
            wait = _Acting(core, facts, policy, driver).do(decision.decide(facts.case, policy, now))
        if wait != _AT_ONCE:
            return wait
    return LATER


class _Acting(Witness):
    def __init__(self, core: Core, facts: Facts, policy: Policy, driver: Driver) -> None:
        self._core, self._facts, self._policy, self._driver = core, facts, policy, driver
        self._status, self._case = facts.status, facts.case
        self._unkept = ""

    def do(self, action: decision.Action) -> float | None:
        if isinstance(action, decision.Nothing):
            # `segue run` may end without having dealt with it.
            return (
                min(LATER, self._note_if_left_open())
                if self._case.supervised and not self._policy.once
                else None
            )
        if self._facts.task.stop is None and not self._case.unanswered:
            self._note("interrupted", at=self._status.updated_at, until=self._status.resets_at)
        if self._status.owner:
            terminal.listen_for_keys(self._status.owner.pid, self._status.updated_at)
        if isinstance(action, decision.Wait):
            return self._wait(action)
        log.info("On %s: %s", self._status.key, action)
        match action:
            case decision.CountDown(until, then):
                return self._count_down(until, then)
            case decision.HandOff(to):
                return self._trying(to, self._hand_off)
            case decision.Reopen():
                return self._trying(self._status.label, self._reopen)
            case decision.Relaunch():
                unstarted = self._facts.unstarted
                return self._trying(
                    *(
                        (unstarted.target.label, self._hand_off_again)
                        if unstarted
                        else (self._status.label, self._reopen)
                    )
                )
            case decision.Close(to):
                return self._trying(to, self._close)
            case decision.PassOver(to, why):
                self._note("failed", to=to, reason=why)
                return _AT_ONCE
            case decision.GiveWay():
                return self._give_way()
            case decision.GiveUp(why):
                self._note("gave-up", reason=why)
                return None
        assert_never(action)

    def _note(
        self,
        kind: journal.Kind,
        result: Placement | Carried | Refusal | SegueError | None = None,
        *,
        at: float = 0,
        **fields: str | float | None,
    ) -> None:
        """What comes of a single wish is told to the person, and leaves the ending open to the standing order."""
        entry = journal.about(self._status, kind, self._facts.key, at or time.time())
        unattended = not self._policy.once and kind != "interrupted"
        entry = replace(entry, **({"reason": self._case.reason, "unattended": unattended} | fields))
        if kind in journal.INNER or not (self._policy.once or kind == "handoff"):  # placing records a handoff
            journal.add(entry)
        self._driver.tell(Told(entry, self._status, result))

    def _wait(self, wait: decision.Wait) -> float:
        if wait.for_reset_of:
            reason = "guessed-reset" if wait.guessed else self._case.reason
            self._note("deferred", to=wait.for_reset_of, until=wait.until, reason=reason)
        elif wait.why:
            self._note("deferred", to=self._status.label, until=wait.until, reason=wait.why)
        return min(max(wait.until - time.time(), _AT_ONCE), self._note_if_left_open())

    def _note_if_left_open(self) -> float:
        """Most agents record no exit, so only this entry shows later that one has been closed.

        Returns the seconds after which to ask again.
        """
        owner = self._status.owner
        if "left-open" in self._facts.task.kinds or not (
            owner and owner.sole and processes.terminal(owner.pid)
        ):
            return math.inf
        if (left := self._status.updated_at + _LINGERING - time.time()) > 0:
            return left
        self._note("left-open")
        return math.inf

    def _terms(self, to: str, host: Host) -> Terms:
        return foresight.terms(self._core, self._facts, self._policy, to, headless=host.headless)

    def _host(self) -> Host:
        return self._driver.host(self._core, self._status, self._facts.key)

    def _trying(self, to: str, work: Callable[[str, Host], Refusal | None]) -> float | None:
        """A failure of the target lets the next one be tried. One of the source holds for them all."""
        try:
            refusal = work(to, self._host())
        except stop.NotStoppedError as error:
            self._note("gave-up", error, reason="cannot-stop", detail=error.problem)
        except SegueError as error:
            self._note("failed", error, to=to, reason="error", detail=error.problem)
        else:
            if refusal is None:
                return _AT_ONCE
            if isinstance(refusal, refusals.Overtaken) or (
                self._policy.once and isinstance(refusal, refusals.SourceAtWork)
            ):
                return _SOON  # the next look will show what has happened
            reason = re.sub(r"(?<!^)(?=[A-Z])", "-", type(refusal).__name__).lower()
            if refusals.is_of_target(refusal):
                detail = (
                    refusal.why if isinstance(refusal, refusals.CannotHonour | refusals.NoCheckpoint) else ""
                )
                self._note("failed", refusal, to=to, reason=reason, detail=detail)
            else:
                self._note("gave-up", refusal, reason=reason)
        return None if self._policy.once else _AT_ONCE

    def _count_down(
        self, until: float, then: decision.HandOff | decision.Reopen | decision.Close
    ) -> float | None:
        """Checked first, so that the person is told of the agent that will really take over."""

        def announce(to: str, host: Host) -> Refusal | None:
            if refusal := self._foresee(
                to, host, reopening=to == self._status.label and not isinstance(then, decision.HandOff)
            ):
                return refusal
            self._note("countdown", to=to, until=until)
            return None

        return self._trying(self._status.label if isinstance(then, decision.Reopen) else then.to, announce)

    def _foresee(self, to: str, host: Host, *, reopening: bool) -> Refusal | None:
        found = foresight.foresee(self._core, self._facts, self._terms(to, host), reopening=reopening)
        return None if isinstance(found, Plan | permissions.Permit) else found

    def _hand_off(self, to: str, host: Host) -> Refusal | None:
        planned = plan(self._core, self._status, self._terms(to, host))
        if not isinstance(planned, Plan):
            return planned
        self._note("carrying", to=to)
        return self._outcome(to, host, carry(self._core, planned, host, self))

    def _hand_off_again(self, to: str, host: Host) -> Refusal | None:
        refusal = self._hand_off(to, host)
        if isinstance(refusal, refusals.AlreadyHandedOn) and self._facts.unstarted:
            # The settings that shaped it have changed.
            undo(self._core, self._facts.unstarted.id, by_person=False)
            return self._hand_off(to, host)
        return refusal

    def _reopen(self, to: str, host: Host) -> Refusal | None:
        return self._outcome(to, host, reopen(self._core, self._status, self._terms(to, host), host, self))

    def _outcome(self, to: str, host: Host, carried: Carried | Refusal) -> Refusal | None:
        if not isinstance(carried, Carried):
            return carried
        if carried.not_started is None:
            self._note("launched", carried, to=to)
        elif host.headless or not self._host().headless:  # or else the next try needs no window
            raise carried.not_started
        return None

    def _close(self, to: str, host: Host) -> Refusal | None:
        if refusal := self._foresee(to, host, reopening=to == self._status.label):
            return refusal
        if not self.still_wants() or has_moved_on(self._status, self._core.again(self._status)):
            return refusals.Withdrawn()
        stop.stop(self._core, self._status, self)
        return None

    def _give_way(self) -> float | None:
        handoff = self._facts.unstarted
        label, name = (
            (handoff.target.label, handoff.id) if handoff else (self._status.label, self._status.key)
        )
        try:
            started = launches.find(name)
            was_open = started is not None and started.alive
            shown = self._screen_of(started.pid) if started and started.pid and was_open else ""
            if started and started.pid and started.identity:  # Segue started this very process
                stop.end(
                    self._core,
                    Owner(started.pid, started.identity, sole=True),
                    self._core.catalog.name(label),
                )
            launches.withdraw(name)
            self._note(
                "failed",
                to=label,
                reason="never-started",
                detail=shown and f"it did not start. Its screen said: {shown}",
            )
            if was_open and label not in self._facts.task.asking:
                self._note("asked", to=label)
            if handoff:
                undo(self._core, handoff.id, by_person=False)
        except SegueError as error:
            self._note("gave-up", error, reason="cannot-stop", detail=error.problem)
        return _AT_ONCE

    def _screen_of(self, pid: int) -> str:
        """Its last lines, where a question stands."""
        screen = terminal.screen(terminal.of(pid), self._core.catalog.env)
        said = " ".join(re.sub(_BORDERS, " ", conversations.masked(self._core, self._status, screen)).split())
        return said and f"“{'…' * (len(said) > _QUOTED)}{said[-_QUOTED:]}”"

    def still_wants(self) -> bool:
        owner = self._status.owner
        typed = owner and terminal.keys_since(owner.pid, self._status.updated_at) > self._case.keys_at
        return not typed and self._driver.still_wants(self._status)

    def stopping(self) -> None:
        if self._case.unanswered:
            self._note("failed", to=self._status.label, reason="never-answered")
        self._note("stopping", until=self._status.resets_at, wakes=self._status.may_wake)

    def stopped(self, source: Status | None) -> None:
        self._note("stopped", became=source.mark if source else "")

    def cautioned(self, caution: NotHeld) -> None:
        self._unkept = caution.limits

    def starting(self, placement: Placement | None) -> bool:
        to = placement.handoff.target.label if placement else self._status.label
        unkept = placement.handoff.unkept if placement else self._unkept
        self._note("handoff" if placement else "resumed", placement, to=to, detail=unkept)
        return True
