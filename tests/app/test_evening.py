"""The evening in the tray, by real clicks."""

import time

import pytest

from tests.desktop.screen import PATIENCE
from tests.lab import wait_until
from tests.lab.drivers.common import write_json
from watcher.home import journal

pytestmark = pytest.mark.desktop

WOULD_NOT = "would not go on after a limit"


def test_a_click_has_one_task_go_on_at_its_reset(lab, desktop, person):
    trusted = {str(person.project("shop")): {"hasTrustDialogAccepted": True}}
    write_json(lab.home / ".claude.json", {"projects": trusted})
    person.set("[auto]\ngrace_seconds = 0\n")
    person.start_segue()
    shop = person.claude("shop").hit_limit(resets_in=15)
    desktop.click_button("Resume at the reset", desktop.wait_for_notification("shop"))
    wait_until(lambda: "deferred" in [entry.kind for entry in journal.entries()], PATIENCE, person.describe)
    start = person.wait_for_start()
    assert (start["name"], shop.id in " ".join(start["argv"])) == ("claude", True)
    assert time.time() >= shop.resets_at


def test_the_menu_lists_the_check_and_a_task_that_would_not_go_on_is_told_once(lab, desktop, person):
    covered = person.claude("shop").ask()
    covered.keep_open(lab)
    person.set(f'[auto]\nto = ["codex"]\nprojects = ["{covered.cwd}"]\n')
    person.start_segue()

    def wait_for_row(label):
        wait_until(
            lambda: label in desktop.labels("Autopilot: on"), 60, lambda: desktop.labels("Autopilot: on")
        )

    wait_for_row("shop would go on in Codex")
    blog = person.claude("blog").ask()
    blog.keep_open(lab)
    wait_for_row("blog would not go on")
    assert "auto.projects" in desktop.wait_for_notification(f"blog {WOULD_NOT}").body

    blog.finish().ask()
    person.claude("shop/docs").ask().keep_open(lab)  # which has everything checked again
    wait_for_row("docs would go on in Codex")
    assert [title for title in person.told() if WOULD_NOT in title] == [f"blog {WOULD_NOT}"]
