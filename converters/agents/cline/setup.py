"""What Cline loads unasked, as of 3.0.76. One file lists all of its MCP servers, so it can be lent none."""

from pathlib import Path

from converters.agents.cline.store import settings_folder
from converters.agents.contract import Store
from converters.agents.kit import servers, setups
from converters.agents.kit.configs import json_file, table
from converters.agents.kit.setups import Setup
from converters.support import paths


def setup(store: Store, folder: Path) -> Setup:
    home, own = paths.home(store.env), settings_folder(store.env)
    places = [
        folder / ".clinerules",
        folder / ".cline/rules",
        own / "rules",
        home / "Cline/Rules",
        home / "Documents/Cline/Rules",
    ]
    # Of rules with one name, it takes the last.
    rules = {path.name: path for place in places for path in setups.below(place, ".md", depth=0)}.values()
    single = [
        *setups.existing([home / ".agents", folder], "AGENTS.md"),
        *setups.existing([folder], ".clinerules"),
    ]
    listed = paths.from_variable(
        store.env, "CLINE_MCP_SETTINGS_PATH", store.root / "settings/cline_mcp_settings.json"
    )
    # Newer entries keep how to reach the server under `transport`.
    entries = {
        name: table(entry) | table(entry, "transport")
        for name, entry in table(json_file(listed), "mcpServers").items()
    }
    return Setup(
        instructions=setups.plain([*single, *rules]),
        skills=[
            *setups.skills_in([own, home / ".agents"]),
            *setups.skills_in(setups.from_root(folder)[:1], ".clinerules", ".cline", ".claude", ".agents"),
        ],
        servers=servers.parsed(entries, approved=True),
    )
