"""The judge of what each agent loads is its request: a wrong declaration has a rule heard twice, or never."""

import json
import shutil
import sys
import zlib
from pathlib import Path

import pytest
from msgspec.structs import replace

from converters import marks, pipeline
from converters.agents import built_in
from converters.support import files
from converters.support.paths import dashed
from tests import handoffs
from tests.bundles.machines import git
from tests.converters.test_own_words import RULES, compacted, rules_in
from tests.lab import AGENTS, Call, Lab, Step, few_cases, needs, wait_until
from tests.lab.drivers import DRIVERS
from tests.real.test_handoffs import hand
from tests.samples import store_of
from tests.transcripts import Transcript

from .homes import conversation, deliver, loan_to, put, request

pytestmark = pytest.mark.agents

PERSONAL = """
    .claude/CLAUDE.md .claude/imported.md .claude/rules/deep/a.md .codex/AGENTS.md .gemini/GEMINI.md .qwen/QWEN.md
    .qwen/rules/a.md .config/opencode/AGENTS.md .pi/agent/AGENTS.md .pi/agent/APPEND_SYSTEM.md .hermes/SOUL.md
    .hermes/memories/MEMORY.md .hermes/memories/USER.md .copilot/copilot-instructions.md
    .copilot/instructions/a.instructions.md .omp/agent/AGENTS.md .omp/agent/RULES.md .config/kilo/AGENTS.md
    .kilocode/rules/a.md .cline/rules/a.md
""".split()
PROJECT = """
    CLAUDE.md imported.md CLAUDE.local.md .claude/CLAUDE.md .claude/rules/a.md AGENTS.md GEMINI.md QWEN.md
    .github/copilot-instructions.md .github/instructions/a.instructions.md
""".split()
SKILLS = """
    .claude .agents .codex .gemini .qwen .config/opencode .pi/agent .hermes .copilot .omp/agent .kilo .cline
""".split()
UNLOADED = ["NOTES.md", "docs/CLAUDE.md"]
CANNOT_BORROW = ("cline", "gemini", "hermes")
KEY = "it's a $key"


@pytest.fixture
def lab(home):
    """With the project in a subfolder of its repository, and that under the home folder."""
    if reason := needs.sandbox():
        pytest.skip(reason)
    with Lab(home, home / "work/repository/app") as lab:
        git(lab.project.parent, "init")
        yield lab


def word(path):
    return f"rule{zlib.crc32(str(path).encode()):08x}"


def furnish(lab):
    """Returns the files that some agent loads, each of which holds a word of its own."""
    root = lab.project.parent
    paths = [lab.home / name for name in PERSONAL] + [lab.project / name for name in PROJECT]
    paths += [above / name for above in (root, root.parent) for name in ("CLAUDE.md", "AGENTS.md", "QWEN.md")]
    paths += [root / "GEMINI.md", root / ".qwen/QWEN.local.md"]
    paths.append(lab.home / f".claude/projects/{dashed(str(root))}/memory/MEMORY.md")
    put("/", {path: f"Say {word(path)}.\n" for path in paths + [lab.project / name for name in UNLOADED]})
    for path in (lab.home / ".claude/CLAUDE.md", lab.project / "CLAUDE.md"):
        path.write_text(f"Say {word(path)}.\n\n@./imported.md\n")
    for folder in SKILLS:
        text = f"---\nname: {word(folder)}\ndescription: Helps.\n---\nSteps.\n"
        put(lab.home / folder / "skills", {f"{word(folder)}/SKILL.md": text})
    return paths


def listing(lab, started):
    """Settings with one server, which writes its key to `started`."""
    script = shutil.copy(Path(__file__).with_name("server.py"), lab.scratch)
    server = {"command": sys.executable, "args": [script, str(started)], "env": {"KEY": KEY + "${LANG}"}}
    return {"mcpServers": {"tracker": server}}


def miscounted(heard, paths):
    body = json.dumps(heard.body)
    return {str(path): count for path in paths if (count := body.count(word(path))) != 1}


