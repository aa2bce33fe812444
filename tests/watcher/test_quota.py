"""The warning before a limit, the choice of targets, and a handoff at the end of a turn."""

import os
import threading
import time
from contextlib import nullcontext

import pytest

from tests.app.sessions import codex
from tests.usage import install, report_claude, rollout
from tray.words import turn_ends
from watcher.daemon import trust_answers
from watcher.daemon.turn_ends import TurnEnds
from watcher.handoff import stop
from watcher.handoff.targets import Target, has_room, spread
from watcher.home import runs, wishes
from watcher.home.records import Records
from watcher.sessions.quota import Limit

HOUR = 3600


def test_high_usage_is_told_once_a_window_though_its_reset_drifts(world):
    world.start()
    reset = (world.now + 900) // 600 * 600
    for percent, resets_at in [(89, reset), (91, reset), (97, reset - 1), (92, reset + 5 * HOUR)]:
        rollout((percent, 300, resets_at), at=world.now)
        world.settle()
    assert [alert.window.used_percent for alert in world.alerts] == [91, 92]


def test_a_quickening_pace_warns_once_with_the_time_and_the_sessions_at_work(world):
    world.start()
    session = world.session().prompt().call()
    world.own(session)
    reset = world.now + 2 * HOUR
    for percent in (50, 52):  # on course to last
        report_claude(at=world.now, five_hour=(percent, reset))
        world.settle(582)
    assert world.told == []
    began = world.now
    report_claude(at=began, five_hour=(70, reset))
    world.settle(582)
    (alert,) = world.alerts
    assert [status.key for status in alert.statuses] == [session.key]
    assert alert.runs_out_at == pytest.approx(began + 1800, abs=1)  # 20% in 20 minutes, with 30% to go
    report_claude(at=world.now, five_hour=(95, reset))
    world.settle()
    world.start()
    assert len(world.alerts) == 1


@pytest.mark.parametrize(
    ("percent", "resets_in", "age", "warned"),
    [(80, 2 * HOUR, 0, True), (80, 1800, 0, False), (80, 2 * HOUR, 1200, False), (30, 4.8 * HOUR, 0, False)],
)
def test_one_figure_gives_the_pace_since_the_window_began(world, percent, resets_in, age, warned):
    world.start()
    world.settle(HOUR)
    rollout((percent, 300, world.now + resets_in), at=world.now - age)
    world.settle()
    assert [alert.runs_out_at is not None for alert in world.alerts] == ([True] if warned else [])


def test_room_and_the_spreading_of_several_sessions(world):
    targets = [Target("a", None, left=8), Target("b", Limit(0, 9), left=90), Target("c", None, left=11)]
    assert [has_room(target) for target in (*targets, Target("d", None))] == [False, False, True, True]
    sessions = [world.session().prompt().limit() for _ in range(5)]
    world.start()
    targets += [Target("d", None, left=35), Target("claude", None)]
    chosen = spread(targets, [world.status(session) for session in sessions])
    assert [target.label for _, target in chosen] == ["d", "d", "d", "c"]


def test_a_folder_that_hangs_holds_up_neither_the_asker_nor_another_folder(world, monkeypatch):
    world.start()
    mounted, changed = threading.Event(), threading.Semaphore(0)
    monkeypatch.setattr(trust_answers, "would_ask_trust", lambda _, __, cwd: cwd == "/near" or mounted.wait())
    answers = trust_answers.TrustAnswers(changed.release)

    def ask():
        return [answers.would_ask(world.view.catalog, "codex", cwd) for cwd in ("/far", "/near")]

    assert ask() == [False, False]
    assert changed.acquire(timeout=60)
    assert ask() == [False, True]
    mounted.set()
    assert changed.acquire(timeout=60)
    assert ask() == [True, True]


class Wished:
    """A session in mid-turn that is to go to Codex, and two watchers that each think they lead."""

    def __init__(self, world, project):
        self.world, self.started, self.told = world, [], []
        self.listeners = [TurnEnds(dict(os.environ), lambda *_: self, self._tell) for _ in range(2)]
        world.start(*self.listeners)
        self.session = world.session(project).prompt().call()
        self.pid = world.own(self.session)
        wishes.make(self.session.key, "codex")
        self.settle()

    headless, held = False, nullcontext

    def start(self, command):
        self.started.append(command.argv[0])

    def _tell(self, outcome, catalog):
        self.told.append(". ".join(turn_ends.told(outcome, catalog)))

    def settle(self):
        for _ in range(2):
            self.world.settle()
            self.finish()

    def finish(self):
        for listener in self.listeners:
            listener.finish()

    @property
    def stands(self):
        return bool(wishes.standing(Records().remembered()))


@pytest.fixture
def wished(world, tmp_path, home, monkeypatch):
    install(home, monkeypatch, "codex")
    monkeypatch.setattr(time, "time", world.clock)
    monkeypatch.setattr(stop, "_ask_to_end", lambda pid, _: world.kill(pid))
    made = Wished(world, tmp_path)
    yield made
    made.finish()


@pytest.mark.parametrize(("ending", "then"), [("reply", "waits for your next"), ("limit", "carries on")])
def test_a_wish_waits_for_the_turn_survives_a_restart_and_is_carried_out_once(world, wished, ending, then):
    world.start(*wished.listeners)
    wished.session.result()
    wished.settle()
    assert (wished.started, wished.stands, bool(world.alive[wished.pid])) == ([], True, True)
    getattr(wished.session, ending)()
    wished.settle()
    assert (wished.started, wished.stands, world.alive[wished.pid]) == (["codex"], False, None)
    assert (len(wished.told), len(Records().handoffs())) == (1, 1)
    assert then in wished.told[0]
    assert "interrupted" not in dict(world.told)


def test_a_turn_that_begins_before_the_handoff_is_not_cut_short(world, wished):
    wished.session.result().reply()
    world.start()
    wished.session.prompt("And the docs.")
    wished.listeners[0].review(world.view)
    wished.finish()
    assert (wished.started, wished.told, wished.stands, bool(world.alive[wished.pid])) == ([], [], True, True)


@pytest.mark.parametrize(
    ("case", "told"),
    [("cancelled", None), ("escaped", "yourself"), ("late", "a while"), ("limited", "own limit")],
)
def test_a_wish_that_no_longer_holds_stops_nothing(world, wished, case, told):
    if case == "cancelled":
        assert wishes.cancel(wished.session.key)
    if case == "limited":
        codex(world.view.catalog.store("codex").root, "/other", used=100, error="usage_limit_exceeded")
    if case == "escaped":
        wished.session.result().prompt("[Request interrupted by user]")
    else:
        wished.session.result().reply()
    if case == "late":
        world.now += HOUR
    wished.settle()
    assert (wished.started, wished.stands, bool(world.alive[wished.pid])) == ([], False, True)
    assert [told in text for text in wished.told] == ([True] if told else [])


def test_a_limit_under_segue_run_is_left_to_it(world, wished):
    world.alive[os.getpid()] = "run"
    with runs.own_folder() as folder:
        runs.claim(folder, runs.Claim(sessions=frozenset([wished.session.key])))
        wished.session.limit()
        wished.settle()
    assert (wished.started, wished.stands, bool(world.alive[wished.pid])) == ([], False, True)
    assert "segue run" in wished.told[0]
