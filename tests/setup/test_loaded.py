"""The note holds only what the source loaded, as its own requests show, and never a secret file."""

import json

import pytest
from msgspec.structs import replace

from converters import ir, pipeline
from converters.passes.repair import repair
from converters.secrets.files import has_secret_name
from converters.setup import note
from converters.setup.instructions import Standing
from tests import handoffs
from tests.building import session, step, user
from tests.lab import AGENTS, Call, Step, few_cases, wait_until
from tests.lab.drivers import DRIVERS
from tests.samples import store_of

from . import clones
from .homes import conversation, lost, put, render, request
from .test_real import lab  # noqa: F401

SHAPES = [clones.imports, clones.links, clones.folders, clones.lists, clones.untrusted, clones.switched_off]


def rendered(clone, source):
    """For a target that loads nothing, so that the note holds all that Segue would carry."""
    asked = request(clone.project, [source], "codex")
    asked = replace(asked, target=replace(asked.target, setup=None, instruction_files=()))
    history = session(user("go"), *(step(ir.Read(path)) for path in clones.WORK), cwd=clone.project)
    return next(pipeline.renderings(repair(history), asked))


def withdraw_trust(lab, clone):  # noqa: F811
    lab.env.pop("GEMINI_CLI_TRUST_WORKSPACE", None)
    clone.settle(lab.home / ".claude.json", projects={})
    clone.settle(lab.home / ".copilot/config.json", trustedFolders=[])
    for name in (".gemini", ".qwen"):
        file = lab.home / name / "settings.json"
        security = json.loads(file.read_text())["security"] if file.exists() else {}
        clone.settle(file, security=security | {"folderTrust": {"enabled": True}})
        clone.settle(file.with_name("trustedFolders.json"), **{str(lab.project): "DO_NOT_TRUST"})
    if (file := lab.home / ".codex/config.toml").exists():
        file.write_text(file.read_text().replace('"trusted"', '"untrusted"'))


def compare_with_requests(lab, source, shape):  # noqa: F811
    lab.use(source)
    clone = clones.Clone(lab.home, lab.project)
    shape(clone)
    if shape is clones.untrusted:
        withdraw_trust(lab, clone)
    reads = [Step(calls=(Call("read", {"path": str(lab.project / path)}),)) for path in clones.WORK]
    lab.play(source, [*reads, Step(text="Done.")])
    if (source, shape) == ("gemini", clones.untrusted):  # headless, it refuses to start
        lab.terminal(["gemini", "-i", "Look around."])
    else:
        lab.run(DRIVERS[source].start("Look around."), timeout=180, check=True)
    wait_until(lambda: len(lab.heard_from(source)) > len(reads))
    heard = clone.found_in(json.dumps([one.body for one in lab.heard_from(source)]))
    carried = clone.found_in(rendered(clone, handoffs.lab_store(lab, source)).setup.text)
    assert carried - heard == set()
    assert set(filter(has_secret_name, carried)) == set()
    assert bool(carried) == bool(heard)


@pytest.mark.agents
@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("source", few_cases(AGENTS))
def test_all_that_the_note_holds_is_in_the_source_s_own_requests(lab, source, shape):  # noqa: F811
    compare_with_requests(lab, source, shape)


@pytest.mark.agents
def test_so_it_is_once_claude_code_may_import_from_outside(lab):  # noqa: F811
    compare_with_requests(lab, "claude", clones.approved)


@pytest.fixture
def clone(home):
    put(home, {"work/repository/.git/HEAD": "ref: refs/heads/main\n"})
    return clones.Clone(home, home / "work/repository/app")


def carried_from(clone, source):
    return clone.found_in(rendered(clone, source).setup.text)


@pytest.mark.parametrize("shape", [clones.imports, clones.links, clones.lists, clones.approved])
@pytest.mark.parametrize("source", AGENTS)
def test_no_secret_file_is_carried_from_any_agent(clone, source, shape):
    shape(clone)
    assert [name for name in carried_from(clone, source) if has_secret_name(name) or "creds" in name] == []


