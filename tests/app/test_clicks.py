"""What a click starts, stops and takes back."""

import re
import shlex
import signal
import time

import pytest

from converters import marks
from tests.desktop.screen import PATIENCE
from tests.lab import wait_until
from watcher.home import locks

from . import sessions

pytestmark = pytest.mark.desktop


def resumes(desktop):
    return [label for label in desktop.labels("shop ·") if label.startswith("Resume in")]


def clipboard(lab):
    return lab.run(["xclip", "-out", "-selection", "clipboard"]).stdout


def hours(moment):
    return time.strftime("%H:%M", time.gmtime(moment))


def test_the_agent_and_its_store_come_from_the_login_shell_and_undo_takes_the_session_back(
    lab, desktop, person
):
    programs, store = lab.scratch / "nvm", lab.scratch / "codex store"
    (lab.bin / "codex").unlink()
    person.install("codex", folder=programs)
    with (lab.home / ".profile").open("a", encoding="utf-8") as profile:
        print(f"export PATH={programs}:$PATH CODEX_HOME={shlex.quote(str(store))}", file=profile)
    person.start_segue()
    session = person.claude("shop").overload()
    before = session.path.read_bytes()

    desktop.click_button("Resume in Codex")
    start = person.wait_for_start()
    (placed,) = store.glob("sessions/*/*/*/*.jsonl")
    assert (start["cwd"], start["tty"], start["env"]["CODEX_HOME"]) == (str(session.cwd), True, str(store))
    assert start["argv"] == ["resume", placed.stem[-36:], "--", marks.FIRST_PROMPT]
    assert not (lab.home / ".codex").exists()
    desktop.wait_for_icon("calm")

    desktop.click_menu("Recent", "ready", "Undo the handoff to Codex")
    desktop.wait_for_notification("Handoff undone")
    desktop.wait_for_icon("attention")
    assert not placed.exists()
    assert session.path.read_bytes() == before


def test_a_failure_says_what_to_do(lab, desktop, person):
    person.start_segue()
    session = person.claude("shop").overload()
    desktop.wait_for_notification("shop")
    session.cwd.rmdir()
    desktop.click_button("Resume in Codex")
    failure = desktop.wait_for_notification("is not there")
    assert "--cwd" in failure.body
    assert lab.sessions("codex") == []

    desktop.click_button("Copy the command")
    moved = person.project("moved")
    lab.run(["sh", "-c", f"{wait_until(lambda: clipboard(lab), PATIENCE)} --cwd {moved}"], check=True)
    assert person.wait_for_start()["cwd"] == str(moved)


def test_with_no_terminal_the_command_is_shown_and_copied(lab, desktop, person):
    for name in ("xclip", "printenv", "which"):
        (lab.bin / name).symlink_to(f"/usr/bin/{name}")
    (lab.home / ".profile").write_text(f"export PATH={lab.bin}\n", encoding="utf-8")
    person.start_segue(env={"PATH": lab.bin})
    session = person.claude("shop").overload()
    desktop.click_button("Resume in Codex")
    shown = desktop.wait_for_notification("No terminal was found")
    copied = clipboard(lab)
    assert shown.body.splitlines()[-1] == copied

    lab.run(["sh", "-c", copied], check=True)
    start = person.wait_for_start()
    assert (start["cwd"], start["argv"][:2]) == (str(session.cwd), ["resume", *lab.sessions("codex")])


def test_the_menu_shows_each_limit_puts_a_limited_agent_last_and_previews(lab, desktop, person):
    person.install("pi")
    person.set(f'prefer = ["codex"]\nterminal = "{person.install_recording_terminal()}"\n')
    sessions.codex(lab.home / ".codex", person.project("blog"), used=100, error="usage_limit_exceeded")
    person.start_segue()
    session = person.claude("shop").hit_limit(resets_in=20_000)
    notification = desktop.wait_for_notification("shop")
    assert hours(session.resets_at) in notification.body
    assert notification.buttons == ["Resume in pi", "Resume at the reset", "Dismiss"]
    assert [re.sub(r"until \w+ ", "until ", label) for label in resumes(desktop)] == [  # less any weekday
        "Resume in pi",
        f"Resume in Codex (limited until {hours(sessions.CODEX_RESETS_AT)})",
        f"Resume in Claude Code (limited until {hours(session.resets_at)})",
    ]

    desktop.click_menu("shop ·", "Preview the handoff to pi")
    assert marks.HANDSHAKE in person.wait_for_screen("Press any key")
    desktop.click_menu("Recent", "Find a session…")
    person.wait_for_screen("Find a session:")
    assert (lab.sessions("pi"), person.starts()) == ([], [])


