"""The real `segue` on Windows CPython, under Wine."""

import json

import pytest

from converters import marks
from tests.desktop.screen import PATIENCE
from tests.lab import wait_until

from .person import AGENT
from .sessions import Claude

pytestmark = pytest.mark.desktop

RUN_KEY = r"HKCU\Software\Microsoft\Windows\CurrentVersion\Run"


def test_list_a_handoff_the_run_key_and_a_click_on_the_menu(lab, windows):
    def segue(*args):
        return json.loads(windows.run(["segue", *args, "--json"], check=True).stdout)

    def run_key():
        return lab.run(["wine", "reg", "query", RUN_KEY], env=windows.env).stdout

    project, starts = windows.path(lab.project), lab.scratch / "starts.jsonl"
    command = [windows.path(windows.python), windows.path(AGENT), windows.path(starts), "codex"]
    settings = windows.home / "AppData/Local/segue/settings.toml"
    settings.parent.mkdir(parents=True)
    settings.write_text(f"[agents.codex]\ncommand = {json.dumps(command)}\n", encoding="utf-8")
    older = Claude(windows.home / ".claude", project).overload()

    (listed,) = segue("list")
    assert (listed["id"], listed["cwd"], listed["reason"]) == (older.id, project, "overloaded")
    handoff = segue("resume", older.id, "--to", "codex", "--no-launch")
    (placed,) = windows.home.glob(".codex/sessions/*/*/*/*.jsonl")
    assert (handoff["id"], handoff["cwd"]) == (placed.stem[-36:], project)
    (warning,) = handoff["warnings"]
    assert "cannot take this back. git is not on the PATH" in warning  # Wine has none
    assert "Fix the parser" in placed.read_text(encoding="utf-8")

    tray = windows.spawn(["segue"])
    windows.desktop.wait_for_icon("calm")
    Claude(windows.home / ".claude", project, "Rename the cart").hit_limit()
    windows.desktop.wait_for_icon("attention")
    windows.click_menu("Resume in Codex")
    start = json.loads(wait_until(lambda: starts.exists() and starts.read_bytes(), PATIENCE, tray.describe))
    (newer,) = set(windows.home.glob(".codex/sessions/*/*/*/*.jsonl")) - {placed}
    assert (start["cwd"], start["argv"]) == (project, ["resume", newer.stem[-36:], "--", marks.FIRST_PROMPT])
    assert "Rename the cart" in newer.read_text(encoding="utf-8")

    assert "Segue" not in run_key()
    assert segue("autostart", "on")["enabled"]
    assert "Segue" in run_key()
    assert not segue("autostart", "off")["enabled"]
    assert "Segue" not in run_key()

    windows.click_menu("Quit")
    assert tray.wait(PATIENCE) == 0
    assert "Traceback" not in tray.stderr
