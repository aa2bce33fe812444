import pytest
from msgspec.structs import replace

from converters.agents.pi import AGENT
from converters.support.times import stamp
from tests import samples

from .writing import START, calling, message, reply, written

PROMPT = message("user", "Build it.")
WITHDRAWN = {"type": "context_edit", "targetId": "e2", "replacement": None}


def failure(words):
    return reply("", "error", errorMessage=words, durationMs=5)


def ending(*entries, **header):
    glance = AGENT.probe(written(*entries, **header))
    return glance.ending, glance.reason


def test_the_reset_time_comes_from_the_providers_answer():
    glance = AGENT.probe(samples.only("pi", "usage-limit-openai-responses"))
    assert (glance.ending, glance.reason, glance.resets_at) == ("stopped", "usage-limit", 1798174691)


def test_a_limit_whose_reset_was_in_the_headers_has_none():
    glance = AGENT.probe(samples.only("pi", "usage-limit-anthropic-messages"))
    assert (glance.reason, glance.resets_at) == ("usage-limit", None)


def test_a_subscriptions_reset_counts_from_the_entry():
    words = "You have hit your ChatGPT usage limit (plus plan). Try again in ~42 min."
    assert AGENT.probe(written(PROMPT, failure(words))).resets_at == START + 2 + 42 * 60


def test_a_withdrawn_error_is_a_retry_and_a_later_reply_cancels_it():
    assert ending(PROMPT, failure("529 overloaded")) == ("stopped", "overloaded")
    assert ending(PROMPT, failure("529 overloaded"), WITHDRAWN) == ("open", "overloaded")
    assert ending(PROMPT, failure("529 overloaded"), WITHDRAWN, reply("Done.")) == ("finished", None)


def test_a_release_that_does_not_mark_retries_is_given_longer():
    unmarked = AGENT.probe(written(PROMPT, reply("", "error", errorMessage="terminated")))
    assert unmarked.reason == "api-error"
    assert unmarked.settle > 14 > AGENT.probe(written(PROMPT, failure("terminated"))).settle > 0


def test_an_overflow_is_open_again_once_pi_has_compacted():
    overflow = [PROMPT, failure("prompt is too long"), WITHDRAWN]
    assert ending(*overflow) == ("stopped", "context-overflow")
    assert ending(*overflow, {"type": "compaction", "summary": "so far"}) == ("open", "context-overflow")


@pytest.mark.parametrize(
    "entry",
    [
        {"type": "session_info", "name": "Build it."},
        {"type": "model_change"},
        {"type": "compaction", "summary": "so far"},
        message("system"),
        message("bashExecution", command="ls"),
    ],
)
def test_bookkeeping_moves_neither_an_ending_nor_its_time(entry):
    before = AGENT.probe(written(PROMPT, failure("401 no")))
    is_the_persons = entry["type"] == "model_change" or "bashExecution" in str(entry)
    assert AGENT.probe(written(PROMPT, failure("401 no"), entry)) == replace(before, attended=is_the_persons)


def test_a_tool_runs_until_every_parallel_call_is_answered():
    answers = [message("toolResult", toolCallId=each) for each in "ab"]
    running = [AGENT.probe(written(PROMPT, calling("a", "b"), *answers[:n])).tool_running for n in range(3)]
    assert running == [True, True, False]


def test_escape_and_a_closed_terminal_both_read_as_cancelled():
    assert AGENT.probe(samples.only("pi", "terminal-closed")).reason == "cancelled"


@pytest.mark.parametrize("origin", ["parentSession", "branchedFrom"])
def test_a_fork_does_not_inherit_its_parents_interruption(origin):
    header = {origin: "/elsewhere.jsonl", "timestamp": stamp(START + 2.5)}
    assert ending(PROMPT, failure("401 no"), **header) == ("finished", None)
    assert ending(PROMPT, failure("401 no"), PROMPT, **header) == ("open", None)


@pytest.mark.parametrize("kind", ["branch_summary", "model_change"])
def test_going_back_in_the_tree_leaves_an_interruption_behind(kind):
    assert ending(PROMPT, failure("401 no"), {"type": kind, "parentId": "e1"}) == ("finished", None)


def test_the_last_name_is_the_title():
    names = [{"type": "session_info", "name": name} for name in ("First", "Second")]
    ref = written(names[0], PROMPT, names[1], reply("Done."))
    assert AGENT.probe(ref).title == AGENT.read(ref, None).title == "Second"
