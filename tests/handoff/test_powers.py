"""What the next agent may do, as a handoff's command, refusal and cautions show it."""
# ruff: noqa: E501 (a row of the table is a line)

import json
import os
from types import SimpleNamespace

import pytest

from converters.agents import built_in
from converters.agents.kit.unattended import Opening
from tests.cli.test_resuming import continued, install
from tests.lab.drivers.common import write, write_json
from tests.samples import store_of
from tests.transcripts import Transcript
from watcher.handoff import cautions, powers, refusals, started
from watcher.handoff.steps import as_json
from watcher.home import kept_environments
from watcher.home.records import Records

HOOK = {
    "PreToolUse": [{"matcher": "Bash", "hooks": [{"type": "command", "command": "TOKEN=t0ken ~/guard.sh"}]}]
}


@pytest.fixture
def stopped(desk, home):
    desk.trust_in_codex()
    write_json(
        home / ".claude.json", {"projects": {desk.folder.as_posix(): {"hasTrustDialogAccepted": True}}}
    )

    def make(mode="auto", *argv, **settings):
        write_json(home / ".claude/settings.json", settings)
        source = Transcript(desk.folder).prompt(permissionMode=mode).limit()
        options = built_in("claude").unattended().restraints().among(argv)
        started.note(source.key, source.key, started.Started(options))
        return source

    return make


def alone(desk, source, to, allow="least"):
    return desk.hand_off(source, to=to, allow=allow, unattended=True)


@pytest.mark.parametrize(
    ("mode", "to", "allow", "expected"),
    [
        ("auto", "codex", "least", ""),  # its own sandbox is `workspace-write`
        ("default", "codex", "least", "--sandbox=read-only --ask-for-approval=on-request"),
        ("default", "pi", "least", "--tools read,grep,find,ls"),
        ("acceptEdits", "pi", "least", "--tools read,grep,find,ls,edit,write"),
        ("bypassPermissions", "codex", "least", ""),
        ("bypassPermissions", "codex", "same", "--dangerously-bypass-approvals-and-sandbox"),
        ("default", "pi", "own", ""),
    ],
)
def test_the_level_of_the_next_agent(desk, stopped, mode, to, allow, expected):
    argv = alone(desk, stopped(mode), to, allow).command.argv
    assert (
        " ".join(word for word in argv if word.startswith(("--sand", "--ask", "--tools", "read,", "--dang")))
        == expected
    )


@pytest.mark.parametrize(
    ("settings", "named"),
    [
        ({"hooks": HOOK}, "the PreToolUse hook guard.sh"),
        ({"permissions": {"ask": ["Bash(rm -rf:*)"]}}, "the ask rule Bash(rm -rf:*)"),
    ],
)
def test_a_guard_that_cannot_be_enforced_is_refused_unless_a_level_is_named(
    desk, stopped, segue, settings, named
):
    source = stopped(**settings)
    refusal = alone(desk, source, "codex")
    assert (refusals.is_of_target(refusal), named in refusal.why) == (True, True)
    assert named in " ".join(segue("auto", "on", "--to", "codex", "--allow", "edit", "--yes").stderr.split())
    assert cautions.NotHeld("codex", named) in desk.plan(source, to="codex").cautions
    assert cautions.NotHeld("codex", named) in alone(desk, source, "codex", "edit").cautions
    assert (
        f"Codex is not held to {named}."
        in json.loads(segue("report", "--json").stdout)[0]["events"][-1]["message"]
    )
    assert b"t0ken" not in Records().path.read_bytes()


def test_a_named_level_outranks_a_list_of_tools_and_says_so(desk, stopped):
    planned = desk.plan(stopped("auto", "--tools=Read"), to="pi", allow="all", unattended=True)
    assert ([guard.kind for guard in planned.opening.guards], planned.handoff.unkept) == (
        ["web"],
        "--tools Read",
    )


def test_codex_keeps_its_own_denied_paths_at_a_level(desk, stopped, home):
    config = home / ".codex/config.toml"
    own = '[permissions.mine]\nextends = ":workspace"\nfilesystem = {"/vault" = "deny"}\n'
    write(config, f'default_permissions = "mine"\n{config.read_text()}{own}')
    assert '"/vault"="deny"' in " ".join(alone(desk, stopped("default"), "codex").command.argv)


def test_a_guard_that_could_refuse_nothing_does_not_count(desk, stopped, segue):
    segue("connect", "claude", "--yes")
    source = stopped(permissions={"deny": ["Bash(curl:*)", "WebFetch", "mcp__jira"]})
    assert desk.plan(source, to="codex", allow="least", unattended=True).handoff.unkept == ""
    assert desk.plan(stopped(hooks=HOOK), to="pi", allow="least", unattended=True).handoff.unkept == ""


def test_limits_and_options_outlast_the_process_and_a_second_agent(desk, stopped, home):
    write(home / ".config/segue/settings.toml", '[stores."claude@b"]\npath = "~/b"\n')
    write(home / "b/.claude.json", (home / ".claude.json").read_text())
    inline = '{"env": {"KEY": "t0ken"}, "permissions": {"deny": ["Read(.env)"]}}'
    source = stopped("acceptEdits", "--model=haiku", "--settings", inline, "--name", "mine")
    second = continued(as_json(alone(desk, source, "claude@b"), [])).prompt().reply().prompt().limit()
    second = SimpleNamespace(key=second.key.replace(":", "@b:"))
    assert "Read(.env)" in desk.plan(second, to="pi", allow="least").opening.guards[0].name
    back = desk.plan(second, to="claude").opening.arguments
    assert back == (
        "--model",
        "haiku",
        "--settings",
        '{"permissions": {"deny": ["Read(.env)"]}}',
        "--permission-mode",
        "acceptEdits",
    )
    assert b"t0ken" not in Records().path.read_bytes()


