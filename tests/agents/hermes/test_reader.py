import json

import pytest

from converters import ir, pipeline, walk
from converters.agents.hermes import AGENT
from converters.edits.ledger import ledger
from tests import samples

from .writing import ID, START, calling, execute, reply, result, user, written


def said(ref):
    return [(m.origin if m.role == "user" else m.role, m.text) for m in AGENT.read(ref, None).messages]


def prompts(messages):
    return [message.text for message in messages if message.is_prompt]


def outcomes(messages):
    return [found for message in messages for found in message.results]


def test_compaction_keeps_a_head_a_summary_and_a_tail():
    session = AGENT.read(samples.only("hermes", "compacted"), None)
    assert prompts(session.messages)[1:] == ["Try later.", "Delegate."]
    assert len(session.messages[0].images) == 1
    (summary,) = [m.text for m in session.messages if m.origin == "summary"]
    assert summary.startswith("## Historical Task Snapshot")
    assert summary.endswith("Lab summary 2")
    assert [found.status for found in outcomes(session.earlier)] == ["refused", "ok", "unknown", "unknown"]
    assert not any("Operation interrupted" in m.text or "[screenshot]" in m.text for m in session.earlier)


def test_the_plan_and_a_subagents_answer_are_kept():
    session = pipeline.read(samples.only("hermes", "compacted"), AGENT)
    assert [(task.text, task.status) for task in session.pending.plan] == [
        ("Look", "in_progress"),
        ("Report", "pending"),
    ]
    (call,) = [call for m in session.messages for call in m.calls if call.name == "delegate_task"]
    assert call.action == ir.Subagent("Count the files.", background=True)
    assert session.pending.settled == {call.id}
    assert any(m.origin == "context" and "Two files." in m.text for m in session.messages)


def test_an_edit_that_compaction_copied_three_times_counts_once():
    session = pipeline.read(samples.only("hermes", "context-overflow"), AGENT)
    assert [entry.outcome for entry in ledger(session)] == ["applied", "applied"]


def test_a_branch_stands_alone_and_its_parent_is_not_doubled():
    parent, branch = (AGENT.read(ref, None) for ref in samples.install("hermes", "branched"))
    assert prompts(parent.messages) == prompts(branch.messages)
    assert {m.inherited for m in branch.messages} == {True}
    assert {m.inherited for m in parent.messages} == {False}
    assert branch.cwd == parent.cwd


def test_a_hang_up_is_not_a_prompt():
    session = AGENT.read(samples.install("hermes", "terminal-closed")[0], None)
    assert session.last_prompt == "Build once more."
    assert session.messages[-1].results[0].status == "unknown"


def test_compression_into_a_child_is_one_conversation_under_its_first_id():
    ref = samples.only("hermes", "compression-lineage")
    assert ref.id == "20261225_025906_9dba73"
    assert AGENT.sessions(ref.store, "20261225_025917_859745") == [ref]
    found = said(ref)
    assert [origin for origin, _ in found[2:5]] == ["human", "summary", "assistant"]
    assert (found[4][1], found[-1][1]) == ("a25", "ok")
    assert "a10" in [message.text for message in AGENT.read(ref, None).earlier]


def test_a_live_continuation_outranks_a_stale_one_and_a_loop_ends():
    written(user("old"), end_reason="compression", parent_session_id="live")
    written(user("stale"), id="stale", parent_session_id=ID, ended_at=START, started_at=START + 9)
    ref = written(user("new"), id="live", parent_session_id=ID)
    assert (ref.id, said(ref)) == (ID, [("human", "new")])
    execute("UPDATE sessions SET end_reason = 'compression' WHERE id = 'live'")
    assert len(said(ref)) == 1


def test_rows_are_read_by_id_without_those_undone_or_injected():
    ref = written(
        {"role": "session_meta"},
        user("one", timestamp=START + 99, api_content="memory, then one"),
        user("undone", active=0),
        user("[System: Continue now.]"),
        user("[Note: model was just switched from a to b.]\n\ntwo"),
        {"role": "oracle"},
    )
    session = AGENT.read(ref, None)
    assert ([m.text for m in session.messages], session.earlier) == (["one", "two"], ())
    assert [(loss.kind, loss.count) for loss in session.losses] == [("unknown", 1)]


