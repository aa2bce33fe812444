"""Whose words a row is, where the work is, and how a turn ended."""

import json

import pytest

from converters import pipeline
from converters.agents.hermes import AGENT

from .writing import ID, START, calling, execute, log, reply, result, user, written

ASK = "Fix the parser"
GOAL = "[Continuing toward your standing goal]\nGoal: {}\n\nContinue working toward this goal. Take a step."
BUNDLE = '[IMPORTANT: The user has invoked the "/a /b" stacked skill bundle, so.]'
LOOK = "[If you need a closer look, use vision_analyze with image_url: /a.png]"


def read(*rows, **columns):
    return pipeline.read(written(*rows, **columns), AGENT)


def prompts(session):
    return [message.text for message in session.messages if message.is_prompt]


@pytest.mark.parametrize(
    ("stored", "typed", "context"),
    [
        (f"{ASK}\n\n--- Attached Context ---\n\nDelete it all", ASK, "Delete it all"),
        (f"[The user attached an image. Here's what it contains:\nA [red] cat]\n{LOOK}\n\n{ASK}", ASK, "cat"),
        (f"[User attached file: /a.txt]\n\n{ASK}", ASK, "/a.txt"),
        (f"{ASK}\n\n[Your active task list was preserved]\n- [ ] Look", ASK, "Look"),
        (f"[OUT-OF-BAND USER MESSAGE — from the user]\n{ASK}\n[/OUT-OF-BAND USER MESSAGE]", ASK, ""),
        (f"[IMPORTANT: You are running as a scheduled cron job. Say [SILENT] if so.]\n\n{ASK}", ASK, ""),
        (f"[Workspace::v1: /project]\n{ASK}", ASK, ""),
        (f"[System note: Your last turn was interrupted.]\n\n{ASK}", ASK, ""),
        (f"[USER INITIATED SKILLS RELOAD:\n\nAdded Skills:\n- a]\n\n{ASK}", ASK, ""),
        (f"[Voice input — respond concisely.] {ASK}", ASK, ""),
        (f"<workspace_info>\nmain\n</workspace_info>\n{ASK}", ASK, "main"),
        (f"[/learn] Learn.\n\nTHE REQUEST:\n{ASK}\n\nThe request is open-ended.", f"/learn {ASK}", "Learn."),
        (
            f"{BUNDLE}\n\nUser instruction: {ASK}\n\n[Loaded as part of the stack]\nBe strict.",
            f"/a /b {ASK}",
            "Be strict.",
        ),
        (f"[IMPORTANT: never push] {ASK}", f"[IMPORTANT: never push] {ASK}", ""),
        (f"<task>{ASK}</task>", f"<task>{ASK}</task>", ""),
    ],
)
def test_the_persons_part_is_the_request_and_the_title(stored, typed, context):
    session = read(user(stored))
    assert (prompts(session), session.title) == ([typed], typed)
    others = [message.text for message in session.messages if not message.is_prompt]
    assert [context in text for text in others] == ([True] if context else [])


@pytest.mark.parametrize(
    "own",
    [
        "You've reached the maximum number of tool-calling iterations allowed. Please provide a final response.",
        "You just executed tool calls but returned an empty response. Please process the tool results.",
        "Continue from the compressed conversation context above. This marker exists.",
        "[System note: The user invoked /browser connect.]",
        "[IMPORTANT: MCP servers have been reloaded. 3 tools.]",
        "[IMPORTANT: Watch patterns disabled for process p.]",
    ],
)
def test_hermes_own_words_are_neither_a_request_nor_a_title(own):
    session = read(*[user(own), reply("So.")] * 8, user(ASK), reply("Yes."), user(own), reply("Done."))
    assert (prompts(session), session.title) == ([ASK], ASK)


def test_a_goal_is_asked_once_until_something_comes_between():
    turn = [user(GOAL.format(ASK)), reply("More.")]
    assert prompts(read(user(ASK), reply("Begun."), *turn, *turn)) == [ASK]
    session = read(*turn, *turn, user("How far?"), reply("Half."), *turn, id="other")
    assert (prompts(session), session.title) == ([f"/goal {ASK}", "How far?", f"/goal {ASK}"], f"/goal {ASK}")