def test_claude_code_s_imports_and_rules_come_only_as_it_loads_them(clone):
    clones.imports(clone)
    carried = carried_from(clone, "claude")
    wanted = "a.txt Makefile hop4.md stop.md item.md api/near.md ~/.claude/barred.md ~/notes.md".split()
    unwanted = (
        "a.png a.py hop5.md tildes.md html.md denied/aliased.md vault/a.md excluded.md web/near.md".split()
    )
    assert carried & {*wanted, *unwanted, "~/private/linked.md", "~/work/repository/up.md"} == set(wanted)
    scoped = {name for name in carried if name.startswith(".claude/rules/paths-")}
    assert scoped == {f".claude/rules/paths-{name}0.instructions.md" for name in ("all", "api")}


def test_a_link_among_claude_code_s_rules_counts_only_within_the_project(clone):
    clones.links(clone)
    assert {name for name in carried_from(clone, "claude") if "rule" in name} == {"rule.0.md", "rule.1.md"}


@pytest.mark.parametrize("source", ["codex", "gemini", "qwen"])
def test_nothing_of_a_project_s_instructions_comes_from_an_agent_that_distrusts_it(clone, source):
    clones.untrusted(clone)
    assert any(name in clones.NESTED for name in carried_from(clone, source))
    put(clone.home, {".codex/config.toml": f'[projects."{clone.project}"]\ntrust_level = "untrusted"\n'})
    for name in (".gemini", ".qwen"):
        put(clone.home / name, {"settings.json": {"security": {"folderTrust": {"enabled": True}}}})
        put(clone.home / name, {"trustedFolders.json": {str(clone.project): "DO_NOT_TRUST"}})
    assert {name for name in carried_from(clone, source) if "skills" not in name} == {
        f"~/{name}" for name in clones.PERSONAL if source in name
    }


def test_a_skill_that_is_switched_off_stays_off(clone):
    clones.switched_off(clone)
    assert carried_from(clone, "claude") == {"~/.claude/skills/on/SKILL.md"}


def test_a_secret_file_is_a_named_loss_unless_the_target_loads_it_too(home, project):
    put(project, {"CLAUDE.md": "Read @.env and @a.md and @.env.local", ".env": "HUSH", ".env.local": "HUSH"})
    put(project, {"blob": "HUSH"})
    (project / "b.pem").symlink_to("blob")
    (project / "a.md").symlink_to("b.pem")
    found = render(project, "claude", "codex")
    named = f"{project / '.env'}, {project / 'a.md'}"
    assert lost(found) == {
        "private-file": f"2 files that may hold secrets left out of the instructions ({named})"
    }
    assert ("HUSH" in found.setup.text, ".env" in found.handshake) == (False, False)
    assert lost(render(project, "claude", "claude")) == {}


def test_a_secret_file_in_an_earlier_note_goes_no_further(project):
    put(project, {".env.local": "HUSH"})
    old = note.compose([Standing(str(project / ".env.local"), "HUSH")], (), (), 1000).text
    history = session(user("go"), replace(user(old), origin="segue"), cwd=project)
    found = render(project, "codex", "pi", history)
    assert (found.setup.text, list(lost(found))) == ("", ["private-file"])


def test_after_a_bundle_the_target_is_not_sent_to_a_secret_file(project):
    put(project, {".env": "HUSH"})
    (project / "CLAUDE.md").symlink_to(".env")
    found = next(pipeline.renderings(conversation(project), handoffs.request(store_of("codex"))))
    assert found.setup.unread == ()


def test_the_files_are_those_of_the_folder_in_which_the_source_ran(desk, tmp_path):
    put(desk.folder, {"CLAUDE.local.md": "Loaded."})
    put(tmp_path, {"other/CLAUDE.md": "Never loaded."})
    plan = desk.plan(desk.session().call().result().limit(), to="codex", cwd=str(tmp_path / "other"))
    assert [one.text for one in note.held(plan.rendering.setup.text)] == ["Loaded."]


@pytest.mark.parametrize("piece", ["\n", " \n", "<!--\n", "```a\n", "`", "---\n\n"])
def test_a_long_run_of_one_thing_hides_no_import_before_it(project, piece):
    """A pattern that searched again from each line would take minutes here."""
    run = piece * (250_000 // len(piece))
    put(
        project,
        {"CLAUDE.md": f"@a.md\n{run}.", "a.md": "Use tabs.", ".claude/skills/a/SKILL.md": "---" + run},
    )
    assert "Use tabs." in render(project, "claude", "codex").setup.text
