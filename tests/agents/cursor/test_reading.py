import json
import re

from converters import pipeline, walk
from converters.agents.cursor import AGENT
from converters.edits.ledger import ledger
from tests import samples


def prompt(text):
    words = f"<timestamp>Friday, Dec 25, 2026, 2:50 AM (UTC)</timestamp>\n<user_query>{text}</user_query>"
    return {"role": "user", "message": {"content": [{"type": "text", "text": words}]}}


def stored(folder, *lines, name="one"):
    store, slug = samples.store_of("cursor"), "-".join(re.findall("[A-Za-z0-9]+", str(folder)))
    path = store.root / "projects" / slug / "agent-transcripts" / name / f"{name}.jsonl"
    path.parent.mkdir(parents=True)
    path.write_text("".join(json.dumps(line) + "\n" for line in lines))
    return AGENT.touched(store, path)[0]


def test_a_folder_is_named_only_if_no_other_has_its_slug(home):
    (project := home / "my app.v2").mkdir()
    ref = stored(project, prompt("Hello"))
    assert AGENT.probe(ref).cwd == str(project)
    (home / "my" / "app-v2").mkdir(parents=True)
    assert AGENT.probe(ref).cwd is None


def test_cursors_own_follow_up_is_not_a_request():
    follow_up = prompt("Briefly inform the user about the task result and perform any follow-up actions.")
    session = pipeline.read(stored("/project", prompt("Fix it"), follow_up), AGENT)
    assert [message.text for message in session.messages] == ["Fix it"]


def test_a_subagents_copy_is_not_a_session():
    parent, child = stored("/project", prompt("Fix it")), stored("/project", prompt("Explore"), name="two")
    (parent.path.parent / "subagents").mkdir()
    (parent.path.parent / "subagents/two.jsonl").write_bytes(child.path.read_bytes())
    assert [ref.id for ref in AGENT.sessions(parent.store, "")] == ["one"]


def test_no_outcome_is_made_up():
    session = pipeline.read(samples.only("cursor", "finished"), AGENT)
    assert [result.status for _, result in walk.exchanges(session.messages)] == ["unknown"] * 5
    assert [loss.message for loss in session.losses] == ["5 tool results that the agent never stored"]
    assert session.messages[1].text == "I will look around first."


def test_an_edit_is_interrupted_only_if_its_turn_did_not_go_on():
    def wrote(path):
        call = {"type": "tool_use", "name": "Write", "input": {"path": path, "contents": "x"}}
        return {"role": "assistant", "message": {"content": [call]}}

    session = pipeline.read(stored("/project", prompt("Fix it"), wrote("a"), wrote("b")), AGENT)
    assert [(one.outcome, one.interrupted) for one in ledger(session)] == [
        ("unknown", False),
        ("unknown", True),
    ]
