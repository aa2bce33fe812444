"""Every row of the table, under `segue watch` and under `segue run`."""

import json
from collections import Counter

import pytest

from converters import marks
from tests.lab import wait_until
from tests.run.accounts import FOLDERS, LABELS
from tests.tasks.driving import DRIVERS, account_of, begin, key_of
from tests.tasks.scenarios import SCENARIOS, arrange
from watcher.home import journal

TOLD = ("interrupted", "handoff", "resumed", "deferred", "finished", "gave-up", "undone")
PROMPTS = {"first": marks.FIRST_PROMPT, "reset": marks.RESET_PROMPT, "retry": marks.RETRY_PROMPT}
LEVELS = {"own": [], "read": ["--tools=Read,Grep,Glob"], "edit": ["--permission-mode=acceptEdits"]}


def events(entries):
    """By their times, since the watcher may note an interruption after another thread has acted on it."""
    told = sorted((entry for entry in entries if entry.kind in TOLD), key=lambda entry: entry.at)
    return [f"{e.reason if e.kind == 'interrupted' else e.kind} {account_of(e)}" for e in told]


def expected(scenario, seen):
    wanted = []
    for event in scenario.events.split(", "):
        if not event.endswith("?") or seen[len(wanted) : len(wanted) + 1] == [event[:-1]]:
            wanted.append(event.rstrip("?"))
    return wanted


def play(scenario, task, panes):
    """Until all that is expected has happened, or anything else has."""

    def is_over():
        entries = journal.entries(task=task)
        for entry in entries:
            (panes.lab.project / entry.kind).touch()  # for a script's `await`
        seen = events(entries)
        wanted = expected(scenario, seen)
        return len(seen) == len(wanted) or Counter(seen) - Counter(wanted)

    wait_until(is_over, 60, panes.describe)


@pytest.mark.parametrize("scenario", SCENARIOS, ids=lambda scenario: scenario.name)
@pytest.mark.parametrize("driver", DRIVERS)
def test_scenario(lab, panes, accounts, scenario, driver):
    resets = arrange(scenario, accounts)
    first = begin(driver, panes, accounts, scenario.options)
    task = key_of(first)
    play(scenario, task, panes)

    reports = {one["task"]: one for one in json.loads(lab.segue("report", "--json").stdout)}
    entries = journal.entries(task=task)
    assert events(entries) == expected(scenario, events(entries)), panes.describe()
    assert set(scenario.failed.split()) <= {account_of(entry) for entry in entries if entry.kind == "failed"}
    assert reports[task]["session"]["agent"] == LABELS[scenario.holder]
    assert (reports[task]["needs_you"] is not None) == ("gave-up" in scenario.events)
    assert "made in .claude" in accounts.text(scenario.holder)
    assert accounts.is_alive(first) or not scenario.left_open

    limits = {
        account_of(entry): entry
        for entry in entries
        if entry.reason == "usage-limit" and entry.kind == "interrupted"
    }
    if scenario.waits:
        (wait,) = (entry for entry in entries if entry.kind == "deferred")
        assert wait.until - limits[account_of(wait)].at == pytest.approx(scenario.waits, abs=60)
    assert_launches(scenario, accounts, resets | {"a": limits["a"].until or 0} if "a" in limits else resets)


def assert_launches(scenario, accounts, resets):
    found = [launch | {"account": name} for name in FOLDERS for launch in accounts.launches(name)]
    first, *later = launches = sorted(found, key=lambda launch: launch["at"])
    assert [launch["account"] for launch in launches] == scenario.launches.split()
    for launch, prompt in zip(later, scenario.prompts or ["first"] * len(later), strict=True):
        options = [word for word in launch["args"] if word.startswith(("--tools=", "--permission-mode="))]
        assert options == LEVELS[scenario.level]
        assert launch["args"][-1] == PROMPTS[prompt]
        assert (launch["session"] == first["session"]) == (prompt != "first")
        assert scenario.denied in " ".join(launch["args"])
        assert launch["beside"] == []
        assert launch["at"] > resets.get(launch["account"], 0)
    for name in scenario.failed.split():  # nothing is left in the store of one that never had the task
        assert accounts.sessions(name) == []


def test_an_agent_is_not_taken_out_of_its_sandbox(panes, accounts):
    accounts.script(a="work limit", b="work done")
    panes.watch('[stores."claude@b"]\npath = "~/b"\n[auto]\nto = ["claude@b"]\ngrace_seconds = 0\n')
    panes.open("unshare --net claude")
    panes.wait_for_entries("deferred")
    assert ["sandbox or container" in e.detail for e in journal.entries() if e.kind == "failed"] == [True]
    assert (accounts.launches("b"), accounts.is_alive(accounts.launched("a"))) == ([], True)


def test_an_agent_that_was_closed_since_its_limit_has_its_options_back(lab, panes, accounts):
    accounts.script(a="work unarmed-limit await:close exit:0")
    panes.watch("")
    panes.open("claude --model haiku")
    wait_until(lambda: "started-with" in [e.kind for e in journal.entries(inner=True)], 30, panes.describe)
    (lab.project / "close").touch()
    wait_until(lambda: not accounts.is_alive(accounts.launched("a")))
    placed = lab.segue("resume", "last", "--to", "claude", "--no-launch", "--json", check=True)
    assert json.loads(placed.stdout)["argv"][1:3] == ["--model", "haiku"]
