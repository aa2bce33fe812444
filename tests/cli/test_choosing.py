"""Which session a person means, how it is named to them, and what they are asked on a terminal."""

import os
import signal
import time

import pytest

import segue as api
from converters import marks
from tests.bundles.machines import git, repository
from tests.cli.test_resuming import continued
from tests.transcripts import Transcript
from watcher.core import Core


def session(folder, minutes_ago, prompt="Fix the build."):
    return Transcript(folder, clock=lambda: time.time() - 60 * minutes_ago).prompt(prompt).limit(-1)


@pytest.fixture
def code(tmp_path):
    """A repository with a subfolder and a worktree, and another project with the newest session of all."""
    repository(tmp_path / "shop", {"src/cart.py": ""})
    git(tmp_path / "shop", "worktree", "add", "../shop-fix")
    session(repository(tmp_path / "blog", {"a": ""}), 0, "Delete the drafts.")
    return tmp_path


@pytest.fixture
def last(segue, monkeypatch):
    def from_folder(folder):
        monkeypatch.chdir(folder)
        return segue.json("show", "last")["id"]

    return from_folder


def test_last_is_the_newest_of_the_repository_and_its_worktrees(code, last):
    folders = [code / name for name in ("shop", "shop/src", "shop-fix", "shop-fix/src")]
    for minutes_ago, folder in zip((40_000, 30, 20, 10), folders, strict=True):
        newest = session(folder, minutes_ago)
        assert {last(here) for here in folders} == {newest.id}
    session(repository(code / "shop/vendor/lib", {"a": ""}), 5)
    assert last(code / "shop") == newest.id


def test_outside_git_last_looks_in_the_parents_and_a_home_in_git_is_no_project(home, last):
    git(home, "init", "--template=")
    for name in ("notes/deep", "other"):
        (home / name).mkdir(parents=True)
    notes, _ = session(home / "notes", 10), session(home / "other", 5)
    session(home, 1)
    assert last(home / "notes/deep") == notes.id


@pytest.mark.parametrize(
    "command",
    [
        "pack last -o -",
        "resume last --to pi --no-launch",
        "resume last --to pi --dry-run",
        "resume last last --to pi --no-launch",
        "show last",
        "edits last --otlp",
        "dismiss last",
        "snooze last",
    ],
)
def test_in_a_script_last_never_leaves_the_project(code, segue, monkeypatch, home, command):
    monkeypatch.chdir(code / "shop")
    told = segue.error(*command.split())
    assert ("No session belongs to" in told, "blog" in told, (home / ".pi").exists()) == (True, False, False)


def test_in_the_api_last_never_leaves_the_project(code, monkeypatch):
    monkeypatch.chdir(code / "shop")
    for call in (api.read_session, api.hand_off):
        with pytest.raises(api.SegueError, match="No session belongs to"):
            call("last")


def test_last_follows_a_rename_and_moves_no_other_project(code, segue, monkeypatch):
    (renamed := code / "mobile-app").mkdir()
    monkeypatch.chdir(renamed)
    resume = ["resume", "last", "--cwd", ".", "--to", "pi", "--no-launch"]
    assert "no project has moved" in segue.error(*resume)
    mobile = session(code / "mobile", 30)
    session(code / "mobile/ios", 20), session("/gone/elsewhere", 10)
    assert "No session belongs to" in segue.error(*resume)  # that it moved here is only a guess
    monkeypatch.setattr("tray.cli.working.can_ask", lambda: True)
    for flag in ("--yes", "--json"):
        assert "No session belongs to" in segue.error(*resume, flag)
    with Core(os.environ) as core:
        assert core.find("last", moving_to=".", agrees=lambda _: True).key == mobile.key
    placed = segue.place(mobile.key, "pi", "--cwd", ".")
    assert (placed["source"], placed["cwd"]) == (mobile.key, str(renamed))
    session(code / "tablet", 5)
    assert "cannot tell which project moved here" in segue.error(*resume)


