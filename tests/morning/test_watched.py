"""Checkpoints and the verdict under a watcher and under `segue run`, and going to a task."""

import json

import pytest

from tests.bundles.machines import git, write
from tests.lab import wait_until
from tests.tasks.driving import DRIVERS, begin, key_of
from watcher.checkpoints import capture, stored


@pytest.mark.parametrize("driver", DRIVERS)
def test_the_turns_end_is_saved_and_judged(lab, panes, accounts, driver):
    write(lab.project, {"notes.txt": "mine\n"})
    accounts.settle('to = ["claude@b"]')
    accounts.script(a="work limit", b="work await done")
    task = key_of(begin(driver, panes, accounts))
    accounts.launched("b")
    (lab.project / "notes.txt").rename(lab.home / "notes.txt"), (lab.project / "go").touch()
    (finished,) = panes.wait_for_entries("finished")
    assert [one.why for one in stored.checkpoints(task)] == ["handoff", "turn-end"]
    (told,) = json.loads(lab.segue("report", "--json").stdout)
    assert (finished.reason, told["needs"][0]["kind"]) == ("lost-work", "lost-work")
    assert told["watched"] == (driver == "watch")


@pytest.mark.parametrize("driver", DRIVERS)
def test_with_no_checkpoint_only_the_same_agent_goes_on(lab, panes, accounts, driver):
    git(lab.project, "init"), write(lab.project, {".git/index": "damaged"})
    accounts.settle('to = ["claude@b"]\nat_reset = true\nwait_minutes = 0')
    accounts.script(a="work unarmed-limit:6; stop done", b="work done")
    begin(driver, panes, accounts)
    panes.wait_for_entries("finished")
    (failed,) = panes.wait_for_entries("failed")
    assert (failed.detail.startswith("No checkpoint can be taken"), accounts.sessions("b")) == (True, [])


def test_a_large_folder_outside_git_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(capture, "MOST_OUTSIDE_GIT", 2)
    write(tmp_path / "app", dict.fromkeys("abc", ""))
    with pytest.raises(capture.SegueError, match="over 2 files"):
        capture.foresee(tmp_path / "app", {"HOME": "/nowhere"})


def test_open_goes_to_the_pane_or_else_reopens_and_says_nothing(lab, panes, accounts):
    accounts.settle('to = ["claude@b"]')
    accounts.script(a="work limit", b="work done; rest:0")
    task = key_of(begin("watch", panes, accounts))
    (pane,), second = panes.windows(), accounts.launched("b")
    panes.wait_for_entries("finished")
    panes.tmux("new-window")
    assert pane in lab.segue("open", task, check=True).stdout
    assert panes.tmux("display-message", "-p", "#{pane_id}") == pane
    copy = lab.segue("resume", f"claude@b:{second['session']}", "--to", "claude@b")
    assert (copy.returncode, "segue open" in copy.stderr, len(accounts.sessions("b"))) == (1, True, 1)
    lab.run(["kill", str(second["pid"])])
    wait_until(lambda: not accounts.is_alive(second))
    lab.terminal(["segue", "open", task]).wait_for("idle in b")
    again = accounts.launched("b", 2)
    assert (again["session"], "--" in again["args"], len(stored.checkpoints(task))) == (
        second["session"],
        False,
        2,
    )
