"""The real oh-my-pi, sealed off, against the scripted model."""

import json
import re

import pytest

from converters import ir, marks, pipeline, walk
from converters.agents.omp import AGENT
from tests import building, handoffs
from tests.lab import ANSWER, Call, Step, wait_until
from tests.lab.drivers.common import MODEL

pytestmark = pytest.mark.agents


def test_a_placed_session_opens_with_its_history_and_is_in_the_picker(lab):
    (project := lab.home / "work/app").mkdir(parents=True)
    ref = handoffs.deliver(building.awkward(project), handoffs.lab_store(lab, "omp")).ref
    terminal = lab.terminal(
        ["omp", *handoffs.resuming(ref, marks.FIRST_PROMPT).args], project, size=(160, 400)
    )
    screen = terminal.wait_for(ANSWER)
    heard = lab.first_request("omp")
    handoffs.assert_heard_awkward(heard)
    assert heard.body["model"] == MODEL
    assert heard.of("text", "user")[-1].text == marks.FIRST_PROMPT
    assert ("Codeword marmalade" in screen, "listing-42" in screen) == (True, True)
    wait_until(lambda: AGENT.probe(ref).ending == "finished")
    assert len(pipeline.read(ref, AGENT).losses) == 0
    lab.terminal(["omp", "--resume"], project).wait_for(handoffs.AWKWARD_TITLE)


def test_an_edit_by_line_number_and_the_todos_are_read_from_their_results(lab):
    (file := lab.project / "a.py").write_text("one\ntwo\nthree\n")
    usual = {"PI_EDIT_VARIANT": "hashline"}
    lab.play("omp", [Step(calls=(Call("read", {"path": "a.py"}),)), Step(text=ANSWER)])
    lab.run(["omp", "-p", "Look."], env=usual, check=True)
    section = re.search(r"\[.+#\w{4}\]", lab.heard[-1].of("result")[0].text)[0]
    patch = f"*** Begin Patch\n{section}\nPUT 2.=2:\n+TWO\nPUT >$:\n+four\n*** End Patch"
    todos = [{"op": "init", "items": ["Edit"]}, {"op": "done", "task": "Edit"}]
    edit = Call("edit", {"input": patch})

    lab.play(
        "omp", [*(Step(calls=(c,)) for c in (edit, *(Call("todo", t) for t in todos))), Step(text=ANSWER)]
    )
    lab.run(["omp", "--continue", "-p", "Change it."], env=usual, check=True)
    assert file.read_text() == "one\nTWO\nthree\nfour\n"
    (ref,) = AGENT.sessions(handoffs.lab_store(lab, "omp"), "")
    session = pipeline.read(ref, AGENT)
    (change,) = next(
        call.action.changes for call, _ in walk.exchanges(session.messages) if call.name == "edit"
    )
    assert (change.path, change.hunks) == (
        str(file),
        (ir.Hunk("two", "TWO"), ir.Hunk("three", "three\nfour")),
    )
    assert walk.plan(session) == (ir.Task("Edit", "completed"),)


def test_a_working_session_is_owned_and_a_killed_one_is_not(lab):
    def listed():
        (session,) = json.loads(lab.segue("list", "--all", "--json", check=True).stdout)
        return session["reason"] or session["state"]

    process = lab.start("omp", "killed-mid-tool")
    assert listed() == "working"
    process.kill()
    assert listed() == "killed"
