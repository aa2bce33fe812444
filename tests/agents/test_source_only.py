"""Agents that are only read: what they give, how they are started, and what is never done to them."""

import os

import psutil
import pytest
from msgspec.structs import replace

from converters import marks, pipeline, walk
from converters.agents import built_in
from converters.agents.kit.unattended import Opening
from converters.agents.launching import launch_of, obstacle
from converters.edits.ledger import ledger
from converters.errors import SegueError
from converters.handshake.wording import Occasion
from converters.support import programs
from tests import building, handoffs, samples
from tests.lab import PROMPT
from tests.lab.scenarios import RUNNING
from tests.table import SOURCE_ONLY
from watcher.core import Core
from watcher.hooks import connections
from watcher.settings import shape
from watcher.tasks import decision, facts, policy

READ_ONLY = [*SOURCE_ONLY, "opencode"]


def session_of(name, scenario):
    return samples.only(name, f"../opencode2/{scenario}" if name == "opencode" else scenario)


def state():
    with Core(dict(os.environ)) as core:
        return core.find("last", agrees=lambda _: True).state


@pytest.mark.parametrize("name", READ_ONLY)
def test_a_session_that_was_cut_off_is_handed_on_with_its_open_call_and_its_edits(name):
    ref = session_of(name, "killed-mid-tool")
    session = pipeline.read(ref, built_in(name))
    assert [message.text for message in session.messages if message.role == "user"] == [PROMPT]
    assert [RUNNING in call.action.command for call in walk.open_calls(session)] == [True]
    assert [entry.path for entry in ledger(session)] == [f"/home/dev/greeter-{name}/greet.py"] * 2
    assert {loss.kind for loss in session.losses} <= {"unstored-result"}
    placed = handoffs.deliver(session, samples.store_of("claude"))
    found = pipeline.read(placed.ref, built_in("claude"))
    assert (placed.rendering.fidelity, found.last_prompt) == ("native", PROMPT)
    assert [call.name for call, _ in walk.exchanges(found.messages)][:2] == ["Bash", "Bash"]


@pytest.mark.parametrize("name", SOURCE_ONLY)
def test_an_open_turn_is_killed_only_once_the_machine_has_restarted(name):
    ref = session_of(name, "killed-mid-tool")
    assert state() == "working"
    os.utime(ref.path, (psutil.boot_time() - 60,) * 2)
    assert state() == "interrupted"


@pytest.mark.parametrize("name", READ_ONLY)
def test_as_a_target_it_is_started_on_a_brief_and_only_when_asked(name, home):
    agent, store = built_in(name), session_of(name, "finished").store
    before = list(agent.sessions(store, ""))
    delivery = handoffs.deliver(building.awkward("/project"), store)
    assert (delivery.ref, delivery.rendering.fidelity, delivery.warnings) == (None, "seeded", ())
    assert list(agent.sessions(store, "")) == before
    (brief,) = home.glob("briefs/*/brief.md")
    prompt = marks.SEED_PROMPT.format(brief=brief)
    wanted = Opening(store=store, cwd=home, prompt=prompt, brief=brief.parent)
    assert launch_of(agent, wanted).args[-1].endswith(prompt)
    assert obstacle(agent, wanted) == ""
    assert "only when you ask" in obstacle(agent, replace(wanted, unattended=True))


@pytest.mark.parametrize("name", READ_ONLY)
def test_the_autopilot_leaves_its_limit_alone(name):
    session_of(name, "usage-limit")
    order = policy.of_standing_order(shape.Auto(to=("claude",), grace_seconds=0), 0)
    with Core(dict(os.environ)) as core:
        status = core.find("last", agrees=lambda _: True)
        case = facts.gather(core, status, order, now := status.updated_at + 1).case
    case = replace(case, options=(decision.Option("claude"),), scripted=False, own_limit=None)
    assert decision.decide(case, order, now) == decision.GiveUp("cannot-stop")
    assert decision.decide(replace(case, source_only=False), order, now) == decision.HandOff("claude")


@pytest.mark.parametrize("name", SOURCE_ONLY)
def test_nothing_of_it_is_removed(name):
    ref = session_of(name, "finished")
    with pytest.raises(SegueError, match="only reads"):
        built_in(name).remove(ref)
    assert ref.path.exists()


@pytest.mark.parametrize("name", READ_ONLY)
def test_no_hook_is_offered_for_it(name):
    assert connections.connection(built_in(name), session_of(name, "finished").store).state == "unsupported"


def test_one_without_a_program_is_never_installed_and_is_refused_as_a_target(home):
    agent = replace(built_in(SOURCE_ONLY[0]), program="")
    store = replace(samples.store_of(agent.id), command=(agent.program,))
    assert programs.installed(store) is None
    occasion = Occasion("Claude Code", "killed", None)
    request = pipeline.Request(
        source=built_in("claude"), target=agent, store=store, occasion=occasion, budget=9000
    )
    with pytest.raises(SegueError, match="no program to start"):
        next(pipeline.renderings(building.awkward(home), request))
