"""A working session is not probed for each line that it appends, and yet no change of its state is missed."""

import time

import pytest

from converters.agents import BUILT_IN, built_in
from converters.edits.disk import line_hashes
from converters.edits.ledger import changes_of
from tests import samples
from tests.lab import wait_until
from watcher.daemon import tracker
from watcher.daemon.follower import Follower
from watcher.home.records import Records

FOLLOWED = [agent for agent in BUILT_IN if built_in(agent).steps]


@pytest.fixture
def looks(monkeypatch):
    made, look = [], tracker.look
    monkeypatch.setattr(tracker, "look", lambda ref, *rest: made.append(ref.key) or look(ref, *rest))
    return made


@pytest.fixture
def busy(world, looks, tmp_path):
    transcript = world.session(tmp_path).prompt().call().result()
    transcript.pid = world.own(transcript)
    world.start()
    assert world.status(transcript).state == "working"
    looks.clear()
    return transcript


def step(world, seconds=0.3):
    """Too little time for a scan."""
    world.now += seconds
    world.service._skew = world.now - time.monotonic()
    world.service.round()


def test_calls_and_results_need_no_look_but_one_now_and_then(world, busy, looks):
    for _ in range(64):
        busy.call()
        step(world)
        busy.result()
        step(world)
    assert looks == []
    for _ in range(10):
        busy.call().result()
        step(world)
    assert looks == [busy.key]


@pytest.mark.parametrize(
    ("write", "state"),
    [
        (lambda t: t.limit(), "interrupted"),
        (lambda t: t.limit().prompt("/status", isMeta=True).line(type="progress"), "interrupted"),
        (lambda t: t.reply(), "finished"),
        (lambda t: t.call("AskUserQuestion", questions=[]), "waiting"),
        (lambda t: t.call().result(toolEndsTurn=True), "finished"),
        (lambda t: t.call().result(toolDenialEndsTurn=True), "interrupted"),
        (
            lambda t: t.call().result().node("attachment", attachment={"type": "max_turns_reached"}),
            "interrupted",
        ),
        (lambda t: t.call().result().node("system", subtype="turn_duration"), "finished"),
        (lambda t: t.prompt("[Request interrupted by user]"), "interrupted"),
    ],
)
def test_any_other_line_is_looked_at_in_the_same_round(world, busy, write, state):
    write(busy.call().result())
    step(world)
    assert world.status(busy).state == state


def test_a_result_whose_call_was_not_seen_is_looked_at(world, busy, looks):
    busy.result(call_id="earlier")
    step(world)
    assert looks == [busy.key]


def test_an_approval_is_seen_once_the_lines_stop(world, busy):
    busy.call()
    step(world)
    busy.owned_by(busy.pid, "waiting")
    step(world, 1.1)
    assert world.status(busy).state == "waiting"


def test_a_kill_between_lines_is_seen(world, busy):
    busy.call()
    world.kill(busy.pid)
    step(world)
    step(world, 0.7)
    assert world.status(busy).reason == "killed"


def test_a_limit_that_comes_in_two_writes_is_seen(world, busy):
    size = busy.path.stat().st_size
    whole = busy.limit().path.read_bytes()
    busy.path.write_bytes(whole[: size + 40])
    step(world)
    busy.raw(whole[size + 40 :])
    step(world)
    assert world.status(busy).reason == "usage-limit"


@pytest.mark.parametrize("change", ["rewritten", "cut", "replaced", "deleted"])
def test_a_file_that_did_not_just_grow_is_not_plain(busy, change):
    follower, data = Follower(str(busy.path), built_in("claude").steps()), busy.path.read_bytes()
    if change == "deleted":
        busy.path.unlink()
    elif change == "replaced":
        (other := busy.path.with_name("other")).write_bytes(data)
        other.replace(busy.path)
    else:
        busy.path.write_bytes(data[:-50] if change == "cut" else data[:-20] + data[-20:].upper())
    assert not follower.advance(print)


def test_edits_are_hashed_without_a_look(world, busy, looks, tmp_path):
    expected = {}
    for name in ("a.py", "b.py"):
        busy.call("Write", file_path=str(tmp_path / name), content=name)
        step(world)
        (tmp_path / name).write_text(name)
        expected[busy.call_id, str(tmp_path / name)] = line_hashes(name)
        busy.result().call().result()
        step(world)
    wait_until(lambda: Records().observed([busy.key]) == expected)
    assert looks == []


@pytest.mark.parametrize(
    ("agent", "name"),
    [(agent, folder.name) for agent in FOLLOWED for folder in sorted((samples.FOLDER / agent).iterdir())],
)
def test_a_probe_agrees_with_every_line_that_is_passed_over(agent, name):
    """Each real transcript is written again, a line at a time."""
    found = built_in(agent)
    for ref in samples.install(agent, name):
        lines = ref.path.read_bytes().splitlines(keepends=True)
        ref.path.write_bytes(b"")
        follower, edits, passed_over = None, [], 0
        for line in lines:
            with ref.path.open("ab") as file:
                file.write(line)
            glance = found.probe(ref)
            if follower and follower.advance(edits.append):
                passed_over += 1
                assert (glance.ending, glance.reason) == ("open", None), line
            elif glance.ending == "open" and not glance.reason:
                follower = follower or Follower(ref.location, found.steps())
                follower.plain = True
            else:
                follower = None
        if name == "finished":
            calls = [call for message in found.read(ref, None).messages for call in message.calls]
            assert passed_over >= len(calls) > 0
            assert len(edits) == sum(bool(changes_of(call, None)) for call in calls) > 0
