"""What the person does after Segue has decided on a handoff, and before it has stopped their agent."""

import shutil
import signal
from pathlib import Path

import pytest

from tests.lab import wait_until
from tests.lab.drivers.common import write
from tests.run.preparing import enter, shell
from tests.tasks.driving import begin, key_of
from tests.transcripts import Transcript
from watcher.home import journal

TESTS = Path(__file__).parents[1]


class Jotter:
    """The only target of the standing order: `slow_jotter.py`, installed in the lab."""

    def __init__(self, lab, panes, accounts):
        self._home, self._panes = lab.home, panes
        folder = lab.scratch / "plug-in"
        write(folder / "jotter-1.0.dist-info/METADATA", "Name: jotter\nVersion: 1.0\n")
        write(
            folder / "jotter-1.0.dist-info/entry_points.txt", "[segue.agents]\njotter = slow_jotter:AGENT\n"
        )
        for module in ("cli/plugin/jotter.py", "tasks/slow_jotter.py"):
            shutil.copy(TESTS / module, folder)
        lab.env["PYTHONPATH"] = str(folder)
        panes.install("jotter")
        accounts.settle('to = ["jotter"]\ngrace_seconds = 0\n[agents.jotter]\nallow = "own"')

    def hold(self, moment):
        (self._home / f"hold-{moment}").touch()

    def wait_until_held(self):
        """Returns the id of the Segue that is held."""
        held = self._home / "held"
        return wait_until(lambda: held.exists() and held.read_text(), 60, self._panes.describe)

    def release(self):
        for hold in self._home.glob("hold-*"):
            hold.unlink()

    def sessions(self):
        return [file.read_text() for file in self._home.glob(".jotter/*.jsonl")]


@pytest.fixture
def jotter(lab, panes, accounts):
    return Jotter(lab, panes, accounts)


@pytest.mark.parametrize("moment", ["planning", "placing"])
def test_a_cancel_at_the_last_moment_is_heeded(lab, panes, accounts, jotter, moment):
    jotter.hold(moment)
    accounts.script(a="work limit")
    watcher = panes.watch()
    panes.open("claude")
    jotter.wait_until_held()
    agent = accounts.launched("a")
    lab.segue("dismiss", key_of(agent), check=True)
    jotter.release()

    Transcript(lab.project).prompt("Another task.").limit()
    panes.wait_for_start("jotter")
    watcher.signal(signal.SIGTERM)  # it first finishes whatever is under way
    watcher.wait()
    assert accounts.is_alive(agent)
    assert ["Another task." in text for text in jotter.sessions()] == [True]
    assert len(panes.starts("jotter")) == 1


@pytest.mark.parametrize("moment", ["planning", "placing"])
@pytest.mark.parametrize("driver", ["watch", "run"])
def test_an_agent_in_which_the_person_has_just_typed_is_not_ended(
    lab, panes, accounts, jotter, driver, moment
):
    jotter.hold(moment)
    # The wait for the near reset at the end shows that Segue has got past the handoff.
    accounts.script(a="work limit await:type type touch:typed await rest:1 limit:120")
    agent = begin(driver, panes, accounts)
    jotter.wait_until_held()
    (lab.project / "type").touch()
    wait_until(lambda: (lab.project / "typed").exists() or not accounts.is_alive(agent))
    jotter.release()
    (lab.project / "go").touch()

    wait_until(lambda: "deferred" in kinds() or not accounts.is_alive(agent), 60, panes.describe)
    assert accounts.is_alive(agent)
    assert (jotter.sessions(), panes.starts("jotter"), "handoff" in kinds()) == ([], [], False)


def kinds():
    return [entry.kind for entry in journal.entries()]


def test_a_half_typed_line_is_not_run_with_the_next_agents_command(lab, panes, accounts, jotter):
    jotter.hold("placing")
    accounts.script(a="work limit")
    begin("watch", panes, accounts)
    jotter.wait_until_held()
    # The agent reads no keys, so its shell gets them: a line with the cursor in the middle.
    (pane,) = panes.windows()
    panes.tmux("send-keys", "-t", pane, "touch before; & touch after", *["C-b"] * len("& touch after"))
    panes.wait_for(pane, "touch after")
    jotter.release()
    assert panes.wait_for_start("jotter")["pane"] == pane
    assert list(lab.project.iterdir()) == []


def test_a_run_that_is_told_to_end_during_the_handoff_starts_nothing(lab, panes, accounts, jotter):
    jotter.hold("placing")
    accounts.script(a="work limit")
    terminal = shell(lab)
    enter(terminal, "segue run claude; echo status=$?")
    lab.run(["sh", "-c", f"kill -TERM {jotter.wait_until_held()}"], check=True)
    jotter.release()
    wait_until(lambda: terminal.screen().count("status=") == 2, 60, terminal.screen)
    assert (panes.starts("jotter"), jotter.sessions()) == ([], [])
    assert "status=143" in terminal.screen()  # the agent was still open, and got the signal too


def test_a_limit_is_told_once_though_the_agent_exits_while_the_next_is_chosen(lab, panes, accounts, jotter):
    jotter.hold("planning")
    accounts.script(a="work limit await exit:1")
    terminal = shell(lab)
    enter(terminal, "segue run claude")
    jotter.wait_until_held()
    agent = accounts.launched("a")
    (lab.home / f".claude/sessions/{agent['pid']}.json").unlink()  # as Claude Code does when it exits
    (lab.project / "go").touch()
    wait_until(lambda: not accounts.is_alive(agent))
    jotter.release()
    panes.wait_for_start("jotter")
    assert terminal.wait_for("Continuing in Jotter").count("hit its usage limit") == 1
