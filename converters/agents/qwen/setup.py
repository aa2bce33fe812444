"""What Qwen Code loads unasked."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from converters.agents.contract import Store
from converters.agents.kit import servers, setups
from converters.agents.kit.configs import json_file, strings, table
from converters.agents.kit.servers import Server
from converters.agents.kit.setups import Lending, Loan, Setup
from converters.agents.qwen import settings
from converters.agents.qwen.unattended import unattended
from converters.edits.git import root_of
from converters.support import paths


def setup(store: Store, folder: Path) -> Setup:
    home, repository = settings.home(store.env), root_of(folder)
    root = repository or folder
    own, local = settings.in_folder(home), settings.in_folder(folder / ".qwen")
    trusted = not unattended().would_ask_trust(store, folder)
    chosen = strings(local if trusted else {}, "context", "fileName") or strings(own, "context", "fileName")
    names = setups.downward(chosen or ["QWEN.md", "AGENTS.md"])
    # It looks one folder above the repository, or without one above the home folder.
    top = (repository or paths.home(store.env)).parent
    folders = [above for above in setups.from_top(folder) if above not in top.parents]
    instructions = setups.importing(setups.existing([home], *names), paths.home(store.env))
    rules = setups.below(home / "rules", ".md", links=False)
    if trusted:
        extra = setups.existing([root] if repository else [], ".qwen/QWEN.local.md")
        instructions += setups.importing(setups.existing(folders, *names) + extra)
        rules += setups.below(root / ".qwen/rules", ".md", links=False)
    instructions += setups.scoped(setups.unlinked(rules), "paths")
    if settings.setting(store.env, str(folder), "memory", "enableManagedAutoMemory") is not False:
        project = store.root / "projects" / paths.dashed(str(root))
        instructions += setups.memories(store.root / "memories/MEMORY.md", project / "memory/MEMORY.md")
    # It approves a project's server by a hash of its own reading of the entry, which Segue cannot check.
    found = servers.parsed(table(own, "mcpServers"), approved=True)
    for layer in (json_file(folder / ".mcp.json"), local):
        found += servers.parsed(table(layer, "mcpServers"), approved=False)
    found = list(map(servers.with_braces, found))
    off = strings(own, "mcp", "excluded") + strings(local, "mcp", "excluded")
    return Setup(
        instructions=instructions,
        skills=[
            *setups.skills_in([home, paths.home(store.env) / ".agents"]),
            *setups.skills_in([folder], ".agents", ".qwen"),
        ],
        skills_off=strings(own, "skills", "disabled") + strings(local, "skills", "disabled"),
        servers=[replace(server, enabled=False) if server.name in off else server for server in found],
        deny_rules=[
            rule
            for layer in (own, local)
            for rule in strings(layer, "permissions", "deny") + strings(layer, "tools", "exclude")
        ],
        lending=Lending(lambda _: True, _loan, expands=False),
    )


def _entry(server: Server) -> dict[str, Any]:
    if server.url:
        return {"url" if server.sse else "httpUrl": server.url, "headers": dict(server.headers)}
    return servers.entry(server)


def _loan(lent: Sequence[Server], folder: Path) -> Loan:
    file = folder / "servers.json"
    content = servers.document((server.name, _entry(server)) for server in lent)
    return Loan(file, content, (f"--mcp-config={file}",))
