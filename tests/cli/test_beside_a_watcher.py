"""A look-up prints the same, whether a watcher does the work or the command itself."""

import json
import signal
import sys
from pathlib import Path

import pytest

from tests.lab import wait_until
from tests.transcripts import Transcript
from watcher.home import paths, questions

FORMS = (
    ["list"],
    ["list", "--json"],
    ["search", "billing"],
    ["search", "billing", "--json"],
    ["search", "damson"],
    ["status", "--line"],
)
ALONE = {"PYTHONPATH": "/nowhere"}  # which no watcher here shares


def look_up(lab, *words, env=None, cwd=None):
    """Its output and warnings, and whether a watcher did the work."""
    done = lab.run([sys.executable, "-Ximporttime", lab.bin / "segue", *words], env=env, cwd=cwd, check=True)
    warnings = [line for line in done.stderr.splitlines() if not line.startswith("import time:")]
    return (done.stdout, warnings), "msgspec" not in done.stderr


def same(lab, *words, answered=True, env=None, cwd=None):
    def attempt():
        alone, by_watcher = look_up(lab, *words, env=(env or {}) | ALONE, cwd=cwd)
        assert not by_watcher
        shown, by_watcher = look_up(lab, *words, env=env, cwd=cwd)
        assert shown == alone
        return by_watcher == answered and [shown[0]]  # on a busy machine a command may give up

    return wait_until(attempt)[0]


def session(lab, root=".claude"):
    return Transcript(lab.project, root=lab.home / root).prompt("Port billing, café.")


def sign(lab):
    return lab.home / ".local/state/segue/questions" / questions.SIGN


@pytest.fixture
def watcher(lab):
    session(lab).reply()
    Transcript(lab.project, root=lab.home / ".claude").prompt("Mend billing.").call().result().limit()
    process = lab.spawn(["segue", "watch"])
    wait_until(sign(lab).exists)
    return process


def test_the_questions_lie_with_the_rest_of_the_state(monkeypatch, tmp_path):
    assert Path(questions.folder()).parent == paths.state_folder()
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path))
    assert Path(questions.folder()).parent == paths.state_folder()


def test_each_form_is_answered_and_only_a_search_makes_its_index(lab, watcher):
    assert "billing" in same(lab, "list", env={"COLUMNS": "130"})
    assert not (lab.home / ".cache/segue/search.sqlite").exists()
    assert not look_up(lab, "search", "billing")[1]
    for form in FORMS:
        same(lab, *form)
    assert list(sign(lab).parent.iterdir()) == [sign(lab)]
    watcher.signal(signal.SIGTERM)
    assert watcher.wait() == 0
    assert not sign(lab).exists()


def test_a_change_shows_at_once(lab, watcher):
    look_up(lab, "search", "billing")
    owner = lab.spawn(["sleep", "600"])
    start = lab.run(["cut", "-d", " ", "-f22", f"/proc/{owner.pid}/stat"]).stdout.strip()
    working = session(lab).owned_by(owner.pid, start=start).prompt("Add quinces.").call()

    def states():
        return [hit["state"] for hit in json.loads(look_up(lab, "search", "quinces", "--json")[0][0])]

    assert states() == ["working"]
    owner.kill()
    assert states() == ["interrupted"]
    working.path.unlink()
    assert states() == []


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGSTOP])
def test_a_watcher_that_cannot_answer_is_waited_for_once(lab, watcher, number):
    watcher.signal(number)
    new = session(lab).reply()
    assert new.id in same(lab, "list", "--json", answered=False)
    assert list(sign(lab).parent.iterdir()) == []
    for form in FORMS:
        same(lab, *form, answered=False)
    if number == signal.SIGSTOP:
        watcher.signal(signal.SIGCONT)
        assert new.id in same(lab, "list", "--json")


def test_the_commands_own_variables_and_settings_count(lab, watcher):
    other = session(lab, "other").reply()
    assert other.id not in same(lab, "list", "--json")
    assert other.id in same(lab, "list", "--json", env={"CLAUDE_CONFIG_DIR": lab.home / "other"})
    assert other.id in same(
        lab, "list", "--json", env={"CLAUDE_CONFIG_DIR": "other"}, cwd=lab.home, answered=False
    )
    same(lab, "status", "--line", env={"TZ": "Asia/Tokyo"}, answered=False)
    for folder, answered in (("elsewhere", False), (".config", True)):
        (settings := lab.home / folder / "segue/settings.toml").parent.mkdir(parents=True, exist_ok=True)
        settings.write_text('[stores."claude@work"]\npath = "~/other"\n')
        env = None if answered else {"XDG_CONFIG_HOME": lab.home / folder}
        assert other.id in same(lab, "list", "--json", env=env, answered=answered)
    settings.write_text("[unclosed")
    same(lab, "list", answered=False)  # its warning is the command's to give


def test_an_index_that_is_far_behind_is_left_to_the_command(lab, watcher):
    look_up(lab, "search", "billing")
    large = session(lab).call().result("plain words\n" * 900_000).reply("Quinces added.")
    (found, _), by_watcher = look_up(lab, "search", "quinces", "--json")
    assert large.id in found
    assert not by_watcher
    assert same(lab, "search", "quinces", "--json") == found


def test_a_terminal_gets_its_own_width_and_colours(lab, watcher):
    def screen(env):
        terminal = lab.terminal(["sh", "-c", "segue list; echo over; sleep 60"], env=env, size=(70, 20))
        terminal.wait_for("over")
        return terminal._tmux("capture-pane", "-p", "-e")

    assert screen(None) == screen(ALONE)
