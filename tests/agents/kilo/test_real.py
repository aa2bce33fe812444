"""The real Kilo, sealed off, against the scripted model."""

import pytest

from converters.agents.kilo import AGENT
from tests import building, handoffs
from tests.lab import ANSWER, wait_until
from tests.lab.drivers.common import MODEL

pytestmark = pytest.mark.agents


def test_a_placed_session_opens_with_its_history_and_uses_the_users_model(lab):
    ref = handoffs.deliver(building.awkward(lab.project), handoffs.lab_store(lab, "kilo")).ref
    terminal = lab.terminal(["kilo", *handoffs.resuming(ref, None).args], size=(160, 300))
    assert "Codeword marmalade" in terminal.wait_for("listing-42")
    terminal.submit("Go on")
    terminal.wait_for(ANSWER)
    heard = lab.first_request("kilo")
    handoffs.assert_heard_awkward(heard)
    assert heard.body["model"] == MODEL
    wait_until(lambda: AGENT.probe(ref).ending == "finished")
