"""Each real agent, connected, with two of its sessions in one folder."""

import json
import re
import sys

import pytest

from converters.agents import built_in
from tests.lab import AGENTS, ANSWER, Call, Step, few_cases, wait_until
from tests.lab.drivers import DRIVERS
from tests.lab.drivers.common import write, write_json
from tests.run.preparing import PLUGIN_PACKAGES, use

pytestmark = pytest.mark.agents

SLOW = "rm -rf nothing; touch approved && tail -f /dev/null"  # Hermes asks only about what looks dangerous
ESCALATED = {
    "cmd": SLOW.partition("; ")[2],
    "sandbox_permissions": "require_escalated",
    "justification": "May I?",
}
CALLS = {"codex": Call("exec", {"input": f"text(await tools.exec_command({json.dumps(ESCALATED)}));"})}
# The interface that asks before a command, the text that shows once it takes input, and that of its question.
ASKING = {
    "claude": (["claude", "--permission-mode=default"], "shortcuts", "Do you want to"),
    "codex": (
        ["codex", "--no-daemon", "-a", "on-request", "-s", "read-only"],
        "Ask Codex",
        "Would you like to",
    ),
    "gemini": (["gemini"], "Type your message", "Allow once"),
    "qwen": (["qwen", "--approval-mode=default"], "Type your message", "allow once"),
    "pi": (["pi"], "/200k", "Run it?"),
    "hermes": (["hermes", "chat", "--tui"], "ready", "Allow once"),
    "opencode": (["opencode"], "ctrl+p", "Allow once"),
    "copilot": (["copilot"], "commands", "Do you want to"),
    "kilo": (["kilo"], "ctrl+p", "Allow once"),
    "omp": (["omp", "--approval-mode=write"], "200K", "Approve"),
}
EVIDENCE = """
import os, sys, time, msgspec
from watcher.core import Core
from watcher.handoff import stop
from watcher.hooks import hook_reports
with Core(os.environ) as core:
    status = core.find(sys.argv[1])
    if sys.argv[2:]:
        stop.stop(core, status)
    usage = hook_reports.usage(core.catalog.agent(status.label), status.ref.store, time.time())
print(msgspec.json.encode({"owner": status.owner, "reported": status.reported, "usage": usage}).decode())
"""


def evidence(lab, key, *then):
    return json.loads(lab.run([sys.executable, "-c", EVIDENCE, key, *then], check=True).stdout)


def prepare(lab, agent):
    use(lab, agent)
    if agent == "pi":  # which asks nothing itself
        asker = (
            'export default (pi) => pi.on("tool_call", async (_, c) => { await c.ui.confirm("Run it?", "") })'
        )
        write(lab.home / ".pi/agent/extensions/ask.js", asker)
    if agent in PLUGIN_PACKAGES:
        file = lab.home / f".config/{agent}/{agent}.json"
        write_json(file, json.loads(file.read_bytes()) | {"permission": {"bash": "ask"}})


def state_of_hook(lab, agent):
    return json.loads(lab.segue("connect", agent, "--dry-run", "--json", check=True).stdout)[0]["state"]


def review_in_codex(lab, terminal):
    terminal.wait_for("Trust all and continue")
    assert state_of_hook(lab, "codex") == "pending"
    terminal.keys("Down", "Enter")
    wait_until(lambda: state_of_hook(lab, "codex") == "connected", explain=terminal.screen)


def context(lab, agent):
    """All that the model is sent in a scripted run with one call, less what differs between any two runs."""
    write(notes := lab.project / "notes.txt", "Plain notes.\n")
    lab.play(
        agent, [Step(calls=(Call("write", {"path": f"{notes}.new", "content": "x\n"}),)), Step(text=ANSWER)]
    )
    lab.run(DRIVERS[agent].start("Hello"), check=True)
    notes.with_name("notes.txt.new").unlink()
    heard = lab.heard_from(agent)[-1]
    text = "\n".join([*(item.text for item in heard.items), *heard.tools])
    return re.sub(r"[\w-]*\d[\w.-]*", "#", text).splitlines()


class Watcher:
    def __init__(self, lab):
        self._process = lab.spawn(["segue", "watch", "--json"])
        self._process.wait_for("indexed")

    def states(self):
        """Each session's, in order."""
        found = {}
        for line in self._process.lines():
            if session := json.loads(line).get("session"):
                found.setdefault(f"{session['agent']}:{session['id']}", []).append(
                    session["reason"] or session["state"]
                )
        return found

    def wait_for(self, state, keys=None, *, but=()):
        def matching():
            latest = {key: states[-1] for key, states in self.states().items() if key not in but}
            return [key for key in keys or latest if latest.get(key) == state]

        return wait_until(matching, 40, lambda: f"None is {state}: {self.states()}")[0]


def ask(lab, agent, watcher, earlier=()):
    """Open a session, and bring it to an approval."""
    argv, ready, question = ASKING[agent]
    lab.play(agent, [Step(calls=(CALLS.get(agent, Call("shell", {"command": SLOW})),)), Step(hang=True)])
    terminal = lab.terminal(argv)
    terminal.wait_for(ready)
    terminal.submit("Codeword marmalade")
    terminal.wait_for(question)
    return terminal, watcher.wait_for("waiting", but=earlier)


