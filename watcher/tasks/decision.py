"""What to do next about one ending: a pure function of the facts, the policy and the time."""

from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from watcher.settings.shape import Auto
from watcher.tasks.policy import Policy

AFTER_RESET = 2  # seconds, so that the provider agrees that it has passed
WAKE_PATIENCE = 300  # seconds after its reset that are left to an agent which goes on by itself
START_PATIENCE = 120  # seconds for a target to take up its prompt; OpenCode alone can need 80
QUIET = 120  # seconds without a key after which the person is taken to have left
RETRY_FOR = 3600  # seconds for which a passing error is tried again
_FIRST_PAUSE, _LONGEST_PAUSE = 15, 600  # seconds before such a try, doubled each time
_LOOK_AGAIN = 15  # seconds, where only a look can show the end of a wait
_RETRY = 60  # seconds before another try, where a reset has passed and the limit still holds
_STALE = 300  # seconds after which a countdown that was never acted on is given again
_TOO_LATE = 86400  # seconds without a watcher after which the person has probably moved on
_NO_LONGER_EXPECTED = 600  # seconds after the turn at whose end they had asked for a handoff

Why = Literal[
    "nowhere",
    "no-progress",
    "too-many",
    "cannot-stop",
    "maybe-scripted",
    "agent-gone",
    "too-late",
    "owner-unknown",
    "ended-by-person",
    "supervised",
    "target-limited",
]


class Option(Struct, frozen=True):
    """An agent that the policy allows."""

    label: str
    free_at: float | None = None  # the end of its limit; None if it has none
    reset_known: bool = True  # otherwise `free_at` is only assumed
    has_room: bool = True
    unusable: Literal["", "ignored", "not-installed"] = ""
    owed: bool = False  # Segue closed it, and it would have gone on by itself at its reset


class Attempt(Struct, frozen=True):
    """An agent that Segue chose for this ending, and that has not yet begun."""

    label: str
    process: Literal["none", "alive", "ended"]
    launched_at: float


class Case(Struct, frozen=True, kw_only=True):
    label: str
    reason: str
    stopped_at: float
    own_limit: Option | None = None  # when the source's own agent has quota again
    options: tuple[Option, ...] = ()  # the first choice first
    covered: bool = True  # its project and its agent are neither ignored nor left out of the order
    scripted: bool | None = False  # somebody else's script started it; None where Segue cannot tell
    supervised: bool = False  # `segue run` looks after it, or the person has asked for a handoff at its end
    ended_by_person: bool = False
    touched: bool = False  # the person has done something about it since
    agent_gone: bool = False  # it was open in a terminal, and something other than Segue has ended that
    closed: bool = False  # it has been handed on, or given up on
    may_wake: bool = False
    is_open: bool = False  # some process has it, or may have
    stoppable: bool = False
    owner_unknown: bool = False
    keys_at: float = 0  # the last key in its terminal since it stopped
    set_aside: bool = False  # its agent is suspended, or behind an editor
    source_only: bool = False  # its agent can be neither stopped nor shown to have stopped for good
    attempt: Attempt | None = None
    failed_at_once: bool = False  # Segue started it, and it stopped with nothing done
    unanswered: bool = False  # Segue started it, and its model has been silent ever since, for too long
    passing: bool = False  # Segue started the turn, which met an error that may pass
    retries: int = 0  # in this spell of such errors
    first_retry_at: float = 0
    on_trial: bool = False  # it is new to the task, and has done nothing yet
    can_shrink: bool = False  # Segue placed and started it, and it overflowed: a smaller one may run
    handoffs: int = 0  # that Segue has made in this task since the person last spoke
    resumptions: int = 0
    spent: frozenset[str] = frozenset()  # agents that failed, or did nothing, since the task last got on
    countdown_ends: float | None = None
    deferred_until: float = 0  # the end of the latest wait that was announced


class Nothing(Struct, frozen=True):
    pass


class Wait(Struct, frozen=True):
    until: float
    for_reset_of: str | None = None
    guessed: bool = False  # that agent does not say when its limit resets
    why: Literal["", "typing", "retry"] = ""  # of a wait that is for no reset, and is to be told


class CountDown(Struct, frozen=True):
    until: float
    then: "HandOff | Reopen | Close"