def test_last_is_not_taken_from_one_project_into_another(code, segue, monkeypatch, home):
    shop = session(code / "shop", 10)
    monkeypatch.chdir(code / "shop")
    assert "is another project" in segue.error(
        "resume", "last", "--cwd", code / "blog", "--to", "pi", "--no-launch"
    )
    assert segue.place("last", "pi", "--cwd", code / "shop-fix")["source"] == shop.key
    monkeypatch.chdir(home)
    assert segue.place("last", "pi", "--cwd", code / "shop")["source"] == shop.key


def test_the_list_has_one_row_for_a_task_and_fits_80_columns(code, segue):
    original = session(code / "shop-fix/src", 10, "Make the cart round its totals, in every currency. " * 3)
    placed = segue.place(original.key, "claude")
    continued(placed).prompt(marks.FIRST_PROMPT).reply()
    session(code / "a-project-with-a-long-name-that-is-gone", 5, "直す " * 50)
    lines = segue("list").stdout.splitlines()
    assert max(len(line) + line.count("直") + line.count("す") for line in lines) <= 80
    (at,) = [number for number, line in enumerate(lines) if "finished" in line]
    assert (placed["id"][:8] in lines[at], " shop " in lines[at]) == (True, True)
    assert lines[at + 1].endswith("in worktree shop-fix · from claude")
    assert (sum("(gone)" in line for line in lines), original.id[:8] in "".join(lines)) == (1, False)
    assert original.id[:8] in segue("list", "--all").stdout
    assert len(segue.json("list")) == 4


def stand_in(lab, name):
    (lab.bin / name).write_text(f'#!/bin/sh\necho "{name} has started"\n')
    (lab.bin / name).chmod(0o700)


def at_the_terminal(lab, *words):
    return lab.terminal(["sh", "-c", f"segue {' '.join(words)}; echo exit $?; cat"], size=(80, 40))


def answer(terminal, question, key):
    terminal.wait_for(question)
    terminal.keys(key, "Enter")


@pytest.mark.parametrize(("key", "status"), [("y", 0), ("", 1)])
def test_on_a_terminal_another_projects_session_is_shown_and_needs_a_yes(lab, key, status):
    session("/srv/blog", 0, "Delete the drafts.")
    terminal = at_the_terminal(lab, "pack", "last", "--no-work", "-o", "task.segue")
    screen = terminal.wait_for("Use that session?")
    assert ("Delete the drafts." in screen, "/srv/blog" in screen) == (True, True)
    terminal.keys(*key, "Enter")
    terminal.wait_for(f"exit {status}")
    assert (lab.project / "task.segue").exists() == (not status)


def test_on_a_terminal_the_newest_session_of_the_task_is_offered(lab, segue):
    stand_in(lab, "pi")
    original = Transcript(lab.project).prompt().call()
    successor = continued(segue.place(original.key, "claude")).prompt(marks.FIRST_PROMPT).reply()
    terminal = at_the_terminal(lab, "resume", original.key, "--to", "pi")
    answer(terminal, "Continue from there", "y")
    assert "Warning" not in terminal.wait_for("pi has started")
    assert len(segue.json("show", successor.key)["handed_to"]) == 1


@pytest.mark.parametrize("stop", ["y", "n"])
def test_on_a_terminal_a_warning_is_a_question_with_the_offer_to_stop_the_source(lab, stop):
    stand_in(lab, "pi")
    agent = lab.spawn(["sleep", "600"])
    start = lab.run(["cut", "-d", " ", "-f22", f"/proc/{agent.pid}/stat"]).stdout.strip()
    source = Transcript(lab.project).prompt().limit().owned_by(agent.pid, "idle", start)
    terminal = at_the_terminal(lab, "resume", source.key, "--to", "pi")
    answer(terminal, "Stop that Claude Code first?", stop)
    if stop == "y":
        terminal.wait_for("pi has started")
        assert agent.wait() == -signal.SIGTERM
        return
    answer(terminal, "in pi?", "n")
    assert "has started" not in terminal.wait_for("exit 1")
    assert not (lab.home / ".pi").exists()
    screen = at_the_terminal(lab, "resume", source.key, "--to", "pi", "--yes").wait_for("pi has started")
    assert ("may wake by itself" in screen, agent.poll()) == (True, None)
    assert max(map(len, screen.splitlines())) <= 80
