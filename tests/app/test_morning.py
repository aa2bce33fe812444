"""The morning after a doubtful night, by real clicks."""

import pytest

from tests.desktop.screen import PATIENCE
from tests.lab import wait_until
from tests.lab.drivers.common import write
from watcher.home import paths

from . import sessions

pytestmark = pytest.mark.desktop


@pytest.fixture
def desktop(start_desktop, notifier):
    return start_desktop(notifier=notifier)


@pytest.mark.parametrize("notifier", ["dunst", "xfce"])
def test_a_doubtful_finish_calls_for_attention_and_both_clicks_open_the_page(lab, desktop, person, notifier):
    opened = lab.scratch / "opened"
    write(lab.bin / "xdg-open", f'#!/bin/sh\necho "$1" >> "{opened}"\n')
    (lab.bin / "xdg-open").chmod(0o755), opened.touch()

    def wait_until_opened(times):
        page = [str(paths.state_folder() / "report.html")]
        wait_until(lambda: opened.read_text().splitlines() == page * times, PATIENCE, person.describe)

    # The stand-in stays, or Segue would take the handoff back.
    script = (lab.bin / "codex").read_text().replace("exec ", "")
    write(lab.bin / "codex", script + 'case "$*" in *resume*) sleep 600;; esac\n')
    person.set('[auto]\nto = ["codex"]\ngrace_seconds = 1\nwait_minutes = 0\n')
    write(notes := person.project("shop") / "notes.txt", "my own notes\n")
    person.start_segue()
    person.claude("shop").hit_limit()
    person.wait_for_start()
    desktop.wait_for_icon("calm")
    notes.unlink()
    sessions.codex_turn(next((lab.home / ".codex/sessions").rglob("*.jsonl")), "Go on")

    notice = desktop.wait_for_notification("uncommitted work is gone")
    desktop.wait_for_icon("attention")
    assert notice.title == "Segue needs you"
    if notifier == "xfce":
        desktop.click_button(notice.buttons[0], notice)
    else:
        wait_until(lambda: desktop.notifications() == [notice], PATIENCE, person.describe)
        bubble = desktop.wait_for_window("dunst")
        desktop.click(bubble.left + 20, bubble.top + 20, button=2)
    wait_until_opened(1)
    assert "gone from notes.txt" in (paths.state_folder() / "report.html").read_text()
    desktop.click_menu("Last night…")
    wait_until_opened(2)
    desktop.click_menu("uncommitted work is gone", "Dismiss")
    desktop.wait_for_icon("calm")
