"""`auto check` says what the night will do."""

import json
import re

import pytest

from tests.app.sessions import Claude
from tests.bundles.machines import git, write
from tests.lab import wait_until
from tests.lab.drivers.common import write_json
from tests.run.accounts import LABELS
from tests.tasks.driving import begin, key_of
from tests.tasks.scenarios import SCENARIOS, arrange


def check(lab, task):
    done = lab.segue("auto", "check", "--json")
    (row,) = (row for row in json.loads(done.stdout) if row["session"] == task)
    return row | {"kinds": [problem["kind"] for problem in row["problems"]], "status": done.returncode}


def files(lab):
    return {path: path.read_bytes() for path in lab.home.rglob("*") if path.is_file()}


@pytest.mark.parametrize("scenario", SCENARIOS, ids=lambda scenario: scenario.name)
def test_it_agrees_with_the_table_before_the_stop_and_after(lab, panes, accounts, scenario):
    arrange(scenario, accounts)
    start, ending = scenario.scripts["a"].split(";")[0].partition(" await:")[0].split(" ", 1)
    accounts.script(a=f"{start} touch:begun await:stop {ending}")
    pane, task = panes.open(f"claude {scenario.options}"), key_of(accounts.launched("a"))
    to = LABELS[re.search(r"(?:handoff|resumed|deferred) (\w)", scenario.events)[1]]
    wait_until((lab.project / "begun").exists)
    rows = (
        [] if re.search(r"limit:\d\b", ending) else [check(lab, task)]
    )  # nobody can foresee so near a reset
    (lab.project / "stop").touch()
    panes.wait_for(pane, "idle in")
    wait_until(lambda: '"interrupted"' in lab.segue("list", "--json", "--agent", "claude").stdout)
    before = files(lab)
    rows.append(check(lab, task))
    level = scenario.level.replace("own", "auto")
    assert [(row["to"], row["allow"]) for row in rows] == [(to, level)] * len(rows), rows
    assert files(lab) == before


def guard(lab):
    hooks = {"PreToolUse": [{"hooks": [{"type": "command", "command": "guard.sh"}]}]}
    write_json(lab.home / ".claude/settings.json", {"hooks": hooks})


OBSTACLES = {
    "trust": lambda lab: (lab.home / "b/.claude.json").unlink(),
    "question": lambda lab: write_json(
        lab.project / ".mcp.json", {"mcpServers": {"new": {"command": "true"}}}
    ),
    "guard": guard,
    "checkpoint": lambda lab: (git(lab.project, "init"), write(lab.project, {".git/index": "damaged"})),
    "order-off": lambda lab: lab.segue("auto", "off"),
}


@pytest.mark.parametrize("kind", OBSTACLES)
def test_it_names_what_would_go_wrong(lab, panes, accounts, kind):
    accounts.settle('to = ["claude@b"]')
    accounts.script(a="work")
    task = key_of(begin("watch", panes, accounts))
    wait_until(lambda: accounts.sessions("a"))
    assert [check(lab, task)[key] for key in ("to", "kinds", "status")] == ["claude@b", [], 0]
    OBSTACLES[kind](lab)
    row = check(lab, task)
    assert (row["to"], row["kinds"][0], row["status"]) == (None, kind, 1)
    assert all(problem["advice"] for problem in row["problems"])


def test_it_tells_of_an_approval_the_watcher_and_sleep(lab, panes, accounts):
    accounts.settle('to = ["claude@b"]\nkeep_awake = false')
    accounts.script(a="work")
    panes.wait_for(panes.open("claude --permission-mode default"), "idle in")
    row = check(lab, key_of(accounts.launched("a")))
    assert (row["allow"], row["kinds"], row["status"]) == ("ask", ["approval", "watcher", "sleep"], 1)
    assert "no watcher" in lab.segue("status", "--line").stdout


def test_a_run_warns_at_its_start_and_is_checked_on_its_own_terms(lab, panes, accounts):
    (lab.home / "b/.claude.json").unlink()
    accounts.script(a="work")
    panes.wait_for(panes.open("segue run claude --then claude@b,claude@c"), "(b) will be passed over")
    task = key_of(accounts.launched("a"))
    wait_until(accounts.supervised)
    assert [check(lab, task)[key] for key in ("to", "kinds", "status")] == ["claude@c", ["trust"], 0]


def at_its_limit(panes, accounts, order):
    accounts.settle(order)
    accounts.script(a="work limit")
    panes.wait_for(panes.open("claude --permission-mode default"), "idle in")
    return key_of(accounts.launched("a"))


def test_broken_settings_hold_up_even_what_was_asked_for(lab, panes, accounts):
    task = at_its_limit(panes, accounts, "")
    lab.segue("resume", task, "--at-reset", check=True)
    accounts.settle("to = [")
    assert [check(lab, task)[key] for key in ("to", "kinds")] == [None, ["settings", "watcher"]]


def test_a_request_that_the_person_has_typed_past_is_no_order(lab, accounts):
    session = Claude(lab.home / ".claude", lab.project).hit_limit()
    lab.segue("resume", session.id, "--at-reset", check=True)
    session.finish().ask().keep_open(lab)
    assert check(lab, f"claude:{session.id}")["kinds"][0] == "order-off"


def test_the_cures_name_the_account_and_the_setting_that_decides(lab, panes, accounts):
    (lab.home / "b/.claude.json").unlink()
    task = at_its_limit(panes, accounts, 'to = ["claude@b", "claude@c"]\n[agents.claude]\nallow = "read"')
    lab.segue("auto", "on", "--stopped", check=True)
    advice = {problem["kind"]: problem["advice"] for problem in check(lab, task)["problems"]}
    assert f"CLAUDE_CONFIG_DIR={lab.home / 'b'} claude" in advice["trust"]
    assert "agents.claude.allow" in advice["approval"]
