"""Each agent's settings are read as it reads them. Which forms it takes was seen by running it."""

from pathlib import Path

import pytest

from converters.agents import built_in
from converters.setup.differences import Workplace
from tests.samples import store_of
from watcher.handoff import refusals
from watcher.handoff.steps import Plan

from .homes import lost, put, render

FORMS = {"bom": '\ufeff{"a": 1}\r\n', "blank": "", "comment": '// why\n{"a": "//"}', "comma": '{"a": [1,],}'}
BROKEN = 'key: "sk-private"\n[ {oops'
NEWER_TOML = "[tools]\nnewer = {\n  toml = true,\n}\n"
FILES = {
    "claude": "~/.claude/settings.json ~/.claude.json .claude/settings.local.json .mcp.json",
    "cline": "~/.cline/data/settings/cline_mcp_settings.json ~/.cline/data/settings/providers.json",
    "codex": "~/.codex/config.toml ~/.codex/hooks.json",
    "copilot": "~/.copilot/config.json ~/.copilot/settings.json ~/.copilot/mcp-config.json",
    "gemini": "~/.gemini/settings.json ~/.gemini/trustedFolders.json .gemini/settings.json",
    "hermes": "~/.hermes/config.yaml",
    "kilo": "~/.config/kilo/kilo.jsonc kilo.json",
    "omp": "~/.omp/agent/config.yml ~/.omp/agent/models.yml ~/.omp/agent/mcp.json",
    "opencode": "~/.config/opencode/opencode.json .opencode/opencode.jsonc",
    "pi": "~/.pi/agent/settings.json ~/.pi/agent/models.json ~/.pi/agent/trust.json",
    "qwen": "~/.qwen/settings.json .qwen/settings.json",
}


def written(project, name, text):
    path = project / Path(name).expanduser()
    put("/", {path: text})
    return path


def faults(agent, project):
    return Workplace(built_in(agent), store_of(agent), project).faults()


@pytest.mark.parametrize(
    ("agent", "name", "taken"),
    [
        ("claude", "~/.claude/settings.json", "bom blank"),
        ("claude", "~/.claude.json", "bom"),
        ("gemini", "~/.gemini/settings.json", "comment"),
        ("gemini", "~/.gemini/trustedFolders.json", "comment"),
        ("qwen", "~/.qwen/settings.json", "bom comment"),
        ("pi", "~/.pi/agent/settings.json", "bom blank"),
        ("pi", "~/.pi/agent/models.json", "bom comment comma"),
        ("opencode", "~/.config/opencode/opencode.json", "bom blank comment comma"),
    ],
)
def test_a_file_is_taken_in_the_forms_that_its_agent_takes(project, agent, name, taken):
    found = [
        form for form, text in FORMS.items() if written(project, name, text) and not faults(agent, project)
    ]
    assert found == taken.split()


@pytest.mark.parametrize(
    ("agent", "name"), [(agent, name) for agent in FILES for name in FILES[agent].split()]
)
def test_a_broken_file_is_named_once_and_never_quoted(project, agent, name):
    path = written(project, name, BROKEN)
    (fault,) = faults(agent, project)
    assert (fault.path, "line " in fault.cause, "private" in str(fault)) == (path, True, False)
    assert list(built_in(agent).sessions(store_of(agent), "")) == []


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda path: path.write_text("a = 1", encoding="utf-16"), "it is not UTF-8"),
        (lambda path: path.write_text("a = 1\n\na = 2"), "line 3 is not valid TOML"),
        (Path.mkdir, "it is not a regular file under 64 MiB"),
        (lambda path: path.symlink_to(path), "too many levels of symbolic links"),
    ],
)
def test_the_cause_is_given(home, project, make, cause):
    (home / ".codex").mkdir()
    make(home / ".codex/config.toml")
    assert [fault.cause for fault in faults("codex", project)] == [cause]


@pytest.mark.parametrize(
    ("agent", "name"),
    [
        ("codex", ".codex/config.toml"),
        ("codex", "~/.codex/idle.config.toml"),
        ("copilot", ".mcp.json"),
        ("gemini", ".gemini/policies/a.toml"),
        ("hermes", "~/.hermes/context_length_cache.yaml"),
        ("pi", ".pi/settings.json"),
    ],
)
def test_a_file_that_the_agent_would_not_load_is_no_fault(project, agent, name):
    written(project, name, BROKEN)
    assert faults(agent, project) == []


def test_what_only_its_own_agent_takes_is_no_fault(project):
    written(project, "opencode.json", '{"server": {"port": {env:PORT}}}')
    written(project, "~/.omp/agent/models.yml", "providers:\n  a:\n    apiKey: !pass show a\n")
    store = store_of("opencode", {**store_of("opencode").env, "PORT": "1"})
    assert Workplace(built_in("opencode"), store, project).faults() + faults("omp", project) == []


def test_trust_and_servers_are_found_in_toml_1_1(desk, home):
    put(desk.folder, {".git/HEAD": "ref: refs/heads/main"})
    desk.trust_in_codex()
    config = home / ".codex/config.toml"
    config.write_text(config.read_text() + '[mcp_servers]\ntracker = {\n  command = "t", # why\n}\n')
    assert isinstance(desk.plan(desk.session().limit(), to="codex", unattended=True), Plan)
    assert "tracker" in lost(render(desk.folder, "codex", "gemini"))["mcp-server"]


def test_a_broken_target_is_refused_passed_over_and_named_by_the_doctor(desk, segue):
    source = desk.session().limit()
    told = f"{written(desk.folder, '~/.codex/config.toml', NEWER_TOML + 'oops')} cannot be read: line 5"
    refusal = desk.plan(source, to="codex", unattended=True)
    assert (refusals.is_of_target(refusal), told in refusal.why) == (True, True)
    assert told in segue.error("resume", source.key, "--to", "codex", "--no-launch")
    assert isinstance(desk.plan(source, to="pi", unattended=True), Plan)
    (check,) = [one for one in segue.json("doctor")["checks"] if one["name"] == "codex settings"]
    assert (check["status"], told in check["detail"]) == ("fault", True)


def test_a_broken_source_is_listed_and_handed_on_with_what_can_be_read(desk, segue):
    source = desk.session().limit()
    put(desk.folder, {"CLAUDE.md": "Use tabs."})
    path = written(desk.folder, "~/.claude/settings.json", BROKEN)
    assert [row["id"] for row in segue.json("list")] == [source.id]
    rendering = desk.plan(source, to="codex").rendering
    assert ("Use tabs." in rendering.setup.text, str(path) in lost(rendering)["settings"]) == (True, True)
