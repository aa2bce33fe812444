"""The real pi, sealed off, against the scripted model."""

import json
import sys

import pytest

from converters import marks
from converters.agents.pi import AGENT
from tests import building, handoffs
from tests.lab import ANSWER, Call, Step, wait_until
from tests.lab.drivers.common import MODEL, write_json

pytestmark = pytest.mark.agents

OWNERS = """
import json, os
from converters.agents.pi import AGENT
refs = AGENT.sessions(AGENT.stores(os.environ)[0], "")
print(json.dumps([(found := AGENT.owner(ref, AGENT.probe(ref))) and found.sole for ref in refs]))
"""


def proven_owners(lab):
    """For each session: None with no owner, and otherwise whether it is proven."""
    return json.loads(lab.run([sys.executable, "-c", OWNERS], check=True).stdout)


def test_a_placed_session_opens_with_its_history_and_the_users_model(lab):
    ref = handoffs.deliver(building.awkward(lab.project), handoffs.lab_store(lab, "pi")).ref
    terminal = lab.terminal(["pi", *handoffs.resuming(ref, marks.FIRST_PROMPT).args], size=(160, 400))
    screen = terminal.wait_for(ANSWER)
    heard = lab.first_request("pi")
    handoffs.assert_heard_awkward(heard)
    assert heard.body["model"] == MODEL
    assert heard.of("text", "user")[-1].text == marks.FIRST_PROMPT
    assert "Codeword marmalade" in screen
    assert "listing-42" in screen
    wait_until(lambda: AGENT.probe(ref).ending == "finished")
    lab.terminal(["pi", "--resume"]).wait_for(handoffs.AWKWARD_TITLE)


def test_the_picker_lists_a_placement_in_the_folder_that_a_setting_names(lab):
    store = handoffs.lab_store(lab, "pi")
    settings = store.root / "settings.json"
    write_json(settings, json.loads(settings.read_text()) | {"sessionDir": "chats"})
    ref = handoffs.deliver(building.awkward(lab.project), store).ref
    assert ref.path.parent == lab.project / "chats"
    lab.terminal(["pi", "--resume"]).wait_for(handoffs.AWKWARD_TITLE)


def test_a_seeded_session_can_read_its_brief(lab):
    store = handoffs.lab_store(lab, "pi")
    (brief := lab.home / "brief.md").write_text("The codeword is quince.")
    prompt = marks.SEED_PROMPT.format(brief=brief)
    lab.play("pi", [Step(calls=(Call("read", {"path": str(brief)}),)), Step(text="Understood.")])
    lab.terminal(["pi", *handoffs.starting(store, prompt, brief.parent).args]).wait_for("Understood.")
    assert prompt in lab.heard[0].text
    assert "quince" in lab.heard[1].of("result")[0].text


def test_the_owner_is_proven_during_a_command_and_gone_after_a_kill(lab):
    process = lab.start("pi", "killed-mid-tool")
    assert proven_owners(lab) == [True]
    process.kill()
    assert proven_owners(lab) == [None]


def test_a_pi_started_in_another_folder_still_owns_its_session(lab):
    ref = handoffs.deliver(building.awkward(lab.project), handoffs.lab_store(lab, "pi")).ref
    lab.play("pi", [Step(hang=True)])
    lab.terminal(["pi", *handoffs.resuming(ref, marks.FIRST_PROMPT).args], cwd=lab.home)
    lab.first_request("pi")
    assert proven_owners(lab) == [False]
