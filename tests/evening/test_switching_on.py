"""`auto on` does the rest, and the order ends when it was told to."""

import json
import time
from datetime import datetime

import pytest

from tests.lab import wait_until
from tests.lab.terminal import telling_status
from tests.tasks.driving import begin, key_of
from watcher.home import journal, paths
from watcher.home.records import Records
from watcher.settings import standing_order


def order(lab):
    return json.loads(lab.segue("auto", "--json", check=True).stdout)


def stopped(panes, accounts, script):
    accounts.script(a=script, b="work done")
    panes.wait_for(panes.open("claude"), "idle in")
    return key_of(accounts.launched("a"))


def test_one_command_brings_a_stopped_task_to_a_good_night(lab, panes, accounts):
    stopped(panes, accounts, "work limit")
    terminal = lab.terminal(telling_status("segue", "auto", "on"), size=(80, 100))
    answers = {
        "Which agents, in order? [claude@b,claude@c,claude]": "",
        "Which? [1]": "3",
        "Switch it on?": "y",
        "Connect Claude Code": "n",
        "Take them up too?": "",
        "Start a watcher": "",
    }
    for question, answer in answers.items():
        terminal.wait_for(question)
        terminal.type(answer), terminal.keys("Enter")
    assert "status=0" in terminal.wait_for("status=")
    terminal.close()
    panes.wait_for_entries("finished")
    assert "--permission-mode=acceptEdits" in accounts.launched("b")["args"]
    assert order(lab)["watcher"]


def test_it_opens_a_target_that_would_ask_and_answers_nothing(lab, panes, accounts):
    (lab.home / "b/.claude.json").unlink()
    stopped(panes, accounts, "work")
    accounts.script(b="exit:0")
    terminal = lab.terminal(["segue", "auto", "on", "--to", "claude@b"])
    for question, answer in {
        "Switch it on?": "y",
        "Connect Claude": "n",
        "Open it in": "y",
        "a watcher,": "n",
    }.items():
        terminal.wait_for(question)
        terminal.type(answer), terminal.keys("Enter")
    terminal.wait_for("0 of 1 task would go on.")
    assert (accounts.launched("b")["args"], (lab.home / "b/.claude.json").exists()) == ([], False)


def test_yes_names_no_level_and_installs_starts_and_takes_up_nothing(lab, panes, accounts):
    stopped(panes, accounts, "work limit")
    lab.terminal(["segue", "auto", "on", "--yes"]).wait_for("segue auto on --stopped")
    assert ("allow =" in paths.settings_file().read_text(), paths.hooks_folder().exists()) == (False, False)
    assert (order(lab)["enabled"], order(lab)["watcher"]) == (True, False)
    panes.watch()
    lab.segue("auto", "on", "--stopped", check=True)
    panes.wait_for_entries("finished")


@pytest.mark.parametrize("standing", ["", 'to = ["claude@b"]'])
def test_one_task_goes_on_at_its_reset_with_or_without_an_order(lab, panes, accounts, standing):
    task = stopped(panes, accounts, "work unarmed-limit:8 command; stop done")
    accounts.settle(f"wait_minutes = 0\n{standing}")
    panes.watch()
    assert json.loads(lab.segue("resume", task, "--at-reset", "--json", check=True).stdout)["to"] == "claude"
    panes.wait_for_entries("finished")
    assert (key_of(accounts.launched("a", 2)), accounts.launches("b")) == (task, [])


def test_auto_off_cancels_that_too(lab, panes, accounts):
    task = stopped(panes, accounts, "work unarmed-limit:10; stop done")
    panes.watch()
    lab.segue("resume", task, "--at-reset", check=True)
    (wait,) = panes.wait_for_entries("deferred")
    assert "stays stopped" in lab.segue("auto", "off").stderr
    time.sleep(max(wait.until - time.time(), 0) + 3)
    assert len(accounts.launches("a")) == 1


def test_an_order_that_has_ended_only_brings_back_what_it_closed(lab, panes, accounts):
    accounts.settle('to = ["claude@b", "claude@c"]\nwait_minutes = 0')
    accounts.script(a="work limit:12; work done", b="work await limit")
    begin("watch", panes, accounts)
    accounts.launched("b")
    lab.segue("auto", "on", "--until", "2s", check=True)
    wait_until(lambda: not order(lab)["enabled"])
    (lab.project / "go").touch()
    panes.wait_for_entries("finished")
    assert [entry.to for entry in journal.entries() if entry.kind == "handoff"] == ["claude@b", "claude"]
    lab.segue("auto", "on", check=True)
    assert (order(lab)["enabled"], order(lab)["until"]) == (True, None)


def test_until_takes_the_next_such_hour(lab, accounts):
    lab.segue("auto", "on", "--to", "claude@b", "--until", "8:00", check=True)
    end = datetime.fromisoformat(order(lab)["until"])
    assert (end.strftime("%H:%M"), 0 < end.timestamp() - time.time() <= 86400) == ("08:00", True)
    for bad in ("25:00", "2001-01-01", "soon", "999999w"):
        assert lab.segue("auto", "on", "--until", bad).returncode == 2


@pytest.mark.parametrize("lingers", [True, False])
def test_the_watcher_is_a_service_only_if_that_outlives_a_logout(lab, accounts, lingers):
    scripts = {
        "systemctl": "true",
        "loginctl": str(lingers).lower(),
        "systemd-run": 'while [ "$1" != -- ]; do shift; done; shift; setsid "$@" >/dev/null 2>&1 &',
    }
    for name, script in scripts.items():
        (lab.bin / name).write_text(f"#!/bin/sh\n{script}\n"), (lab.bin / name).chmod(0o700)
    terminal = lab.terminal(["segue", "auto", "on", "--at-reset"])
    for question in ("Switch it on?", "Start a watcher"):
        terminal.wait_for(question)
        terminal.keys("y", "Enter")
    terminal.wait_for("as a service" if lingers else "in the background")
    terminal.close()
    assert order(lab)["watcher"]


def test_dismiss_cancels_it_for_later_limits_too(lab, panes, accounts):
    task = stopped(panes, accounts, "work limit")
    lab.segue("resume", task, "--at-reset", check=True)
    lab.segue("dismiss", task, check=True)
    assert standing_order.taken_up(Records().remembered(), task) is None


def test_ctrl_c_while_the_watcher_starts_leaves_the_order_on_and_exits_well(lab, accounts):
    for name in ("systemctl", "loginctl", "systemd-run"):  # a service that never comes up
        (lab.bin / name).write_text(f"#!/bin/sh\ntouch ~/{name}\n"), (lab.bin / name).chmod(0o700)
    terminal = lab.terminal(telling_status("segue", "auto", "on", "--at-reset"))
    for question in ("Switch it on?", "Start a watcher"):
        terminal.wait_for(question)
        terminal.keys("y", "Enter")
    wait_until((lab.home / "systemd-run").exists)
    terminal.keys("C-c")
    assert "status=0" in terminal.wait_for("status=")
