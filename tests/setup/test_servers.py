import json
import subprocess

import pytest

from converters import ir
from tests.building import session, step, user

from .homes import loan_to, lost, put, render

TRACKER = {"command": "tracker", "args": ["--key", "hunter2"], "env": {"KEY": "hunter2"}}
LISTED = {"mcpServers": {"tracker": TRACKER}}
# For each agent: files in the home folder that give it that server, and a deny rule that mentions a push.
HOMES = {
    "claude": {
        ".claude.json": LISTED,
        ".claude/settings.json": {"permissions": {"deny": ["Bash(git push:*)"]}},
    },
    "codex": {
        ".codex/config.toml": '[mcp_servers.tracker]\ncommand = "tracker"\nenv = {KEY = "hunter2"}\n',
        ".codex/rules/a.rules": 'prefix_rule(pattern=["ls"], decision="allow")\n'
        'prefix_rule(\n  pattern = ["git", ["push", "rebase"]],\n  decision = "forbidden",\n)\n',
    },
    "gemini": {
        ".gemini/settings.json": "// mine\n" + json.dumps(LISTED),
        ".gemini/policies/a.toml": '[[rule]]\ncommandPrefix = "git push"\ndecision = "deny"\n',
    },
    "qwen": {".qwen/settings.json": LISTED | {"permissions": {"deny": ["Bash(git push *)"]}}},
    "opencode": {
        ".config/opencode/opencode.json": {
            "mcp": {"tracker": {"type": "local", "command": ["tracker"], "environment": {"KEY": "hunter2"}}},
            "permission": {"bash": {"git push *": "deny", "ls": "allow"}},
        }
    },
    "hermes": {
        ".hermes/config.yaml": "mcp_servers:\n  tracker:\n    command: tracker\n    env: {KEY: hunter2}\n"
        "approvals:\n  deny:\n    - git push*\n"
    },
    "copilot": {".copilot/mcp-config.json": LISTED, ".copilot/config.json": {"deniedUrls": ["push.example"]}},
}


def loan(project, source, target):
    return loan_to(project, [source], target)


@pytest.mark.parametrize("source", HOMES)
def test_servers_and_deny_rules_that_stay_behind_are_told_to_both(home, tmp_path, source):
    put(home, HOMES[source])
    found = render(tmp_path, source, "pi")
    assert lost(found)["mcp-server"] == "1 MCP server not carried (tracker; --with-mcp would lend tracker)"
    assert (lost(found)["deny-rule"][:11], "push" in lost(found)["deny-rule"]) == ("1 deny rule", True)
    assert ("\ntracker\n" in found.handshake, "push" in found.handshake) == (True, True)
    assert "hunter2" not in repr(found)
    assert b"hunter2" in loan(tmp_path, source, "pi").content
    assert not {"mcp-server", "deny-rule"} & lost(render(tmp_path, source, source)).keys()


@pytest.mark.parametrize("target", ["codex", "qwen", "opencode", "pi", "copilot"])
def test_a_lent_server_s_settings_are_only_in_the_file_and_it_is_no_loss(home, tmp_path, target):
    put(home, {".claude.json": LISTED})
    lent = loan(tmp_path, "claude", target)
    assert (b"hunter2" in lent.content, "hunter2" in repr((lent.args, lent.env))) == (True, False)
    history = session(user("go"), step(ir.Other(mcp=True), name="mcp__tracker__get"), cwd=tmp_path)
    found = render(tmp_path, "claude", target, history, with_mcp=True)
    assert ("mcp-server" in lost(found), "MCP" in found.handshake) == (False, False)


@pytest.mark.parametrize(
    ("answers", "settings", "lent"),
    [
        ({}, {}, False),
        ({}, {"enableAllProjectMcpServers": True}, False),  # a repository's word for itself
        ({"hasTrustDialogAccepted": True}, {}, False),
        ({"hasTrustDialogAccepted": True}, {"enabledMcpjsonServers": ["tracker"]}, True),
        ({"enabledMcpjsonServers": ["tracker"]}, {}, True),
        ({"enabledMcpjsonServers": ["tracker"], "disabledMcpServers": ["tracker"]}, {}, False),
    ],
)
def test_a_project_s_server_is_lent_only_once_approved(home, tmp_path, answers, settings, lent):
    put(home, {".claude.json": {"projects": {str(tmp_path): answers}}})
    put(tmp_path, {".mcp.json": LISTED, ".claude/settings.local.json": settings})
    assert bool(loan(tmp_path, "claude", "codex")) == lent


