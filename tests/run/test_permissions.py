"""Levels and trust, as a handoff's plan and command show them."""

import os
import time

import pytest

from converters import marks
from tests.lab.drivers.common import write, write_json
from tests.terms import place, terms
from tests.transcripts import Transcript
from watcher.core import Core
from watcher.handoff import cautions, permissions, refusals
from watcher.handoff.commands import reopening
from watcher.home import launches


@pytest.fixture
def project(tmp_path, home, monkeypatch):
    (folder := tmp_path / "project").mkdir()
    for name in ("claude", "pi", "hermes", "copilot"):
        write(home / "bin" / name, "#!/bin/sh\n")
        (home / "bin" / name).chmod(0o700)
    monkeypatch.setenv("PATH", f"{home / 'bin'}{os.pathsep}{os.environ['PATH']}")
    return folder


def hand_off(key, **order):
    with Core(dict(os.environ)) as core:
        return place(core, key, **order)


def asks(agent, folder):
    with Core(dict(os.environ)) as core:
        return permissions.would_ask_trust(core.catalog, core.catalog.store(agent), str(folder))


@pytest.mark.parametrize(
    ("agent", "file", "content"),
    [
        ("claude", ".claude.json", '{"projects": {"PROJECT": {"hasTrustDialogAccepted": true}}}'),
        ("codex", ".codex/config.toml", '[projects."PROJECT"]\ntrust_level = "trusted"'),
        ("gemini", ".gemini/trustedFolders.json", '{"PROJECT": "TRUST_FOLDER"}'),
        ("qwen", ".qwen/trustedFolders.json", '{"PROJECT": "TRUST_FOLDER"}'),
        ("pi", ".pi/agent/trust.json", '{"PROJECT": true}'),
        ("copilot", ".copilot/config.json", '{"trustedFolders": ["PROJECT"]}'),
    ],
)
def test_trust_is_read_from_each_agents_own_record(home, project, agent, file, content):
    write(project / ".git/HEAD", "ref: refs/heads/main\n")
    write(project / "src/.pi/settings.json", "{}")
    write_json(home / ".qwen/settings.json", {"security": {"folderTrust": {"enabled": True}}})
    assert asks(agent, project / "src")
    write(home / file, "{ damaged")
    assert asks(agent, project / "src")
    write(home / file, content.replace("PROJECT", project.as_posix()))
    assert not asks(agent, project / "src")


def test_claude_codes_trust_does_not_cover_a_repository_inside(home, project):
    write_json(home / ".claude.json", {"projects": {project.as_posix(): {"hasTrustDialogAccepted": True}}})
    write(project / "clone/.git/HEAD", "ref: refs/heads/main\n")
    assert (asks("claude", project / "plain"), asks("claude", project / "clone")) == (False, True)


def test_a_target_that_cannot_do_is_refused_before_anything_is_placed(home, project):
    source = Transcript(project).prompt().limit()
    found = [
        hand_off(source.key, to="hermes", allow="read"),
        hand_off(source.key, to="copilot", unattended=True),
        hand_off(source.key, to="copilot", headless=True),
    ]
    assert list(map(type, found)) == [refusals.CannotHonour, refusals.NotTrusted, refusals.NotTrusted]
    assert all(map(refusals.is_of_target, found))
    assert ((home / ".hermes").exists(), (home / ".copilot").exists()) == (False, False)
    assert cautions.AsksTrust("claude") in hand_off(source.key, to="claude").cautions


def test_a_finished_session_gets_no_headless_turn(project):
    refusal = hand_off(Transcript(project).prompt().reply().key, to="pi", headless=True)
    assert (type(refusal), refusals.is_of_target(refusal)) == (refusals.NotCutOff, False)


def test_plan_mode_stays_read_only_until_the_person_speaks(home, project):
    write_json(home / ".claude.json", {"projects": {project.as_posix(): {"hasTrustDialogAccepted": True}}})
    source = Transcript(project).prompt(permissionMode="plan").limit()

    def reopened():
        launches.withdraw(source.key)
        with Core(dict(os.environ)) as core:
            return reopening(core, core.find(source.key), terms(allow="edit", unattended=True)).argv

    assert (reopened()[1], reopened()[-1]) == ("--tools=Read,Grep,Glob", marks.RESET_PROMPT)
    source.prompt(marks.RESET_PROMPT, permissionMode="default").limit()
    assert reopened()[1] == "--tools=Read,Grep,Glob"
    assert "read,grep,find,ls" in hand_off(source.key, to="pi", allow="all", launch=False).command.argv
    source.clock = lambda: time.time() + 1
    source.prompt("Go ahead.", permissionMode="default").limit()
    assert reopened()[1] == "--permission-mode=acceptEdits"
