"""How a Codex session ends."""

import json

import pytest
from msgspec.structs import replace

from converters.agents.codex import AGENT
from converters.agents.contract import Usage
from tests import samples

from .rollouts import ID, START, call, event, item, output, ran, reply, turn, user, write

LIMIT = {
    "message": "You've hit your usage limit. Try again in 2 hours.",
    "codex_error_info": "usage_limit_exceeded",
}
STARTED = [event("task_started"), user("Go")]


def probe(*records, **options):
    return AGENT.probe(write(*records, **options))


def windows(primary, secondary=None):
    return event("token_count", rate_limits={"primary": primary, "secondary": secondary})


def test_a_limit_has_its_reset_and_its_usage():
    glance = AGENT.probe(samples.only("codex", "usage-limit"))
    assert (glance.resets_at, glance.usage, glance.headless) == (
        1798173943,
        Usage(100, 1798173943, "codex", 300),
        True,
    )


def test_the_reset_is_the_latest_of_the_full_windows_or_else_in_the_words():
    full = windows(
        {"used_percent": 100, "resets_at": START + 50}, {"used_percent": 100, "resets_at": START + 900}
    )
    assert probe(*turn(user("Go"), full, error=LIMIT)).resets_at == START + 900
    assert probe(*turn(user("Go"), windows(None), error=LIMIT)).resets_at == START + 4 + 7200


def test_a_limit_for_one_model_is_told_from_the_accounts():
    named = LIMIT | {"message": "You've hit your usage limit for GPT-5.3-Codex-Spark. Try again later."}
    assert probe(*turn(user("Go"), error=named)).one_model
    assert not probe(*turn(user("Go"), error=LIMIT)).one_model


def test_a_full_window_alone_is_no_stop():
    glance = probe(*turn(user("Go"), reply("Done"), windows({"used_percent": 100, "resets_in_seconds": 60})))
    assert (glance.ending, glance.usage) == ("finished", Usage(100, START + 4 + 60, "codex"))


@pytest.mark.parametrize(
    ("info", "message", "reason"),
    [
        ("project_spend_limit_exceeded", "No.", "usage-limit"),
        ("rate_limit_exceeded", "Rate limit reached for tokens.", "overloaded"),
        ("unauthorized", "No.", "auth"),
        ({"response_too_many_failed_attempts": {}}, "exceeded retry limit, last status: 429", "overloaded"),
        ("other", "stream disconnected before completion", "overloaded"),
        ("other", "Quota exceeded. Check your plan and billing details.", "usage-limit"),
        ("something_new", "It broke.", "api-error"),
    ],
)
def test_each_error_has_its_reason(info, message, reason):
    glance = probe(*turn(user("Go"), error={"message": message, "codex_error_info": info}))
    assert (glance.ending, glance.reason, glance.detail) == ("stopped", reason, message)


def test_bookkeeping_and_a_shell_command_leave_an_ending_as_it_was():
    failed = turn(user("Go"), error=LIMIT)
    after = [ran("late"), item("agent_message", content=[]), *turn(user("<user_shell_command>ls"))]
    assert probe(*failed, *after) == replace(probe(*failed), attended=True)
    assert probe(*failed, *turn(user("Again"), reply("Done"))).ending == "finished"


def test_a_compaction_has_no_reply_and_is_no_failure():
    for paginated in (True, False):
        compaction = turn(("compacted", {"message": ""}), windows({"used_percent": 100, "resets_at": START}))
        assert probe(*turn(user("Go"), reply("Done")), *compaction, paginated=paginated).ending == "finished"


def test_an_older_release_shows_a_failure_only_by_the_missing_reply():
    full = windows({"used_percent": 100, "resets_at": START + 50})
    assert probe(*turn(user("Go"), full), paginated=False).reason == "usage-limit"
    assert probe(*turn(user("Go")), paginated=False).reason == "api-error"
    imported = event("agent_message", message="<EXTERNAL SESSION IMPORTED>")
    assert probe(*turn(user("Go"), imported), paginated=False).ending == "finished"


def test_without_turn_events_the_last_message_decides():
    assert probe(user("Go"), reply("Done"), paginated=False).ending == "finished"
    assert probe(user("Go"), event("turn_aborted"), paginated=False).reason == "cancelled"
    again = [user("Go"), event("turn_aborted"), user("Again")]
    assert probe(*again, paginated=False).ending == "open"
    assert probe(*STARTED, reply("First I will look")).ending == "open"


def test_an_open_turn_says_what_it_awaits():
    calls = [call("1", "exec_command", {}), call("2", "exec_command", {})]
    assert probe(*STARTED, *calls, output("2", "")).tool_running
    assert not probe(*STARTED, *calls, output("1", ""), output("2", "")).tool_running
    assert probe(*STARTED, call("1", "request_user_input", {})).ending == "waiting"


def test_a_subagent_and_a_bare_header_are_empty():
    assert sorted(AGENT.probe(ref).ending for ref in samples.install("codex", "subagent")) == [
        "empty",
        "finished",
    ]
    assert probe().ending == "empty"


def test_a_scripted_session_that_is_resumed_by_hand_is_not_headless():
    by_hand = event("task_started", turn_attribution={"turn_trigger": "user"})
    assert probe(*STARTED, source="exec").headless
    assert not probe(*STARTED, by_hand, user("More"), source="exec").headless


def test_the_title_is_the_last_name_given_or_else_the_first_request(home):
    ref = write(
        user("# Context from my IDE setup:\n\n## Open tabs:\n- a\n\n## My request for Codex:\nMend it")
    )
    assert AGENT.probe(ref).title == "Mend it"
    names = [json.dumps({"id": ID, "thread_name": name}) + "\n" for name in ("Old", "New")]
    (home / ".codex/session_index.jsonl").write_text("".join(names))
    assert AGENT.probe(ref).title == "New"
