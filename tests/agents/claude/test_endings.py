from datetime import UTC, datetime

import pytest

from converters.agents import built_in
from tests import samples
from tests.transcripts import ARMED, Transcript

NOON = datetime(2026, 3, 2, 12, tzinfo=UTC).timestamp()


@pytest.mark.parametrize(
    ("text", "reason", "resets_in"),
    [
        (f"Claude AI usage limit reached|{NOON + 60:.0f}", "usage-limit", 60),
        ("5-hour limit reached ∙ resets 2pm", "usage-limit", 7200),
        ("You've hit your session limit · resets 7am (America/Chicago)", "usage-limit", 3600),
        ("You're out of extra usage · resets 4pm", "usage-limit", 4 * 3600),
        ("You've hit your monthly spend limit.", "usage-limit", None),
        ("Credit balance is too low", "usage-limit", None),
        ("API Error: Rate limit reached", "overloaded", None),
        ("API Error: Server is temporarily limiting requests (not your usage limit)", "overloaded", None),
        ("API Error: Repeated 529 Overloaded errors", "overloaded", None),
        ("Not logged in · Please run /login", "auth", None),
        ("OAuth token has expired", "auth", None),
        ("Error during compaction: Conversation too long", "context-overflow", None),
        ("API Error: Connection error.", "api-error", None),
    ],
)
def test_older_failures_are_known_by_their_words(text, reason, resets_in):
    glance = Transcript(clock=lambda: NOON).prompt().failure(text).probe()
    assert (glance.ending, glance.reason, glance.resets_at) == (
        "stopped",
        reason,
        resets_in and NOON + resets_in,
    )


def test_a_reply_that_quotes_a_limit_is_no_limit_and_a_later_reply_ends_one():
    assert Transcript().prompt().reply("You've hit your limit · resets 2am").probe().ending == "finished"
    assert Transcript().prompt().limit().prompt().reply(stop=None).probe().ending == "finished"


def test_bookkeeping_and_filler_after_an_ending_change_nothing():
    t = Transcript().prompt().limit()
    before = t.probe()
    t.prompt("Continue from where you left off.", isMeta=True).reply(
        "No response requested.", model="<synthetic>"
    )
    after = t.line(type="file-history-snapshot", blob="x" * 200_000).probe()
    assert (after.reason, after.updated_at) == ("usage-limit", before.updated_at)


def test_a_retry_is_no_ending_but_is_the_cause_if_the_owner_goes():
    glance = Transcript().prompt().node("system", subtype="api_error", error={"status": 529}).probe()
    assert (glance.ending, glance.reason) == ("open", "overloaded")


def test_waking_at_the_reset_opens_a_turn():
    t = Transcript().prompt().limit()
    assert t.probe().wakes
    assert t.prompt("Reset.", isMeta=True, origin={"kind": "auto-continuation"}).probe().ending == "open"


def at_noon():
    return Transcript(clock=lambda: NOON).prompt().call().result()


def test_a_turn_that_was_wrapped_up_is_a_limit_with_the_reset_that_was_announced():
    t = at_noon().wrap_up()
    for _ in range(150):
        t.call().result()
    assert t.probe().ending == "open"
    glance = t.reply("Half.").prompt("Stop hook feedback: go on", isMeta=True).reply().notice(ARMED).probe()
    assert (glance.reason, glance.resets_at, glance.wakes) == ("usage-limit", NOON + 3720, True)


def test_a_reply_to_a_background_jobs_notice_does_not_end_the_limit():
    t = at_noon().wrap_up().reply().notice(ARMED).prompt("Done", origin={"kind": "task-notification"})
    glance = t.reply("Noted.").probe()
    assert (glance.reason, glance.resets_at, glance.wakes) == ("usage-limit", NOON + 3720, True)


def test_a_wrap_up_with_no_continuation_is_a_limit_that_does_not_wake():
    for last_words in ("Left: the rest.", ""):
        glance = at_noon().wrap_up().reply(last_words).probe()
        assert (glance.reason, glance.resets_at, glance.wakes) == ("usage-limit", None, False)


def test_a_wrap_up_counts_only_in_its_own_turn_and_only_by_its_field():
    assert at_noon().wrap_up().reply().prompt("More.").reply().probe().ending == "finished"
    woken = at_noon().wrap_up().reply().prompt("Reset.", isMeta=True, origin={"kind": "auto-continuation"})
    assert woken.reply().probe().ending == "finished"
    assert at_noon().prompt("[Usage limit reached.]", isMeta=True).reply().probe().ending == "finished"
    command = "<command-name>/model</command-name>"
    echo = "<local-command-stdout>Kept</local-command-stdout>"
    looked_at = at_noon().wrap_up().reply().prompt(command).prompt(echo)
    assert looked_at.probe().reason == "usage-limit"


def test_a_limit_wakes_only_while_a_continuation_is_armed():
    t = Transcript().prompt().limit(armed=False)
    assert not t.probe().wakes
    assert t.notice(ARMED).probe().wakes
    assert not t.notice("Automatic continue cancelled · /rate-limit-options to wait again").probe().wakes
    assert (
        t.prompt("<local-command-stdout>It will continue automatically</local-command-stdout>").probe().wakes
    )
    assert not t.line(type="cost-state").probe().wakes


def test_a_limit_on_one_model_is_told_from_the_accounts():
    assert Transcript().prompt().limit(apiErrorParams={"limit_kind": "model"}).probe().one_model
    assert Transcript().prompt().failure("Opus weekly limit reached ∙ resets 2pm").probe().one_model
    assert not Transcript().prompt().limit(apiErrorParams={"limit_kind": "weekly"}).probe().one_model


def test_a_closed_terminal_is_an_orderly_exit_in_an_open_turn():
    glance = built_in("claude").probe(samples.only("claude", "terminal-closed"))
    assert (glance.ending, glance.orderly_exit) == ("open", True)


def test_the_title_is_the_persons_then_the_agents_then_the_first_prompt():
    t = Transcript().prompt("First\nwords").reply()
    assert t.probe().title == "First words"
    assert t.line(type="ai-title", aiTitle="Guessed").probe().title == "Guessed"
    assert (
        t.line(type="custom-title", customTitle="Mine").line(type="ai-title", aiTitle="X").probe().title
        == "Mine"
    )


def test_a_detail_of_another_type_does_not_hide_the_failure():
    t = Transcript().prompt().failure("You've hit your limit", apiErrorStatus="429", quotaLimits=[])
    assert t.probe().reason == "usage-limit"
