import os
import time

from msgspec.structs import replace

from tests import building, handoffs
from tests.app.sessions import codex_turn
from tests.samples import store_of
from tests.terms import place
from watcher.core import Core
from watcher.daemon.alerts import Alerts
from watcher.handoff import cautions
from watcher.handoff.targets import for_source, rank
from watcher.home import launches, paths
from watcher.settings import mutes


def configure(text):
    paths.settings_file().parent.mkdir(parents=True, exist_ok=True)
    paths.settings_file().write_text(text)


def hand_off(transcript, **options):
    with Core(dict(os.environ)) as core:
        return place(core, transcript.key, to="codex", launch=False, **options)


def test_old_history_is_silent_and_what_stopped_while_segue_was_off_is_told_once(world):
    world.session().prompt().limit()
    working = world.session().prompt().call()
    pid = world.own(working)
    world.start()
    assert (world.events, world.told) == ([(working.key, "working", None)], [])
    world.stop()
    world.kill(pid)
    world.start()
    assert (world.events[1:], world.told) == ([(working.key, "interrupted", "killed")], [("interrupted", 1)])
    world.start()
    assert (len(world.events), len(world.told)) == (2, 1)


def test_cancels_subagents_placements_and_orderly_exits_are_silent(world):
    world.start()
    world.session().prompt().prompt("[Request interrupted by user]")
    world.session(isSidechain=True).prompt().limit()
    world.session().prompt().line(type="cost-state")
    handoffs.deliver(building.awkward("/project"), store_of("claude"))
    world.settle()
    assert sorted(str(event[1:]) for event in world.events) == [
        "('interrupted', 'cancelled')",
        "('interrupted', 'killed')",
        "('ready', None)",
    ]
    assert world.told == []
    world.session().prompt().call().line(type="cost-state")
    world.settle()
    assert world.told == [("interrupted", 1)]


def test_scripted_runs_tell_only_of_a_limit_and_once_a_window(world):
    world.start()
    world.session(entrypoint="sdk-cli").prompt().call()
    reset = world.now + 3600
    for _ in range(3):
        world.session(entrypoint="sdk-cli").prompt().limit(reset - world.now)
        world.settle(100)
    assert [status.reason for alert in world.alerts for status in alert.statuses] == ["usage-limit"]


def test_many_at_once_make_one_notification_which_goes_when_all_have_recovered(world):
    world.start()
    sessions = [world.session().prompt().call() for _ in range(5)]
    world.settle()
    assert world.told == [("interrupted", 5)]
    for session in sessions:
        assert len(world.showing) == 1
        session.result().reply()
        world.settle()
    assert (world.showing, len(world.told)) == ({}, 1)


def test_a_snooze_comes_back_and_a_dismissal_does_not(world, monkeypatch):
    monkeypatch.setattr(mutes.time, "time", world.clock)
    world.start()
    session = world.session().prompt().call()
    world.settle()
    mutes.hush(world.status(session), 600)
    world.settle()
    assert world.showing == {}
    world.settle(600)
    assert len(world.told) == 2
    mutes.hush(world.status(session))
    world.settle(86400)
    assert (world.showing, len(world.told)) == ({}, 2)


def test_a_pause_and_what_is_ignored_stay_silent(world):
    configure('[ignore]\nprojects = ["/scratch"]\n')
    world.start()
    world.session("/scratch/below").prompt().call()
    world.settle()
    for quiet, loud in [
        (mutes.pause, mutes.unpause),
        (lambda: mutes.ignore_agent("claude"), lambda: None),
    ]:
        quiet()
        world.session().prompt().call()
        world.settle()
        loud()
        world.settle()
    assert (len(world.events), world.told) == (3, [])


def test_a_reset_offers_to_resume_or_to_bring_back(world, tmp_path):
    world.start()
    waiting, handed = (world.session(tmp_path).prompt().limit() for _ in range(2))
    world.settle()
    hand_off(handed)
    world.settle(3000)
    assert world.told == [("interrupted", 2)]
    world.settle(600)
    found = {alert.kind: alert.statuses[0].key for alert in world.alerts[1:]}
    assert (found, len(world.alerts)) == ({"reset": waiting.key, "bring-back": handed.key}, 3)


def test_sessions_that_reset_together_are_told_together(world):
    world.start()
    for seconds in (3600, 3600, 3630):
        world.session().prompt().limit(seconds)
    world.settle()
    world.settle(3570)
    assert world.told == [("interrupted", 3)]
    world.settle(30)
    assert (world.told[1:], len(world.showing)) == ([("reset", 3)], 1)


