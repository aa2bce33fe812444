"""The real Copilot CLI, sealed off, against the scripted model."""

import sys

import pytest
from msgspec.structs import replace

from converters import marks
from converters.agents.copilot import AGENT
from tests import building, handoffs
from tests.lab import ANSWER, Call, Step, wait_until
from tests.lab.drivers.common import MODEL

pytestmark = pytest.mark.agents

OWNER = """
import os
from converters.agents.copilot import AGENT
(ref,) = AGENT.sessions(AGENT.stores(os.environ)[0], "")
found = AGENT.owner(ref, AGENT.probe(ref))
print(found and ("sole" if found.sole else "plausible"), end="")
"""


def owner(lab):
    return lab.run([sys.executable, "-c", OWNER], check=True).stdout


@pytest.mark.parametrize("route", ["import", "files"])
def test_a_placed_session_opens_with_its_history_and_the_users_model(lab, route):
    store = handoffs.lab_store(lab, "copilot")
    store = store if route == "import" else replace(store, command=("no-such-program",))
    ref = handoffs.deliver(building.awkward(lab.project), store).ref
    assert ('"producer":"segue"' in ref.path.read_text()) == (route == "files")
    terminal = lab.terminal(["copilot", *handoffs.resuming(ref, marks.FIRST_PROMPT).args], size=(160, 300))
    assert "Codeword marmalade" in terminal.wait_for(ANSWER)
    heard = lab.first_request("copilot")
    handoffs.assert_heard_awkward(heard)
    assert heard.body["model"] == MODEL
    assert marks.FIRST_PROMPT in heard.of("text", "user")[-1].text
    wait_until(lambda: AGENT.probe(ref).ending == "finished")
    assert owner(lab) == "sole"
    terminal.close()
    handoffs.deliver(building.session(building.user("Hi"), cwd=lab.project, title="Another"), store)
    picker = lab.terminal(["copilot", "--resume"])  # given one session, it would open that without asking
    picker.wait_for("From Alien: Another")
    picker.wait_for(handoffs.AWKWARD_TITLE)


def test_the_import_takes_a_title_with_quotes_and_wide_characters(lab):
    source = building.session(building.user("Hi"), cwd=lab.project, title='Say "it\'s": ' + "🙂 " * 60)
    ref = handoffs.deliver(source, handoffs.lab_store(lab, "copilot")).ref
    assert AGENT.probe(ref).title.startswith("From Alien: Say 'it's': 🙂")


def test_a_seeded_session_can_read_its_brief(lab):
    store = handoffs.lab_store(lab, "copilot")
    (brief := lab.home / "briefs/brief.md").parent.mkdir()
    brief.write_text("The codeword is quince.")
    prompt = marks.SEED_PROMPT.format(brief=brief)
    lab.play("copilot", [Step(calls=(Call("read", {"path": str(brief)}),)), Step(text="Understood.")])
    terminal = lab.terminal(["copilot", *handoffs.starting(store, prompt, brief.parent).args])
    terminal.wait_for("Do you want to")
    (ref,) = AGENT.sessions(store, "")
    wait_until(lambda: AGENT.probe(ref).ending == "waiting")
    terminal.keys("Enter")
    terminal.wait_for("Understood.")
    assert prompt in lab.heard[0].text
    assert "quince" in lab.heard[1].of("result")[0].text


def test_the_owner_is_proven_during_a_command_and_gone_after_a_kill(lab):
    process = lab.start("copilot", "killed-mid-tool")
    assert owner(lab) == "sole"
    process.kill()
    assert owner(lab) == "None"