def test_a_skill_is_context_and_its_command_is_the_prompt():
    skill = '[IMPORTANT: The user has invoked the "review" skill.]\nBe strict.'
    words = "The user has provided the following instruction alongside the skill invocation: the parser"
    assert said(written(user(f"{skill}\n\n{words}"))) == [("human", "/review the parser"), ("context", skill)]


def test_a_prompt_folded_into_a_summary_is_still_a_prompt():
    ref = written(
        user("[CONTEXT SUMMARY]: so far\n\n--- END OF CONTEXT SUMMARY — respond below ---\n\nGo on.")
    )
    assert said(ref) == [("summary", "so far"), ("human", "Go on.")]


def test_calls_without_ids_are_answered_in_order():
    calls = json.dumps([{"name": "terminal", "arguments": {"command": each}} for each in "ab"])
    ref = written(user("go"), reply("", tool_calls=calls), result(None, "A"), result(None, "B"))
    pairs = walk.exchanges(pipeline.read(ref, AGENT).messages)
    assert [(call.action.command, found.text) for call, found in pairs] == [("a", "A"), ("b", "B")]


@pytest.mark.parametrize(
    ("content", "status", "text"),
    [
        ({"output": "no", "exit_code": 2, "error": None}, "error", "no\nExit code 2."),
        ({"output": "BLOCKED: User denied", "exit_code": 0}, "ok", "BLOCKED: User denied"),
        ({"error": "BLOCKED: by a rule", "status": "blocked"}, "error", "BLOCKED: by a rule"),
        ("Tool 'Bash' does not exist.", "error", "Tool 'Bash' does not exist."),
        ({"success": True, "diff": "-a"}, "ok", "-a"),
        ({"matches": []}, "ok", '{"matches": []}'),
        ('{"error": "again"}\n\n[Tool loop warning]', "error", "again"),
        ('<untrusted_tool_result source="w">\nData only.\n\npage\n</untrusted_tool_result>', "ok", "page"),
        ("[Orphan recovery: its effect is UNKNOWN.]", "unknown", "[Orphan recovery: its effect is UNKNOWN.]"),
    ],
)
def test_a_result_is_unwrapped_and_judged_by_its_fields(content, status, text):
    (found,) = outcomes(AGENT.read(written(calling("c"), result("c", content)), None).messages)
    assert (found.status, found.text) == (status, text)


def test_a_refusal_keeps_the_persons_reason():
    error = (
        'BLOCKED: Command denied by user. Reason given by the user: "use trash". The user has NOT consented'
    )
    (found,) = outcomes(AGENT.read(written(calling("c"), result("c", {"error": error})), None).messages)
    assert (found.status, found.correction) == ("refused", "use trash")


def test_a_background_command_is_settled_by_its_end_and_not_by_a_match():
    started = [calling("a", "b"), *(result(each, {"session_id": f"proc_{each}"}) for each in "ab")]
    notices = [user(f"[IMPORTANT: Background process proc_{words}]") for words in ("a matched x", "b exited")]
    assert AGENT.read(written(*started, *notices), None).pending.settled == {"b"}


def test_damaged_cells_are_counted_and_the_rest_is_read():
    ref = written(user('\0json:[{"te'), reply("kept", tool_calls="[{"), user(b"caf\xff", timestamp="noon"))
    session = pipeline.read(ref, AGENT)
    assert [message.text for message in session.messages] == ["kept", "caf\ufffd"]
    assert [(loss.kind, loss.count) for loss in session.losses] == [("damaged", 2)]
    assert AGENT.probe(ref).ending == "open"


def test_a_file_of_dumped_rows_is_read_too(tmp_path):
    dumped = [user("go"), calling("c"), result("c", {"output": "made"}), reply("Done.")]
    path = tmp_path / "rows.jsonl"
    path.write_text("".join(json.dumps(row | {"timestamp": "2026-01-05T10:00:00Z"}) + "\n" for row in dumped))
    ref = AGENT.recognise(samples.store_of("hermes"), path)
    assert [text for _, text in said(ref)] == ["go", "", "", "Done."]
    assert AGENT.probe(ref).ending == "finished"


def test_search_files_is_a_search_or_a_glob_by_its_target():
    for action in (ir.Glob("*.py", "src"), ir.Search("x", "src", "*.py")):
        call = AGENT.tools.native("c", action)
        assert AGENT.tools.call("c", "search_files", call.input).action == action
