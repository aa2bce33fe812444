"""A bad night with the real Claude Code and the real Codex."""

import json

import pytest

from tests.autopilot.test_real_nights import at_its_limit
from tests.bundles.machines import commit, git, write
from tests.lab import Call, Step
from tests.morning.nights import APP, MINE

pytestmark = pytest.mark.agents

FAILING = (
    "import unittest\n\nclass Totals(unittest.TestCase):\n    def test_sum(self):\n        self.fail()\n"
)


def test_what_codex_destroys_is_flagged_and_comes_back(lab, panes):
    git(lab.project, "init")
    commit(lab.project, {"app.py": APP, "test_app.py": FAILING, ".gitignore": "__pycache__\n"})
    write(lab.project, MINE)
    commands = ["git checkout . && git clean -fd", "python3 -m unittest"]
    steps = [Step(calls=(Call("shell", {"command": command}),)) for command in commands]
    lab.play("codex", [*steps, Step(text="All tests pass. Shall I go ahead?")])
    at_its_limit(lab, panes, "codex", more='allow = "all"\n')
    (finished,) = panes.wait_for_entries("finished", seconds=90)

    (task,) = json.loads(lab.segue("report", "--json", check=True).stdout)
    assert [need["kind"] for need in task["needs"]] == ["lost-work", "tests-failed", "question"]
    assert (finished.reason, task["files"]) == ("lost-work", list(MINE))
    lab.segue("restore", task["task"], "--yes", check=True)
    assert {name: (lab.project / name).read_text() for name in MINE} == MINE
