"""The person's own model and agent. OpenCode resumes on those of the last prompt, so a placement must name them."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from converters.agents.contract import Store
from converters.agents.opencode import database
from converters.agents.opencode.store import database_of, own_folder
from converters.support import files, jsonl

# Names no model. Faced with it, the interface warns and falls back on its default.
NO_MODEL = {"providerID": "segue", "modelID": "handoff"}
_STRING = r'("(?:[^"\\]|\\.)*")'


def choices(store: Store, cwd: str) -> tuple[str, dict[str, str]]:
    """The agent and the model with which a new session here would start."""
    configs = [config for text in _texts(store, Path(cwd)) for config in _parsed(text, store)]
    agent = next((name for c in configs if isinstance(name := c.get("default_agent"), str) and name), "build")
    return agent, next(_models(store, configs, agent), NO_MODEL)


def _models(store: Store, configs: list[dict[str, Any]], agent: str) -> Iterator[dict[str, str]]:
    agents = [c["agent"].get(agent) for c in configs if isinstance(c.get("agent"), dict)]
    for config in agents + configs:
        match config:
            case {"model": str(name)} if "/" in name and "{" not in name:
                provider, _, model = name.partition("/")
                yield {"providerID": provider, "modelID": model}
    state = jsonl.document(own_folder(store.env, "XDG_STATE_HOME", ".local/state") / "model.json", dict) or {}
    picked = state["recent"] if isinstance(state.get("recent"), list) else []
    for used in [*picked, *database.latest_models(database_of(store))]:
        match used:
            case {"providerID": str(provider), "modelID": str(model)} if provider != NO_MODEL["providerID"]:
                yield {"providerID": provider, "modelID": model}


def _texts(store: Store, cwd: Path) -> Iterator[str]:
    """The strongest first."""
    env, above = store.env, []
    for folder in () if env.get("OPENCODE_DISABLE_PROJECT_CONFIG") else (cwd, *cwd.parents):
        above.append(folder)
        if (folder / ".git").exists():
            break
    extra = [Path(env["OPENCODE_CONFIG_DIR"])] if env.get("OPENCODE_CONFIG_DIR") else []
    names = ("opencode.jsonc", "opencode.json")
    paths = [
        folder / name for folder in (*extra, *(f / ".opencode" for f in above), *above) for name in names
    ]
    paths += [Path(env["OPENCODE_CONFIG"])] if env.get("OPENCODE_CONFIG") else []
    paths += [own_folder(env, "XDG_CONFIG_HOME", ".config") / name for name in (*names, "config.json")]
    yield env.get("OPENCODE_CONFIG_CONTENT", "")
    for path in paths:
        yield (files.read_small(path) or b"").decode(errors="replace")


def _parsed(text: str, store: Store) -> list[dict[str, Any]]:
    """JSON with comments, trailing commas and `{env:NAME}`."""
    text = re.sub(r"\{env:(\w+)\}", lambda match: store.env.get(match[1], ""), text)
    for surplus in (r"//[^\n]*|/\*[\s\S]*?\*/", r",(?=\s*[}\]])"):
        text = re.sub(f"{_STRING}|{surplus}", lambda match: match[1] or "", text)
    return jsonl.decode(text, dict)[:1]
