"""What every agent must do. Only a capability that an agent declares changes what is asked of it."""

import os
import shutil
import stat
from contextlib import suppress
from importlib import import_module

import pytest
from hypothesis import Phase, given, settings
from msgspec.structs import replace

from converters import ir, marks, pipeline, walk
from converters.agents import BUILT_IN, built_in, may_have_run
from converters.edits.ledger import ledger
from converters.errors import SegueError
from tests import building, handoffs, samples, strategies
from tests.agents.novelties import add_unknown_record
from tests.lab import PROMPT, needs
from tests.lab.scenarios import RUNNING
from tests.table import RUN, WRITTEN

every = pytest.mark.parametrize("name", BUILT_IN)
written = pytest.mark.parametrize("name", WRITTEN)

ENDINGS = {
    "finished": ("finished", None),
    "killed-mid-tool": ("interrupted", "killed"),
    "killed-mid-reply": ("interrupted", "killed"),
    "user-interrupt": ("interrupted", "cancelled"),
    **{
        reason: ("interrupted", reason)
        for reason in ("usage-limit", "overloaded", "auth", "context-overflow")
    },
}
# The samples of an agent that was never run are made up, in the shapes of public files.
MADE_UP = ("finished", "killed-mid-tool", "usage-limit", "user-interrupt")


@pytest.fixture
def agent(name):
    return built_in(name)


@pytest.fixture
def store(request, agent):
    """A store to place into: in the lab, if that takes the agent's own program."""
    if not agent.imports:
        return samples.store_of(agent.id)
    if reason := needs.agents():
        pytest.skip(reason)
    return handoffs.lab_store(request.getfixturevalue("lab"), agent.id)


@pytest.fixture
def project(tmp_path):
    (folder := tmp_path / "my café_app.v2").mkdir()
    return folder


def contents(folder):
    """SQLite makes its side files even for a reader."""
    files = [
        file for file in folder.rglob("*") if file.is_file() and not file.name.endswith(("-shm", "-wal"))
    ]
    return {file: file.read_bytes() for file in files}


@every
def test_a_missing_store_has_no_sessions_and_is_not_made(agent, home):
    store = samples.store_of(agent.id)
    assert list(agent.sessions(store, "")) == []
    assert store.root.is_relative_to(home)
    assert agent.watched(store)
    assert list(home.iterdir()) == []


@pytest.mark.parametrize("name", [name for name in BUILT_IN if built_in(name).variables])
def test_the_first_variable_moves_the_store(agent, tmp_path):
    assert agent.stores(os.environ | {agent.variables[0]: str(tmp_path)})[0].root.is_relative_to(tmp_path)


@every
def test_an_agent_is_passed_over_only_while_it_has_left_no_trace(agent, tmp_path):
    env = dict(os.environ)
    assert not may_have_run(agent.id, {"HOME": env["HOME"]})
    for variable in agent.variables:
        moved = {"HOME": env["HOME"], variable: str(tmp_path)}
        watched = [folder for store in agent.stores(moved) for folder in agent.watched(store)]
        assert may_have_run(agent.id, moved) or not any(one.is_relative_to(tmp_path) for one in watched)
    agent.stores(env)[0].root.mkdir(parents=True)
    assert may_have_run(agent.id, env)


@pytest.mark.parametrize(
    ("name", "scenario"), [(name, one) for name in BUILT_IN for one in (ENDINGS if name in RUN else MADE_UP)]
)
def test_each_ending_gets_its_state_and_reason(agent, scenario):
    expected = ENDINGS | getattr(import_module(f"tests.agents.{agent.id}"), "ENDINGS", {})
    glance = agent.probe(samples.only(agent.id, scenario))
    found = ("finished", None) if glance.ending == "finished" else ("interrupted", glance.reason or "killed")
    assert found == expected[scenario]
    assert glance.cwd.startswith("/home/dev/")
    assert glance.title
    assert glance.updated_at


