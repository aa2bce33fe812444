"""The menu of a busy person, and the ways into a task."""

import json

import pytest

from tests.desktop.screen import PATIENCE
from tests.lab import wait_until

from . import sessions

pytestmark = pytest.mark.desktop

STOPPED = {"shop": "Round the totals to whole cents", "api": "Add paging to the orders list"}


def busy_day(lab, person):
    """Twelve sessions and five agents. Two tasks have stopped, and one waits."""
    person.install("pi", "gemini", "qwen")
    person.set("[notifications]\nwaiting_minutes = 0\n")
    sessions.codex(lab.home / ".codex", person.project("notes"), used=42)
    for name in "docs site game cli infra mail maps chat".split():
        person.claude(name, f"Tidy the {name} tests").finish()
    asking = person.claude("blog", "Add an RSS feed").ask()
    note = asking.root / f"sessions/{asking.keep_open(lab).pid}.json"
    note.write_text(json.dumps(json.loads(note.read_text()) | {"status": "waiting"}))
    person.start_segue()
    for name, prompt in STOPPED.items():
        person.claude(name, prompt).hit_limit()
    person.desktop.wait_for_entry("Resume all 2")


def test_each_task_that_needs_the_person_is_one_of_twelve_rows(lab, desktop, person):
    busy_day(lab, person)
    labels = desktop.labels()
    assert [label.split(" ")[0].strip() for label in labels] == (
        "api Resume shop Resume blog Resume Claude Autopilot: Last Recent Set Quit".split()
    )
    assert desktop.labels("blog ·")[0] == "Open in Claude Code"
    desktop.click_menu("Resume in Codex")
    assert person.wait_for_start()["cwd"] == str(person.project("api"))


def test_a_finished_task_opens_with_a_click_under_its_repositorys_name(lab, desktop, person):
    who = ["-c", "user.name=Dev", "-c", "user.email=dev@example.com"]
    for words in (["init"], [*who, "commit", "--allow-empty", "-m", "Start"], ["worktree", "add", "../fix"]):
        lab.run(["git", *words], cwd=person.project("shop"), check=True)
    session = person.claude("fix").finish()
    person.start_segue()
    desktop.wait_for_entry("Recent", "shop · Fix the parser", "Preview the handoff to Codex")
    desktop.click_menu("Recent", "shop · Fix the parser", "Open in Claude Code")
    assert person.wait_for_start()["argv"] == ["--resume", session.id]


def test_a_waiting_task_is_reached_from_its_notice(lab, desktop, person):
    person.set("[notifications]\nwaiting_minutes = 0\n")
    session = person.claude("blog").ask()
    lab.run(["tmux", "new-session", "-d", "sleep 600"], check=True)
    pid = lab.run(["tmux", "display-message", "-p", "#{pane_pid}"]).stdout.strip()
    started = lab.run(["cat", f"/proc/{pid}/stat"], check=True).stdout.split()[21]
    note = {"pid": int(pid), "sessionId": session.id, "procStart": started, "status": "waiting"}
    (session.root / f"sessions/{pid}.json").write_text(json.dumps(note))
    person.start_segue()
    desktop.click_button("Open in Claude Code", desktop.wait_for_notification("waiting for you"))
    wait_until(lambda: lab.run(["tmux", "list-clients"]).stdout, PATIENCE, person.describe)
    assert person.starts() == []
