"""The real Hermes, sealed off, against the scripted model."""

import shutil
import sys

import pytest
from msgspec.structs import replace

from converters import ir, marks, pipeline
from converters.agents.hermes import AGENT
from tests import building, handoffs
from tests.lab import ANSWER, Call, Step, wait_until
from tests.lab.drivers.common import MODEL

pytestmark = pytest.mark.agents

OWNER = """
import os
from converters.agents.hermes import AGENT
(ref,) = AGENT.sessions(AGENT.stores(os.environ)[0], "")
found = AGENT.owner(ref, AGENT.probe(ref))
print("none" if not found else "proven" if found.sole else "plausible")
"""


def ownership(lab):
    return lab.run([sys.executable, "-c", OWNER], check=True).stdout.strip()


def test_a_session_placed_in_a_profile_opens_with_its_history_and_the_users_model(lab):
    main = handoffs.lab_store(lab, "hermes")
    shutil.copytree(main.root, lab.scratch / "profile")
    (main.root / "profiles").mkdir()
    shutil.move(lab.scratch / "profile", main.root / "profiles/work")
    store = replace(AGENT.stores(lab.env)[1], command=main.command)
    source = building.awkward(lab.project)
    log = building.step(ir.Shell("cat build\u2028.log"), "[Command interrupted] with exit_code 130")
    ref = handoffs.deliver(
        replace(source, messages=(source.messages[0], *log, *source.messages[1:])), store
    ).ref
    assert (ref.store.label, ref.path) == ("hermes@work", main.root / "profiles/work/state.db")

    terminal = lab.terminal(["hermes", *handoffs.resuming(ref, marks.FIRST_PROMPT).args], size=(160, 400))
    heard = lab.first_request("hermes")
    handoffs.assert_heard_awkward(heard)
    assert heard.body["model"] == MODEL
    assert marks.FIRST_PROMPT in heard.text
    assert "with exit_code 130" in heard.text
    assert "Codeword marmalade" in terminal.wait_for(ANSWER)
    wait_until(lambda: AGENT.probe(ref).ending == "finished")
    assert pipeline.read(ref, AGENT).last_prompt == "Now build it."
    terminal.close()
    lab.terminal(["hermes", "-p", "work", "sessions", "browse"]).wait_for(handoffs.AWKWARD_TITLE)


def test_a_seeded_session_can_read_its_brief_and_is_owned_while_it_waits(lab):
    store = handoffs.lab_store(lab, "hermes")
    (brief := lab.home / "brief.md").write_text("The codeword is quince.")
    prompt = marks.SEED_PROMPT.format(brief=brief)
    lab.play("hermes", [Step(calls=(Call("read", {"path": str(brief)}),)), Step(hang=True)])
    terminal = lab.terminal(["hermes", *handoffs.starting(store, prompt, brief.parent).args])
    wait_until(lambda: len(lab.heard) == 2, explain=terminal.screen)
    assert prompt in lab.heard[0].text
    assert "quince" in lab.heard[1].of("result")[0].text
    assert ownership(lab) == "plausible"
    terminal.close()
    wait_until(lambda: ownership(lab) == "none")


def test_the_owner_is_proven_during_a_command_and_gone_after_a_kill(lab):
    process = lab.start("hermes", "killed-mid-tool")
    assert ownership(lab) == "proven"
    process.kill()
    assert ownership(lab) == "none"
