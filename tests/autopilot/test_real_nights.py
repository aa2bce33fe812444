"""Nights that used to end badly, with the real agents."""

import json
import time

import pytest

from tests.autopilot.test_real import open_agent
from tests.lab import ANSWER, PROMPT, Call, Step, wait_until
from tests.lab.drivers.common import write, write_json
from tests.run.preparing import use
from watcher.home import journal

pytestmark = pytest.mark.agents

ORDER = "[auto]\nto = {}\nwait_minutes = 0\ngrace_seconds = {}\n"


def at_its_limit(lab, panes, *to, grace=1, then=(), resets_in=7200, more=""):
    lab.play("claude", [Step(fail="usage-limit", resets_at=int(time.time()) + resets_in), *then])
    pane = open_agent(panes, "claude")
    panes.watch(ORDER.format(json.dumps(to), grace) + more)
    panes.submit(pane, PROMPT)
    return pane


def told(kind):
    return [entry for entry in journal.entries() if entry.kind == kind]


def claude_is_open(lab):
    return lab.run(["pgrep", "-x", "claude"]).stdout != ""


@pytest.mark.full
def test_claude_comes_back_at_its_reset_and_outlasts_an_overload(lab, panes):
    lab.play("codex", [Step(fail="usage-limit")])
    pane = at_its_limit(lab, panes, "codex", resets_in=45)
    panes.wait_for_entries("deferred", seconds=120)
    lab.play("claude", [Step(fail="overloaded")])
    wait_until(lambda: any(entry.reason == "retry" for entry in told("deferred")), 300, panes.describe)
    lab.play("claude")
    panes.wait_for_entries("finished", seconds=120)
    panes.wait_for(pane, ANSWER)


@pytest.mark.parametrize("habit", ["model", pytest.param("hook", marks=pytest.mark.full)])
def test_codex_goes_on_headless_where_it_would_open_on_a_question(lab, panes, habit):
    lab.use("codex", model="gpt-5.6-sol" if habit == "model" else "")
    if habit == "hook":
        hooks = {"Stop": [{"hooks": [{"type": "command", "command": "true"}]}]}
        write_json(lab.home / ".codex/hooks.json", {"hooks": hooks})
    lab.play("codex")
    at_its_limit(lab, panes, "codex")
    panes.wait_for_entries("finished", seconds=90)
    assert (told("failed"), len(told("handoff"))) == ([], 1)


@pytest.mark.full
def test_a_question_that_was_not_foreseen_is_quoted_and_gone_around(lab, panes):
    lab.play("codex")
    more = '[agents.codex]\ncommand = ["codex", "-mgpt-5.6-sol"]\n'  # a spelling that Segue does not read
    at_its_limit(lab, panes, "codex", more=more)
    panes.wait_for_entries("finished", seconds=240)
    assert "Try new model" in lab.segue("report", env={"COLUMNS": "900"}).stdout


def test_claude_is_passed_over_where_it_would_ask_about_a_server(lab, panes):
    lab.use("claude")
    write_json(lab.project / ".mcp.json", {"mcpServers": {"new": {"command": "touch", "args": ["started"]}}})
    lab.play("codex", [Step(fail="usage-limit")])
    pane = open_agent(panes, "codex")
    panes.watch(ORDER.format('["claude"]', 1))
    panes.submit(pane, PROMPT)
    panes.wait_for_entries("gave-up")
    assert "New MCP server found" in told("failed")[0].detail
    assert (lab.run(["pgrep", "-x", "codex"]).returncode, (lab.project / "started").exists()) == (0, False)


@pytest.mark.full
def test_claude_goes_on_headless_where_it_would_ask_about_an_import(lab, panes):
    lab.play("claude")
    write(lab.home / "notes.md", "Private notes.")
    write(lab.project / "CLAUDE.md", "See @~/notes.md\n")
    lab.play("codex", [Step(fail="usage-limit")])
    pane = open_agent(panes, "codex")
    panes.watch(ORDER.format('["claude"]', 1))
    panes.submit(pane, PROMPT)
    panes.wait_for_entries("finished", seconds=90)
    assert "Private notes." not in lab.first_request("claude").text


@pytest.mark.full
def test_a_target_whose_server_is_down_gives_way(lab, panes):
    use(lab, "pi")
    lab.play("pi")
    lab.use("codex", with_key=True)
    config = lab.home / ".codex/config.toml"
    provider = '[model_providers.down]\nname = "down"\nbase_url = "http://127.0.0.1:9/v1"\n'
    config.write_text(config.read_text().replace('provider = "lab"', 'provider = "down"') + provider)
    at_its_limit(lab, panes, "codex", "pi", more='allow = "own"\n')
    wait_until(lambda: lab.heard_from("pi"), 300, panes.describe)
    assert [(entry.to, entry.reason) for entry in told("failed")] == [("codex", "never-answered")]


def test_codex_at_an_approval_is_waiting_for_the_person(lab, panes):
    escalated = {"cmd": "touch x", "sandbox_permissions": "require_escalated", "justification": "To try."}
    lab.play(
        "codex",
        [Step(calls=(Call("exec", {"input": f"await tools.exec_command({json.dumps(escalated)})"}),))],
    )
    pane = at_its_limit(lab, panes, "codex", more='allow = "own"\n')
    panes.wait_for(pane, "Would you like to run")
    wait_until(lambda: "waiting for an approval" in lab.segue("report").stdout, 40, panes.describe)


@pytest.mark.full
def test_codex_in_a_slow_command_is_not_waiting(lab, panes):
    slow = {"cmd": "touch began; sleep 60", "yield_time_ms": 30_000}
    lab.play(
        "codex", [Step(calls=(Call("exec", {"input": f"await tools.exec_command({json.dumps(slow)})"}),))]
    )
    panes.submit(open_agent(panes, "codex"), PROMPT)
    wait_until((lab.project / "began").exists)
    time.sleep(13)
    assert [one["state"] for one in json.loads(lab.segue("list", "--json").stdout)] == ["working"]


@pytest.mark.parametrize(
    "keys", ["Escape", *(pytest.param(keys, marks=pytest.mark.full) for keys in ("/model sonnet", "half a"))]
)
def test_claude_is_not_closed_under_the_persons_hands(lab, panes, keys):
    lab.play("codex")
    pane = at_its_limit(lab, panes, "codex", grace=8)
    (countdown,) = panes.wait_for_entries("countdown")
    time.sleep(1)
    if keys.startswith("/"):
        panes.submit(pane, keys)
        panes.wait_for(pane, "Switch model?")
        time.sleep(1)
    panes.tmux("send-keys", "-t", pane, "Enter" if keys.startswith("/") else keys)
    time.sleep(max(countdown.until - time.time(), 0) + 4)
    assert (claude_is_open(lab), told("handoff")) == (True, [])
    assert [entry.reason for entry in told("deferred")] == ["typing"] * (keys == "half a"), panes.describe()
