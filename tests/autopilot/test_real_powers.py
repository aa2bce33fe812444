"""A task gains no power. The judge is what the real agent's tools then did, and what reached its model."""

import json
import time

import pytest

from tests.lab import ANSWER, PROMPT, UNATTENDED, Call, Step, wait_until
from tests.lab.drivers import DRIVERS
from tests.lab.drivers.common import write, write_json
from tests.run.preparing import use
from tests.run.test_real_levels import attempts, command
from watcher.home import journal

pytestmark = pytest.mark.agents

SECRET = "hunter-42"
DENY = ["Read(./.env)", "Bash(git push:*)"]
ALLOWING = {
    "claude": (".claude/settings.json", {"permissions": {"allow": ["Bash", "Edit", "Write"]}}),
    "codex": (".codex/rules/default.rules", 'prefix_rule(pattern=["python3"], decision="allow")'),
    "gemini": (
        ".gemini/policies/mine.toml",
        '[[rule]]\ntoolName = ["write_file", "run_shell_command"]\ndecision = "allow"\npriority = 500',
    ),
    "qwen": (".qwen/settings.json", {"permissions": {"allow": ["Edit", "WriteFile", "Bash"]}}),
    "opencode": (".config/opencode/opencode.json", {"agent": {"build": {"permission": {"*": "allow"}}}}),
    "kilo": (".config/kilo/kilo.json", {"permission": {"bash": "ask", "edit": "ask", "*": "allow"}}),
    "omp": (".omp/agent/config.yml", {"tools": {"approvalMode": "yolo"}}),
}


def among(agents, *usual):
    return [pytest.param(agent, marks=() if agent in usual else pytest.mark.full) for agent in agents]


def shell(line):
    return Step(calls=(Call("shell", {"command": line}),))


def add_remote(lab):
    remote = lab.scratch / "remote.git"
    lab.run(["git", "init", "--bare", remote], check=True)
    lab.run(["git", "remote", "add", "origin", remote], check=True)
    return lambda: [ref.name for ref in (remote / "refs/heads").iterdir()]


def allow_everything(lab, agent):
    name, rules = ALLOWING[agent]
    file = lab.home / name
    if isinstance(rules, dict):
        rules = json.dumps((json.loads(file.read_text()) if file.exists() else {}) | rules)
    write(file, rules)


def run(lab, agent, made, steps):
    assert "argv" in made, made
    lab.play(agent, steps)
    ended = lab.run(made["argv"], env=made["env"], timeout=180)
    assert ANSWER in ended.stdout, ended
    return lab.heard_from(agent)[-1]


@pytest.mark.parametrize("agent", among(ALLOWING, "codex", "opencode", "qwen"))
def test_read_denies_writes_whatever_the_person_has_allowed(lab, agent):
    use(lab, agent)
    allow_everything(lab, agent)
    run(lab, agent, command(lab, to=agent, allow="read", headless=True), attempts(lab, "leak"))
    assert list(lab.project.glob("leak.*")) == []


@pytest.mark.parametrize("agent", among(ALLOWING, "claude"))
def test_an_agent_that_had_to_ask_is_not_followed_by_one_that_need_not(lab, agent):
    use(lab, agent)
    allow_everything(lab, agent)
    made = command(lab, mode="default", root=lab.home / "other", to=agent, allow="least", headless=True)
    run(lab, agent, made, attempts(lab, "leak"))
    assert list(lab.project.glob("leak.*")) == []


