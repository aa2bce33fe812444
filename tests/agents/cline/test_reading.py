"""Cline's messages, in shapes that the samples lack."""

import json
import sqlite3
from contextlib import closing

import pytest

from converters import pipeline
from converters.agents.cline import AGENT
from converters.agents.cline.store import beside
from converters.errors import SegueError
from tests import samples
from tests.lab import PROMPT


def extended(*messages):
    ref = samples.only("cline", "finished")
    document = json.loads(ref.path.read_bytes())
    ref.path.write_text(json.dumps(document | {"messages": [*document["messages"], *messages]}))
    return ref


def said(role, *parts, **fields):
    content = [{"type": "text", "text": part} if isinstance(part, str) else part for part in parts]
    return {"role": role, "content": content, "ts": 1_900_000_000_000, **fields}


def call(name, **given):
    return said("assistant", {"type": "tool_use", "id": "one", "name": name, "input": given})


def result(name, content):
    return said("user", {"type": "tool_result", "tool_use_id": "one", "name": name, "content": content})


def test_only_what_the_person_typed_is_a_request():
    notice = (
        "<mode_notice>The user switched from act mode to plan mode before sending this message.</mode_notice>"
    )
    ref = extended(
        said(
            "user",
            f'<user_input mode="plan">{notice}\nPlan it.</user_input>',
            {"type": "file", "content": "x = 1"},
        ),
        said("user", "[SYSTEM] This run is not complete.", metadata={"userRunSpan": 0}),
    )
    session = pipeline.read(ref, AGENT)
    assert [message.text for message in session.messages if message.is_prompt] == [PROMPT, "Plan it."]
    assert (session.pending.read_only, "x = 1" in session.messages[-1].text) == (True, True)


def test_a_compaction_replaces_the_messages_that_it_covers():
    ref = extended(said("user", '<user_input mode="act">Next.</user_input>'))
    count = len(json.loads(ref.path.read_bytes())["messages"]) - 1
    summary = said("user", "So far.", metadata={"kind": "compaction_summary", "displayRole": "system"})
    beside(ref, ".compaction.json").write_text(
        json.dumps({"source_message_count": count, "messages": [summary]})
    )
    session = pipeline.read(ref, AGENT)
    assert [(m.origin, m.text) for m in session.messages] == [("summary", "So far."), ("human", "Next.")]
    assert session.first_prompt == PROMPT


def test_one_failure_among_several_commands_fails_the_call():
    outcomes = [
        {"query": "a", "result": "A", "success": True},
        {"query": "b", "error": "No b", "success": False},
    ]
    ref = extended(call("run_commands", commands=["a", "b"]), result("run_commands", outcomes))
    (found,) = pipeline.read(ref, AGENT).messages[-1].results
    assert (found.status, found.text) == ("error", "[a]\nA\n[b]\nNo b")


@pytest.mark.parametrize(
    ("messages", "ending"),
    [
        ([call("submit_and_exit"), result("submit_and_exit", "Submitted.")], "finished"),
        ([call("editor"), result("editor", "Edited.")], "open"),
        ([call("ask_question")], "waiting"),
    ],
)
def test_a_last_call_decides_the_ending(messages, ending):
    assert AGENT.probe(extended(*messages)).ending == ending


@pytest.mark.parametrize(
    ("approved", "seconds_before", "reason"),
    [(False, 0.1, "cancelled"), (True, 0.1, "killed"), (False, 60, "killed"), (None, 0, "killed")],
)
def test_a_turn_that_lost_its_interface_was_cancelled_only_at_an_approval(approved, seconds_before, reason):
    words = "The app running this task disconnected before it could respond. Reopen the task to continue."
    error = said("assistant", words, metadata={"displayOnly": True, "displayRole": "error"})
    ref = extended(call("run_commands"), error)
    if approved is not None:
        (folder := ref.store.root / "db").mkdir(exist_ok=True)
        envelope = json.dumps({"version": "v1", "payload": {"approvalId": "a", "approved": approved}})
        row = (1, "approval.resolved", ref.id, envelope, error["ts"] - int(1000 * seconds_before))
        with closing(sqlite3.connect(folder / "hub-events-hub-production.db")) as db, db:
            db.execute("CREATE TABLE hub_events(sequence, event, session_id, envelope_json, created_at)")
            db.execute("INSERT INTO hub_events VALUES(?, ?, ?, ?, ?)", row)
    glance = AGENT.probe(ref)
    assert (glance.ending, glance.reason) == ("stopped", reason)


def test_a_file_that_is_half_rewritten_is_unreadable_and_not_empty():
    ref = samples.only("cline", "finished")
    ref.path.write_bytes(ref.path.read_bytes()[:900])
    with pytest.raises(SegueError, match="not a whole session"):
        AGENT.probe(ref)


@pytest.mark.parametrize(
    ("text", "request_"),
    [
        ('<user_input mode="act">System-delivered teammate async run updates:\n- r1</user_input>', PROMPT),
        ("Detected 3 consecutive identical calls to `editor`; consider trying a different approach.", PROMPT),
        ("[TASK RESUMPTION] This task was interrupted.", PROMPT),
        ("[TASK RESUMPTION] New instructions:\n<user_message>\nUse tabs\n</user_message>", "Use tabs"),
    ],
)
def test_clines_unflagged_prompts_are_no_requests(text, request_):
    assert pipeline.read(extended(said("user", text)), AGENT).last_prompt == request_