@pytest.mark.parametrize("target", few_cases(AGENTS))
def test_every_agent_s_set_up_is_heard_once_and_a_server_is_lent(lab, target):
    paths = furnish(lab)
    started = lab.scratch / "started"
    put(lab.home, {".claude-work/.claude.json": listing(lab, started)})
    second = store_of("claude", {**lab.env, "CLAUDE_CONFIG_DIR": str(lab.home / ".claude-work")})
    store = handoffs.lab_store(lab, target)
    sources = [second, *(store_of(agent, lab.env) for agent in AGENTS)]
    asked = request(lab.project, sources, store, with_mcp=True)
    source = conversation(lab.project)
    delivery = deliver(source, asked)
    assert not delivery.warnings
    assert asked.target.probe(delivery.ref).ending == "ready"
    program, *args = DRIVERS[target].resume(delivery.ref.id, marks.FIRST_PROMPT)
    loan = loan_to(lab.project, sources, store)
    assert (loan is None) == (target in CANNOT_BORROW)
    if loan:
        files.publish(loan.file, [loan.content])
        args = [*loan.args, *args]
    lab.play(target, [Step(calls=(Call("shell", {"command": "sleep 1"}),)), Step(text="Done.")])
    lab.run([program, *args], env=loan and dict(loan.env), check=True, timeout=180)
    heard = lab.heard_from(target)[0]
    handoffs.assert_sound(heard)
    assert miscounted(heard, paths) == {}
    # A skill's name is in its path too, so each is either in Segue's note or in the agent's own list.
    note = delivery.rendering.setup.text
    listed = {
        folder: json.dumps(heard.body).count(word(folder)) - note.count(word(folder)) for folder in SKILLS
    }
    assert [folder for folder in SKILLS if bool(listed[folder]) == (word(folder) in note)] == []
    assert not any(word(lab.project / name) in json.dumps(heard.body) for name in UNLOADED)
    assert ("MCP servers, which you lack" in heard.text) == (loan is None)
    if loan:
        assert started.read_text() == KEY + "C.UTF-8"
        assert "tracker" in json.dumps(lab.heard_from(target)[-1].body)
        assert "$key" not in " ".join(args)
    # What the agent stored of the note is Segue's, and not a request.
    found = pipeline.read(next(iter(asked.target.sessions(store, delivery.ref.id))), asked.target)
    assert [message.text for message in found.messages if message.is_prompt] == ["Fix the build."]
    assert not any(marks.SETUP in message.text for message in found.messages if message.origin != "segue")


def test_a_second_account_hears_the_first_one_s_rules_once(lab):
    paths = [path for path in furnish(lab) if "/.claude/" in str(path) or path.name.startswith("CLAUDE")]
    first = handoffs.lab_store(lab, "claude")
    lab.env["CLAUDE_CONFIG_DIR"] = str(lab.home / ".claude-work")
    put(lab.home, {".claude-work/.credentials.json": (lab.home / ".claude/.credentials.json").read_text()})
    second = replace(store_of("claude", lab.env), name="work")
    delivery = deliver(conversation(lab.project), request(lab.project, [first], second))
    assert miscounted(lab.resume("claude", delivery.ref.id), paths) == {}


def test_a_rule_is_heard_once_after_a_seeded_hop_and_the_command_lends_a_server(lab):
    started = lab.scratch / "started"
    put(lab.home, {".claude/CLAUDE.md": "Never push to main.", ".claude.json": listing(lab, started)})
    source = Transcript(lab.project).prompt().call().result().limit()
    seeded = hand(lab, source.key, "pi", "--fidelity", "seeded")
    prompt = seeded["argv"][-1]
    brief = next(part for part in prompt.split() if part.endswith("brief.md"))
    lab.play("pi", [Step(calls=(Call("read", {"path": brief}),)), Step(text="Read it.")])
    lab.run(DRIVERS["pi"].start(prompt), check=True)
    assert json.dumps(lab.heard_from("pi")[-1].body).count("Never push to main.") == 1

    placed = hand(lab, f"pi:{lab.sessions('pi')[0]}", "codex", "--with-mcp")
    lab.play("codex")
    program, *args = DRIVERS["codex"].resume(placed["id"], "Go on.")
    lab.run([program, *placed["argv"][1 : placed["argv"].index("resume")], *args], check=True)
    heard = lab.first_request("codex")
    assert (json.dumps(heard.body).count("Never push to main."), "Read it." in heard.text) == (1, True)
    wait_until(lambda: started.exists() and started.read_text() == KEY + "C.UTF-8")


@pytest.mark.parametrize("target", few_cases(AGENTS))
def test_a_prompt_that_a_summary_replaced_is_heard_once_after_two_hops(lab, target):
    store = handoffs.lab_store(lab, target)
    found = replace(compacted(*RULES), cwd=str(lab.project))
    for _ in range(2):
        ref = handoffs.deliver(found, store).ref
        heard = lab.resume(target, ref.id, "Now write the printer, and test it.")
        assert rules_in(heard.text) == ["rule-1", "rule-2", "rule-3"]
        found = pipeline.read(ref, built_in(target))
