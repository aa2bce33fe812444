"""A state machine plays a night against the decision function, and holds it to the safety rules."""

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule
from msgspec.structs import replace

from watcher.home.wishes import Wish
from watcher.settings.shape import Auto
from watcher.tasks import decision, policy
from watcher.tasks.decision import (
    Attempt,
    Case,
    Close,
    CountDown,
    GiveUp,
    GiveWay,
    HandOff,
    Nothing,
    Option,
    Relaunch,
    Reopen,
    Wait,
    decide,
)

AGENTS = ("a", "b", "c")
REASONS = ("usage-limit", "overloaded", "auth", "killed", "cancelled")
ORDERS = st.builds(
    Auto,
    to=st.lists(st.sampled_from(AGENTS), unique=True).map(tuple),
    at_reset=st.booleans(),
    reasons=st.sampled_from([("usage-limit",), ("usage-limit", "overloaded", "killed")]),
    wait_minutes=st.sampled_from([0, 10]),
    grace_seconds=st.sampled_from([0, 10]),
    max_handoffs=st.integers(0, 6),
)
HANDS_OFF = ("touched", "supervised", "scripted")


class Night(RuleBasedStateMachine):
    """One task. `case` is its present ending, or None while an agent works. All that Segue knows is in it."""

    @initialize(order=ORDERS, driver=st.sampled_from(["watch", "run", "wish"]))
    def evening(self, order, driver):
        self.driver, self.handoffs, self.owed = driver, 0, set()
        self.order, self.now, self.since, self.label = order, 1000.0, 1000.0, "a"
        self.case, self.limits, self.spent, self.steps, self.fresh = None, {}, set(), 0, False
        self.running = {"first"}  # the processes that are at work on the task, or may go on with it
        self.acted = 0  # on the present ending

    @precondition(lambda self: self.case is None)
    @rule(
        reason=st.sampled_from(("usage-limit",) * 3 + REASONS),
        reset_in=st.sampled_from([-5, 60, 3600, 20_000]),
        wakes=st.booleans(),
        stoppable=st.booleans(),
        set_aside=st.sampled_from([False, False, False, True]),
        left_alone=st.sampled_from((None,) * 8 + HANDS_OFF + ("uncovered",)),
    )
    def the_agent_stops(self, reason, reset_in, wakes, stoppable, set_aside, left_alone):
        limited = reason == "usage-limit"
        if limited:
            self.limits[self.label] = self.now + reset_in
        if self.fresh:
            self.spent.add(self.label)
        if not (limited and wakes):
            self.running.clear()
        self.acted = 0
        self.case = Case(
            label=self.label,
            reason=reason,
            stopped_at=self.now,
            own_limit=Option(self.label, self.limits[self.label]) if limited else None,
            set_aside=set_aside,
            may_wake=limited and wakes,
            is_open=stoppable or wakes,
            stoppable=stoppable,
            failed_at_once=self.fresh,
            ended_by_person=reason == "cancelled",
            covered=left_alone != "uncovered",
            **({left_alone: True} if left_alone in HANDS_OFF else {}),
        )

    @precondition(lambda self: self.case is None)
    @rule(person_spoke=st.booleans())
    def the_work_gets_on(self, person_spoke):
        self.spent, self.fresh = set(), False
        self.owed.discard(self.label)
        if person_spoke:
            self.steps, self.handoffs, self.owed = 0, 0, set()

    @precondition(lambda self: self.case and self.case.is_open)
    @rule()
    def a_key_is_pressed(self):
        self.case = replace(self.case, keys_at=self.now)

    @rule(seconds=st.sampled_from([1, 11, 100, 4000]))
    def time_passes(self, seconds):
        self.now += seconds

    @rule()
    def the_order_is_given_anew(self):
        self.since = self.now = self.now + 1

    @property
    def policy(self):
        if self.driver == "wish":
            return policy.of_wish(Wish("a:1", "b", self.since))
        if self.driver == "run":
            return policy.of_run(self.order, "a", None, None, headless=False)
        return policy.of_standing_order(self.order, self.since)

    @precondition(lambda self: self.case and self.case.attempt and self.case.attempt.process == "alive")
    @rule(starts=st.booleans())
    def the_target_starts_or_dies(self, starts):
        if starts:
            self.label, self.case, self.fresh = self.case.attempt.label, None, True
        else:
            self.running.clear()
            self.case = replace(self.case, attempt=replace(self.case.attempt, process="ended"))

    def facts(self):
        free = {label: until if until > self.now else None for label, until in self.limits.items()}
        labels = dict.fromkeys([*self.policy.rules.to, *sorted(self.owed)])
        options = tuple(Option(label, free.get(label), owed=label in self.owed) for label in labels)
        own = self.case.own_limit and replace(self.case.own_limit, owed=self.label in self.owed)
        counts = {"handoffs": self.handoffs, "resumptions": self.steps - self.handoffs}
        return replace(self.case, options=options, own_limit=own, spent=frozenset(self.spent), **counts)

    @precondition(lambda self: self.case)
    @rule(killed_before_the_launch=st.booleans(), looks=st.integers(1, 4))
    def a_watcher_looks(self, killed_before_the_launch, looks):
        """Each look starts from the facts alone, as a restarted or a second watcher's would."""
        for _ in range(looks):
            case = self.facts()
            self.carry_out(case, decide(case, self.policy, self.now), killed_before_the_launch)

    def carry_out(self, case, action, killed):
        if self.policy.once:
            assert not isinstance(action, CountDown | Reopen | Close | GiveWay)
            assert case.reason != "cancelled" or not isinstance(action, HandOff)
        elif not isinstance(action, Nothing):
            assert case.stopped_at >= self.policy.since
            assert case.covered
            assert case.reason != "cancelled"
            assert not any(getattr(case, flag) for flag in (*HANDS_OFF, "closed"))
            assert case.reason in self.order.reasons or case.failed_at_once or self.owed
        if isinstance(action, HandOff | Reopen | Close):  # not under the person's hands
            assert not case.set_aside
            assert self.now >= case.keys_at + decision.QUIET
            self.owed |= {case.label} if case.may_wake and not self.policy.once else set()
        if isinstance(action, GiveUp) and action.why in ("nowhere", "too-many", "no-progress"):  # a way back
            assert not self.owed - self.spent - (set() if case.own_limit else {case.label})
        match action:
            case HandOff() | Reopen():
                self.go_on(case, getattr(action, "to", case.label), killed)
                self.handoffs += (
                    isinstance(action, HandOff) and not self.policy.once and action.to not in self.owed
                )
            case Relaunch():
                self.running.add(f"launched at {self.now} {len(self.running)}")
                self.case = replace(case, attempt=Attempt(case.attempt.label, "alive", self.now))
            case GiveWay():
                waited = self.now - case.attempt.launched_at
                assert case.attempt.process == "ended" or waited >= decision.START_PATIENCE
                self.running.clear()
                self.spent.add(case.attempt.label)
                self.case, self.acted = replace(case, attempt=None), 0
            case CountDown(until):
                assert until == self.now + self.order.grace_seconds
                self.case = replace(case, countdown_ends=until)
            case Close():
                assert self.policy.owns_agent
                assert case.stoppable
                self.running.clear()
                self.case = replace(case, may_wake=False, is_open=False, stoppable=False)
            case GiveUp():
                self.case = replace(case, closed=True)
            case Wait(until):
                assert until > self.now

    def go_on(self, case, to, killed):
        rules, asked = self.policy.rules, self.policy.once
        assert to in rules.to or to == case.label or to in self.owed
        assert asked or to not in self.spent
        assert self.limits.get(to, 0) <= self.now
        at_once = asked or case.failed_at_once or (self.policy.owns_agent and not case.is_open)
        assert at_once or not rules.grace_seconds or case.countdown_ends <= self.now
        if case.may_wake and not asked:
            reset = case.own_limit.free_at
            due_soon = reset + decision.AFTER_RESET <= self.now + 60 * self.order.wait_minutes
            left_to_wake = due_soon and case.stopped_at < reset and self.now < reset + decision.WAKE_PATIENCE
            assert not left_to_wake or case.label in self.spent
        if case.stoppable:
            self.running.clear()
        if not killed:
            self.running.add(f"started at {self.now} {len(self.running)}")
        self.steps, self.acted = self.steps + (not asked and to not in self.owed), self.acted + 1
        attempt = Attempt(to, "none" if killed else "alive", self.now)
        self.case = replace(case, attempt=attempt, may_wake=False, is_open=False, stoppable=False)

    @invariant()
    def never_two_agents_never_twice_and_never_too_often(self):
        assert len(self.running) <= 1
        assert self.acted <= 1
        assert (self.steps if self.policy.counts_resets else self.handoffs) <= self.order.max_handoffs


