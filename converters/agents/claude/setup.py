"""What Claude Code loads unasked, as of 2.1.358."""

import os
import re
import sys
from collections.abc import Iterator, Sequence
from fnmatch import fnmatch
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from converters.agents.claude.store import project_folder
from converters.agents.claude.unattended import is_trusted, state_of
from converters.agents.contract import Store
from converters.agents.kit import servers, setups
from converters.agents.kit.configs import Allows, Table, json_file, string, strings, table
from converters.agents.kit.servers import Server
from converters.agents.kit.setups import Instructions, Lending, Loan, Setup
from converters.edits.git import root_of
from converters.support import paths

_NAMES = ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md")
_LOCAL = "settings.local.json"  # it loads this from the repository's root too
# It imports only what it knows for text, by the name. These are the usual ones of its list.
_TEXT = frozenset(
    """
    md mdx txt rst adoc json yaml yml toml xml csv ini cfg conf env log html css sql graphql proto sh bash ps1
    js mjs cjs jsx ts tsx vue svelte py pyi rb go rs java kt scala c h cpp hpp cs swift php lua ex dart
    """.split()
)
_MANAGED = {"darwin": "/Library/Application Support/ClaudeCode", "win32": r"C:\Program Files\ClaudeCode"}


def managed_folder() -> Path:
    return Path(_MANAGED.get(sys.platform, "/etc/claude-code"))


def setup(store: Store, folder: Path) -> Setup:
    managed = managed_folder()
    state = state_of(store)
    main = setups.main_checkout(folder)
    project = project_state(store, folder)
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
    trusted = is_trusted(state, folder)
    plugins = list(plugins_of(store, settings))
    found = [
        *(replace(server, portable=False) for plugin in plugins for server in _listed(plugin, approved=True)),
        *servers.parsed(table(state, "mcpServers"), approved=True),
        *_project_servers(folder, [project, *(settings if trusted else personal)]),
        *servers.parsed(table(project, "mcpServers"), approved=True),
    ]
    off = strings(project, "disabledMcpServers")
    off += [string(denied, "serverName") for layer in settings for denied in _denied_servers(layer)]
    excluded = [pattern for layer in settings for pattern in strings(layer, "claudeMdExcludes")]
    denied = [rule for layer in settings for rule in strings(layer, "permissions", "deny")]
    reach = Path(folder.anchor) if project.get("hasClaudeMdExternalIncludesApproved") is True else folder
    overrides = {name: state for layer in settings for name, state in table(layer, "skillOverrides").items()}
    home = paths.home(store.env)
    return Setup(
        instructions=[*_instructions(store, folder, managed, reach), *_memory(store, main, settings)],
        nested=_NAMES,
        nested_imports=folder,
        imported=partial(_imported, home),
        hops=4,
        bars=partial(_bars, excluded, list(_unreadable(denied, folder, home))),
        hides_comments=True,
        skills=setups.skills_in([store.root, *plugins])
        + setups.skills_in(setups.from_root(folder), ".claude"),
        skills_off=[name for name, state in overrides.items() if state in ("off", "user-invocable-only")],
        servers=[replace(server, enabled=False) if server.name in off else server for server in found],
        deny_rules=denied,
        lending=Lending(lambda server: not server.cwd, _loan),
    )


def project_state(store: Store, folder: Path) -> Table:
    """The person's answers for a folder."""
    projects = table(state_of(store), "projects")
    found: Table = {}
    for key in (setups.main_checkout(folder), root_of(folder) or folder, folder):
        found |= table(projects, key.as_posix())
    return found


def _instructions(store: Store, folder: Path, managed: Path, reach: Path) -> list[Instructions]:
    anywhere = Path(folder.anchor)
    own = [Instructions(above / "CLAUDE.md", anywhere, own=True) for above in (managed, store.root)]
    own_rules = setups.below(store.root / "rules", ".md")
    own += [Instructions(path, anywhere, own=True, scope=("paths",)) for path in own_rules]
    folders = setups.from_top(folder)
    # The first account's folder is never taken for a project's, even by a second account working below it.
    first_account = paths.home(store.env) / ".claude"
    found = [path for path in setups.existing(folders, *_NAMES) if path.parent != first_account]
    rules = [
        Instructions(path, reach, scope=("paths",))
        for above in folders
        if above != first_account.parent
        for path in setups.below(above / ".claude/rules", ".md")
        # A link among the rules needs the same leave as an import.
        if setups.stays_in(path, reach) or path.resolve() == above.resolve() / path.relative_to(above)
    ]
    return own + setups.importing(found or setups.existing(folders, "AGENTS.md"), reach) + rules


def _imported(home: Path, file: Path, word: str) -> Path | None:
    path = setups.in_prose(Path(os.path.realpath(file)), word.partition("#")[0], home)
    return path if not path.suffix or path.suffix[1:].lower() in _TEXT else None


def _unreadable(deny_rules: list[str], folder: Path, home: Path) -> Iterator[tuple[Path, str]]:
    """The pattern of each rule against reading, with the folder from which it counts."""
    starts = {"//": (Path(folder.anchor), "/"), "~/": (home, "/"), "": (folder, "")}
    for rule in deny_rules:
        if found := re.fullmatch(r"Read\((//|~?/|(?:\.\./)*)(.+)\)", rule.strip()):
            start, anchor = starts.get(found[1], (root_of(folder) or folder, ""))
            yield start, anchor + found[2]


def _bars(excluded: list[str], unreadable: list[tuple[Path, str]], given: Instructions) -> bool:
    """Deny rules hold only for a project's files."""
    unreadable = [] if given.own or given.memory else unreadable
    return any(
        any(fnmatch(name.as_posix(), glob) for glob in excluded)
        or any(setups.matches(name, start, glob) for start, glob in unreadable)
        for name in (given.path, Path(os.path.realpath(given.path)))
    )


def _memory(store: Store, main: Path, settings: list[Table]) -> list[Instructions]:
    switched_off = store.env.get("CLAUDE_CODE_DISABLE_AUTO_MEMORY", "0") not in ("", "0", "false")
    if switched_off or any(layer.get("autoMemoryEnabled") is False for layer in settings):
        return []
    chosen = {"folder": string(settings[0], "autoMemoryDirectory")}
    usual = project_folder(store, str(main)) / "memory"
    return setups.memories(paths.from_variable({**store.env, **chosen}, "folder", usual) / "MEMORY.md")


def plugins_of(store: Store, settings: list[Table]) -> Iterator[Path]:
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
