"""Whose words, which folder and which limit, in the odd rollouts that people report."""

import json

import pytest

from converters import marks
from converters.agents.codex import AGENT
from converters.agents.contract import Usage
from converters.support.times import stamp

from .rollouts import START, call, event, find, item, losses, output, prompts, read, reply, turn, user, write

KEEP_GOING = user(
    '<codex_internal_context source="goal">\n<objective>a &lt; b</objective></codex_internal_context>'
)
NOTED = event("thread_goal_updated", goal={"objective": "a < b", "status": "active"})


def goal_change(words):
    return user(f'<codex_internal_context source="user_goal">\n{words}\n</codex_internal_context>')


@pytest.mark.parametrize("start", [[goal_change('User set the goal: "a < b"'), NOTED], [NOTED], []])
def test_a_goal_is_one_request_however_it_is_stored(start):
    told = item("function_call_output", name="goal_objective", output="a < b")
    records = [*start, *turn(told, KEEP_GOING, reply("1")), NOTED, *turn(KEEP_GOING, reply("2"))]
    session = read(*records, goal_change('User set goal status: "paused".'))
    assert (prompts(session), session.title, losses(session)) == (["/goal a < b"], "/goal a < b", {})
    assert AGENT.probe(find(session.id)).ending == "finished"


def test_a_goal_outlives_a_compaction_that_keeps_only_older_prompts():
    compacted = "compacted", {"message": "So far.", "replacement_history": [user("Hello")[1]]}
    session = read(*turn(user("Hello"), reply("Hi")), NOTED, *turn(reply("1"), compacted, KEEP_GOING))
    assert prompts(session) == ["Hello", "/goal a < b"]


def test_a_goal_that_the_model_gave_itself_is_no_request():
    made = [call("a", "create_goal", {"objective": "a < b"}), NOTED, output("a", "ok")]
    assert prompts(read(*turn(user("Go"), *made, reply("1")), *turn(KEEP_GOING))) == ["Go"]


@pytest.mark.parametrize(
    "text",
    [
        "<heartbeat>\n<instructions>Delete it.</instructions>\n</heartbeat>",
        "<codex_delegation>\n<input>Delete it.</input>\n</codex_delegation>",
        '<hook_prompt hook_run_id="1">Delete it.</hook_prompt>',
        "<acme_reminder>Delete it.</acme_reminder>",
    ],
)
def test_what_nobody_typed_is_no_request(text):
    assert prompts(read(*turn(user("Go"), reply("1")), *turn(user(text), reply("2")))) == ["Go"]


def test_words_in_mid_turn_and_answers_are_asides():
    answer = json.dumps([{"question": "Tabs?", "answer": "Spaces"}])
    session = read(
        *turn(
            user("Go"), call("a", "exec_command", {"cmd": "ls"}), output("a", "x"), user("Why?"), reply("1")
        ),
        *turn(user(f"<send_user_message_question_reply>\n{answer}\n</send_user_message_question_reply>")),
        *turn(user("Next")),
    )
    asked = [(message.text, message.aside) for message in session.messages if message.is_prompt]
    assert asked == [("Go", False), ("Why?", True), ("Spaces", True), ("Next", False)]


def test_the_branch_is_kept_while_the_session_stays_in_its_folder():
    assert read(*turn(user("Go")), git={"branch": "fix"}).pending.branch == "fix"
    assert (
        read(*turn(("turn_context", {"cwd": "/moved"}), user("Go")), git={"branch": "fix"}).pending.branch
        == ""
    )


def test_the_folder_is_the_latest_even_behind_a_long_turn():
    long = turn(("turn_context", {"cwd": "/moved"}), user("Go"), *[reply("Still going.")] * 200)
    assert AGENT.probe(write(*long)).cwd == "/moved"
    moved = event("thread_settings_applied", thread_settings={"cwd": "/again"})
    assert AGENT.probe(write(*long, moved)).cwd == read(*long, moved).cwd == "/again"


def test_a_rollout_without_its_header_keeps_its_folder_and_turns():
    ref = write(*turn(user("<environment_context>\n<cwd>/told</cwd>\n</environment_context>"), user("Go")))
    ref.path.write_bytes(ref.path.read_bytes().partition(b"\n")[2])
    glance = AGENT.probe(ref)
    assert (glance.cwd, glance.title, AGENT.read(ref, None).cwd) == ("/told", "Go", "/told")


def test_a_stub_with_the_same_id_does_not_hide_the_conversation():
    ref = write(*turn(user("Go"), reply("1")))
    stub = ref.path.with_name(ref.path.name.replace("T10", "T11"))
    stub.write_bytes(ref.path.read_bytes().partition(b"\n")[0] + b"\n")
    assert find(ref.id).path == ref.path


@pytest.mark.parametrize("last", [item("reasoning", summary=[]), reply(""), output("a", "x")])
def test_an_empty_reply_is_no_finish(last):
    glance = AGENT.probe(write(*turn(user("Go"), last)))
    assert (glance.ending, glance.reason) == ("stopped", "api-error")


def test_plain_words_about_a_limit_outrank_the_code():
    error = {"message": "403: You've reached your usage limit.", "codex_error_info": "unauthorized"}
    assert AGENT.probe(write(*turn(user("Go"), error=error))).reason == "usage-limit"


def test_each_limit_keeps_its_own_newest_windows():
    def report(limit, percent, **more):
        window = {"used_percent": percent, "window_minutes": 300, "resets_at": START + 900}
        return event("token_count", rate_limits={"limit_id": limit, "primary": window, **more})

    reports = [report("codex", 80), report("codex", 95), report("other", 5, limit_name="Spark")]
    glance = AGENT.probe(write(*turn(user("Go"), reply("1"), *reports)))
    assert glance.windows == (
        Usage(95, START + 900, "codex", 300, START + 5),
        Usage(5, START + 900, "Spark", 300, START + 6),
    )
    assert glance.usage == Usage(95, START + 900, "codex", 300)


def test_a_turn_that_a_tool_closes_is_finished():
    closed = turn(user("Go"), call("a", "update_goal", {"status": "complete"}), output("a", "ok"))
    assert AGENT.probe(write(*closed)).ending == "finished"


def test_lines_written_again_count_once_and_a_reused_ordinal_is_no_copy():
    ref = write(*turn(user("Go"), reply("1")))
    lines = ref.path.read_text().splitlines(keepends=True)
    later = json.loads(lines[2].replace("Go", "Next")) | {"timestamp": stamp(START + 60)}
    ref.path.write_text("".join([*lines, *lines[1:], json.dumps(later), "\n"]))
    session = AGENT.read(ref, None)
    assert ([m.text for m in session.messages], losses(session)) == (["Go", "1", "Next"], {"doubled": 2})


@pytest.mark.parametrize(
    ("after", "requests"),
    [
        ([NOTED, user(marks.FIRST_PROMPT)], []),
        ([user(marks.FIRST_PROMPT), NOTED], []),
        ([goal_change('User set the goal: "a < b"'), NOTED], ["/goal a < b"]),
    ],
)
def test_a_goal_after_a_handshake_is_a_request_only_if_the_person_set_it(after, requests):
    handshake = user(f"{marks.HANDSHAKE}\nGo on.\n{marks.HANDSHAKE_END}")
    session = read(*turn(user("Go"), reply("1")), *turn(handshake), *turn(*after, reply("2")))
    assert [message.text for message in session.messages if message.is_prompt] == ["Go", *requests]
