"""The real Gemini CLI, sealed off, against the scripted model."""

import sys
import time

import pytest

from converters import marks, pipeline
from converters.agents.gemini import AGENT
from tests import building, handoffs
from tests.lab import ANSWER, Call, Step, wait_until
from tests.lab.drivers.gemini import DRIVER

pytestmark = pytest.mark.agents

OWNERS = """
import os
from converters.agents.gemini import AGENT
glances = [(ref, AGENT.probe(ref)) for ref in AGENT.sessions(AGENT.stores(os.environ)[0], "")]
print(*[(found := AGENT.owner(*pair)) and found.sole for pair in glances if pair[1].ending != "empty"])
"""


def owners(lab):
    """For each conversation: None with no owner, and otherwise whether it is proven."""
    return lab.run([sys.executable, "-c", OWNERS], check=True).stdout.strip()


def test_a_placed_session_opens_and_waits_then_sends_its_whole_history(lab):
    ref = handoffs.deliver(building.awkward(lab.project), handoffs.lab_store(lab, "gemini")).ref
    terminal = lab.terminal(["gemini", *handoffs.resuming(ref, marks.FIRST_PROMPT).args], size=(160, 400))
    for words in ("Codeword marmalade", "listing-42", DRIVER.ready):
        terminal.wait_for(words)
    assert (lab.heard, AGENT.probe(ref).ending, owners(lab)) == ([], "ready", "True")
    terminal.submit("Carry on, please.")
    terminal.wait_for(ANSWER)
    heard = lab.first_request("gemini")
    handoffs.assert_heard_awkward(heard)
    assert "/not-a-command" in heard.text
    assert "gemini-2.5-pro" in terminal.screen()
    wait_until(lambda: AGENT.probe(ref).ending == "finished")
    session = pipeline.read(ref, AGENT)
    assert (session.last_prompt, session.losses) == ("Carry on, please.", ())
    assert handoffs.AWKWARD_TITLE in lab.run(["gemini", "--list-sessions"], check=True).stdout


def test_a_seeded_session_can_read_its_brief(lab):
    store = handoffs.lab_store(lab, "gemini")
    (folder := lab.home / "my briefs").mkdir(mode=0o700)
    (brief := folder / "brief.md").write_text("The codeword is quince.")
    prompt = marks.SEED_PROMPT.format(brief=brief)
    lab.play("gemini", [Step(calls=(Call("read", {"path": str(brief)}),)), Step(text="Understood.")])
    lab.terminal(["gemini", *handoffs.starting(store, prompt, folder).args]).wait_for("Understood.")
    assert prompt in lab.heard[0].text
    assert "quince" in lab.heard[1].of("result")[0].text


def test_the_owner_is_found_during_a_command_and_gone_after_a_kill(lab):
    process = lab.start("gemini", "killed-mid-tool")
    assert owners(lab) == "False"
    process.kill()
    assert owners(lab) == "None"
    time.sleep(3)  # a process's start is known only to a second or two
    lab.interface("gemini")
    assert owners(lab) == "None", "a later run in the same folder is not its owner"


def test_a_headless_limit_on_a_first_request_is_known_though_gemini_erased_it(lab):
    store = handoffs.lab_store(lab, "gemini")
    lab.play("gemini", [Step(fail="usage-limit")])
    assert lab.run(DRIVER.start("Tidy the imports.")).returncode
    (ref,) = AGENT.sessions(store, "")
    glance = AGENT.probe(ref)
    assert (glance.reason, glance.resets_at) == ("usage-limit", glance.updated_at + 9000)
    assert pipeline.read(ref, AGENT).last_prompt == "Tidy the imports."
