"""How a task would go on tonight. It asks the engine's own `decide` and `plan`, and changes nothing."""

import time
from collections.abc import Iterator
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from converters.errors import SegueError
from watcher.handoff import powers, refusals
from watcher.handoff.context import Context
from watcher.handoff.permissions import Permit, listed
from watcher.handoff.refusals import Refusal
from watcher.handoff.steps import Plan
from watcher.home import runs
from watcher.sessions.state import Status
from watcher.settings import standing_order
from watcher.tasks import decision, facts, foresight, policy
from watcher.tasks.decision import Case
from watcher.tasks.facts import Facts
from watcher.tasks.policy import Policy

_SUPPOSED_WAIT = 5 * 3600  # seconds until the reset of a limit that has yet to come
_LATELY = 3 * 86400  # seconds for which a task that is stopped, or open and idle, still counts
_IDLE = 30  # finished sessions for which to look whether they are open

Kind = Literal[
    "settings",  # they cannot be read
    "order-off",
    "order-ends",  # before the reset that the task would wait for
    "not-covered",
    "before-order",
    "other-reason",
    "left-to-you",
    "gave-up",
    "refused",
    "unusable",
    "quota",
    "wakes-itself",
    "stays-open",
    "approval",
    "not-held",
    "no-goals",
]


class Finding(Struct, frozen=True):
    kind: Kind
    label: str = ""  # the agent that it is about
    cause: Refusal | SegueError | str = ""
    until: float | None = None


class Forecast(Struct, frozen=True):
    status: Status
    findings: list[Finding]
    to: str | None = None
    allow: str | None = None
    headless: bool = False
    at: float | None = None  # of the reset that is waited for first; 0 for one that has yet to be announced


def tasks(context: Context) -> list[Status]:
    """Those that are open or stopped, and not dismissed."""
    mutes, now = context.mutes(), time.time()
    newest = sorted(context.lineage.one_for_each_task(context.recent), key=lambda s: -s.updated_at)
    heeded = [s for s in newest if not (mutes.ignores(s) or s.glance.headless or mutes.hushed_until(s) > now)]
    heeded = [s for s in heeded if s.active or now - max(s.updated_at, s.resets_at or 0) < _LATELY]
    idle = [s for s in heeded if not (s.active or _is_stopped(s))][:_IDLE]
    is_open = {s.key for s in idle if (owner := context.owner(s)) and not owner.unknown}
    return [s for s in heeded if s.active or s.key in is_open or _is_stopped(s)]


def _is_stopped(status: Status) -> bool:
    closed = status.reason == "killed" and status.glance.orderly_exit
    return status.state == "interrupted" and status.reason != "cancelled" and not closed


def of(context: Context, status: Status, *, headless: bool, as_if_taken_up: bool = False) -> Forecast:
    """One that has not stopped is taken to meet its limit now."""
    now, order = time.time(), context.settings.auto
    if not (is_stopped := _is_stopped(status)):
        status = _at_a_limit(context, status, now)
    if run := runs.claim_on(replace(status, owner=context.owner(status))):
        chosen: Policy | None = policy.of_run(order, run.first, run.then, run.allow, headless=run.headless)
    elif context.settings.suspended:
        return Forecast(status, [Finding("settings")])
    else:
        chosen = policy.of_watcher(order, context.records.remembered(), status, dated=False)
    if chosen is None or not (standing_order.is_on(order) or chosen.asked_at or run or is_stopped):
        return Forecast(status, [Finding("order-off")])
    chosen = replace(chosen, since=0, asked_at=now) if as_if_taken_up and is_stopped else chosen
    try:
        known = (facts.gather if is_stopped else facts.of)(context, status, chosen, now)
    except SegueError as error:
        return Forecast(status, [Finding("refused", status.label, error)])
    # The countdown and the person's keys only put it off.
    chosen = replace(chosen, rules=replace(chosen.rules, grace_seconds=0))
    case = replace(known.case, keys_at=0, set_aside=False, attempt=None)
    headless = run.headless if run else headless
    found = _Rehearsal(context, known, chosen, now, headless=headless).play(case)
    if found.at and found.to == status.label and not is_stopped:
        found = replace(found, at=0)
    return found


