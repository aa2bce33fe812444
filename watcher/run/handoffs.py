"""Moving a run's task on after an interruption: to the next agent, or to its own after the reset."""

import time
from collections.abc import Mapping, Sequence

from msgspec import Struct
from msgspec.structs import replace

from converters.errors import SegueError
from converters.support import programs
from watcher.core import Core
from watcher.handoff import budgets, permissions, refusals
from watcher.handoff.plan import as_left
from watcher.handoff.refusals import Refusal
from watcher.handoff.steps import Command, Order, Placement, Plan
from watcher.handoff.undo import undo
from watcher.run.front import Event, Front
from watcher.run.next_agent import Step, choose
from watcher.run.progress import Progress
from watcher.sessions import quota
from watcher.sessions.state import Status
from watcher.settings.shape import Auto

_SPARE_TRIES = 2  # fruitless launches allowed beyond one for each agent


class Move(Struct, frozen=True):
    """An agent that is ready to be started."""

    source: Status
    reason: str  # why the source stopped
    label: str
    command: Command
    placement: Placement | None = None  # None where the source itself is opened again

    @property
    def session(self) -> str | None:
        if self.placement is None:
            return self.source.ref.id
        return self.placement.ref.id if self.placement.ref else None


class GiveUpError(Exception):
    def __init__(self, reason: str, detail: str) -> None:
        super().__init__(detail)
        self.reason, self.detail = reason, detail


class Mover:
    """Each method raises GiveUpError if the task cannot go on."""

    def __init__(
        self,
        env: Mapping[str, str],
        front: Front,
        progress: Progress,
        agents: Sequence[str],
        order: Order,
        rules: Auto,
    ) -> None:
        self._env, self._front, self._progress = env, front, progress
        self._agents, self._order, self._rules = agents, order, rules

    def choose(self, source: Status, reason: str) -> Step:
        """A step that has been checked. It changes nothing, so the source's agent may still run."""
        progress = self._progress
        if progress.fruitless >= len(self._agents) + _SPARE_TRIES:
            raise GiveUpError("no-progress", "The task has made no progress in any agent.")
        spent = progress.handoffs >= self._rules.max_handoffs
        with Core(self._env) as core:
            if (
                not spent
                and self.can_shrink(source)
                and not self._objection(core, source, reason, source.label)
            ):
                return Step(source.label)
            now = time.time()
            limits = quota.limits(core.recent, now) | progress.limits
            if reason != "usage-limit":  # a reset would not cure it
                limits.pop(source.label, None)
            others, patience = () if spent else self._agents, 60 * self._rules.wait_minutes
            while step := choose(source.label, others, limits, progress.failed, now, patience=patience):
                if why := self._objection(core, source, reason, step.label):
                    self._pass_over(source, step.label, why)
                else:
                    return step
        if spent:
            detail = f"The task has been handed on as often as auto.max_handoffs allows: {progress.handoffs}."
            raise GiveUpError("max-handoffs", detail)
        raise GiveUpError("no-target", "No other agent can take the task.")

    def can_shrink(self, source: Status) -> bool:
        with Core(self._env) as core:
            return source.label not in self._progress.failed and budgets.can_shrink(core, source)

    def prepare(self, source: Status, reason: str, step: Step | None = None) -> Move:
        """Once the source's agent has ended. It waits for a reset if it must."""
        with Core(self._env) as core:
            source = as_left(core.again(source), replace(self._order, ended=reason))
        while True:
            step = step or self.choose(source, reason)
            if step.at > time.time():
                self.tell_of_wait(source, step)
                if not self._front.count_down(step.at):
                    raise GiveUpError("cancelled", "The wait was cancelled.")
            if self._front.told_to_end:
                raise GiveUpError("cancelled", "The run was told to end.")
            try:
                outcome = self._open(source, reason, step.label)
            except SegueError as error:
                why = error.problem
            else:
                if isinstance(outcome, Move):
                    return outcome
                why = self._of_target(outcome)
            self._pass_over(source, step.label, why)
            step = None

    def instead_of(self, move: Move, why: str) -> Move:
        """For a target that never started. Its placement would stand in the next one's way."""
        self._pass_over(move.source, move.label, why)
        self.take_back(move)
        return self.prepare(move.source, move.reason)

    def take_back(self, move: Move) -> None:
        with Core(self._env) as core:
            core.abandon(move.command)
            if move.placement:
                undo(core, move.placement.handoff.id, by_person=False)
                self._progress.handoffs -= 1

    def _pass_over(self, source: Status, label: str, why: str) -> None:
        self._progress.failed.add(label)
        self._progress.tell(Event(kind="failed", label=source.label, status=source, to=label, detail=why))

    def tell_of_wait(self, source: Status, step: Step) -> None:
        reason = "guessed-reset" if step.guessed else "reset"
        self._progress.tell(
            Event(
                kind="deferred",
                label=source.label,
                status=source,
                to=step.label,
                until=step.at,
                reason=reason,
            )
        )

    def _objection(self, core: Core, source: Status, reason: str, label: str) -> str:
        order = replace(self._order, to=label, ended=reason)
        try:
            if label == source.label and not budgets.overflowed(source):
                store = source.ref.store
                programs.command(store)
                refusal = permissions.refusal(
                    core.catalog, permissions.opening(store, source.cwd or "", order)
                )
            else:
                planned = core.plan(replace(source, owner=None), order)
                refusal = None if isinstance(planned, Plan) else planned
        except SegueError as error:
            return error.problem
        return self._of_target(refusal) if refusal else ""

    def _of_target(self, refusal: Refusal) -> str:
        if not refusals.is_of_target(refusal):
            raise GiveUpError("refused", self._front.problem(refusal))
        return self._front.problem(refusal)

    def _open(self, source: Status, reason: str, label: str) -> Move | Refusal:
        order = replace(self._order, to=label, ended=reason, unchanged=True)
        progress = self._progress
        progress.limits.pop(label, None)
        with Core(self._env) as core:
            if label == source.label and not budgets.overflowed(source):
                command = core.reopening(source, order)
                if not isinstance(command, Command):
                    return command
                progress.tell(Event(kind="resumed", label=label, status=source, to=label, reason=reason))
                return Move(source, reason, label, command)
            placed = core.hand_off(source, order)
        if not isinstance(placed, Placement):
            return placed
        progress.handoffs += 1
        if placed.ref:
            progress.keep(placed.ref.key)
        progress.tell(
            Event(
                kind="handoff",
                label=source.label,
                status=source,
                to=label,
                reason=reason,
                cautions=placed.cautions,
            )
        )
        return Move(source, reason, label, placed.command, placed)
