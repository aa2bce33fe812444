"""Segue closes no agent under the person's hands, whichever way it is driven."""

import time

import pytest

from tests.lab import wait_until
from tests.run.preparing import enter, shell
from tests.tasks.driving import DRIVERS, begin
from watcher.home import journal

GRACE = 3
ORDER = f'to = ["claude@b"]\ngrace_seconds = {GRACE}'


def kinds():
    return [entry.kind for entry in journal.entries(inner=True)]


@pytest.mark.parametrize("driver", DRIVERS)
def test_a_key_since_the_stop_puts_the_handoff_off_for_two_minutes(panes, accounts, driver):
    accounts.settle('to = ["claude@b"]\ngrace_seconds = 6')
    accounts.script(a="keys", b="work done")
    agent = begin(driver, panes, accounts)
    (pane,) = panes.windows()
    panes.wait_for(pane, "listening")
    panes.tmux("send-keys", "-t", pane, "l")
    panes.wait_for_entries("countdown")
    if driver == "run":
        panes.wait_for(pane, "Any key puts that off.")
    time.sleep(1)  # a terminal counts whole seconds
    panes.tmux("send-keys", "-t", pane, "x")
    pressed = time.time()
    (wait,) = panes.wait_for_entries("deferred")
    assert (wait.reason, wait.until) == ("typing", pytest.approx(pressed + 120, abs=3))
    assert (accounts.is_alive(agent), accounts.launches("b")) == (True, [])


@pytest.mark.parametrize(
    ("driver", "habit"),
    [(driver, habit) for driver in DRIVERS for habit in ("command", "edit")] + [("watch", "suspend")],
)
def test_an_agent_that_the_person_has_in_hand_is_left_open(panes, accounts, driver, habit):
    accounts.settle(ORDER)
    accounts.script(a=f"work limit await {habit}", b="work done")
    agent = begin(driver, panes, accounts)
    (countdown,) = panes.wait_for_entries("countdown")
    (panes.lab.project / "go").touch()
    time.sleep(max(countdown.until - time.time(), 0) + 3)
    assert (accounts.is_alive(agent), "stopping" in kinds(), accounts.sessions("b")) == (True, False, [])


def test_not_even_a_command_signals_a_suspended_agent(lab, panes, accounts):
    accounts.script(a="work limit suspend")
    panes.wait_for(panes.open("claude"), "Stopped")
    done = lab.segue("resume", "last", "--to", "claude@b", "--stop-source", "--no-launch")
    assert (done.returncode, "is suspended" in done.stderr, accounts.sessions("b")) == (1, True, [])


def test_the_countdown_shows_in_tmux(lab, panes, accounts):
    accounts.settle('to = ["claude@b"]\ngrace_seconds = 30')
    accounts.script(a="work await limit")
    begin("watch", panes, accounts)
    panes.tmux("set", "-g", "status", "on")
    client = lab.terminal(["env", "-u", "TMUX", "tmux", "attach"])
    client.wait_for("[0]")
    (lab.project / "go").touch()
    client.wait_for("Segue: Claude Code will be closed in")


@pytest.mark.parametrize("then", ["", "--then claude@b"])
def test_auto_off_stops_only_a_run_that_follows_the_order(lab, accounts, then):
    accounts.settle('to = ["claude@b"]')
    accounts.script(a="work await limit rest:3 touch:later", b="work done")
    enter(shell(lab), f"segue run claude {then}")
    wait_until(accounts.supervised)
    lab.segue("auto", "off", check=True)
    (lab.project / "go").touch()
    wait_until(lambda: accounts.launches("b") or (lab.project / "later").exists())
    assert len(accounts.launches("b")) == bool(then)


def test_auto_off_names_the_task_that_it_leaves_stopped(lab, panes, accounts):
    accounts.settle("at_reset = true")
    accounts.script(a="work limit:900")
    agent = begin("watch", panes, accounts)
    panes.wait_for_entries("deferred")
    first, again = (lab.segue("auto", "off", check=True).stderr for _ in range(2))
    assert (f"stays stopped. To go on with it: segue resume claude:{agent['session']}" in first, again) == (
        True,
        "",
    )


def test_auto_off_ends_a_runs_wait(lab, accounts):
    accounts.settle('to = ["claude@b"]')
    accounts.script(a="work limit:900", b="work rest:1 limit")
    enter(terminal := shell(lab), "segue run claude")
    terminal.wait_for("to go.")
    lab.segue("auto", "off", check=True)
    terminal.wait_for("The autopilot was switched off.")
