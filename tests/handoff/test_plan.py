"""The truth table of `plan`: how things stand, by what is ordered."""

import json
import os
import time

import pytest

from converters import marks
from converters.errors import SegueError
from tests.bundles.machines import commit, git
from tests.terms import terms
from watcher.core import Core
from watcher.handoff import commands, refusals, stop
from watcher.handoff.plan import plan
from watcher.handoff.steps import Command, Placement, Plan
from watcher.handoff.together import stopped_by_limits
from watcher.home import launches
from watcher.home.records import Records


def source_limited(desk):
    return desk.session().limit()


def source_working(desk):
    desk.own(source := desk.session().call())
    return source


def source_waiting(desk):
    desk.own(source := desk.session().call(), "waiting")
    return source


def source_working_twice_open(desk):
    desk.own(source := source_working(desk))
    return source


def source_may_wake(desk):
    desk.own(source := desk.session().limit(), "idle")
    return source


def source_may_wake_twice_open(desk):
    desk.own(source := source_may_wake(desk), "idle")
    return source


def successor_ready(desk):
    desk.successor(source := desk.session().call())
    return source


def successor_open_and_ready(desk):
    desk.own(desk.successor(source := desk.session().call()), "idle")
    return source


def successor_working(desk):
    desk.own(desk.successor(source := desk.session().call()).prompt(marks.FIRST_PROMPT).call())
    return source


def second_successor_working(desk):
    middle = desk.successor(source := desk.session().call()).prompt(marks.FIRST_PROMPT).call()
    desk.own(desk.successor(middle).prompt(marks.FIRST_PROMPT).call())
    return source


def successor_finished(desk):
    desk.successor(source := desk.session().call()).prompt(marks.FIRST_PROMPT).reply()
    return source


def successor_may_wake(desk):
    desk.own(desk.successor(source := desk.session().call()).prompt(marks.FIRST_PROMPT).limit(), "idle")
    return source


def earlier_successor_finished(desk):
    return successor_finished(desk).result().prompt("On again.").call()


def earlier_successor_may_wake(desk):
    return successor_may_wake(desk).result().prompt("On again.").call()


def earlier_successor_ready(desk):
    return successor_ready(desk).result().prompt("On again.").call()


def earlier_successor_open_and_ready(desk):
    return successor_open_and_ready(desk).result().prompt("On again.").call()


def placed_unattended_and_never_launched(desk):
    desk.hand_off(source := desk.session().limit(), to="codex", unattended=True, launch=False)
    return source


def placed_by_hand_and_never_launched(desk):
    desk.hand_off(source := desk.session().limit(), to="codex", launch=False)
    return source


def predecessor_may_wake(desk):
    return desk.successor(source_may_wake(desk)).prompt(marks.FIRST_PROMPT).call()


def predecessor_working(desk):
    successor = desk.successor(original := desk.session().call()).prompt(marks.FIRST_PROMPT).call()
    desk.own(original.result().call())
    return successor


def other_agent_here(desk):
    desk.own(desk.session("Another task.").call())
    return desk.session().call()


def other_agent_in_a_subfolder(desk):
    (desk.folder / "src").mkdir()
    desk.own(desk.session("Another task.", cwd=desk.folder / "src").call())
    return desk.session().call()


def other_agent_elsewhere(desk):
    desk.own(desk.session("Another task.", cwd=desk.folder.parent).call())
    return desk.session().call()


def folder_gone(desk):
    return desk.session(cwd="/gone").limit()


