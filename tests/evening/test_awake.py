"""Idle sleep is held off while there is something to wait for. The library's own code runs, on a private bus."""

import sys
import time
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

from tests.lab import needs, wait_until
from tests.tasks.driving import begin, key_of
from tray.desktop import awake


@pytest.fixture
def held(lab, monkeypatch):
    needs.programs("dbus-daemon")
    lab.env["DBUS_SESSION_BUS_ADDRESS"] = address = f"unix:path={lab.scratch / 'bus'}"
    monkeypatch.setenv("DBUS_SESSION_BUS_ADDRESS", address)
    lab.spawn(["dbus-daemon", "--session", f"--address={address}"])
    wait_until((lab.scratch / "bus").exists)
    lab.spawn([sys.executable, Path(__file__).with_name("power_manager.py"), file := lab.scratch / "held"])
    wait_until(file.exists)
    return lambda: file.read_text() == "held"


def test_it_holds_through_the_work_and_the_wait_and_then_lets_go(lab, panes, accounts, held):
    accounts.settle("at_reset = true")
    accounts.script(a="work await unarmed-limit")
    task = key_of(begin("watch", panes, accounts))
    wait_until(held)
    (lab.project / "go").touch()
    panes.wait_for_entries("deferred")
    time.sleep(1)
    assert held()
    accounts.settle("at_reset = true\nkeep_awake = false")
    wait_until(lambda: not held())
    accounts.settle("at_reset = true")
    wait_until(held)
    lab.segue("dismiss", task, check=True)
    wait_until(lambda: not held())


def test_it_lets_go_while_the_battery_is_low(held, monkeypatch):
    battery = SimpleNamespace(percent=50, power_plugged=False)
    monkeypatch.setattr(psutil, "sensors_battery", lambda: battery)
    monkeypatch.setattr(awake, "_LOOK_EVERY", 0.05)
    (hold := awake.Hold()).set(wanted=True)
    wait_until(held)
    battery.percent = 10
    wait_until(lambda: not held())
    assert "Plug it in" in str(awake.obstacle(wanted=True))
    battery.power_plugged = True
    wait_until(held)
    hold.set(wanted=False)
    wait_until(lambda: not held())


def test_a_turn_that_the_person_cancelled_under_a_run_holds_nothing(lab, panes, accounts, held):
    accounts.settle("at_reset = true")
    accounts.script(a="work await cancel")
    panes.watch()
    panes.open("segue run claude")
    wait_until(held)
    (lab.project / "go").touch()
    wait_until(lambda: "cancelled" in lab.segue("list", "--json").stdout)
    time.sleep(2)
    wait_until(lambda: not held(), 8)
