"""A goal goes on turn after turn, in the real agents' own way."""

import json
import time

import pytest

from converters import marks
from tests.autopilot.test_real import open_agent
from tests.lab import Step, wait_until
from watcher.home import journal

pytestmark = pytest.mark.agents

GOAL = "all five modules are done"
ORDER = "[auto]\nto = {}\nat_reset = true\nwait_minutes = 0\ngrace_seconds = 0\n"


def begin(lab, panes, source, *to):
    pane = open_agent(panes, source)
    panes.watch(ORDER.format(json.dumps(to)))
    panes.submit(pane, f"/goal {GOAL}")


def kinds(*wanted):
    return [entry.kind for entry in journal.entries() if entry.kind in wanted]


def codex_turns(lab, panes, *, after=0):
    """Its model answers twice more, and then stays silent, so that the loop ends."""
    return wait_until(lambda: lab.heard_from("codex")[after + 2 :], 120, panes.describe)[-1]


def test_claude_codes_goal_goes_on_in_codex(lab, panes):
    lab.play("claude", [Step(fail="usage-limit")])
    lab.respond("codex", lambda heard: Step(text="One more is done.", hang=heard.text.count("One more") >= 2))
    begin(lab, panes, "claude", "codex")
    heard = codex_turns(lab, panes)
    assert ("active thread goal" in heard.text, "Nobody is there" in heard.text) == (True, True)
    shown = json.loads(lab.segue("show", "last", "--json").stdout)["messages"]
    since = shown[max(n for n, one in enumerate(shown) if marks.HANDSHAKE in json.dumps(one)) :]
    assert [one for one in since if one["role"] == "user" and one["origin"] == "human"] == []


def test_codexs_goal_goes_on_after_its_reset(lab, panes):
    resets_at = []

    def codex(heard):
        resets_at.append(resets_at[0] if resets_at else int(time.time()) + 8)
        if time.time() < resets_at[0]:
            return Step(fail="usage-limit", resets_at=resets_at[0])
        return Step(text="One more is done.", hang=heard.text.count("One more") >= 2)

    lab.respond("codex", codex)
    begin(lab, panes, "codex")
    wait_until(
        lambda: any(h.text.count("One more") >= 2 for h in lab.heard_from("codex")), 120, panes.describe
    )
    assert kinds("resumed", "handoff") == ["resumed"]


def three_turns(heard):
    return Step(text="The goal is met." if heard.text.count("One more") >= 2 else "One more is done.")


def wait_until_met(lab, panes):
    def is_met():
        return [(t["last_answer"], t["needs"]) for t in json.loads(lab.segue("report", "--json").stdout)]

    wait_until(lambda: is_met() == [("The goal is met.", [])], 60, lambda: f"{is_met()}\n{panes.describe()}")


def test_codexs_goal_goes_on_in_claude_code(lab, panes):
    lab.play("codex", [Step(fail="usage-limit")])
    lab.respond("claude", three_turns)
    begin(lab, panes, "codex", "claude")
    wait_until_met(lab, panes)


@pytest.mark.full
def test_claude_codes_goal_goes_on_after_its_reset(lab, panes):
    lab.play("claude", [Step(fail="usage-limit", resets_at=int(time.time()) + 20)])
    pane = open_agent(panes, "claude")
    panes.submit(pane, f"/goal {GOAL}")
    wait_until(lambda: "usage-limit" in lab.segue("list", "--json").stdout)
    lab.run(["pkill", "-x", "claude"])
    lab.respond("claude", three_turns)
    panes.watch("")
    lab.segue("resume", "last", "--at-reset", check=True)
    wait_until_met(lab, panes)