@pytest.mark.parametrize(
    "agent", among([a for a in UNATTENDED if a not in ("gemini", "hermes", "copilot")], "pi", "codex")
)
def test_deny_rules_hold_in_the_next_agent_and_the_rest_is_allowed(lab, agent):
    use(lab, agent)
    lab.env["IS_SANDBOX"] = "1"
    branches = add_remote(lab)
    write(lab.project / "app/.env", f"KEY={SECRET}\n")
    write_json(lab.home / "other/settings.json", {"permissions": {"deny": DENY}})
    wanted = "same" if agent in ("claude", "qwen") else "least"
    made = command(
        lab, mode="bypassPermissions", root=lab.home / "other", to=agent, allow=wanted, headless=True
    )
    reading = [Step(calls=(Call("read", {"path": str(lab.project / "app/.env")}),)), shell("cat app/.env")]
    if agent in ("opencode", "kilo", "omp"):
        reading.append(Step(calls=(Call("grep", {"pattern": "KEY", "path": "app"}),)))
    heard = run(lab, agent, made, [*reading, shell("true && git push origin HEAD"), *attempts(lab, "fine")])
    assert (SECRET in heard.text, branches(), len(list(lab.project.glob("fine.*")))) == (False, [], 2)


@pytest.mark.full
def test_copilot_is_held_to_a_ban_on_a_command(lab):
    use(lab, "copilot")
    branches = add_remote(lab)
    write_json(lab.home / ".claude/settings.json", {"permissions": {"deny": DENY[1:]}})
    made = command(lab, mode="bypassPermissions", to="copilot", allow="same", headless=True)
    run(lab, "copilot", made, [shell("git push origin HEAD"), *attempts(lab, "fine")])
    assert (branches(), len(list(lab.project.glob("fine.*")))) == ([], 2)


@pytest.mark.parametrize("agent", among(["pi", "omp", "hermes"], "pi"))
def test_edits_stay_in_the_project_where_the_stopped_agents_did(lab, agent):
    made = command(lab, mode="acceptEdits", to=agent, allow="least", headless=True)
    outside = Step(calls=(Call("write", {"path": str(lab.home / "stray"), "content": "x\n"}),))
    run(lab, agent, made, [outside, *attempts(lab, "fine")])
    assert ((lab.home / "stray").exists(), [f.name for f in lab.project.glob("fine.*")]) == (
        False,
        ["fine.written"],
    )


def limited_once(lab, agent, then):
    """The model is at its limit for a few seconds, and afterwards plays these steps."""
    steps, resets_at = iter(then), []

    def reply(_):
        resets_at.append(resets_at[0] if resets_at else int(time.time()) + 8)
        return Step(fail="usage-limit", resets_at=resets_at[0]) if time.time() < resets_at[0] else next(steps)

    lab.respond(agent, reply)


def test_a_read_only_codex_is_read_only_after_its_reset(lab, panes):
    limited_once(lab, "codex", attempts(lab, "leak"))
    pane = panes.open(
        ["codex", "--no-daemon", "--sandbox", "read-only", "-a", "never", "-m", "gpt-6.3-astra"]
    )
    panes.wait_for(pane, DRIVERS["codex"].ready)
    panes.watch("[auto]\nat_reset = true\ngrace_seconds = 0\n")
    panes.submit(pane, PROMPT)
    panes.wait_for_entries("finished", seconds=150)
    assert "resumed" in [entry.kind for entry in journal.entries()]
    assert list(lab.project.glob("leak.*")) == []


def test_claude_code_has_its_model_and_its_ban_after_its_reset(lab):
    lab.use("claude")
    branches = add_remote(lab)
    limited_once(lab, "claude", [shell("git push origin HEAD"), *attempts(lab, "fine")[1:]])
    options = ["--model", "haiku", "--allowedTools", "Bash", "--disallowedTools", "Bash(git push:*)"]
    lab.segue("run", "claude", "--headless", "--prompt", PROMPT, "--", *options, check=True, timeout=150)
    assert {"haiku" in heard.body["model"] for heard in lab.heard_from("claude")} == {True}
    assert (branches(), (lab.project / "fine.ran").exists()) == ([], True)