def _at_a_limit(context: Context, status: Status, now: float) -> Status:
    reasons = context.settings.auto.reasons
    reason = "usage-limit" if "usage-limit" in reasons or not reasons else reasons[0]
    glance = replace(
        status.glance,
        ending="stopped",
        reason=reason,
        updated_at=now,
        resets_at=now + _SUPPOSED_WAIT,
        wakes=reason == "usage-limit" and context.catalog.agent(status.label).wakes,
        attended=False,
        orderly_exit=False,
    )
    owner = context.owner(status)
    return replace(status, glance=glance, owner=owner, state="interrupted", reason=reason, stalled=False)


class _Rehearsal:
    def __init__(self, context: Context, known: Facts, chosen: Policy, now: float, *, headless: bool) -> None:
        self._context, self._facts, self._policy, self._now = context, known, chosen, now
        self._status, self._headless = known.status, headless
        self._findings = [
            Finding("quota", option.label, until=option.free_at)
            for option in known.case.options
            if option.label != known.status.label and (option.free_at or not option.has_room)
        ]

    def _nobody(self, kind: Kind, cause: Refusal | str = "", until: float | None = None) -> Forecast:
        return Forecast(self._status, [*self._findings, Finding(kind, self._status.label, cause, until)])

    def play(self, case: Case) -> Forecast:
        """As the engine does, it passes over each target that fails, and decides again."""
        label, rules, at = self._status.label, self._policy.rules, None
        match action := decision.decide(case, self._policy, self._now):
            case decision.HandOff(to) | decision.Close(to) | decision.PassOver(to):
                pass
            case decision.Wait(until, to):
                to, at = to or label, until
            case decision.Reopen():
                to = label
            case decision.GiveUp(why):
                return self._nobody("gave-up", why)
            case _:
                return self._nobody(self._why_left(case))
        option = next((one for one in (case.own_limit, *case.options) if one and one.label == to), None)
        at = option.free_at if option and isinstance(action, decision.Close) else at
        if at and not (option and option.owed):
            if to == label and not (
                rules.at_reset or case.passing or at <= self._now + 60 * rules.wait_minutes
            ):
                return self._nobody("wakes-itself")
            if at > standing_order.end_of(rules) and not (self._policy.owns_agent or self._policy.asked_at):
                return self._nobody("order-ends", until=standing_order.end_of(rules))
        if option and option.unusable:
            self._findings.append(Finding("unusable", to, option.unusable))
        elif found := self._try(to, at, reopening=to == label and not isinstance(action, decision.HandOff)):
            return found
        return self.play(replace(case, spent=case.spent | {to}, can_shrink=False, passing=False))

    def _why_left(self, case: Case) -> Kind:
        if not case.covered:
            return "not-covered" if self._policy.heeds_projects else "order-off"
        if not self._policy.rules.reasons:
            return "order-off"
        if case.reason not in self._policy.rules.reasons:
            return "other-reason"
        return "before-order" if case.stopped_at < self._policy.since else "left-to-you"

    def _try(self, to: str, at: float | None, *, reopening: bool) -> Forecast | None:
        """None if another target may do."""
        context = self._context
        try:
            terms = foresight.terms(context, self._facts, self._policy, to, headless=self._headless)
            found = foresight.foresee(
                context, self._facts, terms.with_consent(unchanged=False), reopening=reopening
            )
        except SegueError as error:
            self._findings.append(Finding("refused", to, error))
            return None
        if not isinstance(found, Plan | Permit):
            self._findings.append(Finding("refused", to, found))
            return None if refusals.is_of_target(found) else Forecast(self._status, self._findings)
        opening, agent = found.opening, context.catalog.agent(to)
        assert opening
        level = powers.level_in(agent, opening)
        findings = [*self._findings, *self._remarks(to, found, level)]
        allow = "own" if terms.start.allow == "own" == opening.allow else level
        return Forecast(self._status, findings, to, allow, opening.headless, at)

    def _remarks(self, to: str, found: Plan | Permit, level: str) -> Iterator[Finding]:
        status, agent = self._status, self._context.catalog.agent(to)
        if status.owner and not status.stoppable:
            yield Finding("stays-open", status.label)
        if powers.stops_to_ask(agent, level) or (
            level == "read" and isinstance(found, Plan) and not found.planning
        ):
            yield Finding("approval", to, level)
        if unkept := found.handoff.unkept if isinstance(found, Plan) else listed(found.unkept):
            yield Finding("not-held", to, unkept)
        if isinstance(found, Plan) and found.draft.session.pending.goal and not agent.keep_goal:
            yield Finding("no-goals", to)
