import json

import pytest

from converters import ir, marks, pipeline, walk
from converters.agents.opencode import AGENT
from tests import samples

from .stored import START, execute, hanging, read, reply, session, text, tool, user

PICTURE = {"type": "file", "mime": "image/png", "url": "data:image/png;base64,AAAA"}


def said(messages):
    return [message.text for message in messages if message.text]


def test_an_interactive_session_keeps_each_kind_of_result():
    found = pipeline.read(samples.only("opencode", "interactive"), AGENT)
    pairs = list(walk.exchanges(found.messages))
    assert [(call.name, result.status) for call, result in pairs] == [
        *[("todowrite", "ok"), ("read", "ok"), ("read", "error"), ("write", "refused")],
        *[("bash", "ok"), ("task", "ok"), ("bash", "unknown"), ("question", "refused")],
    ]
    assert [task.status for task in walk.plan(found)] == ["completed", "in_progress"]
    assert len(pairs[1][1].images) == 1
    assert pairs[5][1].text == "OK then."
    assert pairs[6][1].text.startswith("partial-output")
    assert found.last_prompt == "LIMITED please"
    assert found.messages[-1].origin == "context"
    assert found.messages[-1].text == "The person ran: echo typed-shell\ntyped-shell\n"
    assert found.losses == ()


def test_compaction_replaces_the_history_and_undo_drops_its_end():
    found = pipeline.read(samples.only("opencode", "compacted-then-undo"), AGENT)
    assert said(found.messages) == ["Lab summary", "after compaction", "OK then."]
    assert (found.messages[0].origin, found.first_prompt) == ("summary", "FIRSTPROMPT here")


def test_the_turns_that_a_compaction_spared_follow_its_summary():
    found = read(
        *[user("old"), reply("gone"), user("spared", id="msg_tail"), reply("kept")],
        user({"type": "compaction", "tail_start_id": "msg_tail"}, id="msg_ask"),
        reply("summary", summary=True, parentID="msg_ask"),
        user(text("Continue if you have next steps", synthetic=True)),
        reply("later"),
        user({"type": "compaction"}, id="msg_again"),
        reply("half a summary", summary=True, parentID="msg_again", error={"name": "APIError"}),
    )
    assert said(found.messages) == ["summary", "spared", "kept\n\nlater"]
    assert said(found.earlier) == ["old", "gone"]


def test_an_undo_inside_a_message_keeps_its_earlier_parts():
    answer = reply(text("kept", id="prt_a"), text("undone", id="prt_b"), id="msg_x")
    revert = json.dumps({"messageID": "msg_x", "partID": "prt_b"})
    assert said(read(user("ask"), answer, user("later"), revert=revert).messages) == ["ask", "kept"]


def test_messages_are_in_order_of_time_though_their_ids_wrapped():
    assert said(read(user("first", id="msg_fff"), reply("second", id="msg_000")).messages) == [
        "first",
        "second",
    ]


def test_a_failed_reply_is_dropped_unless_it_was_aborted_or_made_calls():
    failed, aborted = {"name": "APIError"}, {"name": "MessageAbortedError"}
    found = read(
        *[user("a"), reply("dropped", error=failed), user("b"), reply("partial", error=aborted)],
        *[
            user("c"),
            reply(tool("write", given={"filePath": "x", "content": ""}, output="done"), error=failed),
        ],
    )
    assert said(found.messages) == ["a", "b", "partial", "c"]
    assert found.messages[-1].results[0].text == "done"


def test_only_what_was_typed_is_a_prompt():
    attached = {"type": "file", "mime": "text/plain", "url": "file:///project/a.txt"}
    paper = {"type": "file", "mime": "application/pdf", "url": "data:application/pdf;base64,AAAA"}
    injected = [text("hidden", ignored=True), text("<system-reminder>plan", synthetic=True)]
    parts = "see @a.txt", text("its contents", synthetic=True), attached, PICTURE, paper, {"type": "hologram"}
    found = read(user(*parts, *injected, agent="plan"))
    assert [(m.origin, m.text, len(m.images)) for m in found.messages] == [
        ("human", "see @a.txt", 1),
        ("context", "its contents", 0),
    ]
    assert {loss.kind: loss.count for loss in found.losses} == {"attachment": 1, "unknown": 1}
    assert found.pending.read_only


def test_the_quotes_of_opencode_run_come_off_only_segues_own_words():
    scripted = json.dumps([{"permission": "question", "pattern": "*", "action": "deny"}])
    assert read(user('"say hi"'), permission=scripted).last_prompt == '"say hi"'
    assert read(user('"to be"'), user(f'"{marks.FIRST_PROMPT}"'), name="ses_two").last_prompt == '"to be"'


def test_a_prompt_typed_during_the_last_reply_is_queued():
    found = read(user("first"), hanging(tool("bash", "running", {"command": "make"})), user("and then"))
    assert (found.last_prompt, found.pending.queued) == ("first", ("and then",))
    assert len(list(walk.open_calls(found))) == 1


REJECTED = "The user rejected permission to use this specific tool call with the following feedback: no"


@pytest.mark.parametrize(
    ("part", "expected"),
    [
        (tool("bash", output="oops\n", metadata={"exit": 2}), ("oops\nExit code 2", "error", "")),
        (tool("bash", output="long", time={"compacted": 1}), ("[Old tool result content cleared]", "ok", "")),
        (
            tool("bash", "error", error="x", metadata={"interrupted": True, "output": "ha"}),
            ("ha", "unknown", ""),
        ),
        (tool("edit", "error", error=REJECTED), (REJECTED, "refused", "no")),
        (
            tool("edit", "error", error="The user has specified a rule"),
            ("The user has specified a rule", "error", ""),
        ),
        (tool("read", output="a\0\ud800"), ("a\0\ufffd", "ok", "")),
    ],
)
def test_a_result_says_how_its_call_ended(part, expected):
    (result,) = read(user("go"), reply(part)).messages[-1].results
    assert (result.text, result.status, result.correction) == expected


def test_patches_and_a_servers_tools_are_typed():
    patch = "*** Begin Patch\n*** Delete File: a\n*** End Patch"
    calls = read(
        user("go"), reply(tool("apply_patch", given={"patchText": patch}), tool("jira_find"), tool("skill"))
    )
    assert [call.action for call in calls.messages[1].calls] == [
        ir.Patch((ir.FileChange("a", "delete"),)),
        ir.Other(mcp=True),
        ir.Other(),
    ]


def test_a_background_subagents_answer_settles_its_call():
    call = tool("task", given={"prompt": "look", "background": True}, metadata={"sessionId": "ses_child"})
    answer = '<task id="ses_child" state="completed">\n<task_result>\nfound\n</task_result>\n</task>'
    found = read(user("go"), reply(call), user(text(answer, synthetic=True)))
    assert found.messages[1].calls[0].action.background
    assert (found.messages[-1].origin, found.messages[-1].text) == ("context", "found")
    assert found.pending.settled == {call["callID"]}


def test_what_a_fork_copied_is_inherited():
    found = read(user("old"), reply("copied"), user("new"), time_created=START + 1500)
    assert [message.inherited for message in found.messages] == [True, True, False]


def test_a_damaged_row_is_counted_and_the_rest_is_read():
    ref = session(user("first"), reply(text("torn", id="prt_x")), user("second"))
    execute("UPDATE part SET data = '{\"type\":' WHERE id = 'prt_x'")
    found = pipeline.read(ref, AGENT)
    assert said(found.messages) == ["first", "second"]
    assert [(loss.kind, loss.count) for loss in found.losses] == [("damaged", 1)]