ORDERS = {
    "plain": {"to": "codex"},
    "again": {"to": "claude"},
    "unlaunched": {"to": "claude", "launch": False},
    "force": {"to": "codex", "force": True},
    "stop": {"to": "codex", "stop_source": True},
    "worktree": {"to": "codex", "worktree": True},
    "dry": {"to": "codex", "dry_run": True},
    "unattended": {"to": "codex", "unattended": True, "stop_idle": True},
    "unattended elsewhere": {"to": "pi", "unattended": True},
}
# A refusal is written with "!". Anything else lists the cautions of a plan.
TABLE = {
    source_limited: {"plain": "", "again": "TargetLimited", "stop": "", "unattended": ""},
    source_working: {
        **dict.fromkeys(["plain", "unlaunched", "unattended"], "!SourceAtWork"),
        **dict.fromkeys(["force", "worktree", "dry"], "StillAtWork"),
        "stop": "",
    },
    source_waiting: {"plain": "!SourceAtWork", "unattended": "!SourceAtWork", "stop": ""},
    source_working_twice_open: {"plain": "!SourceAtWork", "stop": "!CannotStop", "force": "StillAtWork"},
    source_may_wake: {"plain": "MayWake", "force": "MayWake", "stop": "", "worktree": "", "unattended": ""},
    source_may_wake_twice_open: {"plain": "MayWake", "stop": "!CannotStop", "unattended": "!CannotStop"},
    successor_ready: {"plain": "HandedOn", "again": "", "unattended": "!AlreadyHandedOn"},
    successor_open_and_ready: {
        "plain": "SuccessorOpen HandedOn",
        "again": "!AlreadyOpen",
        "unlaunched": "SuccessorOpen",
        "worktree": "HandedOn",
        "unattended": "!AlreadyHandedOn",
    },
    successor_working: {
        **dict.fromkeys(["plain", "again", "stop", "unattended"], "!SuccessorAtWork"),
        **dict.fromkeys(["force", "worktree", "dry"], "StillAtWork HandedOn"),
        "unlaunched": "StillAtWork",
    },
    second_successor_working: dict.fromkeys(["plain", "again", "unlaunched"], "!SuccessorAtWork"),
    successor_finished: {"plain": "HandedOn", "again": "", "unattended": "!AlreadyHandedOn"},
    successor_may_wake: {"plain": "MayWake HandedOn", "worktree": "HandedOn"},
    earlier_successor_finished: {"plain": "HandedOn", "again": "HandedOn", "unattended": "HandedOn"},
    earlier_successor_may_wake: {"unattended": "!MayCollide"},
    earlier_successor_ready: {"unattended": "HandedOn"},
    earlier_successor_open_and_ready: {"plain": "SuccessorOpen HandedOn", "unattended": "!MayCollide"},
    placed_unattended_and_never_launched: {"unattended": "", "unattended elsewhere": "!AlreadyHandedOn"},
    placed_by_hand_and_never_launched: {"plain": "", "unattended": "!AlreadyHandedOn"},
    predecessor_may_wake: {"plain": "MayWake", "worktree": "", "unattended": "!MayCollide"},
    predecessor_working: {"plain": "OtherAgentAtWork", "unattended": "!MayCollide"},
    other_agent_here: {"plain": "OtherAgentAtWork", "unattended": "OtherAgentAtWork", "worktree": ""},
    other_agent_in_a_subfolder: {"plain": "OtherAgentAtWork"},
    other_agent_elsewhere: {"plain": ""},
    folder_gone: {"plain": "!NoFolder", "dry": "!NoFolder", "force": "!NoFolder"},
}


def verdict(outcome):
    if isinstance(outcome, Plan | Placement):
        names = [type(caution).__name__ for caution in outcome.cautions]
        return " ".join(name for name in names if "Trust" not in name)
    return f"!{type(outcome).__name__}"


def stored(home):
    return {
        path: path.read_bytes() for path in home.rglob("*") if path.is_file() and ".cache" not in path.parts
    }


@pytest.mark.parametrize("situation", TABLE, ids=lambda situation: situation.__name__)
def test_truth_table(desk, home, situation):
    git(desk.folder, "init", "--template=")
    commit(desk.folder, {"a": "a"})
    desk.trust_in_codex()
    source = situation(desk)
    before = stored(home)
    assert {name: verdict(desk.plan(source, **ORDERS[name])) for name in TABLE[situation]} == TABLE[situation]
    assert (stored(home), desk.signalled, git(desk.folder, "worktree", "list").count("\n")) == (before, [], 1)


@pytest.mark.parametrize("order", [{"to": "qwen"}, {"to": "codex", "fidelity": "full"}, {"to": "nobody"}])
def test_nothing_is_stopped_for_a_handoff_that_cannot_be_made(desk, segue, order):
    source = source_working(desk)
    segue.error(
        "resume", source.key, "--stop-source", *(f"--{name}={value}" for name, value in order.items())
    )
    assert desk.signalled == []
    assert isinstance(desk.hand_off(source, to="codex", stop_source=True), Placement)
    assert desk.signalled == [1000]


