"""The real OpenCode, sealed off, against the scripted model."""

import json
import sys
from pathlib import Path

import pytest
from msgspec.structs import replace

from converters import marks
from converters.agents.opencode import AGENT
from converters.errors import PlacementError
from converters.ir import Text
from tests import building, handoffs
from tests.lab import ANSWER, Call, Step, wait_until
from tests.lab.drivers.common import MODEL, column
from tests.lab.protocols import as_json, chat

pytestmark = pytest.mark.agents

HAS_OWNER = """
import os
from converters.agents.opencode import AGENT
(ref,) = AGENT.sessions(AGENT.stores(os.environ)[0], "")
print(AGENT.owner(ref, AGENT.probe(ref)) is not None)
"""


def has_owner(lab):
    return lab.run([sys.executable, "-c", HAS_OWNER], check=True).stdout == "True\n"


def test_a_placed_session_waits_with_its_history_and_then_uses_the_users_model(lab):
    ref = handoffs.deliver(building.awkward(lab.project), handoffs.lab_store(lab, "opencode")).ref
    launch = handoffs.resuming(ref, None)
    assert (launch.args, launch.submits) == (("--session", ref.id), False)
    terminal = lab.terminal(["opencode", *launch.args], size=(160, 300))
    assert "Codeword marmalade" in terminal.wait_for("listing-42")
    assert (lab.heard, AGENT.probe(ref).ending, has_owner(lab)) == ([], "ready", True)

    terminal.submit("Go on")
    assert "is not valid" not in terminal.wait_for(ANSWER)
    heard = lab.first_request("opencode")
    handoffs.assert_heard_awkward(heard)
    assert heard.body["model"] == MODEL
    wait_until(lambda: AGENT.probe(ref).ending == "finished")
    assert len(lab.heard) == 1

    terminal.submit("/new")
    wait_until(lambda: handoffs.AWKWARD_TITLE not in terminal.screen(), explain=terminal.screen)
    terminal.submit("/sessions")
    terminal.wait_for(handoffs.AWKWARD_TITLE)


def test_an_import_that_fails_part_way_leaves_nothing(lab):
    store = handoffs.lab_store(lab, "opencode")
    written = handoffs.rendered(building.awkward(lab.project), store)
    invalid = replace(written.messages[-1], blocks=(Text(None),))
    with pytest.raises(PlacementError, match="did not import"):
        AGENT.place(store, replace(written, messages=(*written.messages, invalid)))
    for table in ("session", "message", "part"):
        assert column(store.root / "opencode.db", f"SELECT count(*) FROM {table}") == [0]
    assert list(Path(lab.env["TMPDIR"]).glob("segue-import-*")) == []


def test_a_seeded_session_can_read_its_brief(lab):
    store = handoffs.lab_store(lab, "opencode")
    (brief := lab.home / "briefs/brief.md").parent.mkdir()
    brief.write_text("The codeword is quince.")
    prompt = marks.SEED_PROMPT.format(brief=brief)
    lab.play("opencode", [Step(calls=(Call("read", {"path": str(brief)}),)), Step(text="Understood.")])
    terminal = lab.terminal(["opencode", *handoffs.starting(store, prompt, brief.parent).args])
    terminal.wait_for("Allow once")
    terminal.keys("Enter")
    terminal.wait_for("Understood.")
    assert prompt in lab.heard[0].text
    assert "quince" in lab.heard[1].of("result")[0].text


def test_the_owner_is_found_during_a_command_and_gone_after_a_kill(lab):
    process = lab.start("opencode", "killed-mid-tool")
    assert has_owner(lab)
    process.kill()
    assert not has_owner(lab)


def test_a_limit_that_it_sleeps_through_is_found_in_the_log(lab, monkeypatch):
    limit = as_json(429, {"error": {"message": "The usage limit has been reached"}})
    limit.headers["retry-after"] = "7200"
    monkeypatch.setattr(chat, "reply", lambda *_: limit)
    store = handoffs.lab_store(lab, "opencode")
    lab.terminal(["opencode", *handoffs.starting(store, "Say hello", lab.home).args])
    lab.first_request("opencode")
    (ref,) = AGENT.sessions(store, "")
    wait_until(lambda: AGENT.probe(ref).ending == "stopped", explain=lambda: AGENT.probe(ref))
    glance = AGENT.probe(ref)
    assert (glance.reason, glance.wakes, glance.headless) == ("usage-limit", True, False)
    assert has_owner(lab)
    assert "error" not in json.loads(column(ref.path, "SELECT data FROM message ORDER BY time_created")[-1])
