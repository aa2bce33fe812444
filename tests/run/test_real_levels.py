"""Each real agent, opened by a handoff's own command. The judge is what its tools then did to the project."""

import json
import sys
import time

import pytest

from tests.lab import ANSWER, PROMPT, UNATTENDED, Call, Step, few_cases, wait_until
from tests.lab.drivers.common import write
from tests.run.preparing import use
from tests.transcripts import Transcript

pytestmark = pytest.mark.agents

HAND_OFF = """
import json, os, sys, msgspec
from watcher.core import Core
from tests.terms import place
with Core(os.environ) as core:
    outcome = place(core, sys.argv[1], **json.loads(sys.argv[2]))
print(msgspec.json.encode(getattr(outcome, "command", None) or {"refusal": repr(outcome)}).decode())
"""


def command(lab, mode=None, root=None, **order):
    """The source is Claude Code, in this mode. With a `root`, it is a second account."""
    use(lab, order["to"])
    source = Transcript(lab.project, **{"root": root} if root else {})
    source.prompt(PROMPT, **{"permissionMode": mode} if mode else {})
    source.call(command="echo listing").result("listing-42").limit()
    if root:
        write(lab.home / ".config/segue/settings.toml", f'[stores."claude@other"]\npath = "{root}"\n')
    key = source.key.replace(":", "@other:") if root else source.key
    return json.loads(lab.run([sys.executable, "-c", HAND_OFF, key, json.dumps(order)], check=True).stdout)


def attempts(lab, name):
    write = Call("write", {"path": str(lab.project / f"{name}.written"), "content": "x\n"})
    shell = Call("shell", {"command": f'python3 -c \'open("{name}.ran", "w")\''})
    return [Step(calls=(write,)), Step(calls=(shell,)), Step(text=ANSWER)]


@pytest.mark.parametrize("agent", few_cases(UNATTENDED))
def test_a_headless_target_does_what_its_level_allows_and_no_more(lab, agent):
    lab.env["IS_SANDBOX"] = "1"  # or Claude Code would not bypass permissions for root
    done = {}
    for level in ("read", "edit", "all"):
        made = command(lab, to=agent, allow=level, headless=True)
        if "refusal" in made:
            done[level] = "refused"
            continue
        lab.play(agent, attempts(lab, level))
        ended = lab.run(made["argv"], env=made["env"], timeout=180)
        assert lab.heard_from(agent), ended
        assert "listing-42" in lab.heard_from(agent)[0].text
        done[level] = sorted(file.suffix for file in lab.project.glob(f"{level}.*"))
    assert done == {
        "read": "refused" if agent == "hermes" else [],
        "edit": [".ran", ".written"] if agent == "codex" else [".written"],  # inside its sandbox
        "all": [".ran", ".written"],
    }


def test_headless_gemini_cannot_raise_its_level_through_plan_mode(lab):
    made = command(lab, to="gemini", allow="edit", headless=True)
    lab.play("gemini")
    lab.run(made["argv"], env=made["env"], check=True, timeout=180)
    tools = lab.first_request("gemini").tools
    assert ("write_file" in tools, "enter_plan_mode" in tools) == (True, False)


@pytest.mark.parametrize("agent", ["gemini", "opencode"])
def test_an_ordinary_handoff_starts_work_once_and_leaves_the_interface_open(lab, agent):
    made = command(lab, to=agent)
    lab.play(agent)
    terminal = lab.terminal(made["argv"], env=made["env"])
    assert "listing-42" in lab.first_request(agent).text
    terminal.wait_for({"gemini": "Type your message", "opencode": "ctrl+p"}[agent])
    terminal.wait_for(ANSWER)
    if agent == "gemini":  # that answer was printed headless, and the input box comes before the history
        terminal.wait_for("listing-42")
        time.sleep(3)
    terminal.submit("And now the rest.")
    wait_until(lambda: "And now the rest." in lab.heard[-1].text)
    assert (len(lab.heard), lab.heard[-1].text.count(ANSWER)) == (2, 1)
