"""The real Cline, sealed off, against the scripted model."""

import json

import pytest

from tests import building, handoffs
from tests.lab import ANSWER, Call, Step, wait_until
from tests.lab.drivers.common import MODEL

pytestmark = pytest.mark.agents


def standing(lab):
    (session,) = json.loads(lab.segue("list", "--all", "--json", check=True).stdout)
    return session["reason"] or session["state"]


def test_a_placed_session_opens_through_the_hub_and_is_followed(lab):
    ref = handoffs.deliver(building.awkward(lab.project), handoffs.lab_store(lab, "cline")).ref
    del lab.env["CLINE_SESSION_BACKEND_MODE"]
    assert ref.id in lab.run(["cline", "history", "--json"], check=True).stdout
    lab.play("cline", [Step(text=ANSWER), Step(calls=(Call("shell", {"command": "touch on; sleep 300"}),))])
    terminal = lab.terminal(["cline", *handoffs.resuming(ref, None).args], size=(160, 300))
    assert "Codeword marmalade" in terminal.wait_for("listing-42")
    assert standing(lab) == "ready"
    terminal.submit("Go on")
    terminal.wait_for(ANSWER)
    heard = lab.first_request("cline")
    handoffs.assert_heard_awkward(heard)
    assert heard.body["model"] == MODEL
    wait_until(lambda: standing(lab) == "finished")

    terminal.submit("And the slow part")
    wait_until((lab.project / "on").exists, explain=terminal.screen)
    assert standing(lab) == "working"
    terminal.keys("Escape")
    wait_until(lambda: standing(lab) == "cancelled", 40, lambda: standing(lab))


def test_a_working_session_is_owned_and_a_killed_one_is_not(lab):
    process = lab.start("cline", "killed-mid-tool")
    assert standing(lab) == "working"
    process.kill()
    assert standing(lab) == "killed"