@pytest.mark.parametrize("agent", few_cases(agent for agent in AGENTS if built_in(agent).hooks))
def test_two_sessions_in_one_folder_are_told_apart_and_the_model_hears_nothing(lab, agent):
    prepare(lab, agent)
    if agent == "pi":
        (asker := lab.home / ".pi/agent/extensions/ask.js").rename(asker.with_suffix(".off"))
    without = context(lab, agent)
    lab.segue("connect", agent, check=True)
    if agent == "codex":
        review_in_codex(lab, reviewing := lab.terminal(ASKING[agent][0]))
        reviewing.close()
    assert context(lab, agent) == without
    assert list(lab.home.glob(".local/share/segue/hooks/*/reports/[!-]*"))
    if agent == "pi":
        asker.with_suffix(".off").rename(asker)

    watcher = Watcher(lab)
    first_terminal, first = ask(lab, agent, watcher)
    second_terminal, second = ask(lab, agent, watcher, [first])
    one, other = evidence(lab, first), evidence(lab, second)
    assert (one["owner"]["sole"], other["owner"]["sole"]) == (True, True)
    assert one["owner"]["pid"] != other["owner"]["pid"]
    shown = one["reported"]["terminal"]
    pane = [
        "tmux",
        "-S",
        shown["tmux_socket"],
        "display",
        "-p",
        "-t",
        shown["tmux_pane"],
        "#{pane_tty} #{pane_pid}",
    ]
    assert lab.run(pane, check=True).stdout.split() == [shown["tty"], str(first_terminal.pid)]
    if agent == "claude":
        assert [(w["name"], w["used_percent"]) for w in one["usage"]["windows"]] == [
            ("five_hour", 42),
            ("seven_day", 31),
        ]

    first_terminal.keys("Enter")
    wait_until((lab.project / "approved").exists, explain=first_terminal.screen)
    watcher.wait_for("working", [first])
    lab.run(["kill", "-KILL", one["owner"]["pid"]], check=True)
    watcher.wait_for("killed", [first])
    states = watcher.states()
    assert (states[first][-3:], states[second][-1]) == (["waiting", "working", "killed"], "waiting")
    assert {*states[first][:-1], *states[second]} <= {"working", "waiting"}

    if agent == "pi":  # which does not exit while a question is open
        second_terminal.keys("Enter")
        watcher.wait_for("working", [second])
    evidence(lab, second, "and stop it")
    assert evidence(lab, second)["owner"] is None
    reports = [file.read_bytes() for file in lab.home.glob(".local/share/segue/hooks/*/*/*")]
    assert [text for text in reports if b"marmalade" in text or b"approved" in text] == []
    lab.segue("disconnect", check=True)
    assert state_of_hook(lab, agent) == "disconnected"


def test_codexs_daemon_is_never_the_sole_owner_and_its_sessions_are_answered_one_by_one(lab, monkeypatch):
    argv, *rest = ASKING["codex"]
    monkeypatch.setitem(ASKING, "codex", ([word for word in argv if word != "--no-daemon"], *rest))
    lab.use("codex")
    lab.segue("connect", "codex", check=True)
    review_in_codex(lab, lab.terminal(ASKING["codex"][0]))
    watcher = Watcher(lab)
    terminal, first = ask(lab, "codex", watcher)
    alone = evidence(lab, first)
    assert (alone["owner"]["sole"], alone["reported"]["terminal"]) == (False, None)
    _, second = ask(lab, "codex", watcher, [first])
    terminal.keys("Enter")
    watcher.wait_for("working", [first])
    assert evidence(lab, second)["reported"]["event"] == "asked"


@pytest.mark.full
@pytest.mark.parametrize("agent", ["codex", "gemini", "qwen", "hermes", "kilo", "omp"])
def test_closing_the_terminal_at_an_approval_is_a_cancel_and_a_kill_after_one_is_not(lab, agent):
    prepare(lab, agent)
    lab.segue("connect", agent, check=True)
    if agent == "codex":
        review_in_codex(lab, reviewing := lab.terminal(ASKING[agent][0]))
        reviewing.close()
    watcher = Watcher(lab)
    terminal, closed = ask(lab, agent, watcher)
    terminal.close()
    watcher.wait_for("cancelled", [closed])

    terminal, killed = ask(lab, agent, watcher, [closed])
    terminal.keys("Enter")
    wait_until((lab.project / "approved").exists, explain=terminal.screen)
    watcher.wait_for("working", [killed])
    lab.run(["kill", "-KILL", evidence(lab, killed)["owner"]["pid"]], check=True)
    watcher.wait_for("killed", [killed])
    assert "killed" not in watcher.states()[closed]
    listed = json.loads(lab.segue("list", "--json", check=True).stdout)
    assert {f"{agent}:{s['id']}": s["reason"] for s in listed} == {closed: "cancelled", killed: "killed"}
