import os
import time
from queue import SimpleQueue
from threading import Event

from tests import usage
from tests.cli.test_choosing import stand_in
from tests.terms import terms
from tests.transcripts import Transcript
from tray.cli import picker_model
from tray.cli.picker_model import Picker
from watcher.core import Core


def opened(lab, *words):
    return lab.terminal(["sh", "-c", f"segue resume {' '.join(words)}; echo exit $?; cat"], size=(80, 24))


def test_a_session_is_found_previewed_and_handed_to_the_chosen_agent(lab, segue):
    stand_in(lab, "pi")
    stand_in(lab, "codex")
    usage.rollout((38, 300, time.time() + 3600), cwd=lab.project)
    wanted = (
        Transcript(lab.project, clock=lambda: time.time() - 30 * 86400).prompt("Stew the quince 世界.").call()
    )
    Transcript(lab.project).prompt("Paint the shed.").limit()
    terminal = opened(lab)
    assert "> Paint the shed." in terminal.wait_for("1 of 3")
    terminal.type("quin")
    terminal.keys("Enter")  # before the search has answered
    screen = terminal.wait_for("Continue it in:")
    assert ("Paint" in screen.partition("│")[0], "62% left" in screen, "Stew the quince" in screen) == (
        False,
        True,
        True,
    )
    terminal.keys("Down")
    terminal.wait_for("│ To pi (no usage figure)")
    terminal.wait_for("Claude Code")  # the handshake names its source
    assert lab.sessions("pi") == []
    terminal.keys("Enter")
    assert "Handed to pi: “Stew the quince 世界.”" in terminal.wait_for("pi has started")
    assert segue.json("search", "quince")[0]["handed_from"] == wanted.key


def test_leaving_hands_nothing_off(lab):
    stand_in(lab, "pi")
    Transcript(lab.project).prompt("Stew the quince.").limit()
    terminal = opened(lab, "--to", "pi")
    terminal.wait_for("You are taking over")
    terminal.keys("Enter")
    terminal.wait_for("> pi")
    terminal.keys("Escape")
    terminal.wait_for("Esc quit")
    terminal.type("damson")
    terminal.wait_for("No session holds")
    terminal.keys("Enter", "Enter", "Escape")
    terminal.wait_for("exit 0")
    assert lab.sessions("pi") == []


def test_a_stuck_handshake_holds_up_no_search_and_enter_waits_for_the_words_typed(project, monkeypatch):
    wanted = Transcript(project).prompt("Stew the quince.").reply()
    Transcript(project).prompt("Paint the shed.").limit()
    released, changes, plan = Event(), SimpleQueue(), picker_model.plan
    monkeypatch.setattr(picker_model, "plan", lambda *args: released.wait() and plan(*args))
    with Core(dict(os.environ)) as core:
        picker = Picker(core, terms(to="pi"), changes.put)
    picker.search("quince")
    assert (picker.enter(), picker.enter(), picker.choosing_target) == (None, None, False)
    changes.get(timeout=60)()
    assert (picker.session.key, picker.choosing_target, picker.handshake) == (wanted.key, True, None)
    released.set()
    while picker.handshake is None:
        changes.get(timeout=60)()
    assert "Stew the quince." in picker.handshake
    assert picker.enter() == (picker.session, "pi")


def test_with_no_terminal_it_is_misuse_and_with_no_session_an_error(lab, segue):
    assert "SESSION" in segue("resume", status=2).stderr
    assert "SESSION" in opened(lab, "--json").wait_for("exit 2")
    assert "There is no session to resume" in opened(lab).wait_for("exit 1")
