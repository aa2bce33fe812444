import signal
import sys

import pytest

from tests.lab import wait_until

from .remote import App

pytestmark = pytest.mark.desktop


def test_mouse_clicks_run_entries_and_a_failing_one_harms_nothing(lab, desktop):
    app = App(lab)
    desktop.wait_for_icon("calm")
    assert desktop.labels() == ["my_app_v2 & R&D ✓", "Resume here", "Older", "Start at login", "Fail", "Quit"]
    assert not desktop.menu()[0].enabled
    assert desktop.wait_for_entry("Start at login").checked
    assert desktop.tray()["tooltip"] == "One &lt;session&gt; waits"

    desktop.click_menu("Fail")
    wait_until(lambda: "ZeroDivisionError" in app.process.stderr)
    desktop.click_menu("Older", "Deeper", "Third")
    app.ask("show('x' * 500, 'Newer', mood='busy')")
    desktop.wait_for_icon("busy")
    assert len(desktop.wait_for_entry("xxx").label) == 80
    desktop.click_menu("Newer")
    assert app.wait_for("chose", 2) == ["Third", "Newer"]

    desktop.click_menu("Quit")
    assert app.process.wait() == 0
    wait_until(lambda: desktop.mood() is None)


def test_a_click_from_a_stale_menu_never_runs_another_entry(lab, desktop):
    app = App(lab)
    app.ask("show('Gone', 'Moved')")
    stale = [desktop.wait_for_entry(label).id for label in ("Gone", "Moved")]
    app.ask("show('Moved', 'New')")
    desktop.wait_for_entry("New")
    event = [f"--dest={desktop.tray()['name']}", "/MenuBar", "com.canonical.dbusmenu.Event"]
    for id_ in stale:
        click = [f"int32:{id_}", "string:clicked", "variant:int32:0", "uint32:0"]
        lab.run(["dbus-send", "--print-reply", *event, *click], check=True)
    assert app.wait_for("chose") == ["Moved"]


def test_the_icon_waits_for_a_panel_and_returns_after_its_restart(lab, start_desktop):
    desktop = start_desktop(panel=False, notifier=None)
    app = App(lab)
    assert app.ask("tray.hosted, has_tray_host()") == "(False, False)"
    desktop.start_panel()
    desktop.wait_for_icon()
    desktop.stop_panel()
    wait_until(lambda: app.ask("tray.hosted") == "False" and desktop.mood() is None)
    desktop.start_panel()
    desktop.click_menu("Resume here")
    assert app.wait_for("chose") == ["Resume here"]
    assert app.ask("tray.hosted, has_tray_host()") == "(True, True)"


def test_with_no_bus_it_keeps_running_until_ctrl_c(lab):
    app = App(lab)
    assert (
        app.ask("tray.hosted, notify('key', 'Title'), notifier.support().present") == "(False, False, False)"
    )
    app.tell("done")
    wait_until(lambda: app.process.measured().num_threads() == 2)
    app.process.signal(signal.SIGINT)
    app.process.wait()
    assert app.process.stderr.endswith("KeyboardInterrupt\n")


def test_a_stop_that_comes_before_the_start_is_not_lost(lab):
    code = "from tray.desktop.tray import make_tray; t = make_tray(); t.stop(); t.run(lambda: print('ready'))"
    assert lab.run([sys.executable, "-c", code], timeout=30, check=True).stdout == ""


def test_an_idle_tray_is_small_and_never_wakes(lab, desktop):
    app = App(lab)
    desktop.wait_for_icon()
    app.ask("notify('key', 'Title', 'Body', 'Button')")
    app.tell("done")
    process = app.process.measured()

    def wakings():
        tasks = lab.run(
            ["sh", "-c", f"grep -h ^voluntary_ctxt /proc/{app.process.pid}/task/*/status"], check=True
        )
        return tasks.stdout

    def slept_through():
        before = wakings()
        lab.run(["sleep", "2"])
        return wakings() == before

    wait_until(slept_through, 15)
    assert process.memory_info().rss < 45 << 20  # leaves 15 of Segue's 60 MiB for the watcher