def test_each_ledger_tells_once_and_none_tells_old_history(world):
    world.session().prompt().limit()
    world.start()
    session = world.session().prompt().call()
    world.settle()

    def told(alerts):
        views = [replace(world.view, now=world.now + later) for later in (0, 2)]
        return [s.key for view in views for alert in alerts.review(view)[0] for s in alert.statuses]

    assert [told(Alerts(ledger)) for ledger in ("sent", "sent", "told")] == [[session.key], [], []]


def test_a_long_wait_is_told_once_and_withdrawn_at_the_answer(world):
    configure("[notifications]\nwaiting_minutes = 5\n")
    world.start()
    session = world.session().prompt().call()
    world.own(session, "waiting")
    world.settle(200)
    assert world.told == []
    world.settle(100)
    world.settle(3600)
    assert (world.told, len(world.showing)) == ([("waiting", 1)], 1)
    session.result().call()
    world.settle()
    assert world.showing == {}
    world.settle(300)
    world.start()
    assert world.told == [("waiting", 1)] * 2


def test_a_launch_that_never_starts_is_told_unless_it_was_meant_to_wait(world, tmp_path, monkeypatch):
    monkeypatch.setattr(time, "time", world.clock)
    world.start()
    cut_off, unlaunched = (world.session(tmp_path).prompt().limit() for _ in range(2))
    placement = hand_off(cut_off)
    hand_off(unlaunched)
    for launched in (placement, hand_off(world.session(tmp_path).prompt().reply())):
        launches.announce(launched.handoff.id)
    world.settle()
    assert world.told == []
    world.settle()
    world.settle(600)
    (alert,) = world.alerts
    assert (alert.kind, alert.unstarted.handoff.id) == ("not-started", placement.handoff.id)
    codex_turn(placement.ref.path, "Go on")
    world.settle()
    assert world.showing == {}


def test_a_handed_off_source_that_works_again_is_told(world, tmp_path):
    world.start()
    source = world.session(tmp_path).prompt().limit()
    world.own(source)
    assert isinstance(hand_off(source).cautions[0], cautions.MayWake)
    world.settle()
    source.prompt("Reset.", isMeta=True, origin={"kind": "auto-continuation"})
    world.settle()
    source.call()
    world.settle()
    assert world.told == [("woke", 1)]


def test_a_source_may_go_on_beside_a_handoff_into_another_folder(world, tmp_path):
    world.start()
    source = world.session().prompt().call()
    world.own(source)
    hand_off(source, cwd=str(tmp_path), force=True)
    world.settle()
    source.result().call()
    world.settle()
    assert world.told == []


def test_a_silent_turn_is_possibly_stalled_unless_a_command_runs(world):
    configure("[notifications]\nstall_minutes = 5\nwaiting_minutes = 60\n")
    world.start()
    silent, running, asking = (
        world.session().prompt(),
        world.session().prompt().call(),
        world.session().prompt().call(),
    )
    world.own(silent), world.own(running), world.own(asking, "waiting")
    world.settle(200)
    assert not world.status(silent).stalled
    world.settle(100)
    found = [(status.state, status.stalled) for status in map(world.status, (silent, running, asking))]
    assert (found, world.told) == ([("working", True), ("working", False), ("waiting", False)], [])


def test_a_reused_pid_is_no_owner(world):
    world.start()
    session = world.session().prompt().call()
    world.alive[world.own(session)] = "another start"
    world.settle()
    assert world.status(session).reason == "killed"


def test_targets_go_by_preference_then_use_and_the_limited_last(world):
    limited = world.session().prompt().limit()
    world.start()
    status = world.status(limited)
    used = replace(status, ref=replace(status.ref, store=store_of("qwen")), state="finished", reason=None)
    stores = ["claude", "codex", "qwen", "pi"]
    targets = rank(stores, [status, used], ["claude", "pi"], world.now)
    assert [target.label for target in targets] == ["pi", "qwen", "codex", "claude"]
    assert targets[-1].limit.resets_at == status.resets_at
    later = rank(stores, [status, used], ["claude", "pi"], world.now + 3600)
    assert [later[0].label, for_source(later, status)[0].label] == ["claude", "pi"]


def test_settings_are_reloaded_and_a_mistake_keeps_the_last_good(world, home):
    world.start()
    session = world.session(root=home / "work").prompt().limit()
    configure('[stores."claude@work"]\npath = "~/work"\n')
    world.settle()
    assert world.events == [(f"claude@work:{session.id}", "interrupted", "usage-limit")]
    configure("prefer = 3\n")
    world.settle()
    assert "line 1, at `prefer`" in str(world.problems[-1])
    assert [status.label for status in world.view.statuses] == ["claude@work"]
