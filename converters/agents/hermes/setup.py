"""What Hermes loads unasked. It takes no MCP server for one launch."""

from pathlib import Path

from converters.agents.contract import Store
from converters.agents.hermes.model import model
from converters.agents.kit import servers, setups
from converters.agents.kit.configs import strings, table, text_of, value, yaml_file
from converters.agents.kit.setups import Instructions, Setup

# Hermes writes SOUL.md at its first start. Until the person edits it, it only says who Hermes is.
_STOCK_SOUL = ("You are Hermes Agent, an intelligent AI assistant", "# Hermes Agent Persona\n\n<!--")
_CHARACTERS_A_TOKEN = 0.24  # of its window, that one file of instructions may take in 0.19.0


def setup(store: Store, folder: Path) -> Setup:
    config = yaml_file(store.root / "config.yaml")
    nearest_first = setups.from_root(folder)[::-1]
    project = (
        setups.existing(nearest_first, ".hermes.md", "HERMES.md")[:1]
        or setups.existing([folder], "AGENTS.md", "agents.md", "CLAUDE.md", "claude.md")[:1]
        or setups.existing([folder], ".cursorrules") + setups.below(folder / ".cursor/rules", ".mdc", 0)
    )
    notes = [
        store.root / "memories" / name
        for name, switch in (("USER.md", "user_profile_enabled"), ("MEMORY.md", "memory_enabled"))
        if value(config, "memory", switch) is not False
    ]
    most = min(max(int(model(store, folder).window * _CHARACTERS_A_TOKEN), 20_000), 500_000)
    if type(chosen := config.get("context_file_max_chars")) is int and chosen > 0:
        most = chosen
    manifest = text_of(store.root / "skills/.bundled_manifest")
    bundled = {line.partition(":")[0] for line in manifest.splitlines()}
    return Setup(
        instructions=[
            _soul(store.root / "SOUL.md"),
            *(_cut(path, most) for path in project),
            *setups.memories(*notes),
        ],
        nested=("AGENTS.md", "CLAUDE.md", ".cursorrules"),
        nested_first=True,
        skills=[
            path for path in setups.skills_in([store.root], grouped=True) if path.parent.name not in bundled
        ],
        skills_off=strings(config, "skills", "disabled"),
        servers=servers.parsed(table(config, "mcp_servers"), approved=True),
        deny_rules=strings(config, "approvals", "deny"),
    )


def _soul(path: Path) -> Instructions:
    text = text_of(path)
    if text.startswith(_STOCK_SOUL[0]):
        text = text.partition("\n")[2]
    elif text.startswith(_STOCK_SOUL[1]):
        text = text.partition("-->")[2]
    return Instructions(path, text=text)


def _cut(path: Path, most: int) -> Instructions:
    """Of a longer file it keeps the first 70% and the last 20% of that many characters, its own heading included."""
    text, heading = text_of(path).strip(), len(path.name) + 5
    if len(text) + heading <= most:
        return Instructions(path)
    start = text.rfind("\n", 0, max(int(most * 0.7) - heading, 0)) + 1
    end = text.find("\n", len(text) - int(most * 0.2))
    return Instructions(path, omitted=text[start : end if end > 0 else None])
