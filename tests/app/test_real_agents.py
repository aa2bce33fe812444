"""The whole product: a real agent stops, and one real click has another carry on."""

import signal
import time

import pytest

from tests.handoffs import assert_heard_scenario, assert_heard_wrap_up
from tests.lab import PROMPT, wait_until
from tests.lab.lab import FLUSH, PROJECT_NAME
from tests.lab.scenarios import WRAP_UP

from .person import Person

pytestmark = [pytest.mark.desktop, pytest.mark.agents]


@pytest.fixture
def person(lab, desktop):
    lab.use("claude", "codex")
    made = Person(lab, desktop)
    made.was_welcomed()
    made.start_segue()
    yield made
    made.assert_no_fault()


def work_until(lab, agent, scenario):
    lab.play(agent, scenario)
    terminal = lab.interface(agent)
    terminal.submit(PROMPT)
    wait_until(lambda: lab.at_ending(agent, scenario), explain=terminal.screen)
    return terminal


def terminals(desktop):
    return [window for window in desktop.windows() if "term" in window.kind]


def assert_terminal_in_project(lab, desktop):
    (window,) = wait_until(lambda: terminals(desktop), explain=desktop.windows)
    pid = lab.run(["xdotool", "getwindowpid", window.id], check=True).stdout.strip()
    assert lab.run(["readlink", f"/proc/{pid}/cwd"]).stdout == f"{lab.project}\n"


def test_claude_codes_limit_is_resumed_by_codex_in_the_same_pane_from_the_notification(lab, desktop, person):
    lab.play("claude", WRAP_UP)
    source = lab.interface("claude")
    source.submit(PROMPT)
    notification = desktop.wait_for_notification(PROJECT_NAME)
    assert notification.title == f"{PROJECT_NAME}: Claude Code hit its usage limit"
    desktop.wait_for_icon("attention")
    claude = source.pid

    lab.play("codex")
    desktop.click_button("Resume in Codex")
    assert_heard_wrap_up(lab.first_request("codex"))
    source.wait_for("Ask Codex")
    assert lab.run(["readlink", f"/proc/{source.pid}/cwd"]).stdout == f"{lab.project}\n"
    assert lab.run(["kill", "-0", claude]).returncode != 0
    assert terminals(desktop) == []


def test_a_killed_codex_is_resumed_in_claude_code_from_the_menu(lab, desktop, person):
    source = work_until(lab, "codex", "killed-mid-tool")
    time.sleep(FLUSH)
    assert "cut off" not in str(person.told())
    # The work is done by a daemon, which outlives the terminal. These ids are the lab's own.
    lab.run(["kill", f"-{signal.SIGKILL:d}", source.pid, *lab.run(["pgrep", "codex"]).stdout.split()])
    notification = desktop.wait_for_notification(f"{PROJECT_NAME}: Codex was cut off")

    lab.play("claude")
    desktop.click_menu(f"{PROJECT_NAME} ·", "Resume in Claude Code")
    assert_heard_scenario(lab.first_request("claude"), open_call=True)
    assert_terminal_in_project(lab, desktop)
    person.wait_until_gone(notification)
    desktop.wait_for_icon("calm")
