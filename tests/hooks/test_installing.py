"""Connecting and disconnecting, as files."""

import itertools
import json
import os
import shutil
import sys

import pytest

from converters.agents import BUILT_IN, built_in
from converters.agents.hermes import hooks_config
from converters.errors import SegueError
from tests.hooks.conftest import Account, snapshot
from tests.lab.drivers.common import write
from watcher.home import paths
from watcher.hooks import connections

CONNECTABLE = [agent for agent in BUILT_IN if built_in(agent).hooks]
THEIRS = {"hooks": [{"type": "command", "command": "say 'fertig ✓'"}]}
CODEX = json.dumps({"description": "Mine", "hooks": {"Stop": [THEIRS]}}, separators=(" ,", ":  "))
HERMES = "# my notes\nmodel:\n  api_key: dummy-key  # keep\n"


@pytest.mark.parametrize("used", [False, True])
@pytest.mark.parametrize("agent", CONNECTABLE)
def test_disconnecting_leaves_everything_as_it_was(home, agent, used):
    if used:
        write(home / ".codex/hooks.json", CODEX)
        write(home / ".hermes/config.yaml", HERMES.rstrip())
        write(home / ".claude/skills/theirs/SKILL.md", "Theirs")
        (home / ".gemini/extensions").mkdir(parents=True)
    before, account = snapshot(home), Account(agent)
    assert (account.state, account.disconnect().removed) == ("disconnected", False)

    account.connect()
    installed = snapshot(home)
    assert account.state == ("pending" if account.hooks.pending() else "connected")
    account.connect()
    assert snapshot(home) == installed != before
    assert b"dummy-key" not in (account.folder / "connection.json").read_bytes()

    assert account.disconnect() == connections.Removal(agent, True)
    assert (snapshot(home), account.state) == (before, "disconnected")
    assert not paths.hooks_folder().exists()


@pytest.mark.parametrize("agent", CONNECTABLE)
def test_a_hook_is_still_removed_once_segues_own_folder_is_gone(home, agent):
    account = Account(agent).connect()
    shutil.rmtree(paths.hooks_folder())
    assert account.state == "disconnected"
    assert account.disconnect().removed
    assert [path for path, (_, text) in snapshot(home).items() if text and b"segue" in text.lower()] == []


def killed_at(step, action):
    """Whether a copy of this process died at that change to the disk, before it was through."""
    left = itertools.count(step, -1)

    def count(event, args):
        writes = event == "open" and args[2] & (os.O_WRONLY | os.O_RDWR)
        changes = event in ("os.mkdir", "os.link", "os.remove", "os.rename", "os.rmdir", "os.truncate")
        if (writes or changes) and not next(left):
            os._exit(9)

    if not (pid := os.fork()):
        try:
            sys.addaudithook(count)
            action()
        finally:
            os._exit(0)
    return os.waitpid(pid, 0)[1] != 0


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("then", ["connect", "disconnect"])
@pytest.mark.parametrize("killed", ["connect", "disconnect"])
@pytest.mark.parametrize("agent", CONNECTABLE)
def test_after_a_kill_at_any_step_the_next_command_works(home, monkeypatch, agent, killed, then):
    monkeypatch.setattr(os, "fsync", lambda _: None)
    write(home / ".codex/hooks.json", CODEX)
    write(home / ".hermes/config.yaml", HERMES)
    before, account = snapshot(home), Account(agent)
    connected = account.connect().state
    account.disconnect()
    for step in itertools.count():
        if killed == "disconnect":
            account.connect()
        died = killed_at(step, getattr(account, killed))
        if then == "connect":
            assert account.connect().state == connected, step
        account.disconnect()
        assert snapshot(home) == before, step
        if not died:
            break
    assert step > 5


def test_a_hooks_file_keeps_its_line_ends_and_its_other_name(home):
    (file := home / ".codex/hooks.json").parent.mkdir()
    file.write_bytes(original := b'{\r\n  "hooks": {}\r\n}\r\n')
    (other := home / "dotfile").hardlink_to(file)
    account = Account("codex").connect()
    written = other.read_bytes()
    assert (b"record.sh" in written, written.count(b"\n")) == (True, written.count(b"\r\n"))
    account.disconnect()
    assert other.read_bytes() == file.read_bytes() == original


def test_codex_keeps_the_persons_hooks_in_their_places_and_their_later_changes(home):
    write(file := home / ".codex/hooks.json", CODEX)
    account = Account("codex").connect()
    document = json.loads(file.read_bytes())
    assert document["hooks"]["Stop"][0] == THEIRS
    assert not file.with_name("config.toml").exists()

    document["hooks"]["Stop"].append(THEIRS)
    file.write_text(json.dumps(document, indent="\t"))
    account.connect()
    assert json.loads(file.read_bytes()) == document
    (note,) = account.disconnect().notes
    assert json.loads(file.read_bytes()) == {"description": "Mine", "hooks": {"Stop": [THEIRS, THEIRS]}}
    assert "were kept" in note
    assert "review" in note


