"""What OpenCode loads unasked, as of 1.19.5."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from converters.agents.contract import Store
from converters.agents.kit import servers, setups
from converters.agents.kit.configs import Table, strings, table
from converters.agents.kit.servers import REFERENCE, Server
from converters.agents.kit.setups import Instructions, Lending, Loan, Setup
from converters.agents.opencode import settings
from converters.agents.opencode.program import OPENCODE, Program
from converters.agents.opencode.store import given, own_folder, variable
from converters.edits.git import root_of
from converters.support import paths
from converters.walk import rewritten

_MOST_MATCHES = 100


def setup(store: Store, folder: Path, program: Program = OPENCODE) -> Setup:
    home = paths.home(store.env)
    root = own_folder(store, "XDG_CONFIG_HOME", ".config")
    folders = setups.from_root(folder) if root_of(folder) else setups.from_top(folder)
    layers = settings.files_of(store, folder, program)
    own, local = ([layer for layer, is_own in layers if is_own == wanted] for wanted in (True, False))
    names = ["AGENTS.md", "CLAUDE.md", "CONTEXT.md"]
    personal = [root / "AGENTS.md", home / ".claude/CLAUDE.md"]
    skill_folders = [".agents", *program.project_folders, ".claude"]
    if given(store, "DISABLE_CLAUDE_CODE") or given(store, "DISABLE_CLAUDE_CODE_PROMPT"):
        names.remove("CLAUDE.md")
        personal.pop()
    if given(store, "DISABLE_CLAUDE_CODE") or given(store, "DISABLE_CLAUDE_CODE_SKILLS"):
        skill_folders.pop()
    found = [path for path in personal if path.is_file()][:1]
    found += next(filter(None, (setups.existing(folders, name) for name in names)), [])
    # A project's own list is not followed out of the project.
    found += [
        path
        for layer in local
        for path in _named(layer, folders, home)
        if setups.stays_in(path, root_of(folder) or folder)
    ]
    listed = [Instructions(path, own=True) for layer in own for path in _named(layer, folders, home)]
    denied = [rule for layer in own + local for rule in _denied(layer)]
    lending = Lending(_takes, partial(_loan, variable(store, "CONFIG")))
    return Setup(
        instructions=setups.plain(found) + listed,
        nested=tuple(names),
        nested_first=True,
        skills=setups.skills_in([root], grouped=True)
        + setups.skills_in([home, *folders], *skill_folders, grouped=True),
        skills_off=[rule[6:-1] for rule in denied if rule.startswith("skill(")],
        # It starts a project's servers without asking, which is no approval.
        servers=[
            *(server for layer in own for server in _servers(layer, approved=True)),
            *(server for layer in local for server in _servers(layer, approved=False)),
        ],
        deny_rules=denied,
        lending=None if given(store, "CONFIG") else lending,  # the variable names only one file
    )


def _named(layer: Table, folders: list[Path], home: Path) -> Iterator[Path]:
    for pattern in strings(layer, "instructions"):
        if "://" in pattern or not pattern.isprintable():
            continue
        path = home / pattern[2:] if pattern.startswith("~/") else Path(pattern)
        # Outside a repository the folders reach the top, and a search from there would not end.
        near = folders if len(folders[0].parts) > 1 else folders[-1:]
        searches = (
            [(path.parent, path.name)] if path.is_absolute() else [(above, str(path)) for above in near]
        )
        for start, glob in searches:
            try:
                yield from sorted(islice(start.glob(glob), _MOST_MATCHES))
            except (ValueError, IndexError, OSError):
                continue


def _servers(layer: Table, *, approved: bool) -> Iterator[Server]:
    entries = {}
    for name, entry in table(layer, "mcp").items():
        program, *args = strings(entry, "command") or [""]
        entries[name] = table(entry) | {"command": program, "args": args, "env": table(entry, "environment")}
    entries = rewritten(entries, lambda text: re.sub(r"\{env:(\w+)\}", r"${\1}", text))
    for server in servers.parsed(entries, approved=approved):
        yield replace(server, portable=server.portable and _takes(server))


def _denied(layer: Table) -> Iterator[str]:
    yield from (tool for tool, offered in table(layer, "tools").items() if offered is False)
    for tool, answer in table(layer, "permission").items():
        if answer == "deny":
            yield tool
        yield from (f"{tool}({pattern})" for pattern, said in table(answer).items() if said == "deny")


def _takes(server: Server) -> bool:
    """OpenCode puts a file's content in place of `{file:PATH}`, and no other agent does."""
    return not server.cwd and not any("{file:" in text for text in server.values)


def _entry(server: Server) -> dict[str, Any]:
    entry: dict[str, Any]
    if server.url:
        entry = {"type": "remote", "url": server.url, "headers": dict(server.headers)}
    else:
        entry = {"type": "local", "command": server.command, "environment": dict(server.env)}
    return rewritten(entry, lambda text: REFERENCE.sub(r"{env:\1}", text))


def _loan(config_variable: str, lent: Sequence[Server], folder: Path) -> Loan:
    file = folder / "servers.json"
    content = servers.document(((server.name, _entry(server)) for server in lent), "mcp")
    return Loan(file, content, env={config_variable: str(file)})
