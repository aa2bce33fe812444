"""The autopilot and "Resume all", by real clicks."""

import signal

import pytest

from tests.desktop.screen import PATIENCE
from tests.lab import wait_until
from watcher.home import journal, paths

from . import sessions

pytestmark = pytest.mark.desktop


def test_one_click_resumes_all_that_a_limit_stopped_and_closes_their_agents(lab, desktop, person):
    stopped = [person.claude(name) for name in ("shop", "blog", "game")]
    agents = [session.keep_open(lab) for session in stopped]
    person.start_segue()
    for session in stopped:
        session.hit_limit()
    stopped[2].cwd.rmdir()
    desktop.wait_for_entry("Resume all 3 in Codex")
    desktop.click_button("Resume all 3 in Codex", desktop.wait_for_notification("3 sessions"))
    desktop.wait_for_notification("game: Segue could not resume it")
    person.wait_for_start(2)
    assert {start["cwd"] for start in person.starts()} == {str(session.cwd) for session in stopped[:2]}
    assert [agent.poll() for agent in agents] == [-signal.SIGTERM, -signal.SIGTERM, None]


def test_resume_all_goes_once_one_of_two_is_resumed(lab, desktop, person):
    person.start_segue()
    first, _ = (person.claude(name).hit_limit() for name in ("shop", "blog"))
    desktop.wait_for_notification("2 sessions")
    lab.segue("resume", first.id, "--to", "codex", "--no-launch", check=True)
    left = desktop.wait_for_notification("blog: Claude Code hit")
    wait_until(lambda: "Resume all" not in str(desktop.labels()), PATIENCE)
    assert desktop.notifications() == [left]


def test_the_menu_switches_the_autopilot_on_and_a_countdown_can_be_cancelled(lab, desktop, person):
    sessions.codex(lab.home / ".codex", person.project("blog"))
    person.set("[auto]\ngrace_seconds = 15\n")
    person.start_segue()
    assert "provider that you use with Codex" in " ".join(desktop.labels("Autopilot: off"))
    desktop.click_menu("Autopilot: off", "Switch on")
    desktop.wait_for_entry("Autopilot: on")
    assert 'to = ["codex"]' in paths.settings_file().read_text()

    person.claude("shop").hit_limit()
    countdown = desktop.wait_for_notification("about to continue 1 task")
    assert ("“Fix the parser”" in countdown.body, person.told()) == (True, [countdown.title])
    desktop.click_button("Cancel", countdown)
    wait_until(lambda: desktop.mood() == "calm", PATIENCE)
    game = person.claude("game").hit_limit()
    assert person.wait_for_start()["cwd"] == str(game.cwd)
    desktop.wait_for_notification("Segue handed it from Claude Code to Codex")
    # The stand-in ends without taking up the work. Only once the handoff is taken back does the menu stand still.
    wait_until(lambda: "deferred" in [entry.kind for entry in journal.entries()], PATIENCE)
    wait_until(lambda: "usage limit" in str(desktop.labels()) and desktop.mood() == "attention", PATIENCE)
    desktop.click_menu("Autopilot: on", "Switch off")
    desktop.wait_for_entry("Autopilot: off")
    assert str(person.project("shop")) not in [start["cwd"] for start in person.starts()]