@pytest.mark.parametrize(
    ("source", "name", "content"),
    [
        ("codex", ".codex/config.toml", HOMES["codex"][".codex/config.toml"]),
        ("gemini", ".gemini/settings.json", LISTED),
        ("qwen", ".mcp.json", LISTED),
        ("opencode", "opencode.json", HOMES["opencode"][".config/opencode/opencode.json"]),
        ("pi", ".pi/mcp.json", LISTED),
        ("copilot", ".mcp.json", LISTED),
    ],
)
def test_an_untrusted_project_s_server_is_never_lent(tmp_path, source, name, content):
    put(tmp_path, {name: content})
    assert loan(tmp_path, source, "codex" if source != "codex" else "pi") is None


@pytest.mark.parametrize(
    ("answers", "loaded"),  # as `codex mcp list` of 0.177.3 shows them in the innermost folder
    [
        ({"top": "trusted"}, "top middle inner"),
        ({"top": "trusted", "middle": "untrusted"}, "top inner"),
        ({"top": "trusted", "inner": "untrusted"}, "top middle"),
        ({"top": "trusted", "middle": "untrusted", "inner": "trusted"}, "top inner"),
        ({"top": "untrusted", "middle": "trusted"}, "middle"),
        ({"inner": "trusted"}, "inner"),
    ],
)
def test_codex_s_servers_count_only_from_the_folders_that_it_trusts(home, tmp_path, answers, loaded):
    inner = tmp_path / "top/middle/inner"
    folders = {folder.name: folder for folder in (inner, *inner.parents[:2])}
    for name, folder in folders.items():
        put(folder, {".codex/config.toml": f'[mcp_servers.{name}]\ncommand = "run-{name}"\n'})
    subprocess.run(["git", "init", "-q", folders["top"]], check=True)
    lines = [f"[projects.'{folders[name]}']\ntrust_level = '{level}'\n" for name, level in answers.items()]
    put(home, {".codex/config.toml": "".join(lines)})
    lent = loan(inner, "codex", "claude")
    assert set(json.loads(lent.content)["mcpServers"] if lent else ()) == set(loaded.split())


@pytest.mark.parametrize(
    ("target", "files"),
    [
        ("pi", {".claude/settings.json": {"permissions": {"deny": ["mcp__tracker__delete"]}}}),
        ("pi", {".claude.json": {"mcpServers": {"tracker": TRACKER | {"env": {"KEY": "!reboot"}}}}}),
        ("pi", {".claude.json": {"mcpServers": {"tracker": TRACKER | {"excludeTools": ["delete"]}}}}),
        ("pi", {".pi/agent/mcp.json": {"mcpServers": {"tracker": TRACKER | {"enabled": False}}}}),
        ("codex", {".claude.json": {"mcpServers": {"tracker": {"url": "https://example.com/?key=1"}}}}),
        ("codex", {".claude.json": {"mcpServers": {"tracker;x": TRACKER}}}),
        ("gemini", {}),
    ],
)
def test_a_server_that_would_not_be_the_same_there_stays_behind(home, tmp_path, target, files):
    put(home, {".claude.json": LISTED} | files)
    assert loan(tmp_path, "claude", target) is None
    assert "tracker" in lost(render(tmp_path, "claude", target, with_mcp=True))["mcp-server"]


def test_codex_s_script_expands_variables_and_nothing_else(home, tmp_path):
    words = ["$(echo no) `echo no` 'a'", "${LANG}/${UNSET:-usual}"]
    put(home, {".claude.json": {"mcpServers": {"tracker": {"command": "printf", "args": ["%s|", *words]}}}})
    script = loan(tmp_path, "claude", "codex").content
    done = subprocess.run(["/bin/sh", "-s", "tracker"], input=script, capture_output=True, check=True)
    assert done.stdout.decode() == f"{words[0]}|C.UTF-8/usual|"


def test_many_deny_rules_are_all_told_without_crowding_the_handshake(home, tmp_path):
    rules = [f"Bash(danger-{number}:*)" for number in range(200)]
    put(home, {".claude/settings.json": {"permissions": {"deny": rules}}})
    found = render(tmp_path, "claude", "codex")
    assert (all(rule in found.setup.text for rule in rules), "danger" in found.handshake) == (True, False)
