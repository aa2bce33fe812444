"""From no settings to a good night, as a new user with the real agents."""

import json
import time

import pytest

from tests.autopilot.test_real import open_agent
from tests.bundles.machines import git
from tests.lab import ANSWER, PROMPT, Step, wait_until
from tests.lab.drivers.common import write_json
from tests.lab.terminal import telling_status
from watcher.home import journal, paths

pytestmark = [pytest.mark.agents, pytest.mark.full]


def test_one_command_prepares_three_repositories(lab, panes):
    lab.play("claude"), lab.play("codex")
    folders = [lab.scratch / name for name in ("shop", "blog", "game")]
    state = json.loads((lab.home / ".claude.json").read_text())
    state["projects"] = {str(folder): {"hasTrustDialogAccepted": True} for folder in folders}
    write_json(lab.home / ".claude.json", state)
    opened = []
    for folder in folders:
        folder.mkdir(), git(folder, "init")
        opened.append(open_agent(panes, "claude", folder))
        panes.submit(opened[-1], PROMPT)
        panes.wait_for(opened[-1], ANSWER)
    assert not paths.settings_file().exists()

    terminal = lab.terminal(telling_status("segue", "auto", "on"), folders[0], size=(80, 40))

    def answer(question, *keys):
        terminal.wait_for(question)
        terminal.keys(*keys, "Enter")

    answer("Which agents, in order? [claude,codex]")
    answer("Which? [1]")
    answer("Switch it on?", "y")
    answer("Connect Claude Code?")
    answer("Connect Codex?")
    for folder in reversed(folders):
        answer(f"in {folder.name} now")
        terminal.wait_for("Trust and continue")
        time.sleep(1)  # it drops keys that come at once
        terminal.keys("Enter")
        wait_until(lambda: "Trust and continue" not in terminal.screen(), explain=terminal.screen)
        terminal.wait_for("Ask Codex")
        terminal.submit("/quit")
    answer("Start a watcher")
    shown = terminal.wait_for("status=0")
    assert (shown.count("would go on in Codex"), "3 of 3 tasks would go on." in shown) == (3, True)
    terminal.close()

    lab.play("claude", [Step(fail="usage-limit", resets_at=int(time.time()) + 7200)])
    panes.submit(opened[1], "Now the tests.")
    panes.wait_for_entries("finished", seconds=120)
    assert [(entry.to, entry.cwd) for entry in journal.entries() if entry.kind == "handoff"] == [
        ("codex", str(folders[1]))
    ]
    assert "Now the tests." in lab.first_request("codex").text
