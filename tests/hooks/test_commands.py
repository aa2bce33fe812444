"""`connect` and `disconnect` as a person meets them, with stand-ins for the agents' programs."""

import os

import pytest
from click.testing import CliRunner

from tests.app.person import Person
from tests.app.sessions import Claude
from tests.cli.conftest import Segue
from tests.hooks.conftest import snapshot
from tests.lab import wait_until
from tests.lab.drivers.common import write
from tray.cli import connect
from tray.cli.root import cli
from tray.desktop import desktop_entry
from tray.ui.app import WELCOMED
from watcher.home import paths
from watcher.home.records import Records, Remembered


@pytest.fixture
def segue(tmp_path, monkeypatch):
    for name in ("claude", "codex", "pi", "opencode"):
        write(tmp_path / name, "#!/bin/sh\n")
        (tmp_path / name).chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    return Segue()


def states(segue, *agents):
    return {row["agent"]: row["state"] for row in segue.json("connect", *agents, "--dry-run")}


def hooks_check(segue):
    return next(check for check in segue.json("doctor")["checks"] if check["name"] == "hooks")


def test_costs_are_said_before_the_questions_and_only_what_is_agreed_is_installed(segue, home, monkeypatch):
    monkeypatch.setattr(connect, "can_ask", lambda: True)
    said = CliRunner().invoke(cli, ["connect"], input="\ny\n\n").output
    before, _, after = said.partition("Connect Claude Code and pi?")
    assert "Hooks need review" in before
    assert "80 seconds" in before
    assert "One step is left for Codex" in after
    assert states(segue) == {
        "claude": "connected",
        "codex": "pending",
        "pi": "connected",
        "opencode": "disconnected",
    }
    assert not (home / ".config/opencode").exists()
    check = hooks_check(segue)
    assert (check["status"], "Start Codex" in check["advice"], "opencode" in check["advice"]) == (
        "fault",
        True,
        True,
    )


def test_nothing_is_installed_unasked_and_disconnect_takes_all_back(segue, home):
    before = snapshot(home)
    segue("connect", "--dry-run")
    assert not paths.hooks_folder().exists()
    assert snapshot(home) == before
    assert "Hooks need review" in segue("connect", "--json").stderr
    assert segue("disconnect").stdout.count("Disconnected") == 4
    assert snapshot(home) == before
    assert segue("disconnect").stdout == "Nothing was connected.\n"
    assert "segue connect" in hooks_check(segue)["advice"]
    assert set(states(segue).values()) == {"disconnected"}


def test_an_agents_name_stands_for_all_of_its_accounts(segue):
    write(paths.settings_file(), '[stores."claude@work"]\npath = "~/work"\n')
    segue("connect", "claude")
    assert states(segue, "claude") == {"claude": "connected", "claude@work": "connected"}
    assert segue.json("disconnect", "claude@work") == [{"agent": "claude@work", "removed": True, "notes": []}]
    assert states(segue, "claude") == {"claude": "connected", "claude@work": "disconnected"}


def test_bad_names_say_what_to_do_and_one_failure_holds_no_other_up(segue, home):
    assert "Choose from" in segue.error("connect", "pi", "nobody")
    assert "not on the PATH" in segue.error("connect", "gemini")
    assert snapshot(home) == {}
    write(home / ".codex/hooks.json", "{ broken")
    assert "hooks.json" in segue("connect", "codex", "pi", status=1).stderr
    assert states(segue, "codex", "pi") == {"codex": "disconnected", "pi": "connected"}


@pytest.mark.desktop
def test_the_tray_offers_once_and_the_menu_connects_after_its_notice(lab, desktop):
    person, file = Person(lab, desktop), lab.home / ".codex/hooks.json"
    person.install("codex")
    person.set(f'terminal = "{person.install_recording_terminal()}"\n')
    Records().remember(Remembered(shown={WELCOMED: 1}))
    person.start_segue()
    offer = desktop.wait_for_notification("Connect Segue")
    desktop.click_button("Connect…")
    assert "Hooks need review" in " ".join(person.wait_for_screen("Connect Codex?").split())
    assert not file.exists()

    desktop.wait_for_entry("Set up", "Connect agents", "Codex: not connected", "no drop-in folder")
    desktop.click_menu("Set up", "Connect agents", "Codex: not connected", "Connect Codex")
    step = desktop.wait_for_notification("One step is left")
    assert file.exists()
    person.quit_segue()
    person.start_segue()
    desktop.click_menu("Set up", "Connect agents", "Codex: one step is left", "Disconnect Codex")
    done = desktop.wait_for_notification("is disconnected")
    wait_until(lambda: not file.exists())
    assert person.told() == [offer.title, step.title, done.title]
    person.assert_no_fault()


def test_uninstall_takes_back_all_that_was_installed_and_leaves_the_sessions(segue, home):
    def others_files():
        ours = paths.own_folders()
        found = [path for path in home.rglob("*") if not any(map(path.is_relative_to, ours))]
        return {path: path.read_bytes() for path in found if path.is_file()}

    session = Claude(home / ".claude", home).finish()
    write(home / ".claude/settings.json", '{"model": "opus"}')
    before = others_files()
    segue("connect", "--yes")
    segue("autostart", "on")
    desktop_entry.install()

    outcome = segue.json("uninstall")
    assert outcome["removed"][:3] == ["the start at login", "the desktop entry", "the hook in Claude Code"]
    assert (len(outcome["removed"]), outcome["notes"]) == (6, [])
    assert session.path in before
    assert others_files() == before
    assert segue("uninstall").stdout.startswith("There was nothing to remove.")


def test_uninstall_tells_of_a_hook_that_it_cannot_find(segue, home, monkeypatch):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(home / "elsewhere"))
    segue("connect", "claude", "--yes")
    monkeypatch.delenv("CLAUDE_CONFIG_DIR")
    assert "A hook is left" in segue.json("uninstall")["notes"][0]