@written
def test_a_killed_session_reads_whole_and_is_left_unchanged(agent, home):
    ref = samples.only(agent.id, "killed-mid-tool")
    before = contents(home)
    session = pipeline.read(ref, agent)
    pairs = list(walk.exchanges(session.messages))
    assert session.last_prompt.strip('"') == PROMPT  # one agent's command line adds quotes
    assert [result and result.status for _, result in pairs] == ["ok", "error", "ok", "ok", "ok", None]
    assert "listing-42" in pairs[0][1].text
    assert [RUNNING in call.action.command for call in walk.open_calls(session)] == [True]
    assert [(entry.path, entry.outcome) for entry in ledger(session)] == [
        (f"{session.cwd}/greet.py", "applied")
    ] * 2
    assert session.losses == ()
    assert contents(home) == before


@pytest.mark.parametrize("name", [name for name in BUILT_IN if built_in(name).recent])
def test_the_tail_alone_shows_the_newest_edits(agent):
    ref = samples.only(agent.id, "finished")
    tail = replace(pipeline.repair(agent.recent(ref)), cwd=agent.probe(ref).cwd)
    whole = pipeline.read(ref, agent)
    assert [(e.call_id, e.path, e.outcome) for e in ledger(tail)] == [
        (e.call_id, e.path, "applied") for e in ledger(whole)
    ]


@every
def test_a_session_is_found_by_its_prefix_and_by_its_file(agent):
    ref = samples.only(agent.id, "finished")
    assert ref in list(agent.sessions(ref.store, ref.id[:10]))
    assert list(agent.sessions(ref.store, "no-such-id")) == []
    assert ref in list(agent.touched(ref.store, ref.path))
    assert any(ref.path.is_relative_to(folder) for folder in agent.watched(ref.store))
    assert list(agent.touched(ref.store, ref.store.root / "stray.txt")) == []


@every
def test_only_its_own_agent_recognises_a_transcript_that_lies_elsewhere(agent, tmp_path):
    ref = samples.only(agent.id, "finished")
    copy = shutil.copyfile(ref.path, tmp_path / f"copy{ref.path.suffix}")
    found = {name: built_in(name).recognise(samples.store_of(name), copy) for name in BUILT_IN}
    assert [name for name, known in found.items() if known] == [agent.id]
    assert found[agent.id].id == (ref.id if agent.id in WRITTEN else "copy")  # those go by the file's name
    assert pipeline.read(found[agent.id], agent).last_prompt == pipeline.read(ref, agent).last_prompt


@written
def test_a_placement_is_private_listed_ready_and_removable(agent, store, project):
    delivery = handoffs.deliver(building.awkward(project), store)
    ref = delivery.ref
    assert delivery.rendering.fidelity == "native"
    assert [found.id for found in agent.sessions(store, "")] == [ref.id]
    glance = agent.probe(ref)
    assert (glance.ending, glance.cwd, glance.headless) == ("ready", str(project), False)
    assert glance.title.startswith(handoffs.AWKWARD_TITLE)
    assert agent.imports or stat.S_IMODE(ref.path.stat().st_mode) == 0o600

    found = pipeline.read(ref, agent)
    text = "\n".join(block.text for m in found.messages for block in m.blocks if hasattr(block, "text"))
    assert [words for words in handoffs.AWKWARD_WORDS if words not in text] == []
    assert found.last_prompt == "Now build it."
    assert [call.action.command for call in walk.open_calls(found)] == ["make all"]
    assert [entry.outcome for entry in ledger(found)] == ["applied", "refused", "applied", "applied"]

    launch = handoffs.resuming(ref, marks.FIRST_PROMPT)
    assert launch.submits == any(
        marks.FIRST_PROMPT in word for word in (*launch.args, *launch.before, *launch.env.values())
    )
    assert any(ref.id in word for word in launch.args)
    assert not handoffs.resuming(ref, None).submits

    agent.remove(ref)
    assert list(agent.sessions(store, "")) == []