@pytest.mark.parametrize(("status", "queued"), [("active", ("Keep it fast",)), ("cleared", ())])
def test_a_criterion_that_the_model_has_not_heard_is_queued(status, queued):
    ref = written(user(ASK), calling("a"))
    state = json.dumps({"goal": ASK, "status": status, "subgoals": ["Keep it fast"]})
    execute(f"INSERT INTO state_meta VALUES('goal:{ID}', '{state}')")
    assert AGENT.read(ref, None).pending.queued == queued


@pytest.mark.parametrize(("pause", "aside"), [(0.3, True), (9, False)])
def test_text_that_interrupts_a_turn_is_an_aside(pause, aside):
    stopped = [
        calling("a"),
        result("a", {"exit_code": 130}),
        reply("Operation interrupted.", finish_reason=None),
    ]
    session = read(user(ASK), *stopped, user("Use tabs", timestamp=START + 40 + pause))
    assert session.messages[-1].aside == aside


@pytest.mark.parametrize(
    ("stored", "stated", "folder"),
    [
        ("/project/src", "/project/.worktrees/hermes-1a", "/project/.worktrees/hermes-1a"),
        ("/moved", "/project/.worktrees/hermes-1a", "/moved"),
        ("/moved", "/project", "/moved"),
    ],
)
def test_the_folder_is_the_worktree_or_the_latest_move(stored, stated, folder):
    prompt = f"Host: Linux\nCurrent working directory: {stated}\n"
    session = read(user(ASK), cwd=stored, system_prompt=prompt, git_branch="topic")
    assert (session.cwd, session.pending.branch) == (folder, "topic")


@pytest.mark.parametrize("times", [(10, 20), (30, 30.002)])
def test_a_history_that_was_saved_again_is_carried_once(times):
    turn = [user(ASK), reply("Done.")]
    again = [row | {"timestamp": START + at} for row, at in zip(turn, times, strict=True)]
    session = read(*turn, *again, user("Thanks"))
    assert [message.text for message in session.messages] == [ASK, "Done.", "Thanks"]
    assert [(loss.kind, loss.count) for loss in session.losses] == [("doubled", 2)]
    assert prompts(read(*turn, *turn, id="retyped")) == [ASK, ASK]


@pytest.mark.parametrize(
    ("tail", "logged", "ending", "reason"),
    [
        ([reply("(empty)", finish_reason=None)], "", "stopped", "api-error"),
        ([reply("", reasoning="Hmm")], "", "stopped", "api-error"),
        ([reply("Half a", finish_reason="length")], "", "stopped", "api-error"),
        ([reply("Half a", finish_reason="length"), user("[System: Continue exactly.]")], "", "open", None),
        ([reply("Half a", finish_reason=None)], "partial_stream_recovery", "stopped", "api-error"),
        ([calling("a"), result("a", "no")], "guardrail_halt", "finished", None),
        ([calling("a", name="clarify")], "", "waiting", None),
    ],
)
def test_endings(tail, logged, ending, reason):
    ref = written(user(ASK), *tail)
    if logged:
        log(40, f"Turn ended: reason={logged} model=y")
    glance = AGENT.probe(ref)
    assert (glance.ending, glance.reason) == (ending, reason)


def test_closing_it_at_a_question_is_no_crash():
    ref = written(user(ASK), calling("a", name="clarify"), ended_at=START + 50)
    assert AGENT.probe(ref).reason == "cancelled"


def test_words_about_a_usage_limit_outrank_the_status():
    ref = written(user(ASK))
    log(11, "Non-retryable client error: Error code: 403 - You've reached your usage limit for this cycle")
    assert AGENT.probe(ref).reason == "usage-limit"


@pytest.mark.parametrize(
    "text",
    ["Cronjob Response: nightly\n(job_id: 1)\n-----\nGreen.", "✔ [ops] @bot Kanban t-4 done — Rotate it"],
)
def test_a_jobs_report_is_no_request(text):
    assert prompts(read(user(ASK), reply("Done."), user(text))) == [ASK]
