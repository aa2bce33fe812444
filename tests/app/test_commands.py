"""`doctor` and `demo` on a desktop."""

import json

import pytest

from converters import marks

pytestmark = pytest.mark.desktop


def checks(lab):
    return {check["name"]: check for check in json.loads(lab.segue("doctor", "--json").stdout)["checks"]}


def test_the_doctor_tells_a_running_watcher_from_none(lab, desktop, person):
    found = checks(lab)
    assert {name: check["status"] for name, check in found.items()} == {
        **dict.fromkeys(["settings", "records", "tray", "notifications"], "working"),
        "watcher": "off",
        "hooks": "off",
        "export": "off",
        "terminal": "configured",
        "autostart": "off",
    }
    assert "with buttons" in found["notifications"]["detail"]

    session = person.claude("shop").finish()
    segue = person.start_segue()
    session.overload()
    desktop.wait_for_entry("shop · Fix the parser")
    watcher = checks(lab)["watcher"]
    assert (watcher["status"], watcher["advice"]) == ("working", None)
    assert watcher["detail"] == f"pid {segue.pid}, 1 session, last store event: just now"

    person.quit_segue()
    desktop.stop_panel()
    desktop.stop_notifier()
    found = checks(lab)
    assert [found[name]["status"] for name in ("watcher", "tray", "notifications")] == [
        "off",
        "fault",
        "fault",
    ]
    assert "AppIndicator" in found["tray"]["advice"]


def test_the_demo_shows_its_tray_starts_no_real_agent_and_leaves_nothing(lab, desktop, person):
    before = sorted(lab.home.rglob("*"))
    demo = person.start_segue("demo", env={"TERMINAL": person.install_recording_terminal()})
    notification = desktop.wait_for_notification("greeter: Claude Code hit its usage limit")
    assert notification.buttons == ["Resume in a stand-in", "Resume at the reset", "Dismiss"]
    assert "Start at login" not in desktop.labels("Set up")
    desktop.click_button("Resume in a stand-in")
    assert marks.HANDSHAKE in person.wait_for_screen("A real agent would now carry on")
    person.quit_segue()
    assert "That home is gone again" in demo.stdout
    assert (person.starts(), sorted(lab.home.rglob("*"))) == ([], before)