TestNight = Night.TestCase
TestNight.settings = settings(max_examples=600, stateful_step_count=40)

LIMITED = Case(
    label="a",
    reason="usage-limit",
    stopped_at=1000,
    own_limit=Option("a", 9000),
    options=(Option("b"), Option("c")),
)
ORDER = Auto(to=("b", "c"), grace_seconds=0)
BOTH_LIMITED = (Option("b", 7000), Option("c", 5000))


def test_what_it_does_and_not_only_what_it_must_not():
    def does(order=ORDER, now=1000, **facts):
        return decide(replace(LIMITED, **facts), policy.of_standing_order(order, 1), now)

    waiting, counting = replace(ORDER, at_reset=True), replace(ORDER, grace_seconds=10)
    assert does() == HandOff("b")
    assert does(spent=frozenset("b")) == does(options=(Option("b", 5000), Option("c"))) == HandOff("c")
    assert does(options=(Option("b", has_room=False), Option("c"))) == HandOff("c")
    assert does(options=(Option("b", has_room=False),)) == HandOff("b")
    assert does(counting) == CountDown(1010, HandOff("b"))
    assert [does(counting, now, countdown_ends=1010) for now in (1009, 1010)] == [Wait(1010), HandOff("b")]
    assert does(counting, 2000, countdown_ends=1010) == CountDown(2010, HandOff("b"))
    assert does(own_limit=Option("a", 1500)) == Wait(1502, "a")
    assert does(now=1502, own_limit=Option("a", 1500)) == Reopen()
    assert does(now=1502, own_limit=Option("a", 1500), is_open=True) == HandOff("a")
    assert does(own_limit=Option("a", 1500, reset_known=False)) == HandOff("b")
    assert does(own_limit=Option("a", 990)) == Wait(1060, "a")
    assert does(options=BOTH_LIMITED) == GiveUp("nowhere")
    assert does(waiting, options=BOTH_LIMITED) == does(now=4500, options=BOTH_LIMITED) == Wait(5002, "c")
    assert does(waiting, options=()) == Wait(9002, "a")
    assert does(options=(), may_wake=True) == Wait(9002, "a")
    assert does(now=9010, may_wake=True, stoppable=True) == Wait(9302)
    assert does(now=9302, may_wake=True, is_open=True, stoppable=True) == Reopen()
    assert does(may_wake=True) == GiveUp("cannot-stop")
    assert does(scripted=None) == GiveUp("maybe-scripted")
    assert (does(handoffs=5), does(handoffs=3, resumptions=3)) == (HandOff("b"), GiveUp("too-many"))
    failed = {"label": "b", "reason": "auth", "own_limit": None, "failed_at_once": True}
    assert does(counting, **failed) == HandOff("c")
    assert does(**failed, spent=frozenset("bc")) == GiveUp("no-progress")
    assert does(replace(ORDER, reasons=("killed",)), label="b", reason="killed", own_limit=None) == HandOff(
        "b"
    )


def test_a_passing_error_is_tried_again_ever_later_for_an_hour():
    def does(now, **facts):
        case = Case(label="a", reason="overloaded", stopped_at=5000, passing=True, options=(Option("b"),))
        return decide(replace(case, **facts), policy.of_standing_order(ORDER, 1), now)

    assert [does(5000), does(5015)] == [Wait(5015, why="retry"), Reopen()]
    assert does(5000, retries=3, first_retry_at=4000) == Wait(5120, why="retry")
    assert does(5000, retries=9, first_retry_at=1000) == GiveUp("nowhere")
    assert does(5000, failed_at_once=True, on_trial=True) == HandOff("b")
    silent = {"reason": "api-error", "passing": False, "unanswered": True, "failed_at_once": True}
    assert [does(5200, **silent), does(5200, **silent, options=())] == [HandOff("b"), Wait(5215)]
