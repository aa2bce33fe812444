"""When Segue speaks up, and when it keeps quiet."""

import signal
import time

import pytest

from converters import marks
from tests import samples
from tests.lab import wait_until
from watcher.home.records import Records, Remembered

from . import sessions
from .person import Person

pytestmark = pytest.mark.desktop


def test_the_first_run_is_silent_on_old_history_and_offers_once_to_start_at_login(lab, desktop):
    person, entry = Person(lab, desktop), lab.home / ".config/autostart/segue.desktop"
    samples.install("codex", "overloaded")
    person.claude("old").overload()
    person.start_segue()
    offer = desktop.wait_for_notification("log in")
    desktop.wait_for_entry("old ·", "No agent is installed")
    desktop.click_button("Not now")

    second = lab.segue()
    assert (second.returncode, second.stdout, second.stderr) == (0, "", "")

    person.quit_segue()
    person.start_segue()
    person.claude("new").overload()
    news = desktop.wait_for_notification("new")
    assert person.told() == [offer.title, news.title]
    assert not entry.exists()

    desktop.click_menu("Set up", "Start at login")
    wait_until(lambda: desktop.wait_for_entry("Set up", "Start at login").checked)
    assert entry.exists()
    desktop.click_menu("Set up", "Start at login")
    wait_until(lambda: not desktop.wait_for_entry("Set up", "Start at login").checked)
    assert not entry.exists()
    person.assert_no_fault()


def test_an_interruption_is_told_once_and_many_at_once_together(desktop, person):
    person.start_segue()
    person.claude("shop").overload()
    first = desktop.wait_for_notification("shop")
    assert first.title == "shop: Claude Code met an overloaded provider"
    person.quit_segue()
    assert desktop.notifications() == []  # nobody is left to answer its buttons

    for name in ("blog", "game", "site"):
        person.claude(name).ask()
    person.start_segue()
    many = desktop.wait_for_notification("3 sessions")
    assert [name for name in ("shop", "blog", "game", "site") if name in many.body] == [
        "blog",
        "game",
        "site",
    ]
    assert person.told() == [first.title, many.title]

    desktop.click_button("Dismiss all")
    wait_until(lambda: len(desktop.labels("Recent")) == 4)
    desktop.click_menu("shop ·", "Dismiss")
    desktop.wait_for_icon("calm")
    assert len(desktop.labels("Recent")) == 5


def test_recovery_withdraws_the_notification_and_a_stale_click_resumes_nothing(lab, desktop, person):
    segue = person.start_segue()
    session = person.claude("shop", "Fix <b>bold</b> & <a href='x'>_links_</a>").overload()
    notification = desktop.wait_for_notification("shop")
    assert (
        notification.markup.split("\n")[0]
        == "Fix &lt;b&gt;bold&lt;/b&gt; &amp; &lt;a href='x'&gt;_links_&lt;/a&gt;"
    )
    desktop.wait_for_entry("shop ·", "Fix <b>bold</b> & <a href='x'>_links_</a>")
    session.finish()
    person.wait_until_gone(notification)
    desktop.wait_for_icon("calm")

    session.overload()
    desktop.wait_for_notification("shop")
    segue.signal(signal.SIGSTOP)  # so that the notification outlasts its cause
    desktop.click_button("Resume in Codex")
    session.finish()
    segue.signal(signal.SIGCONT)
    desktop.wait_for_notification("has moved on")
    assert (person.starts(), lab.sessions("codex")) == ([], [])


def test_a_pause_holds_notifications_back_and_a_nearly_full_window_is_told_once(lab, desktop, person):
    person.start_segue()
    desktop.click_menu("Set up", "Pause notifications")
    wait_until(lambda: desktop.wait_for_entry("Set up", "Pause notifications").checked)
    person.claude("shop").overload()
    desktop.wait_for_icon("attention")
    desktop.click_menu("Set up", "Pause notifications")
    wait_until(lambda: not desktop.wait_for_entry("Set up", "Pause notifications").checked)

    sessions.codex(lab.home / ".codex", person.project("blog"), used=91)
    warning = desktop.wait_for_notification("91%")
    sessions.codex(lab.home / ".codex", person.project("blog"), used=95)
    person.claude("game").overload()
    last = desktop.wait_for_notification("game")
    assert person.told() == [warning.title, last.title]
    assert warning.title == "Codex has used 91% of its limit"


def test_after_the_reset_a_waiting_session_resumes_in_its_own_agent(desktop, person):
    person.start_segue()
    session = person.claude("shop").hit_limit(resets_in=4)
    again = desktop.wait_for_notification("Claude Code has quota again")
    assert desktop.notifications() == [again]  # the limit's own has gone
    desktop.click_button("Resume in Claude Code", again)
    start = person.wait_for_start()
    assert (start["name"], start["cwd"]) == ("claude", str(session.cwd))
    assert start["argv"] == ["--resume", session.id, "--", marks.RESET_PROMPT]


def test_after_the_reset_work_that_was_handed_on_is_brought_back(lab, desktop, person):
    Records().remember(Remembered(first_run=time.time() - 3600))
    session = person.claude("shop").hit_limit(resets_in=0)
    lab.segue("resume", session.id, "--to", "codex", "--no-launch", check=True)
    (rollout,) = lab.home.glob(".codex/sessions/*/*/*/*.jsonl")
    sessions.codex_turn(rollout, "Now rename the cart")
    person.start_segue()
    desktop.wait_for_entry("Recent", "shop", "Continues a session in Claude Code")
    task, _find = desktop.labels("Recent")  # the task is one row, at its newest session, under its own title
    assert task.startswith("shop · Fix the parser · finished")
    assert [label for label in desktop.labels("Recent", "shop") if label.startswith("Undo")] == []

    desktop.click_button("Bring back to Claude Code")
    start = person.wait_for_start()
    assert (start["name"], start["argv"][0]) == ("claude", "--resume")
    placed = session.path.with_stem(start["argv"][1]).read_text(encoding="utf-8")
    assert start["argv"][1] != session.id
    assert placed.index('"Fix the parser"') < placed.index('"Now rename the cart"')


def test_a_source_that_wakes_after_its_handoff_is_told_and_its_project_can_be_ignored(lab, desktop, person):
    session = person.claude("shop").hit_limit()
    owner = session.keep_open(lab)
    lab.segue("resume", session.id, "--to", "codex", "--no-launch", check=True)
    person.start_segue()
    session.ask()
    assert "handed to Codex" in desktop.wait_for_notification("shop: Claude Code is working again").body
    desktop.wait_for_entry("two agents are on it")
    desktop.wait_for_icon("attention")
    desktop.click_button("Stop Claude Code")
    assert owner.wait() == -signal.SIGTERM

    desktop.click_menu("shop · Fix the parser · stopped", "Ignore shop")
    desktop.wait_for_entry("Set up", "Stop ignoring", "shop")
    desktop.wait_for_icon("calm")
    assert desktop.labels("Recent") == ["Find a session…"]