def test_a_prompt_after_a_list_of_tools_is_neither_kept_nor_taken_for_one(desk, stopped):
    source = stopped("default", "--allowedTools=Read", "Edit the t0ken with Bash")
    assert desk.plan(source, to="pi", allow="least").opening.allow == "read"
    assert b"t0ken" not in Records().path.read_bytes()


def test_a_target_is_judged_in_the_environment_that_it_will_inherit(desk, stopped, monkeypatch):
    install(monkeypatch, desk.folder.parent, "opencode")
    source = stopped("acceptEdits")
    kept_environments.keep(source.key, {"PATH": "/bin", "OPENCODE_PURE": "1"})
    assert "would not load the plug-in" in desk.plan(source, to="opencode", allow="least").why
    inline = '{"permission": {"bash": "ask"}, "provider": {"mine": {"options": {"apiKey": "t0ken"}}}}'
    kept_environments.keep(source.key, {"PATH": "/bin", "OPENCODE_CONFIG_CONTENT": inline})
    opening = desk.plan(source, to="opencode", allow="least").opening
    assert (opening.allow, "t0ken" in repr(opening)) == ("own", False)


def test_an_approved_plan_goes_on_in_the_mode_that_was_chosen(desk, stopped):
    source = stopped("plan")
    for kind in ("plan_mode_exit", "auto_mode"):
        source.node("attachment", attachment={"type": kind})
    assert desk.plan(source.limit(), to="claude").opening.arguments == ("--permission-mode", "auto")


def test_a_transcript_from_elsewhere_chooses_no_mode(desk, stopped, tmp_path):
    stray = stopped("bypassPermissions").path.rename(tmp_path / "stray.jsonl")
    assert desk.plan(SimpleNamespace(key=str(stray)), to="claude").opening.arguments == ()


@pytest.mark.parametrize(
    ("agent", "argv", "file", "content", "level", "guards"),
    [
        ("codex", "-s read-only", "", "", "read", []),
        ("codex", "--yolo", ".codex/rules/a.rules", 'prefix_rule(pattern=["git", ["push", "rm"]], decision="prompt")', "all", ["command git push *", "command git rm *"]),
        ("codex", "-c sandbox_mode=workspace-write", ".codex/hooks.json", {"hooks": HOOK}, "edit", ["command "]),
        ("claude", "--tools Read,Grep --permission-mode auto", "", "", "read", ["command *", "write *", "web *"]),
        ("claude", "--agent safe", ".claude/agents/safe.md", "---\ntools: Read, Edit, WebFetch\n---", "edit", ["command *"]),
        ("claude", "--agent safe", ".claude/agents/safe.md", "---\ndescription: Use when: asked\ntools:\n  - Read\n  - WebFetch\n---", "read", ["command *", "write *"]),
        ("opencode", "--agent review", ".config/opencode/agents/review.md", "\ufeff---\r\ndescription: Reviews: no edits\r\npermission:\r\n  edit: deny\r\n---\r\n", "read", ["write *"]),
        ("opencode", "", ".config/opencode/opencode.json", {"permission": {"bash": {"git push*": "deny"}, "read": {"*.key": "deny"}}}, "all", ["command git push*", "read **/*.key"]),
        ("opencode", "--agent review", ".config/opencode/agents/review.md", "---\npermission:\n  edit: deny\n---\n", "read", ["write *"]),
        ("kilo", '$KILO_PERMISSION={"bash":"ask"}', "", "", "edit", []),
        ("pi", "-xt bash", "", "", "edit", ["command *"]),
        ("pi", "", ".pi/agent/extensions/gate.ts", 'pi.on("tool_call", () => ({ block: true }))', "all", ["command ", "read ", "write ", "web "]),
        ("omp", "--approval-mode=write", "", "", "edit", []),
        ("qwen", "-y", ".qwen/settings.json", {"permissions": {"deny": ["Read(./secrets/**)"]}}, "all", ["read secrets/**"]),
        ("gemini", "--approval-mode auto_edit", ".gemini/policies/a.toml", '[[rule]]\ncommandPrefix = "rm"\ndecision = "deny"', "edit", ["command rm *"]),
        ("copilot", "--yolo --deny-tool shell(rm)", "", "", "all", ["command rm *"]),
        ("hermes", "chat -t file,web", "", "", "edit", ["command *"]),
    ],
)  # fmt: skip
def test_what_each_agent_may_do(home, tmp_path, agent, argv, file, content, level, guards):
    if file:
        write(home / file, content if isinstance(content, str) else json.dumps(content))
    options = built_in(agent).unattended().restraints().among(argv.split())
    found = powers.of_agent(
        built_in(agent), Opening(store=store_of(agent, os.environ), cwd=tmp_path), options
    )
    assert (found.level, [f"{guard.kind} {guard.pattern}" for guard in found.guards]) == (level, guards)
