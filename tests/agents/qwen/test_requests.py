"""Whose words a record is, goals, where the work is, and the endings that only look like something else."""

import json
import os

import pytest

from converters.agents.qwen import AGENT
from tests.lab.drivers.common import write_json

from .transcripts import CWD, attempt, call, listed, read, reply, result, system, transcript, turn, user

TASK = "Port the quince parser."
GOAL = "Make the quince tests pass"
GOAL_TURN = (
    "Continue working on the active Goal.\nUse get_goal.\n"
    f"<goal_runtime_data>\n{json.dumps({'goalId': 'g', 'objective': GOAL})}\n</goal_runtime_data>\nGo."
)
WORKTREE = f"{CWD}/.qwen/worktrees/fix"


def goal(cause, status="active"):
    return system("goal_state", cause=cause, snapshot={"goal": {"objective": GOAL, "status": status}})


def goal_turn():
    return user(GOAL_TURN, subtype="goal_runtime", provenance="goal_runtime")


def requests(ref):
    session = read(ref)
    return [message.text for message in session.earlier + session.messages if message.is_prompt]


def ending(*records):
    glance = AGENT.probe(transcript(*records))
    return glance.ending, glance.reason


@pytest.mark.parametrize("start", [[goal("create")], []])
def test_a_goal_is_one_request_and_the_title(start):
    ref = transcript(*start, goal_turn(), reply("One."), goal("turn_finished"), goal_turn(), attempt(402))
    assert requests(ref) == [AGENT.probe(ref).title] == [f"/goal {GOAL}"]
    assert (AGENT.probe(ref).reason, read(ref).losses) == ("usage-limit", ())
    assert "get_goal" not in str(read(ref).messages)


def test_a_turn_of_an_active_goal_is_no_finish():
    start = [goal("create"), goal_turn(), reply("One.")]
    assert ending(*start, goal("turn_finished")) == ("open", None)
    assert ending(*start, goal("turn_finished"), goal("complete", "complete")) == ("finished", None)


def test_a_compaction_turns_none_of_qwens_own_words_into_requests():
    scheduled = "Delete the old tests"
    kept = [
        turn("user", text) for text in (scheduled, GOAL_TURN, "Please continue.", "[Todo Stop Guard] Go on.")
    ]
    ref = transcript(
        user(TASK), user(scheduled, subtype="cron"), system("chat_compression", compressedHistory=kept)
    )
    assert requests(ref) == [TASK]


def test_the_request_is_what_was_typed():
    command = system("slash_command", phase="invocation", rawCommand="/tidy parser", sentToModel=True)
    ref = transcript(
        user("From a teammate", provenance="system"),
        command,
        user("Tidy the module thoroughly, leaving nothing out."),
        reply("Tidy."),
        user(f"<system-reminder>\nPlan mode is off.\n</system-reminder>\n{TASK}"),
        reply(call("a")),
        result("a"),
        user("\n[User message received during tool execution]: Use tabs", subtype="mid_turn_user_message"),
    )
    assert requests(ref) == ["/tidy parser", TASK, "Use tabs"]
    assert [message.text for message in read(ref).messages if message.aside] == ["Use tabs"]
    assert "thoroughly" in str(read(ref).messages)
    assert AGENT.probe(ref).title == "/tidy parser"


def test_a_prompt_behind_much_bookkeeping_is_the_title():
    assert AGENT.probe(transcript(*[system("session_model")] * 100, user(TASK))).title == TASK


def test_the_folder_is_the_last_one_that_a_record_names():
    ref = transcript(user(TASK), reply("Ok.", cwd="/home/dev/other", gitBranch="topic"))
    assert (AGENT.probe(ref).cwd, read(ref).cwd, read(ref).pending.branch) == (
        *["/home/dev/other"] * 2,
        "topic",
    )


def test_the_folder_is_the_worktree_until_the_session_leaves_it():
    def answer(**said):
        return result("a", json.dumps(said, separators=(",", ":")), "tool_call")

    def folder(*records):
        path = transcript(user(TASK), *records).path
        about = {"worktreePath": WORKTREE, "worktreeBranch": "worktree-fix", "originalCwd": CWD}
        write_json(path.with_suffix(".worktree.json"), about)
        return AGENT.probe(listed()).cwd, read(listed()).pending.branch

    entered, left = answer(worktreePath=WORKTREE), answer(action="keep", worktreePath=WORKTREE)
    assert folder(entered) == folder(entered, left, entered) == (WORKTREE, "worktree-fix")
    assert folder(entered, left) == (CWD, "")
    assert folder(entered, reply("Moved.", cwd="/home/dev/other")) == ("/home/dev/other", "")


def test_only_a_rewind_discards_turns():
    ref = transcript(user("one"), reply("1"), user("two"), reply("2"), user("three", parentUuid="r1"))
    assert requests(ref) == ["one", "two", "three"]


def test_a_stub_with_the_same_id_hides_nothing():
    whole = transcript(user(TASK), reply("Done."))
    os.utime(whole.path, (1, 1))
    transcript(system("session_model"), folder="chats/archive")
    stub = whole.path.parent / "archive" / whole.path.name
    assert [ref.path for ref in (listed(), *AGENT.touched(whole.store, stub))] == [whole.path] * 2


@pytest.mark.parametrize(
    ("tail", "expected"),
    [
        ([reply({"text": "Hmm", "thought": True})], ("stopped", "api-error")),
        ([reply("(empty content)")], ("stopped", "api-error")),
        ([reply(call("a", "structured_output")), result("a", name="structured_output")], ("finished", None)),
        ([reply(call("a", "ask_user_question"))], ("waiting", None)),
        ([attempt(403, "You have reached your usage limit."), reply(call("a"))], ("stopped", "usage-limit")),
        ([system("turn_result", state="cancelled")], ("stopped", "cancelled")),
        ([system("turn_result", state="error", error={"message": "401 Bad key"})], ("stopped", "auth")),
    ],
)
def test_endings(tail, expected):
    assert ending(user(TASK), *tail) == expected


def test_closing_it_while_an_edit_awaits_approval_is_no_crash(home):
    ref = transcript(user(TASK), reply(call("a", "write_file", file_path="a", content="")))
    write_json(ref.path.with_suffix(".runtime.json"), {"pid": 7})
    write_json(entry := home / ".qwen/sessions/7.json", {"pid": 7})
    assert AGENT.probe(ref).reason is None
    entry.unlink()
    assert AGENT.probe(ref).reason == "cancelled"


def test_a_blocked_call_fails_though_the_model_was_given_an_output():
    blocked = result("a", "Plan mode is active.", toolCallResult={"callId": "a", "status": "error"})
    session = read(transcript(user(TASK), reply(call("a")), blocked, reply(call("a")), result("a")))
    assert [one.status for message in session.messages for one in message.results] == ["error", "ok"]
