"""What Claude Code loads unasked, as of 2.1.358."""

import sys
from collections.abc import Iterator, Sequence
from fnmatch import fnmatch
from pathlib import Path

from msgspec.structs import replace

from converters.agents.claude.store import project_folder
from converters.agents.claude.unattended import state_of
from converters.agents.contract import Store
from converters.agents.kit import servers, setups
from converters.agents.kit.configs import Allows, Table, json_file, string, strings, table, value
from converters.agents.kit.servers import Server
from converters.agents.kit.setups import Instructions, Lending, Loan, Setup
from converters.edits.git import root_of
from converters.support import paths

_NAMES = ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md")
_LOCAL = "settings.local.json"  # it loads this from the repository's root too
_MANAGED = {"darwin": "/Library/Application Support/ClaudeCode", "win32": r"C:\Program Files\ClaudeCode"}


def setup(store: Store, folder: Path) -> Setup:
    managed = Path(_MANAGED.get(sys.platform, "/etc/claude-code"))
    state = state_of(store)
    main = setups.main_checkout(folder)
    project: Table = {}
    for key in (main, root_of(folder) or folder, folder):
        project |= table(state, "projects", key.as_posix())
    personal = [
        json_file(path, Allows.PLAIN)
        for path in (store.root / "settings.json", managed / "managed-settings.json")
    ]
    local = [
        json_file(
            above / ".claude" / name, Allows.PLAIN, loaded=above == folder or (above, name) == (main, _LOCAL)
        )
        for above in dict.fromkeys([main, *setups.from_root(folder)])
        for name in ("settings.json", _LOCAL)
    ]
    settings = personal + local
    # A repository can ship settings that approve its own servers, so those count only once it is trusted.
    trusted = any(
        value(state, "projects", above.as_posix(), "hasTrustDialogAccepted") is True
        for above in (main, *setups.from_root(folder))
    )
    plugins = list(_plugins(store, settings))
    found = [
        *(replace(server, portable=False) for plugin in plugins for server in _listed(plugin, approved=True)),
        *servers.parsed(table(state, "mcpServers"), approved=True),
        *_project_servers(folder, [project, *(settings if trusted else personal)]),
        *servers.parsed(table(project, "mcpServers"), approved=True),
    ]
    off = strings(project, "disabledMcpServers")
    off += [string(denied, "serverName") for layer in settings for denied in _denied_servers(layer)]
    excluded = [pattern for layer in settings for pattern in strings(layer, "claudeMdExcludes")]
    instructions = [*_instructions(store, folder, managed, project), *_memory(store, main, settings)]
    return Setup(
        instructions=[
            one for one in instructions if not any(fnmatch(one.path.as_posix(), glob) for glob in excluded)
        ],
        nested=_NAMES,
        hides_comments=True,
        skills=setups.skills_in([store.root, *plugins])
        + setups.skills_in(setups.from_root(folder), ".claude"),
        servers=[replace(server, enabled=False) if server.name in off else server for server in found],
        deny_rules=[rule for layer in settings for rule in strings(layer, "permissions", "deny")],
        lending=Lending(lambda server: not server.cwd, _loan),
    )


def _instructions(store: Store, folder: Path, managed: Path, project: Table) -> list[Instructions]:
    anywhere = Path(folder.anchor)
    own = [managed / "CLAUDE.md", store.root / "CLAUDE.md", *setups.below(store.root / "rules", ".md")]
    folders = setups.from_top(folder)
    # The first account's folder is never taken for a project's, even by a second account working below it.
    first_account = paths.home(store.env) / ".claude"
    found = [path for path in setups.existing(folders, *_NAMES) if path.parent != first_account]
    found = found or setups.existing(folders, "AGENTS.md")
    for rules in [above / ".claude/rules" for above in folders if above != first_account.parent]:
        found += setups.below(rules, ".md")
    reach = anywhere if project.get("hasClaudeMdExternalIncludesApproved") is True else folder
    return [Instructions(path, anywhere) for path in own] + [Instructions(path, reach) for path in found]


def _memory(store: Store, main: Path, settings: list[Table]) -> list[Instructions]:
    switched_off = store.env.get("CLAUDE_CODE_DISABLE_AUTO_MEMORY", "0") not in ("", "0", "false")
    if switched_off or any(layer.get("autoMemoryEnabled") is False for layer in settings):
        return []
    chosen = {"folder": string(settings[0], "autoMemoryDirectory")}
    usual = project_folder(store, str(main)) / "memory"
    return setups.memories(paths.from_variable({**store.env, **chosen}, "folder", usual) / "MEMORY.md")


def _plugins(store: Store, settings: list[Table]) -> Iterator[Path]:
    enabled = {name: on for layer in settings for name, on in table(layer, "enabledPlugins").items()}
    for name, installs in table(json_file(store.root / "plugins/installed_plugins.json"), "plugins").items():
        newest = installs[-1] if isinstance(installs, list) and installs else installs
        if enabled.get(name) is True and (folder := string(newest, "installPath")).isprintable() and folder:
            yield Path(folder)


def _listed(folder: Path, *, approved: bool) -> list[Server]:
    return servers.parsed(
        table(json_file(folder / ".mcp.json", Allows.PLAIN), "mcpServers"), approved=approved
    )


def _project_servers(folder: Path, answers: list[Table]) -> Iterator[Server]:
    every = any(layer.get("enableAllProjectMcpServers") is True for layer in answers)
    accepted = [name for layer in answers for name in strings(layer, "enabledMcpjsonServers")]
    refused = [name for layer in answers for name in strings(layer, "disabledMcpjsonServers")]
    for above in setups.from_root(folder):
        for server in _listed(above, approved=every):
            yield replace(
                server, approved=every or server.name in accepted, enabled=server.name not in refused
            )


def _denied_servers(layer: Table) -> list[object]:
    denied = layer.get("deniedMcpServers")
    return denied if isinstance(denied, list) else []


def _loan(lent: Sequence[Server], folder: Path) -> Loan:
    file = folder / "servers.json"
    content = servers.document((server.name, servers.entry(server)) for server in lent)
    return Loan(file, content, (f"--mcp-config={file}",))
