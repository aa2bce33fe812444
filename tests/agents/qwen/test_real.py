"""The real Qwen Code, sealed off, against the scripted model."""

import json
import signal
import sys

import pytest

from converters import marks
from converters.agents.qwen import AGENT
from tests import building, handoffs
from tests.lab import ANSWER, Call, Step, wait_until
from tests.lab.drivers.common import MODEL

pytestmark = pytest.mark.agents

OWNER = """
import os, msgspec
from converters.agents.qwen import AGENT
(ref,) = AGENT.sessions(AGENT.stores(os.environ)[0], "")
print(msgspec.json.encode(AGENT.owner(ref, AGENT.probe(ref))).decode())
"""


def owner(lab):
    return json.loads(lab.run([sys.executable, "-c", OWNER], check=True).stdout)


def test_a_placed_session_opens_with_its_history_and_has_a_proven_owner(lab):
    ref = handoffs.deliver(building.awkward(lab.project), handoffs.lab_store(lab, "qwen")).ref
    terminal = lab.terminal(["qwen", *handoffs.resuming(ref, marks.FIRST_PROMPT).args], size=(160, 400))
    for words in (ANSWER, "Codeword marmalade", "listing-42"):
        terminal.wait_for(words)
    heard = lab.first_request("qwen")
    handoffs.assert_heard_awkward(heard)
    assert heard.body["model"] == MODEL
    assert marks.FIRST_PROMPT in heard.of("text", "user")[-1].text
    wait_until(lambda: AGENT.probe(ref).ending == "finished")

    found = owner(lab)
    assert found["sole"]
    lab.run(["sh", "-c", f"kill -{signal.SIGKILL:d} {found['pid']}"], check=True)
    wait_until(lambda: not terminal.running(), explain=terminal.screen)
    assert owner(lab) is None
    lab.terminal(["qwen", "--resume"]).wait_for(handoffs.AWKWARD_TITLE)


def test_a_seeded_session_can_read_its_brief(lab):
    store = handoffs.lab_store(lab, "qwen")
    (brief := lab.home / "brief.md").write_text("The codeword is quince.")
    prompt = marks.SEED_PROMPT.format(brief=brief)
    lab.play("qwen", [Step(calls=(Call("read", {"path": str(brief)}),)), Step(text="Understood.")])
    lab.terminal(["qwen", *handoffs.starting(store, prompt, brief.parent).args]).wait_for("Understood.")
    assert prompt in lab.heard[0].text
    assert "quince" in lab.heard[1].of("result")[0].text


def test_a_headless_owner_is_found_during_a_command_and_gone_after_a_kill(lab):
    process = lab.start("qwen", "killed-mid-tool")
    assert owner(lab)["sole"] is False
    process.kill()
    assert owner(lab) is None
