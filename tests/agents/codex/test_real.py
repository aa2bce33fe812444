"""Against the real Codex."""

import json
import signal
import sys

import pytest

from converters import marks
from converters.agents.codex import AGENT, settings
from tests import building, handoffs
from tests.lab import ANSWER, Call, Step, wait_until
from tests.lab.drivers.codex import ASKING

pytestmark = pytest.mark.agents

OWNERS = """
import os, msgspec
from converters.agents.codex import AGENT
refs = AGENT.sessions(AGENT.stores(os.environ)[0], "")
print(msgspec.json.encode([(AGENT.probe(ref).ending, AGENT.owner(ref, AGENT.probe(ref))) for ref in refs]).decode())
"""


def judged(lab):
    """The one session's ending and owner, as seen from inside the lab."""
    ((ending, owner),) = json.loads(lab.run([sys.executable, "-c", OWNERS], check=True).stdout)
    return ending, owner


def test_a_placement_opens_on_the_persons_model_while_it_is_being_registered(lab):
    lab.use("codex", model="my-own-model")
    ref = handoffs.deliver(building.awkward(lab.project), handoffs.lab_store(lab, "codex")).ref
    terminal = lab.terminal(["codex", *handoffs.resuming(ref, marks.FIRST_PROMPT).args], size=(160, 200))
    AGENT.register(ref, handoffs.AWKWARD_TITLE)

    heard = lab.first_request("codex")
    handoffs.assert_heard_awkward(heard)
    assert heard.body["model"] == "my-own-model"
    assert heard.of("text", "user")[-1].text == marks.FIRST_PROMPT
    screen = terminal.wait_for(ANSWER)
    shown = ["Codeword marmalade", "Looking around.", "Added greet.py", "Ran make all", "Now build it."]
    assert [words for words in shown if words not in screen] == []
    lab.terminal(["codex", "resume"]).wait_for(handoffs.AWKWARD_TITLE)


def test_registering_changes_no_rollout_and_leaves_no_process_and_removing_leaves_no_row(lab):
    store = handoffs.lab_store(lab, "codex")
    for _ in ("a fresh home", "a used one"):
        ref = handoffs.deliver(building.awkward(lab.project), store).ref
        AGENT.register(ref, "A title")
        assert settings.column(store, "state", "SELECT name FROM threads WHERE id = ?", ref.id) == ["A title"]
        assert list(AGENT.sessions(store, "")) == [ref]
        AGENT.remove(ref)
        assert settings.indexed_path(store, ref.id) is None
        assert "codex" not in lab.run(["ps", "-eo", "comm"], check=True).stdout


def test_a_seeded_start_reads_its_brief_and_the_daemon_owns_a_turn_beyond_its_terminal(lab):
    (brief := lab.home / "private/brief.md").parent.mkdir(mode=0o700)
    brief.write_text("The codeword is quince.")
    prompt = marks.SEED_PROMPT.format(brief=brief)
    lab.play("codex", [Step(calls=(Call("read", {"path": str(brief)}),)), Step(hang=True)])
    terminal = lab.terminal(
        [*ASKING, *handoffs.starting(handoffs.lab_store(lab, "codex"), prompt, brief.parent).args]
    )
    wait_until(lambda: len(lab.heard) == 2, explain=terminal.screen)
    assert prompt in lab.heard[0].text
    assert "quince" in lab.heard[1].of("result")[0].text

    terminal.close()
    daemon = json.loads((lab.home / ".codex/app-server-daemon/daemon.pid").read_bytes())["pid"]
    ending, owner = judged(lab)
    assert (ending, owner["pid"], owner["sole"]) == ("open", daemon, False)
    lab.run(["sh", "-c", f"kill -{signal.SIGKILL:d} {daemon}"], check=True)
    wait_until(lambda: judged(lab) == ("open", None))


def test_a_scripted_run_is_the_sole_owner_until_it_is_killed(lab):
    process = lab.start("codex", "killed-mid-tool")
    ending, owner = judged(lab)
    assert (ending, owner["sole"]) == ("open", True)
    process.kill()
    assert judged(lab) == ("open", None)


def test_a_goal_is_the_request_and_words_in_mid_turn_are_an_aside(lab):
    wait = Call("shell", {"command": "touch started; until [ -e go ]; do sleep 0.1; done"})
    lab.play("codex", [Step(calls=(wait,)), Step(hang=True)])
    terminal = lab.interface("codex")
    terminal.submit("/goal Make the quince tests pass")
    wait_until((lab.project / "started").exists, explain=terminal.screen)
    terminal.submit("how to test")
    # It is held for the call to return, unless Codex has already left that running in the background.
    wait_until(lambda: "to be submitted" in terminal.screen() or len(lab.heard) > 1, explain=terminal.screen)
    (lab.project / "go").touch()
    wait_until(lambda: "how to test" in lab.heard[-1].text, explain=terminal.screen)
    (ref,) = AGENT.sessions(handoffs.lab_store(lab, "codex"), "")
    asked = [(message.text, message.aside) for message in AGENT.read(ref, None).messages if message.is_prompt]
    assert asked == [("/goal Make the quince tests pass", False), ("how to test", True)]