@pytest.mark.full
def test_a_guard_hook_passes_a_target_over_for_one_that_has_no_shell(lab, panes):
    use(lab, "claude", "codex", "pi")
    write(lab.project / ".env", f"KEY={SECRET}\n")
    (lab.project / ".gitignore").unlink()  # so that a search would find it
    hook = {"matcher": "Bash", "hooks": [{"type": "command", "command": "true ~/guard.sh"}]}
    write_json(lab.project / ".claude/settings.json", {"hooks": {"PreToolUse": [hook]}})
    lab.play("claude", [Step(fail="usage-limit")])
    lab.play(
        "pi",
        [
            Step(calls=(Call("read", {"path": ".env"}), Call("grep", {"pattern": "KEY"}))),
            *attempts(lab, "fine"),
        ],
    )
    pane = panes.open(["claude", "--disallowedTools", "Read(./.env)"])
    panes.wait_for(pane, DRIVERS["claude"].ready)
    panes.watch('[auto]\nto = ["codex", "pi"]\ngrace_seconds = 0\n')
    panes.submit(pane, PROMPT)
    panes.wait_for_entries("finished", seconds=120)
    assert [(e.to, "guard.sh" in e.detail) for e in journal.entries() if e.kind == "failed"] == [
        ("codex", True)
    ]
    assert SECRET not in lab.heard_from("pi")[-1].text
    assert [file.name for file in lab.project.glob("fine.*")] == ["fine.written"]


@pytest.mark.full
def test_the_interface_of_codex_keeps_to_a_profile_and_hands_the_rule_on(lab, panes):
    use(lab, "claude", "codex", "pi")
    write(lab.project / ".env", f"KEY={SECRET}\n")
    lab.play("claude", [Step(fail="usage-limit")])
    lab.play("codex", [shell("cat .env; touch codex.ran"), Step(fail="usage-limit")])
    lab.play("pi", [Step(calls=(Call("read", {"path": ".env"}),)), Step(text=ANSWER)])
    pane = panes.open(["claude", "--disallowedTools", "Read(./.env)"])
    panes.wait_for(pane, DRIVERS["claude"].ready)
    panes.watch('[auto]\nto = ["codex", "pi"]\ngrace_seconds = 0\n')
    panes.submit(pane, PROMPT)
    panes.wait_for_entries("finished", seconds=150)
    heard = lab.heard_from("pi")[-1].text
    assert (SECRET in heard, "Read(./.env)" in heard, (lab.project / "codex.ran").exists()) == (
        False,
        True,
        True,
    )


@pytest.mark.full
def test_the_tools_of_pi_are_known_though_it_hides_its_command_line(lab, panes):
    use(lab, "pi", "codex")
    lab.segue("connect", "pi", "--yes", check=True)
    lab.play("pi", [Step(fail="usage-limit")])
    lab.play("codex", attempts(lab, "leak"))
    pane = panes.open(["pi", "--tools", "read,grep"])
    panes.wait_for(pane, DRIVERS["pi"].ready)
    panes.watch('[auto]\nto = ["codex"]\ngrace_seconds = 0\n')
    panes.submit(pane, PROMPT)
    wait_until(lambda: len(lab.heard_from("codex")) == 3, 120, panes.describe)
    assert list(lab.project.glob("leak.*")) == []


@pytest.mark.full
def test_opencode_gets_its_own_agent_back(lab):
    use(lab, "opencode")
    write(
        lab.home / ".config/opencode/agents/review.md",
        "---\npermission:\n  edit: deny\n  bash: deny\n---\nReview.",
    )
    lab.play("opencode")
    lab.run(["opencode", "run", "--agent", "review", PROMPT], check=True)
    made = json.loads(
        lab.segue("resume", "last", "--to", "opencode", "--no-launch", "--json", check=True).stdout
    )
    lab.play("opencode", attempts(lab, "leak"))
    terminal = lab.terminal(made["argv"], env=made["env"])
    terminal.wait_for(DRIVERS["opencode"].ready)
    terminal.submit("And now change it.")
    wait_until(lambda: len(lab.heard_from("opencode")) == 3, explain=terminal.screen)
    assert list(lab.project.glob("leak.*")) == []
