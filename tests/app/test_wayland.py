"""On GNOME, Plasma and sway, a real click starts the agent in the desktop's own terminal, however late."""

import json

import pytest

from tests.desktop.screen import PATIENCE
from tests.desktop.wayland import Gnome, Plasma, Sway
from tests.lab import wait_until
from watcher.settings import mutes

from .person import Person

pytestmark = [pytest.mark.desktop, pytest.mark.full, pytest.mark.xdist_group("wayland")]


def at(lab, desktop):
    person = Person(lab, desktop)
    person.install("claude", "codex")
    person.was_welcomed()
    person.claude("my_old_shop").finish()
    person.start_segue()
    return person


def started(person, number):
    """The agent, its project and its terminal."""
    start = person.wait_for_start(number)
    assert start["tty"]
    marks = {"GNOME_TERMINAL_SCREEN": "gnome-terminal", "KONSOLE_VERSION": "konsole"}
    terminal = next((name for mark, name in marks.items() if mark in start["env"]), start["env"]["TERM"])
    return start["name"], start["cwd"].rpartition("/")[2], terminal


def clear_the_screen(person):
    """So that the next notification takes the first place. Segue would soon say that the stand-in never started."""
    desktop = person.desktop
    mutes.ignore_project(person.starts()[-1]["cwd"])
    desktop.settled()
    for notification in desktop.notifications():
        desktop.close_notification(notification)


def test_gnome(lab):
    desktop = Gnome(lab)
    person = at(lab, desktop)
    assert "my__old_shop" in json.dumps(desktop.tray()["layout"])  # which GNOME draws as my_old_shop
    desktop.click_menu("Recent", "my_old_shop", "Resume in Codex")
    assert started(person, 1) == ("codex", "my_old_shop", "gnome-terminal")
    clear_the_screen(person)

    person.claude("banner").hit_limit()
    limit = desktop.wait_for_notification("banner")
    assert limit.body.startswith("Click to resume in Codex.\n")
    desktop.stay_busy(8)  # twice as long as an ordinary banner lasts
    assert desktop.shows_banner()
    desktop.click_banner(limit)
    assert started(person, 2) == ("codex", "banner", "gnome-terminal")
    clear_the_screen(person)

    # An interruption never times out, but the news of a reset does.
    person.claude("late").hit_limit(resets_in=6)
    reset = desktop.wait_for_notification("has quota again")
    wait_until(lambda: desktop.stay_busy(1) or not desktop.shows_banner(), PATIENCE)
    desktop.click_in_list(reset)
    assert started(person, 3) == ("claude", "late", "gnome-terminal")
    person.assert_no_fault()


def test_plasma(lab):
    desktop = Plasma(lab)
    person = at(lab, desktop)
    desktop.click_menu("Recent", "my_old_shop", "Resume in Codex")  # each opens for the first time
    assert started(person, 1) == ("codex", "my_old_shop", "konsole")
    clear_the_screen(person)

    person.claude("a_late_click").overload()
    desktop.click_in_list(desktop.wait_for_notification("a_late_click"), "Resume in Codex")
    assert started(person, 2) == ("codex", "a_late_click", "konsole")
    clear_the_screen(person)

    (lab.home / ".config/kdeglobals").write_text(
        "[General]\nTerminalApplication=gnome-terminal\n", encoding="utf-8"
    )
    person.claude("banner").hit_limit()
    desktop.click_banner(desktop.wait_for_notification("banner"))
    assert started(person, 3) == ("codex", "banner", "gnome-terminal")
    person.assert_no_fault()


def test_sway(lab):
    """mako has no list, and keeps an offer on the screen until it is answered."""
    desktop = Sway(lab)
    person = at(lab, desktop)
    desktop.click_menu("Recent", "my_old_shop", "Resume in Codex")
    assert started(person, 1) == ("codex", "my_old_shop", "foot")
    clear_the_screen(person)

    person.claude("banner").hit_limit()
    limit = desktop.wait_for_notification("banner")
    assert limit.body.startswith("Click to resume in Codex.\n")
    desktop.stay_busy(2 * Sway.TIMEOUT)
    desktop.click_banner(limit)
    assert started(person, 2) == ("codex", "banner", "foot")

    assert "sway does not read" in json.loads(lab.segue("autostart", "on", "--json").stdout)["problem"]
    person.assert_no_fault()