def test_what_a_source_writes_as_it_is_stopped_is_carried_with_the_reason_that_it_had(desk, monkeypatch):
    source = source_may_wake(desk)

    def last_words(pid, _name):
        source.prompt("Typed at the last moment.")
        desk.alive[pid] = None

    monkeypatch.setattr("watcher.handoff.stop._ask_to_end", last_words)
    placed = desk.hand_off(source, to="codex", stop_source=True)
    assert ("Typed at the last moment." in placed.ref.path.read_text(), placed.handoff.reason) == (
        True,
        "usage-limit",
    )


def test_apply_checks_again(desk):
    source = desk.session().limit()
    plan, clicked = desk.plan(source, to="codex"), desk.plan(source, to="codex", unchanged=True)
    pid = desk.own(source.prompt("Go on.").call())
    assert (verdict(desk.apply(plan)), verdict(desk.apply(clicked))) == ("!SourceAtWork", "!MovedOn")
    desk.alive[pid] = None
    source.result().reply("All done.")
    placed = desk.apply(plan)
    assert ("All done." in placed.ref.path.read_text(), placed.handoff.prompted) == (True, False)


def test_a_successor_that_starts_between_plan_and_apply_is_seen(desk):
    source = desk.session().call()
    plan = desk.plan(source, to="codex")
    desk.own(desk.successor(source).prompt(marks.FIRST_PROMPT).call())
    assert verdict(desk.apply(plan)) == "!SuccessorAtWork"


def test_two_plans_make_one_placement_and_one_launch(desk, monkeypatch):
    source = desk.session().limit()
    first, second = (desk.plan(source, to="codex") for _ in range(2))
    placed = desk.apply(first)
    assert verdict(desk.apply(second)) == "!AlreadyOpen"
    desk.alive[77] = "start"
    launches.running(launches.file_of(placed.command.name), 77)
    later = time.time() + 3600
    monkeypatch.setattr(launches.time, "time", lambda: later)
    assert verdict(desk.hand_off(source, to="codex")) == "!AlreadyOpen"
    desk.alive[77] = None
    again = desk.hand_off(source, to="codex")
    assert (again.reopened, again.command.argv) == (True, placed.command.argv)


def test_a_placement_that_was_used_is_opened_again_without_a_prompt(desk):
    source = successor_finished(desk)
    assert marks.FIRST_PROMPT not in desk.hand_off(source, to="claude").command.argv
    assert marks.FIRST_PROMPT in desk.hand_off(successor_ready(desk), to="claude").command.argv


def test_the_same_session_is_reopened_once_and_never_beside_its_successor(desk):
    def reopening(transcript):
        with Core(dict(os.environ)) as core:
            return commands.reopening(core, core.find(transcript.key), terms())

    source = desk.session().limit(-5)
    assert reopening(source).argv == ("claude", "--resume", source.id, "--", marks.RESET_PROMPT)
    assert verdict(reopening(source)) == verdict(reopening(source_may_wake(desk))) == "!AlreadyOpen"
    assert verdict(reopening(successor_working(desk))) == "!SuccessorAtWork"
    assert marks.RESET_PROMPT not in reopening(desk.session().prompt(permissionMode="plan").limit(-5)).argv


def test_with_no_quota_anywhere_the_earliest_reset_is_named(desk, segue):
    for name in ("codex", "pi"):
        (desk.folder.parent / "bin" / name).unlink()
    source = desk.session().limit(600)
    assert isinstance(desk.plan(source), refusals.NoQuota)
    told = segue.error("resume", source.key, "--no-launch")
    assert "The first to reset is Claude Code" in told
    assert time.strftime("%H:%M", time.gmtime(source.probe().resets_at)) in told
    assert "Claude Code is limited until" in segue.place(source.key, "claude")["warnings"][0]


def test_an_agent_that_was_never_used_comes_after_one_that_was_used_long_ago(desk, home):
    killed = desk.session().call()
    assert desk.plan(killed).terms.to == "claude"
    used = desk.hand_off(killed, to="pi", launch=False).ref.path
    assert desk.plan(killed).terms.to == "claude"  # a placement is no use of an agent
    used.write_text(used.read_text().replace(marks.HANDSHAKE, ""))
    os.utime(used, (1e9, 1e9))
    assert desk.plan(desk.session().call()).terms.to == "pi"


