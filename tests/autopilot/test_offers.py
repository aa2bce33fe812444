"""What the tray offers, with no desktop."""

from unittest import mock

import pytest
from msgspec.structs import replace

from tests.watcher.test_alerts import hand_off
from tray.ui import notifications, task_rows
from tray.ui.offers import Offers
from watcher.home import journal
from watcher.settings import mutes

from .test_leaving_alone import night  # noqa: F401


def offers(world):
    world.settle()
    return Offers(world.view, mock.Mock(), mock.Mock())


def labels(row):
    return [step.label for step in row.children]


@pytest.mark.parametrize("gives_up", [False, True])
def test_a_reset_is_told_once_the_autopilot_has_given_up(night, gives_up):  # noqa: F811
    night.begin('to = ["codex"]' if gives_up else "at_reset = true")
    night.world.kill(night.pid)
    night.look(15), night.look()
    assert ("gave-up" in [entry.kind for entry in journal.entries()]) == gives_up
    night.world.start()
    shown, status = offers(night.world), night.world.status(night.session)
    assert shown.is_for_the_autopilot(status) != gives_up
    assert not shown.is_for_the_autopilot(replace(status, glance=replace(status.glance, attended=True)))


def test_a_stalled_task_can_be_dismissed(world):
    world.own(world.session().prompt())
    world.start()
    world.settle(3600)
    (need,) = (shown := offers(world)).needs
    assert "Dismiss" in labels(task_rows.of_need(shown, need)[0])
    mutes.hush(need.status)
    assert offers(world).needs == []


def test_a_task_that_was_handed_on_is_not_resumed_at_the_reset(world, home):
    world.start()
    session = world.session(home).prompt().limit(armed=False)
    assert offers(world).at_reset(world.status(session))
    hand_off(session)
    assert offers(world).at_reset(world.status(session)) == []


@pytest.mark.parametrize(("state", "buttons"), [("finished", ["Bring back to Claude Code"]), ("working", [])])
def test_a_task_at_work_is_not_brought_back(world, home, state, buttons):
    world.start()
    hand_off(world.session(home).prompt().limit(armed=False))
    world.settle(4000)
    shown = offers(world)
    shown.statuses = [replace(s, state=state) if s.label == "codex" else s for s in shown.statuses]
    (alert,) = [alert for alert in world.alerts if alert.kind == "bring-back"]
    assert [button.label for button in notifications.notice(shown, alert).buttons] == buttons


def test_an_event_has_the_tasks_own_title():
    entry = journal.Entry(kind="finished", at=0, task="", session="", mark="", title="From Codex: Fix it")
    assert entry.as_json("", with_title=True)["title"] == "Fix it"


def test_no_notice_comes_back_during_a_pause(world):
    world.start()
    first, _ = (world.session().prompt().limit() for _ in range(2))
    world.settle()
    mutes.pause(), mutes.hush(world.status(first))
    world.settle()
    assert world.showing == {}


def test_a_request_for_an_earlier_ending_does_not_silence_one_that_is_left_to_the_person(world):
    world.start()
    session = world.session().prompt().limit()
    shown, status = offers(world), world.status(session)
    world.view.remembered.orders[f"at-reset:{status.key}"] = status.updated_at - 60
    assert shown.is_for_the_autopilot(status)
    assert not shown.is_for_the_autopilot(replace(status, glance=replace(status.glance, attended=True)))