class HandOff(Struct, frozen=True):
    to: str


class Reopen(Struct, frozen=True):
    """Go on in the same session."""


class Relaunch(Struct, frozen=True):
    """Segue was killed between choosing an agent and starting it."""


class Close(Struct, frozen=True):
    """End the agent, so that its terminal can show the wait."""

    to: str  # whose reset that is for


class PassOver(Struct, frozen=True):
    to: str
    why: str


class GiveWay(Struct, frozen=True):
    """Take the attempt back, so that the next agent can be tried."""


class GiveUp(Struct, frozen=True):
    why: Why


Action = Nothing | Wait | CountDown | HandOff | Reopen | Relaunch | Close | PassOver | GiveWay | GiveUp


def decide(case: Case, policy: Policy, now: float) -> Action:
    if policy.once:
        asked = _as_asked(case, policy.since, now)
        return (isinstance(asked, HandOff) and _for_the_person(case, now)) or asked
    if not _is_ours_to_handle(case, policy):
        return Nothing()
    too_late = now - max(case.stopped_at, case.deferred_until, policy.asked_at) > _TOO_LATE
    if case.attempt:
        return Nothing() if too_late else _follow_up(case.attempt, now)
    if why := "too-late" if too_late else _doubt(case):
        return GiveUp(why)
    step: Action = _within_the_most(case, policy, now)
    if case.unanswered and not isinstance(step, HandOff | PassOver):
        return Wait(now + _LOOK_AGAIN)  # its server may yet come back
    if case.passing and not _gives_way(case, step, policy.rules):
        step = _retry(case, now) or step
    if isinstance(step, Wait) and policy.owns_agent and case.stoppable and _needs_the_terminal(step, case):
        step = Close(str(step.for_reset_of))
    if not isinstance(step, HandOff | Reopen | Close):
        return step
    if case.may_wake and not case.stoppable:
        return GiveUp("cannot-stop")
    return _for_the_person(case, now) or _counted_down(step, case, policy, now)


def _for_the_person(case: Case, now: float) -> Wait | None:
    if case.set_aside:
        return Wait(now + _LOOK_AGAIN)
    return Wait(case.keys_at + QUIET, why="typing") if now < case.keys_at + QUIET else None


def _counted_down(step: HandOff | Reopen | Close, case: Case, policy: Policy, now: float) -> Action:
    grace, ends = policy.rules.grace_seconds, case.countdown_ends
    if not grace or case.failed_at_once or case.passing or (policy.owns_agent and not case.is_open):
        return step
    if ends is None or now - ends > _STALE or ends < case.keys_at + QUIET:
        return CountDown(now + grace, step)
    return Wait(ends) if now < ends else step


def _gives_way(case: Case, step: Action, rules: Auto) -> bool:
    return isinstance(step, HandOff | PassOver) and (case.on_trial or case.reason in rules.reasons)


def _retry(case: Case, now: float) -> Wait | HandOff | Reopen | None:
    if case.retries and case.stopped_at - case.first_retry_at > RETRY_FOR:
        return None
    due = case.stopped_at + min(_FIRST_PAUSE * 2**case.retries, _LONGEST_PAUSE)
    if now < due:
        return Wait(due, why="retry")
    return None if case.is_open and not case.stoppable else Reopen()


def _as_asked(case: Case, asked_at: float, now: float) -> Action:
    if case.closed:
        return Nothing()
    if case.attempt:
        return Relaunch() if case.attempt.process == "none" else Nothing()
    (target,) = case.options
    obstacles: dict[Why, bool] = {
        "ended-by-person": case.ended_by_person,
        "supervised": case.supervised and case.reason == "usage-limit",
        "too-late": now - max(asked_at, case.stopped_at) > _NO_LONGER_EXPECTED,
        "target-limited": target.free_at is not None,
        "cannot-stop": case.may_wake and not case.stoppable,
        "owner-unknown": case.owner_unknown,
    }
    return next((GiveUp(why) for why, holds in obstacles.items() if holds), HandOff(target.label))


def _is_ours_to_handle(case: Case, policy: Policy) -> bool:
    if case.reason == "cancelled" or case.scripted or case.supervised or case.touched or case.closed:
        return False
    is_owed = any(option.owed for option in case.options) and not case.ended_by_person
    wanted = _is_named(case, policy.rules) or case.passing or is_owed
    return wanted and case.covered and case.stopped_at >= policy.since


