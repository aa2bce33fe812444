"""What becomes of a real agent's background jobs when Segue closes it, and what is said of them."""

import json
import sys
import time

import pytest

from converters import marks
from tests.lab import Call, Step, wait_until
from tests.lab.drivers import DRIVERS
from tests.run.preparing import use
from watcher.home import journal

from .test_real import ARGUMENTS, ASK, SERVER

pytestmark = pytest.mark.agents

full = pytest.mark.full
LOOP = "while echo tick; do sleep 1; done"
IN_BACKGROUND = {
    "codex": Call(
        "exec", {"input": f"text(await tools.exec_command({{cmd: '{LOOP}', yield_time_ms: 500}}));"}
    ),
    "qwen": Call("run_shell_command", {"command": LOOP, "is_background": True}),
    "copilot": Call("bash", {"command": LOOP, "description": "Tick", "mode": "async"}),
    "hermes": Call("terminal", {"command": LOOP, "background": True}),
    "pi": Call("shell", {"command": f"nohup {SERVER} >log 2>&1 &"}),
}


def job(command):
    return Call("Bash", {"command": command, "run_in_background": True})


def answers(lab):
    return lab.run([sys.executable, "-c", ASK]).returncode == 0


def begin(lab, panes, source, command, *calls):
    """The agent starts its jobs in a pane, and meets its limit."""
    lab.play(source, [Step(calls=calls), Step(fail="usage-limit")])
    pane = panes.open(command)
    panes.wait_for(pane, DRIVERS[source].ready)
    panes.submit(pane, "Start the shop.")
    return pane


def stopped(lab):
    def found():
        return [
            one for one in json.loads(lab.segue("list", "--json").stdout) if one["reason"] == "usage-limit"
        ]

    return wait_until(found, 240)[0]["id"]


def listed(handshake, heading):
    return handshake.partition(heading)[2].partition("```\n")[2].partition("\n```")[0]


def reported(lab):
    (task,) = json.loads(lab.segue("report", "--json", check=True).stdout)
    assert "jobs" in [event["event"] for event in task["events"]]
    return " ".join(entry.detail for entry in journal.entries(inner=True) if entry.kind == "jobs")


@pytest.mark.parametrize("driver", ["watch", "run"])
def test_claude_codes_server_outlives_it_and_its_pane(lab, panes, driver):
    use(lab, "claude", "pi")
    lab.play("pi")
    servers = {"mcpServers": {"deaf": {"command": "sleep", "args": ["987"]}}}
    (lab.home / "mcp.json").write_text(json.dumps(servers))
    options = ["--mcp-config", str(lab.home / "mcp.json")]
    command = ["claude", *options]
    if driver == "run":
        command = ["segue", "run", "claude", "--then", "pi", "--", *options]
    else:
        panes.watch('[auto]\nto = ["pi"]\ngrace_seconds = 0\n')
    begin(lab, panes, "claude", command, job(f"TOKEN=ghp_{'a1B2' * 9} {SERVER} 2>&1 | cat"))
    heard = lab.first_request("pi", 90)
    (handshake,) = [item.text for item in heard.items if marks.HANDSHAKE in item.text]
    assert (SERVER in listed(handshake, "Still running"), heard.violations) == (True, [])
    assert lab.run(["pgrep", "-f", "^claude|^sleep 987"]).stdout == ""
    said = reported(lab)
    assert ("still runs" in said, "http.server" in said, "ghp_" in said + handshake) == (True, True, False)
    panes.tmux("kill-server")
    time.sleep(1)
    assert (answers(lab), answers(lab)) == (True, True)  # it logs each request


def test_a_terminal_that_nobody_takes_over_is_put_right_and_the_turns_own_command_ends(lab, panes):
    use(lab, "claude", "pi")
    steps = [job(SERVER), job("sleep 988"), Call("shell", {"command": "sleep 4"})]
    lab.play(
        "claude", [Step(calls=tuple(steps)), Step(calls=(Call("shell", {"command": "tail -f README.md"}),))]
    )
    pane = panes.open(["sh", "-c", "claude; stty -a; sleep 600"], in_shell=False)
    panes.wait_for(pane, DRIVERS["claude"].ready)
    panes.submit(pane, "Start the shop.")
    wait_until(lambda: lab.run(["pgrep", "-x", "tail"]).stdout, 60, panes.describe)
    (session,) = lab.sessions("claude")
    time.sleep(1)
    done = lab.segue("resume", session, "--to", "pi", "--stop-source", "--no-launch", "--json", check=True)
    running = listed(json.loads(done.stdout)["handshake"], "Still running")
    assert (SERVER in running, "sleep 988" in running, answers(lab)) == (True, True, True)
    assert lab.run(["pgrep", "-x", "tail"]).stdout == ""
    panes.wait_for(pane, " icanon")
    modes = panes.tmux("display-message", "-p", "-t", pane, "#{alternate_on}#{mouse_any_flag}#{cursor_flag}")
    assert modes == "001"
    heard = lab.resume("claude", session)  # its transcript is whole, and taking it up again ends no job
    assert ([SERVER in str(call.args) for call in heard.of("call")], answers(lab)) == (
        [True, False, False, False],
        True,
    )


@pytest.mark.parametrize(
    "source", [a if a == "codex" else pytest.param(a, marks=full) for a in IN_BACKGROUND]
)
def test_of_the_other_agents_jobs_the_truth_is_told(lab, panes, source):
    use(lab, source, "claude")
    if source != "codex":
        lab.segue("connect", source, "--yes", check=True)
    begin(
        lab, panes, source, [*DRIVERS[source].interactive, *ARGUMENTS.get(source, ())], IN_BACKGROUND[source]
    )
    done = lab.segue(
        "resume", stopped(lab), "--to", "claude", "--stop-source", "--no-launch", "--json", check=True
    )
    handshake = json.loads(done.stdout)["handshake"]
    if source == "pi":  # its shell has let the server go
        assert (SERVER in listed(handshake, "Still running"), answers(lab)) == (True, True)
    else:
        assert (LOOP in listed(handshake, "NO LONGER running"), "has ended" in reported(lab)) == (True, True)
        wait_until(lambda: not lab.run(["pgrep", "-f", "echo tick"]).stdout)