def test_a_folder_whose_name_is_not_utf8_gets_advice(desk, segue, monkeypatch):
    (odd := desk.folder / os.fsdecode(b"caf\xe9")).mkdir()
    monkeypatch.chdir(odd)
    source = desk.session(cwd=str(desk.folder / "caf\ufffd")).limit()
    for moved in ([], ["--cwd", "."]):
        assert "is not UTF-8" in segue.error("resume", source.key, "--to", "codex", *moved)
    assert source.id[:8] in segue("list").stdout
    assert segue.json("show", "last")["id"] == source.id
    segue("ignore", "--project", ".")
    with Core(dict(os.environ)) as core:
        assert core.mutes().ignores(core.find(source.key))
        assert isinstance(plan(core, core.find(source.key), terms(to="codex", cwd="..")), Plan)


@pytest.mark.parametrize(
    ("situation", "attended", "unattended"),
    [
        (source_limited, "", ""),
        (source_may_wake, "", ""),
        (source_may_wake_twice_open, "", "!CannotStop"),
        (successor_ready, "", "!AlreadyHandedOn"),
        (successor_working, "!SuccessorAtWork", "!SuccessorAtWork"),
        (earlier_successor_finished, "", ""),
        (earlier_successor_may_wake, "", "!MayCollide"),
        (predecessor_may_wake, "", "!MayCollide"),
        (predecessor_working, "", "!MayCollide"),
    ],
)
def test_truth_table_of_going_on_in_the_same_session(desk, home, situation, attended, unattended):
    trusted = {"projects": {str(desk.folder): {"hasTrustDialogAccepted": True}}}
    (home / ".claude.json").write_text(json.dumps(trusted))
    found = []
    for nobody_there in (False, True):
        source = situation(desk)
        with Core(dict(os.environ)) as core:
            outcome = commands.reopening(
                core, core.find(source.key), terms(stop_idle=True, unattended=nobody_there)
            )
        found.append("" if isinstance(outcome, Command) else verdict(outcome))
    assert found == [attended, unattended]


def test_a_click_is_stale_once_the_session_ends_otherwise_or_is_at_work_again(desk):
    ended, woke, working = desk.session().call(), desk.session().call(), source_working(desk)
    plans = [desk.plan(one, to="codex", unchanged=True, force=True) for one in (ended, woke, working)]
    ended.result().reply()
    desk.own(woke)
    assert [isinstance(desk.apply(plan), refusals.MovedOn) for plan in plans] == [True, True, False]


def test_one_limit_groups_only_what_nobody_has_dealt_with(desk, segue):
    waiting = [desk.session().limit(3600 + 300 * number) for number in range(2)]
    earlier = desk.session(clock=lambda: time.time() - 30_000).limit()
    desk.session(entrypoint="sdk-cli").limit(), desk.session().call()
    segue("dismiss", desk.session().limit().key)
    desk.hand_off(desk.session().limit(), to="codex", launch=False)
    with Core(dict(os.environ)) as core:
        found = stopped_by_limits(core.recent, core.lineage, core.mutes(), time.time())
    groups = [{status.key for status in group} for group in found]
    assert groups == [{one.key for one in waiting}, {earlier.key}]


@pytest.mark.parametrize("target", ["opencode", "pi"])
def test_a_source_is_not_stopped_for_a_placement_that_fails(desk, home, target):
    (home / ".pi").write_text("Not a folder.")  # and OpenCode is not installed
    desk.own(source := desk.session().limit(), "idle")
    with pytest.raises(SegueError):
        desk.hand_off(source, to=target, launch=False, stop_source=True, fidelity="native")
    assert (desk.signalled, Records().handoffs()) == ([], [])


def test_a_source_that_will_not_stop_leaves_no_placement(desk, home, monkeypatch):
    monkeypatch.setattr(stop, "_ask_to_end", lambda *_: False)
    desk.own(source := desk.session().limit(), "idle")
    with pytest.raises(stop.StillRunningError):
        desk.hand_off(source, to="pi", stop_source=True)
    assert (list(home.glob(".pi/**/*.jsonl")), Records().handoffs()) == ([], [])
