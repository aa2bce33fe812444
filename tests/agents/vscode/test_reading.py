import json

import pytest

from converters import pipeline, walk
from converters.agents.vscode import AGENT, tools
from tests import samples


def append(ref, *changes):
    with ref.path.open("a", encoding="utf-8") as file:
        file.writelines(json.dumps(change) + "\n" for change in changes)


def asked(text, **fields):
    return {"kind": 2, "k": ["requests"], "v": [{"message": {"text": text}, "result": {}, **fields}]}


def test_a_finished_turn_has_the_calls_that_the_model_made_and_their_results():
    session = pipeline.read(samples.only("vscode", "finished"), AGENT)
    pairs = [(call.name, result.text) for call, result in walk.exchanges(session.messages)]
    assert pairs[0] == ("run_in_terminal", "listing-42")
    assert pairs[3] == ("read_file", 'def greet():\n    return "hello"')


def test_removed_undone_and_clicked_requests_are_not_the_last_request():
    ref = samples.only("vscode", "finished")
    append(ref, asked("Kept"), asked("Removed"), {"kind": 2, "k": ["requests"], "i": 2})
    append(ref, asked("@agent Try Again", confirmation="Try Again"))
    append(ref, asked("Undone", shouldBeRemovedOnSend={"requestId": "request_4"}))
    append(ref, {"kind": 2, "k": ["pendingRequests"], "v": [{"request": {"message": {"text": "Next"}}}]})
    session = pipeline.read(ref, AGENT)
    assert (session.last_prompt, session.pending.queued) == ("Kept", ("Next",))


def test_a_chat_from_before_the_log_is_read():
    ref = samples.only("vscode", "finished")
    request = {"message": {"text": "Why?"}, "response": [{"value": "Because."}], "result": {}}
    ref.path.unlink()
    ref.path.with_suffix(".json").write_text(json.dumps({"version": 3, "requests": [request]}, indent=2))
    (old,) = AGENT.sessions(ref.store, "")
    assert AGENT.probe(old).ending == "finished"
    assert [message.text for message in pipeline.read(old, AGENT).messages] == ["Why?", "Because."]


@pytest.mark.parametrize(
    ("address", "folder"),
    [
        ("file:///c%3A/my%20app", "c:\\my app"),
        ("file:///home/caf%C3%A9", "/home/café"),
        ("vscode-remote://ssh-remote%2Bbox/home/app", None),
    ],
)
def test_the_folder_is_the_workspaces_if_that_is_on_this_machine(address, folder):
    ref = samples.only("vscode", "finished")
    (ref.path.parents[1] / "workspace.json").write_text(json.dumps({"folder": address}))
    assert AGENT.probe(ref).cwd == folder


def test_a_shown_call_may_be_refused_or_a_subagents():
    shown = {"kind": "toolInvocationSerialized", "toolId": "fetch", "pastTenseMessage": "Fetched"}
    parts = [shown | {"isConfirmed": {"type": kind}} for kind in (0, 4, 5)] + [
        shown | {"subAgentInvocationId": "c"}
    ]
    ref = samples.only("vscode", "finished")
    append(ref, {"kind": 2, "k": ["requests"], "i": 0}, asked("Fetch", response=parts))
    statuses = [result.status for _, result in walk.exchanges(pipeline.read(ref, AGENT).messages)]
    assert statuses == ["refused", "unknown", "refused"]


def test_a_files_text_keeps_its_indentation_and_its_blank_lines():
    leaves = [{"text": text, "lineBreakBefore": True} for text in ("    a = 1\n", "\n", "    b = 2", "c")]
    assert tools.result("c", {"children": leaves}).text == "    a = 1\n\n    b = 2\nc"