@written
def test_a_session_is_placed_under_the_id_given_and_never_over_another(agent, store, project):
    first = handoffs.rendered(building.session(building.user("First"), cwd=project), store)
    second = handoffs.rendered(building.session(building.user("Second"), cwd=project), store)
    assert first.id != second.id
    ref = agent.place(store, first)
    assert [ref.id] == [found.id for found in agent.sessions(store, first.id)] == [first.id]
    with suppress(SegueError):
        agent.place(store, replace(second, id=first.id))
    assert [m.text for m in pipeline.read(ref, agent).messages if m.is_prompt] == ["First"]


@written
def test_an_unwritable_store_is_one_clear_error(agent, store, project):
    shutil.rmtree(store.root, ignore_errors=True)
    store.root.parent.mkdir(parents=True, exist_ok=True)
    store.root.write_text("in the way")
    with pytest.raises(SegueError):
        agent.place(store, handoffs.rendered(building.session(building.user("Hi"), cwd=project), store))
    assert store.root.read_text() == "in the way"


@every
def test_pipes_devices_and_link_loops_in_a_store_hang_nothing(agent):
    ref = samples.only(agent.id, "finished")
    for number, make in enumerate(
        [os.mkfifo, lambda p: p.symlink_to("/dev/zero"), lambda p: p.symlink_to(p)]
    ):
        for real in (ref.path, ref.path.parent):
            make(real.with_name(f"{real.stem[:-4]}000{number}{real.suffix}"))
    listed = [found for store in agent.stores(os.environ) for found in agent.sessions(store, "")]
    assert [found.id for found in listed if agent.probe(found).ending != "empty"] == [ref.id]


@every
def test_a_record_of_an_unknown_kind_is_counted_and_costs_nothing_else(agent):
    ref = samples.only(agent.id, "finished")
    before = pipeline.read(ref, agent)
    add_unknown_record(ref)
    after = pipeline.read(ref, agent)
    assert [(loss.kind, loss.count) for loss in after.losses if loss not in before.losses] == [("unknown", 1)]
    assert after.messages == before.messages


def flattened(session):
    """What must survive, whichever way an agent groups it into messages."""
    pairs = list(walk.exchanges(session.messages))
    return {
        "prompts": [message.text for message in session.messages if message.is_prompt],
        "others": [(m.origin, m.text) for m in session.messages if m.role == "user" and not m.is_prompt],
        "replies": "".join("".join(m.text.split()) for m in session.messages if m.role == "assistant"),
        "calls": [(call.name, essence(call.action)) for call, _ in pairs],
        "results": [result and (result.text, result.status) for _, result in pairs],
        "images": sum(len(m.images) + sum(len(r.images) for r in m.results) for m in session.messages),
    }


def essence(action):
    """Without the arguments that a tool demands and the writer had to make up."""
    match action:
        case ir.Plan(tasks):
            return [(task.text, task.status) for task in tasks]
        case ir.Web(url):
            return url
        case ir.Subagent(prompt):
            return prompt
    return action


@written
def test_any_session_reads_back_as_it_was_written(agent, store, project):
    # An import takes seconds, so those agents get few sessions, and no shrinking.
    @settings(
        max_examples=4 if agent.imports else 40, phases=[Phase.generate] if agent.imports else list(Phase)
    )
    @given(strategies.sessions(), strategies.sessions())
    def check(first, second):
        source = replace(first, cwd=str(project), messages=first.messages + second.messages)
        delivery = handoffs.deliver(source, store)
        written = pipeline.own_words.recognise(delivery.rendering.session)
        found = pipeline.read(delivery.ref, agent)
        assert flattened(found) == flattened(written)
        assert flattened(found)["prompts"] == flattened(pipeline.repair(source))["prompts"]
        as_text = sum(loss.count for loss in written.losses if loss.kind == "tool-as-text")
        assert len(flattened(found)["calls"]) + as_text == sum(len(m.calls) for m in source.messages)

    check()