def test_codex_is_connected_only_once_every_entry_is_trusted_and_enabled(home):
    account, file = Account("codex").connect(), home / ".codex/hooks.json"
    names = "user_prompt_submit permission_request pre_model_request post_model_request stop interrupt session_end"
    trust = "".join(
        f'[hooks.state."{file}:{name}:0:0"]\ntrusted_hash = "sha256:0"\n' for name in names.split()
    )
    states = []
    for config in ("not toml", trust.rsplit("[", 1)[0], trust + "enabled = false\n", trust):
        write(home / ".codex/config.toml", config)
        states.append(account.state)
    assert states == ["pending", "pending", "pending", "connected"]


@pytest.mark.parametrize("content", [b"{ not json", b"[]", b'{"hooks": {"Stop": 1}}', b"\xff\xfe"])
def test_a_hooks_file_that_cannot_be_understood_is_left_alone(home, content):
    (home / ".codex").mkdir()
    (home / ".codex/hooks.json").write_bytes(content)
    before = snapshot(home)
    with pytest.raises(SegueError, match="left it alone"):
        Account("codex").connect()
    assert snapshot(home) == before
    assert not paths.hooks_folder().exists()


def test_a_linked_file_stays_a_link_with_its_permissions(home):
    write(real := home / "dotfiles/hooks.json", CODEX)
    real.chmod(0o664)
    (home / ".codex").mkdir()
    (home / ".codex/hooks.json").symlink_to(real)
    before = snapshot(home)
    account = Account("codex").connect()
    assert "record.sh" in real.read_text()
    account.disconnect()
    assert snapshot(home) == before


@pytest.mark.parametrize(
    ("agent", "path"), [("claude", ".claude/skills/segue/SKILL.md"), ("pi", ".pi/agent/extensions/segue.js")]
)
def test_something_of_the_persons_with_segues_name_is_never_touched(home, agent, path):
    write(home / path, "Theirs")
    before = snapshot(home)
    with pytest.raises(SegueError, match="is not Segue's"):
        Account(agent).connect()
    assert not Account(agent).disconnect().removed
    assert snapshot(home) == before


def test_a_drop_in_that_the_person_changed_is_kept():
    account = Account("pi").connect()
    changed = account.hooks.place.read_text() + "// mine\n"
    account.hooks.place.write_text(changed)
    with pytest.raises(SegueError, match="has been changed"):
        account.connect()
    assert "so it was left" in account.disconnect().notes[0]
    assert account.hooks.place.read_text() == changed


def test_each_account_has_its_own_hook(home):
    main, work = Account("claude").connect(), Account("claude", {"CLAUDE_CONFIG_DIR": str(home / "work")})
    assert (main.state, work.state) == ("connected", "disconnected")
    work.connect()
    main.disconnect()
    assert (main.state, work.state) == ("disconnected", "connected")


def test_a_record_from_a_newer_segue_is_refused():
    account = Account("pi").connect()
    (account.folder / "connection.json").write_text('{"version": 2}')
    with pytest.raises(SegueError, match="newer Segue"):
        account.disconnect()
    assert account.hooks.place.exists()


@pytest.mark.parametrize(
    ("before", "enabled", "removed"),
    [
        ("a: 1", "a: 1\nplugins:\n  enabled:\n    - segue\n", "a: 1\nplugins:\n  enabled: []\n"),
        ("plugins: {}\n", 'plugins: {"enabled": ["segue"]}\n', 'plugins: {"enabled": []}\n'),
        ("plugins:\n  enabled: []\nb: 2\n", 'plugins:\n  enabled: ["segue"]\nb: 2\n', None),
        ("plugins:\n  enabled: [a, b] # c\n", 'plugins:\n  enabled: ["segue", a, b] # c\n', None),
        ("plugins:\n  enabled:\n  - a\nb: 2\n", "plugins:\n  enabled:\n  - segue\n  - a\nb: 2\n", None),
        (
            "plugins:\n  x:\n    enabled: [a]\n",
            "plugins:\n  enabled:\n    - segue\n  x:\n    enabled: [a]\n",
            "plugins:\n  enabled: []\n  x:\n    enabled: [a]\n",
        ),
        ('{"a": 1}', '{"plugins": {"enabled": ["segue"]}, "a": 1}', '{"plugins": {"enabled": []}, "a": 1}'),
    ],
)
def test_hermes_is_enabled_by_one_small_change(before, enabled, removed):
    assert hooks_config.enable(before) == enabled
    assert hooks_config.remove(enabled) == (removed or before)
    assert [hooks_config.is_enabled(text) for text in (before, enabled)] == [False, True]


@pytest.mark.parametrize(
    "config",
    [
        "mine: &mine [a]\nplugins:\n  enabled: *mine\n",
        "plugins:\n  enabled: *mine\n",
        "plugins:\n  enabled: all\n",
        "plugins:\n  enabled: []\n  disabled:\n  - segue\n",
        "  a: 1\n",
        "a: 1\n...\n",
    ],
)
def test_an_unusual_hermes_config_is_left_for_hermes_to_change(home, config):
    write(file := home / ".hermes/config.yaml", config)
    account = Account("hermes")
    connection = connections.connect(account.agent, account.store)
    assert (connection.state, file.read_text()) == ("pending", config)
    assert "hermes plugins enable segue" in connection.todo