def test_a_source_that_may_wake_is_closed_by_the_click_and_a_stalled_one_stopped_and_resumed(
    lab, desktop, person
):
    person.set("[notifications]\nstall_minutes = 0.02\n")
    limited, stalled = person.claude("shop"), person.claude("blog")
    sleeper, staller = limited.keep_open(lab), stalled.keep_open(lab)
    person.start_segue()
    limited.hit_limit()
    stalled.ask()

    assert "Resuming closes that Claude Code" in desktop.wait_for_notification("usage limit").body
    desktop.click_button("Resume in Codex")
    assert sleeper.wait(PATIENCE) == -signal.SIGTERM
    assert staller.poll() is None

    desktop.wait_for_entry("blog · Fix the parser · possibly stalled")
    assert hours(limited.resets_at) in desktop.wait_for_entry("Claude Code: limited until").label
    desktop.click_menu("blog ·", "Stop and resume in Codex", "Yes, stop Claude Code")
    assert person.wait_for_start(2)["cwd"] == str(stalled.cwd)
    assert staller.poll() == -signal.SIGTERM
    assert [title for title in person.told() if "blog" in title] == []


def test_the_settings_add_an_account_and_an_agent_and_a_mistake_is_told_until_mended(lab, desktop, person):
    person.install("aider")
    person.start_segue()
    good = """\
prefer = ["claude@work", "aider"]
[agents.aider]
name = "Aider"
command = ["aider", "--message", "{prompt}"]
[stores."claude@work"]
path = "~/.claude-work"
"""
    person.set("\nprefers = []\n" + good)
    mistake = desktop.wait_for_notification("mistake")
    assert "line 2, at `prefers`" in mistake.body
    person.set(good)
    person.wait_until_gone(mistake)

    person.claude("shop").hit_limit()
    notification = desktop.wait_for_notification("shop")
    assert notification.buttons == [
        "Resume in Claude Code (work)",
        "Resume at the reset",
        "Dismiss",
    ]
    desktop.wait_for_entry("Resume in Claude Code (work) (will ask for trust)")
    assert resumes(desktop)[1:3] == ["Resume in Aider", "Resume in Codex"]
    desktop.click_button("Resume in Claude Code (work)")
    start, store = person.wait_for_start(), lab.home / ".claude-work"
    assert start["env"]["CLAUDE_CONFIG_DIR"] == str(store)
    assert [file.stem for file in store.glob("projects/*/*.jsonl")] == [start["argv"][1]]

    person.claude("blog", store=store.name).overload()
    desktop.wait_for_notification("blog: Claude Code (work)")
    desktop.click_menu("blog ·", "Resume in Aider")
    start = person.wait_for_start(2)
    (brief,) = lab.home.glob(".local/share/segue/briefs/*/brief.md")
    assert (start["name"], start["argv"]) == ("aider", ["--message", marks.SEED_PROMPT.format(brief=brief)])
    assert "Fix the parser" in brief.read_text(encoding="utf-8")


def test_a_handoff_under_way_shows_as_busy_and_the_menu_still_answers(desktop, person):
    person.start_segue()
    person.claude("shop").hit_limit()
    with locks.exclusively("handoff"):
        desktop.click_button("Resume in Codex")
        desktop.wait_for_icon("busy")
        desktop.click_menu("Set up", "Pause notifications")
        wait_until(lambda: desktop.wait_for_entry("Set up", "Pause notifications").checked, PATIENCE)
        assert person.starts() == []
    assert person.wait_for_start()["name"] == "codex"