def _is_named(case: Case, rules: Auto) -> bool:
    return case.reason in rules.reasons or case.failed_at_once or case.can_shrink


def _within_the_most(case: Case, policy: Policy, now: float) -> Wait | HandOff | Reopen | PassOver | GiveUp:
    """Whatever the policy's bounds, an agent that is owed its turn still gets it."""
    rules = policy.rules
    too_many = case.handoffs + case.resumptions * policy.counts_resets >= rules.max_handoffs
    if _is_named(case, rules) and not too_many:
        return _next_step(case, rules, now)
    own = case.own_limit
    if own and not (own.owed or (_is_named(case, rules) and (case.may_wake or not policy.counts_resets))):
        own = None
    owed = tuple(option for option in case.options if option.owed)
    step = _next_step(replace(case, options=owed, own_limit=own, can_shrink=False), rules, now)
    only_wakes = own and not own.owed and policy.counts_resets and isinstance(step, Reopen)
    if too_many and (only_wakes or isinstance(step, GiveUp) or (step == HandOff(case.label) and not owed)):
        return GiveUp("too-many")
    return step


def _needs_the_terminal(wait: Wait, case: Case) -> bool:
    """On a guess, or where it goes on by itself, the agent is better left open."""
    return (
        bool(wait.for_reset_of)
        and not wait.guessed
        and not (case.may_wake and wait.for_reset_of == case.label)
    )


def _doubt(case: Case) -> Why | None:
    if case.source_only:
        return "cannot-stop"
    if case.agent_gone:
        return "agent-gone"
    return "maybe-scripted" if case.scripted is None else None


def _follow_up(attempt: Attempt, now: float) -> Action:
    if attempt.process == "none":
        return Relaunch()
    if attempt.process == "alive" and now - attempt.launched_at < START_PATIENCE:
        return Wait(min(now + 1, attempt.launched_at + START_PATIENCE))
    return GiveWay()


def _next_step(case: Case, rules: Auto, now: float) -> Wait | HandOff | Reopen | PassOver | GiveUp:
    if case.can_shrink:
        return HandOff(case.label)
    near = now + 60 * rules.wait_minutes
    own = case.own_limit if case.label not in case.spent else None
    if own and own.reset_known and _free_at(own, case) <= near:
        return _at_own_reset(case, own, now)
    # An agent that has just failed would only fail again, but one that died or overflowed can start afresh.
    afresh = case.reason in ("killed", "context-overflow")
    options = [o for o in case.options if o.label not in case.spent and (afresh or o.label != case.label)]
    free = [option for option in options if _free_at(option, case) <= now]
    if free:
        best = next((option for option in free if option.has_room), free[0])
        return PassOver(best.label, best.unusable) if best.unusable else HandOff(best.label)
    awaited = [
        option
        for option in [*filter(None, [own]), *options]
        if rules.at_reset or option.owed or (option.reset_known and _free_at(option, case) <= near)
    ]
    if first := min(awaited, key=lambda option: _free_at(option, case), default=None):
        return _at_own_reset(case, first, now) if first is own else _wait_for(first, case)
    if own and case.may_wake and now < _free_at(own, case) + WAKE_PATIENCE:
        return _at_own_reset(case, own, now)
    return GiveUp("no-progress" if case.spent and case.failed_at_once else "nowhere")


def _free_at(option: Option, case: Case) -> float:
    if option.free_at is None:
        return 0
    if option.label == case.label and option.free_at <= case.stopped_at:
        return case.stopped_at + _RETRY
    return option.free_at + AFTER_RESET


def _wait_for(option: Option, case: Case) -> Wait:
    return Wait(_free_at(option, case), option.label, guessed=not option.reset_known)


def _at_own_reset(case: Case, own: Option, now: float) -> Wait | HandOff | Reopen:
    reset = _free_at(own, case)
    if now < reset:
        return _wait_for(own, case)
    if case.may_wake and now < reset + WAKE_PATIENCE:
        return Wait(reset + WAKE_PATIENCE)
    # Two processes must not write to one session, so beside one that cannot be closed it goes on as a copy.
    return HandOff(case.label) if case.is_open and not case.stoppable else Reopen()
