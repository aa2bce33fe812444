"""What Gemini CLI loads unasked, as of 0.72.0. It takes no MCP server for one launch."""

from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace

from converters.agents.contract import Store
from converters.agents.gemini.projects import home_of, registry
from converters.agents.gemini.unattended import trust_answers, unattended
from converters.agents.kit import servers, setups
from converters.agents.kit.configs import Allows, Table, json_file, string, strings, table, toml_file, value
from converters.agents.kit.setups import Setup
from converters.agents.kit.unattended import nearest_is_trusted


def setup(store: Store, folder: Path) -> Setup:
    home = home_of(store.env)
    root = home / ".gemini"  # in macOS's sandbox only the sessions lie elsewhere
    # A mistake in the project's file stops it even where it does not trust the folder.
    own, local = (json_file(one / "settings.json", Allows.COMMENTS) for one in (root, folder / ".gemini"))
    answers = trust_answers(store, loaded=False)
    trusted = nearest_is_trusted(answers, folder)
    # With no answer it runs only if it is told to trust the folder.
    refused = not nearest_is_trusted({folder.anchor: "TRUST_FOLDER", **answers}, folder)
    refused = refused and unattended().would_ask_trust(store, folder)
    chosen = strings({} if refused else local, "context", "fileName") or strings(own, "context", "fileName")
    names = setups.downward(chosen or ["GEMINI.md"])
    instructions = setups.importing(setups.existing([root], *names), home)
    instructions += setups.importing(setups.existing([] if refused else setups.from_root(folder), *names))
    if project := registry(store.root).get(str(folder)):
        notes = setups.first_in_each([store.root / "tmp" / project / "memory"], "MEMORY.md", *names)
        instructions += setups.memories(*notes)
    found = servers.parsed(table(own, "mcpServers"), approved=True)
    found += servers.parsed(table(local, "mcpServers"), approved=trusted)
    found = list(map(servers.with_braces, found))
    switches = json_file(root / "mcp-server-enablement.json")
    return Setup(
        instructions=instructions,
        nested=() if refused else names,
        nested_imports=setups.from_root(folder)[0],
        skills=setups.skills_in([home] if refused else [home, folder], ".agents", ".gemini"),
        skills_off=strings(own, "skills", "disabled") + strings(local, "skills", "disabled"),
        servers=[replace(one, enabled=_enabled(one.name, switches, own, local)) for one in found],
        deny_rules=[
            *(rule for layer in (own, local) for rule in strings(layer, "tools", "exclude")),
            *_denied(root / "policies", loaded=True),
            *_denied(folder / ".gemini/policies", loaded=trusted),
        ],
    )


def _enabled(name: str, switches: Table, *layers: Table) -> bool:
    return value(switches, name.lower(), "enabled") is not False and all(
        name not in strings(layer, "mcp", "excluded") and name in (strings(layer, "mcp", "allowed") or [name])
        for layer in layers
    )


def _denied(policies: Path, *, loaded: bool) -> Iterator[str]:
    for path in setups.below(policies, ".toml", 0):
        rules = toml_file(path, loaded=loaded).get("rule")
        for rule in rules if isinstance(rules, list) else ():
            if string(rule, "decision") == "deny":
                keys = ("mcpName", "toolName", "commandPrefix", "commandRegex", "argsPattern")
                yield " ".join(", ".join(strings(rule, key)) for key in keys if key in rule) or "every tool"
