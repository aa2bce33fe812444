"""Segue is killed at ever later steps of a handoff. There are never two agents, and never two placements."""

import shlex
import signal
import sys
from functools import partial

import pytest

from converters.support.paths import dashed
from tests.lab import wait_until
from tests.run.accounts import Accounts
from tests.transcripts import Transcript
from tests.watcher.test_alerts import configure
from watcher.home import wishes
from watcher.home.records import Records

STRIDE = 3  # each test takes every third step, so that they can share the cores
# A step is a write to a file, or a signal. Most writes to the records are followed by one to a file.
KILLED_AT = """
import os, signal, sys, threading
left = int(sys.argv.pop(1))
def counts():
    if sys.argv[1] == "run":
        return threading.current_thread() is threading.main_thread() and os.path.exists("stopped")
    return threading.current_thread().name in ("autopilot", "turn-end")
def step(event, args):
    global left
    writes = event == "open" and args[2] & (os.O_WRONLY | os.O_RDWR) and "pycache" not in str(args[0])
    signals = event == "os.kill" and args[1]
    if (writes or signals or event in ("os.mkdir", "os.link", "os.remove", "os.rename")) and counts():
        left -= 1
        if not left:
            os.kill(os.getpid(), signal.SIGKILL)
sys.addaudithook(step)
from tray.cli import main
main()
"""


def by_the_order(transcript):
    transcript.limit()


def by_request(transcript):
    wishes.make(transcript.key, "pi")
    transcript.reply()


@pytest.mark.parametrize("first_step", range(1, STRIDE + 1))
@pytest.mark.parametrize("end_turn", [by_the_order, by_request])
def test_whenever_a_watcher_is_killed_the_task_goes_on_exactly_once(lab, panes, end_turn, first_step):
    """It is started again each time, until it gets through."""
    panes.install("claude", "pi", "qwen")
    configure('[auto]\nto = ["pi", "qwen"]\ngrace_seconds = 0\n' if end_turn is by_the_order else "")
    source, agent = panes.working_claude()
    end_turn(source)
    for step in range(first_step, 200, STRIDE):
        watcher = lab.spawn([sys.executable, "-c", KILLED_AT, step, "watch"])
        wait_until(partial(ended_or_started, watcher, panes), 30, panes.describe)
        if panes.starts("pi"):
            break
    watcher.kill()
    panes.watch()
    end_turn(
        Transcript(lab.project).prompt("Another task.")
    )  # gives the new watcher time to repeat the first
    panes.wait_for_start("pi", 2)
    assert (step > 6, panes.alive(agent), len(panes.starts("pi"))) == (True, False, 2)
    assert (len(Records().handoffs()), len(lab.sessions("pi"))) == (2, 2)


def ended_or_started(watcher, panes):
    return watcher.poll() is not None or panes.starts("pi")


@pytest.mark.parametrize("first_step", range(1, STRIDE + 1))
def test_whenever_a_run_is_killed_a_watcher_adds_no_second_agent(lab, panes, first_step):
    """A run cannot be started again, so each step has a task and a folder of its own."""
    accounts = Accounts(lab)
    accounts.settle('to = ["claude@c"]\ngrace_seconds = 0')
    # A target takes up its prompt only at `go`. One that is slow to start is the likeliest to be doubled.
    accounts.script(a="work await:stopped limit", b="await work done exit:0", c="await work done exit:0")
    (script := lab.scratch / "killed.py").write_text(KILLED_AT)
    watcher, folders = panes.watch(), []
    for step in range(first_step, 200, STRIDE):
        (folder := lab.project / str(step)).mkdir()
        folders.append(folder)
        command = [sys.executable, str(script), str(step), "run", "claude", "--then", "claude@b"]
        panes.open(f"{shlex.join(command)}; echo $? >status", cwd=folder)
        wait_until(accounts.supervised, 60, panes.describe)
        (folder / "stopped").touch()
        status = see_out(folder, accounts, panes)
        if status == 0:
            break
        assert status == 128 + signal.SIGKILL, panes.describe()
        for earlier in folders[:-1]:  # this task's limit has made the watcher look at those again
            (earlier / "go").touch()

    Transcript(lab.project).prompt("Another task.").limit()
    wait_until(lambda: targets_in(lab.project, accounts), 60, panes.describe)
    watcher.signal(signal.SIGTERM)  # it first finishes whatever is under way
    watcher.wait()
    assert (status, step > 6) == (0, True)
    for folder in folders:
        beside = [launch["beside"] for launch in targets_in(folder, accounts)]
        placed = [f for name in "bc" for f in accounts.sessions(name) if f.parent.name == dashed(str(folder))]
        assert (beside, len(placed)) in (([], 0), ([], 1), ([[]], 1)), f"Killed at step {folder.name}"
    assert len(placed) == len(beside) == 1  # of the run that got through


def targets_in(folder, accounts):
    return [launch for name in "bc" for launch in accounts.launches(name) if launch["cwd"] == str(folder)]


def see_out(folder, accounts, panes):
    """Returns the exit status of the run in that folder."""

    def status():
        return (folder / "status").exists() and (folder / "status").read_text()

    wait_until(lambda: status() or targets_in(folder, accounts), 60, panes.describe)
    if not status():
        (folder / "go").touch()
    return int(wait_until(status, 60, panes.describe))
