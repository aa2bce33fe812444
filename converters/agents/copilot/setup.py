"""What Copilot CLI loads unasked."""

from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from converters.agents.contract import Store
from converters.agents.copilot.unattended import is_trusted, settings_of
from converters.agents.kit import servers, setups
from converters.agents.kit.configs import json_file, strings, table
from converters.agents.kit.servers import Server
from converters.agents.kit.setups import Lending, Loan, Setup
from converters.support import paths

_IMPORTING = ("AGENTS.md", "CLAUDE.md", ".github/copilot-instructions.md")


def setup(store: Store, folder: Path) -> Setup:
    folders = setups.from_root(folder)
    settings = settings_of(store)
    rules = setups.below(store.root / "instructions", ".instructions.md", links=False)
    for above in folders:
        rules += setups.below(above / ".github/instructions", ".instructions.md", links=False)
        rules += setups.below(above / ".claude/rules", ".md", links=False)
    trusted = is_trusted(settings, folder)
    found = servers.parsed(table(json_file(store.root / "mcp-config.json"), "mcpServers"), approved=True)
    for path in setups.existing(folders, ".mcp.json", ".github/mcp.json"):
        found += servers.parsed(table(json_file(path, loaded=trusted), "mcpServers"), approved=trusted)
    found = list(map(servers.with_braces, found))
    off = strings(settings, "disabledMcpServers")
    return Setup(
        instructions=[
            *setups.importing(
                [store.root / "copilot-instructions.md", *setups.existing(folders, *_IMPORTING)]
            ),
            *setups.plain(setups.existing(folders, "GEMINI.md")),
            *setups.scoped(rules, "applyTo", "paths"),
        ],
        nested=("AGENTS.md", "CLAUDE.md", "GEMINI.md"),
        imported=lambda file, word: None if Path(word).anchor else setups.in_prose(file, word),
        skills=[
            *setups.skills_in([store.root, paths.home(store.env) / ".agents"], grouped=True),
            *setups.skills_in(folders, ".agents", ".claude", ".github", grouped=True),
        ],
        skills_off=strings(settings, "disabledSkills"),
        servers=[replace(server, enabled=False) if server.name in off else server for server in found],
        deny_rules=[f"url({url})" for url in strings(settings, "deniedUrls")],
        lending=Lending(lambda _: True, _loan),
    )


def _loan(lent: Sequence[Server], folder: Path) -> Loan:
    file = folder / "servers.json"
    content = servers.document((server.name, servers.entry(server) | {"tools": ["*"]}) for server in lent)
    return Loan(file, content, (f"--additional-mcp-config=@{file}",))
