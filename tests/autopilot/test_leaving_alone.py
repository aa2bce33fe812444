"""What the person or the clock does to an ending while the autopilot has it, on a clock of the test's own."""

import json
import os
import shutil
import threading
import time
from contextlib import nullcontext
from unittest import mock

import pytest
from msgspec.structs import replace

from converters.support import processes
from tests.transcripts import Transcript
from tests.watcher.test_alerts import configure
from tray.ui.autopilot import Notices
from tray.words import events
from watcher.core import Core
from watcher.daemon.autopilot import Autopilot
from watcher.daemon.listener import View
from watcher.handoff import stop
from watcher.handoff.report import report
from watcher.home import journal
from watcher.settings import mutes, standing_order

HOUR = 3600
TO_PI = 'to = ["pi", "qwen"]'


class Night:
    """One Claude Code session at its limit. It also stands for the terminal in which the next agent starts."""

    headless, held = False, nullcontext

    def __init__(self, world, home, monkeypatch):
        self.world, self.started, self.deaf, self.rewrites = world, [], False, False
        monkeypatch.setattr(time, "time", world.clock)
        monkeypatch.setattr(processes, "terminal", lambda _pid: "/dev/pts/1")
        monkeypatch.setattr(stop, "end", self._end)
        (project := home / "shop").mkdir()
        trusted = {"projects": {str(project): {"hasTrustDialogAccepted": True}}}
        (home / ".claude.json").write_text(json.dumps(trusted))
        for name in ("claude", "pi", "qwen"):
            (home / name).touch(0o700)
        (home / "git").symlink_to(shutil.which("git"))
        monkeypatch.setenv("PATH", str(home))
        self.session = world.session(project)

    def begin(self, order, resets_in=4 * HOUR):
        configure(f"[auto]\ngrace_seconds = 0\n{order}\n")
        standing_order.switch_on()
        self.world.now += 1
        self.session.prompt().limit(resets_in)
        self.pid = self.world.own(self.session, "idle")

    def _end(self, _context, owner, name, **_):
        if self.deaf:
            raise stop.StillRunningError(name, owner)
        if self.rewrites:  # the signal makes some agents' limit look like a kill
            self.world.now += 1
            self.session.call()
            self.world.now += 1
        self.world.kill(owner.pid)

    def start(self, command):
        self.started.append(command.argv[0])

    def look(self, after=5):
        """As a watcher that has just been started would. Returns the journal's last sentence."""
        self.world.now += after
        with Core(os.environ) as core:
            view = View(
                catalog=core.catalog,
                statuses=core.recent,
                lineage=core.lineage,
                remembered=core.records.remembered(),
                now=self.world.now,
                version=(0, 0),
                leads=True,
                trouble=None,
                remember=core.records.remember,
            )
            Autopilot(os.environ, lambda *_: self).review(view)
            for thread in threading.enumerate():
                if thread.name == "autopilot":
                    thread.join()
            return [events.happening(entry, core.catalog) for entry in journal.entries()][-1:]

    def stop_as_segue_does(self):
        self.world.now += 10
        with Core(os.environ) as core:
            status = core.find(self.session.key)
        entry = journal.about(status, "interrupted", status.key, status.updated_at)
        journal.add(replace(entry, until=status.resets_at))
        journal.add(
            replace(journal.about(status, "stopping", status.key, self.world.now), until=status.resets_at)
        )

    def needs_person(self):
        with Core(os.environ) as core:
            return [task.needs_person for task in report(core, 0)]


@pytest.fixture
def night(world, home, monkeypatch):
    return Night(world, home, monkeypatch)


@pytest.mark.parametrize("closed", [False, True])
def test_an_agent_that_is_closed_during_the_wait_is_not_started_again(night, closed):
    night.begin("at_reset = true")
    assert night.look(15)[0].startswith("Waiting for")
    if closed:  # most agents record no exit, and none records a `/clear` in the old session
        night.world.kill(night.pid)
    told = night.look(5 * HOUR)
    assert night.started == ([] if closed else ["claude"])
    assert ("has been closed" in told[0]) == closed


