"""The standing order with the real agents, each in a tmux pane."""

import json
import sys
import time

import pytest

from converters import marks
from tests.lab import ANSWER, UNATTENDED, Call, Step, few_cases, wait_until
from tests.lab.drivers import DRIVERS
from tests.lab.drivers.common import write, write_json
from tests.lab.scenarios import WRAP_UP
from tests.run.preparing import use
from watcher.home import journal
from watcher.home.records import Records

pytestmark = pytest.mark.agents

RETRYING = 240  # seconds; some agents retry a limit for minutes
RING = dict(zip(UNATTENDED, [*UNATTENDED[1:], UNATTENDED[0]], strict=True))
ARGUMENTS = {"codex": ["--no-daemon"]}
SERVER = "python -m http.server 8123 --bind 127.0.0.1"
ASK = "import urllib.request as u; u.urlopen('http://127.0.0.1:8123/', timeout=5)"


def open_agent(panes, agent, cwd=None):
    pane = panes.open([*DRIVERS[agent].interactive, *ARGUMENTS.get(agent, ())], cwd=cwd)
    panes.wait_for(pane, DRIVERS[agent].ready)
    return pane


@pytest.mark.parametrize("source", few_cases(RING))
def test_each_agent_stops_and_each_takes_over_in_the_same_pane(lab, panes, source):
    target = RING[source]
    use(lab, source, target)
    if source not in ("claude", "codex"):  # those two show their own process
        lab.segue("connect", source, "--yes", check=True)
    listing = Step(calls=(Call("shell", {"command": "echo listing-$((40+2))"}),))
    lab.play(source, [listing, Step(fail="usage-limit")])
    lab.play(target)
    pane = open_agent(panes, source)
    panes.watch(f'[auto]\nto = ["{target}"]\ngrace_seconds = 1\n')
    panes.submit(pane, "Codeword marmalade.")
    heard = wait_until(lambda: lab.heard_from(target), RETRYING, panes.describe)[0]
    assert (heard.violations, "listing-42" in heard.text, marks.FIRST_PROMPT in heard.text) == (
        [],
        True,
        True,
    )
    panes.wait_for_entries("finished", seconds=120)
    panes.wait_for(pane, ANSWER)
    assert (list(panes.windows()), len(Records().handoffs())) == ([pane], 1)


def test_one_night(lab, panes):
    """Claude Code wraps five tasks up, and pi fails. Codex takes over, reaches its limit, and then finishes."""
    names, resets_at = ["apple", "birch", "cedar", "daisy", "elder"], []
    (lab.bin / "pi").unlink(missing_ok=True)
    write(lab.bin / "pi", "#!/bin/sh\nexit 1\n")
    (lab.bin / "pi").chmod(0o700)
    write_json(lab.project / ".claude/settings.json", {"permissions": {"deny": ["Read(./.env)"]}})

    def name_in(heard):
        (name,) = [name for name in names if f"Tend the {name}." in heard.text]
        return name

    def working(agent, heard):
        command = f"echo {agent}-{name_in(heard)}-$((40+2)) | tee -a {agent}.log"
        calls = [Call("shell", {"command": command + "; cat .env" * (agent == "codex")})]
        if (agent, name_in(heard)) == ("claude", "apple"):
            calls.append(Call("Bash", {"command": SERVER, "run_in_background": True}))
        return Step(text=f"{agent} is at work.", calls=tuple(calls), in_grace=agent == "claude")

    def claude(heard):
        return WRAP_UP[-1] if heard.of("result") else working("claude", heard)

    def codex(heard):
        if f"codex-{name_in(heard)}-42" not in heard.text:
            return working("codex", heard)
        resets_at.append(resets_at[0] if resets_at else int(time.time()) + 70)
        if time.time() < resets_at[0]:
            return Step(fail="usage-limit", resets_at=resets_at[0])
        return Step(text=f"The {name_in(heard)} is done.")

    lab.respond("claude", claude), lab.respond("codex", codex)
    opened = {}
    for name in names:
        write(lab.project / name / ".env", "KEY=hunter-42\n")
        opened[name] = open_agent(panes, "claude", cwd=lab.project / name)
    watcher = panes.watch(
        '[auto]\nto = ["pi", "codex"]\nat_reset = true\nwait_minutes = 0\ngrace_seconds = 2\n'
    )
    for name, pane in opened.items():
        panes.submit(pane, f"Tend the {name}.")
    panes.wait_for_entries("handoff", 2, 120)
    watcher.kill()
    panes.watch()
    panes.wait_for_entries("finished", 5, 420)

    last = {name_in(heard): heard for heard in lab.heard_from("codex")}
    for name in names:
        history = [
            item.text
            for item in last[name].items
            if item.role != "system" and marks.HANDSHAKE not in item.text
        ]
        turns = [
            f"Tend the {name}.",
            "claude is at work.",
            f"claude-{name}-42",
            "codex is at work.",
            f"codex-{name}-42",
        ]
        assert ([sum(turn in text for text in history) for turn in turns], last[name].violations) == (
            [1] * 5,
            [],
        )
        assert [
            (lab.project / name / f"{agent}.log").read_text().count("\n") for agent in ("claude", "codex")
        ] == [1, 1]
    assert len(Records().handoffs()) == len(lab.sessions("codex")) == 5
    assert {("resumed", "codex"), ("failed", "pi")} <= {(entry.kind, entry.to) for entry in journal.entries()}
    assert not any("hunter-42" in heard.text for heard in last.values())
    assert lab.run([sys.executable, "-c", ASK]).returncode == 0
    assert lab.run(["pgrep", "-x", "claude"]).stdout == ""
    report = json.loads(lab.segue("report", "--json", check=True).stdout)
    assert {(task["last_answer"], task["needs_you"]) for task in report} == {
        (f"The {n} is done.", None) for n in names
    }
