"""Doing what was decided about one ending, and writing it in the journal."""

import re
import time
from collections.abc import Callable
from typing import Protocol, assert_never

from msgspec.structs import replace

from converters.agents.contract import Owner
from converters.errors import SegueError
from watcher.core import Core
from watcher.daemon.autopilot import decision
from watcher.daemon.autopilot.cases import Gathered
from watcher.handoff import refusals, stop
from watcher.handoff.refusals import Refusal
from watcher.handoff.steps import Command, Order, Place, Placement, Plan
from watcher.home import journal, launches
from watcher.sessions.state import Status
from watcher.settings import settings_file, standing_order
from watcher.settings.catalog import Catalog
from watcher.settings.mutes import Mutes

_AT_ONCE = 0.0
_SOON = 5  # seconds


class Places(Protocol):
    def __call__(self, core: Core, source: Status, task: str) -> Place: ...


class Actions:
    """`carry_out` returns the seconds after which to decide again; None if only a change could matter."""

    def __init__(self, core: Core, gathered: Gathered, places: Places, launched: set[str]) -> None:
        """`launched` names all that this watcher has launched, so that nothing is launched twice."""
        self._core, self._gathered, self._places, self._launched = core, gathered, places, launched
        self._status, self._case = gathered.status, gathered.case

    def carry_out(self, action: decision.Action) -> float | None:
        match action:
            case decision.Nothing():
                return None
            case decision.Wait(until, label, guessed):
                if label:
                    self._note("deferred", to=label, until=until, reason="guessed-reset" if guessed else "")
                return max(until - time.time(), _AT_ONCE)
            case decision.CountDown(until, then):
                return self._count_down(until, then)
            case decision.HandOff(to):
                return self._trying(to, lambda place: self._hand_off(to, place))
            case decision.Reopen():
                return self._trying(self._status.label, self._reopen)
            case decision.Launch():
                return self._launch_again()
            case decision.GiveWay():
                return self._give_way()
            case decision.GiveUp(why):
                self._note("gave-up", reason=why)
                return None
        assert_never(action)

    def _note(
        self,
        kind: journal.Kind,
        *,
        to: str = "",
        reason: str = "",
        detail: str = "",
        until: float | None = None,
    ) -> None:
        entry = journal.about(self._status, kind, self._gathered.task, time.time())
        reason = reason or self._case.reason
        journal.add(replace(entry, to=to, reason=reason, detail=detail, until=until, unattended=True))

    def _order(self, to: str, place: Place) -> Order:
        return Order(
            to=to,
            unattended=True,
            unchanged=True,
            stop_idle=True,
            ended=self._case.reason if self._gathered.stopped_here else None,
            allow=self._core.settings.auto.allow,
            headless=place.headless,
        )

    def _count_down(self, until: float, then: decision.HandOff | decision.Reopen) -> float | None:
        """Planned first, so that the person is told of the agent that will really take over."""

        def announce(place: Place) -> Refusal | None:
            if isinstance(then, decision.HandOff):
                planned = self._core.plan(self._status, self._order(to, place))
                if not isinstance(planned, Plan):
                    return planned
            self._note("countdown", to=to, until=until)
            return None

        to = then.to if isinstance(then, decision.HandOff) else self._status.label
        return self._trying(to, announce)

    def _trying(self, to: str, work: Callable[[Place], Refusal | None]) -> float | None:
        try:
            refusal = work(self._place())
        except stop.NotStoppedError as error:  # no other target would fare better
            self._note("gave-up", reason="cannot-stop", detail=error.problem)
            return _AT_ONCE
        except SegueError as error:
            self._note("failed", to=to, reason="error", detail=error.problem)
            return _AT_ONCE
        if refusal is None:
            return _AT_ONCE
        if isinstance(refusal, refusals.MovedOn | refusals.AlreadyOpen | refusals.AlreadyHandedOn):
            return _SOON  # somebody was quicker, and the next look will show who
        reason = re.sub(r"(?<!^)(?=[A-Z])", "-", type(refusal).__name__).lower()
        if refusals.is_of_target(refusal):
            detail = refusal.why if isinstance(refusal, refusals.CannotHonour) else ""
            self._note("failed", to=to, reason=reason, detail=detail)
        else:
            self._note("gave-up", reason=reason)
        return _AT_ONCE

    def _place(self) -> Place:
        return self._places(self._core, self._status, self._gathered.task)

    def _still_wanted(self) -> bool:
        """Asked at the last moment, so that `segue auto off`, an ignore and Cancel take effect at once."""
        catalog = Catalog(self._core.catalog.env, settings_file.load(remember=False)[0])
        mutes = Mutes(catalog, self._core.records.remembered())
        muted = mutes.ignores(self._status) or mutes.hushed_until(self._status)
        return standing_order.is_on(catalog.settings.auto) and not muted

    def _before_stopping(self) -> None:
        if self._status.stoppable:
            stopped = journal.about(self._status, "interrupted", self._gathered.task, self._status.updated_at)
            journal.add(replace(stopped, until=self._status.resets_at))  # in case the signal rewrites it
            journal.add(stop.intent(self._status, self._gathered.task))

    def _hand_off(self, to: str, place: Place) -> Refusal | None:
        planned = self._core.plan(self._status, self._order(to, place))
        if not isinstance(planned, Plan):
            return planned
        if not self._still_wanted():
            return None
        self._before_stopping()
        with place.held():
            placement = self._core.apply(planned)
            if not isinstance(placement, Placement):
                return placement
            self._start(placement.command, place)
        self._core.register(placement)
        return None

    def _reopen(self, place: Place) -> Refusal | None:
        if not self._still_wanted():
            return None
        self._before_stopping()
        with place.held():
            command = self._core.reopening(self._status, self._order(self._status.label, place))
            if not isinstance(command, Command):
                return command
            self._note("resumed", to=self._status.label)
            self._start(command, place)
        return None

    def _start(self, command: Command, place: Place) -> None:
        launch = f"{command.name} {self._status.mark}"
        self._launched.add(launch)
        try:
            self._core.start(command, place)
        except SegueError:
            if place.headless or not self._place().headless:
                raise
            self._launched.remove(launch)  # no window would open, so the next step starts it without one

    def _launch_again(self) -> float | None:
        handoff = self._gathered.unstarted
        if f"{handoff.id if handoff else self._status.key} {self._status.mark}" in self._launched:
            return self._give_way()
        if handoff is None:
            return self._trying(self._status.label, self._reopen)
        label = handoff.target.label

        def open_or_place_anew(place: Place) -> Refusal | None:
            refusal = self._hand_off(label, place)
            if isinstance(refusal, refusals.AlreadyHandedOn):  # the settings that shaped it have changed
                self._core.undo(handoff.id, by_person=False)
                return self._hand_off(label, place)
            return refusal

        return self._trying(label, open_or_place_anew)

    def _give_way(self) -> float | None:
        handoff = self._gathered.unstarted
        label, name = (
            (handoff.target.label, handoff.id) if handoff else (self._status.label, self._status.key)
        )
        try:
            launch = launches.find(name)
            if launch and launch.pid and launch.identity:  # Segue started this very process
                stop.end(Owner(launch.pid, launch.identity, sole=True), self._core.catalog.name(label))
            launches.withdraw(name)
            self._note("failed", to=label, reason="never-started")
            if handoff:
                self._core.undo(handoff.id, by_person=False)
        except SegueError as error:
            self._note("gave-up", reason="cannot-stop", detail=error.problem)
        return _AT_ONCE