def test_a_session_that_segue_closed_and_the_person_opened_again_is_theirs(night, monkeypatch):
    night.begin("at_reset = true")
    night.stop_as_segue_does()
    night.world.kill(night.pid)
    night.look()
    opened_at = night.world.now = night.world.now + HOUR
    again = night.world.own(night.session, "idle")
    monkeypatch.setattr(processes, "started", lambda _pid: opened_at)
    night.look(4 * HOUR)
    assert (night.started, bool(night.world.alive[again])) == ([], True)


def test_a_cancel_just_after_segue_meant_to_stop_the_agent_is_the_persons(night):
    night.begin(TO_PI)
    night.stop_as_segue_does()  # but the person was quicker, so nothing was stopped
    night.session.prompt("No, wait.").prompt("[Request interrupted by user]")
    night.look()
    assert night.started == []


def test_a_wait_that_was_cancelled_under_segue_run_is_not_taken_up(night):
    night.begin(TO_PI)
    night.stop_as_segue_does()
    (stopped,) = journal.entries()
    night.world.now += 1
    night.session.call()  # what the signal made of the limit
    night.world.kill(night.pid)
    journal.add(
        journal.Entry(
            kind="gave-up", at=night.world.now, task=stopped.task, session=stopped.session, mark=stopped.mark
        )
    )
    night.look()
    assert night.started == []


def test_an_ending_that_segues_signal_rewrote_is_not_acted_on_again(night):
    night.begin(TO_PI, resets_in=60)
    night.rewrites = True
    night.look(400)
    night.look()
    assert night.started == ["claude"]


def test_a_reset_is_remembered_though_segues_signal_rewrote_the_limit(night):
    night.begin("at_reset = true")
    night.stop_as_segue_does()
    night.session.call()
    night.world.kill(night.pid)
    assert night.look()[0].startswith("Waiting for the limit")
    night.look(2 * HOUR)
    assert night.started == []


def test_an_agent_that_will_not_stop_is_not_held_against_the_targets(night):
    night.begin(TO_PI)
    night.deaf = True
    assert night.look() == [f"Segue gave up: Claude Code (pid {night.pid}) did not stop."]
    assert ([entry.kind for entry in journal.entries()], night.started) == (["interrupted", "gave-up"], [])


@pytest.mark.parametrize(("hours", "started"), [(20, ["claude"]), (72, [])])
def test_a_watcher_that_starts_days_late_leaves_an_old_limit(night, hours, started):
    night.begin(TO_PI)
    told = night.look(hours * HOUR)
    assert (night.started, "more than a day" in told[0]) == (started, not started)


def test_a_reset_that_is_days_away_is_still_waited_for(night):
    night.begin("at_reset = true", resets_in=72 * HOUR)
    night.look()
    night.look(48 * HOUR)
    night.look(25 * HOUR)
    assert night.started == ["claude"]


def test_a_reset_that_is_only_assumed_is_not_told_as_a_fact(night):
    night.begin("at_reset = true")
    night.session.path.unlink()
    night.session = Transcript(night.session.cwd, clock=night.world.clock)
    night.session.prompt().failure("You've hit your limit", apiError="usage_limit_reached")
    assert night.look()[0].startswith("Claude Code does not say when its limit resets.")


@pytest.mark.parametrize("change", ["off", "dismissed", "no watcher"])
def test_the_report_does_not_count_on_a_wait_that_nobody_will_end(night, change):
    night.begin("at_reset = true")
    night.look()
    assert night.needs_person() == [False]
    with Core(os.environ) as core:
        if change == "off":
            standing_order.switch_off()
        elif change == "dismissed":
            mutes.hush(core.find(night.session.key))
        else:
            night.world.now += 8 * HOUR
    assert night.needs_person() == [True]


def test_a_countdown_that_ends_in_a_wait_is_taken_down(world):
    world.start()
    notifier = mock.Mock()
    notices = Notices(notifier, mock.Mock(), mock.Mock())
    entry = journal.Entry(kind="countdown", at=0, task="claude:1", session="claude:1", mark="m", to="pi")
    notices.happened([entry], world.view)
    notices.happened([replace(entry, kind="deferred", unattended=True)], world.view)
    assert [call[0] for call in notifier.mock_calls] == ["show", "withdraw", "show"]
