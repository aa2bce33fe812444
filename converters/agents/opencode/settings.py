"""The person's own model and agent. OpenCode resumes on those of the last prompt, so a placement must name them."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

from converters.agents.contract import Store
from converters.agents.kit.configs import STRING, Table, parse_json, read, table
from converters.agents.opencode import database
from converters.agents.opencode.program import OPENCODE, Program
from converters.agents.opencode.store import database_of, given, own_folder
from converters.support import jsonl
from converters.walk import rewritten

# Names no model. Faced with it, the interface warns and falls back on its default.
NO_MODEL = {"providerID": "segue", "modelID": "handoff"}
_VARIABLE = r"\{env:(\w+)\}"


def choices(store: Store, cwd: str, program: Program = OPENCODE) -> tuple[str, dict[str, str]]:
    """The agent and the model with which a new session here would start."""
    found = configs(store, cwd, program)
    named = (name for c in found if isinstance(name := c.get("default_agent"), str) and name)
    agent = next(named, program.default_agent)
    return agent, next(_models(store, found, agent), NO_MODEL)


def _models(store: Store, configs: list[Table], agent: str) -> Iterator[dict[str, str]]:
    agents = [c["agent"].get(agent) for c in configs if isinstance(c.get("agent"), dict)]
    for config in agents + configs:
        match config:
            case {"model": str(name)} if "/" in name and "{" not in name:
                provider, _, model = name.partition("/")
                yield {"providerID": provider, "modelID": model}
    state = jsonl.document(own_folder(store, "XDG_STATE_HOME", ".local/state") / "model.json", dict) or {}
    picked = state["recent"] if isinstance(state.get("recent"), list) else []
    for used in [*picked, *database.latest_models(database_of(store))]:
        match used:
            case {"providerID": str(provider), "modelID": str(model)} if provider != NO_MODEL["providerID"]:
                yield {"providerID": provider, "modelID": model}


def configs(store: Store, cwd: str, program: Program = OPENCODE) -> list[Table]:
    """The strongest first, with their variables filled in."""
    found = [config for config, _ in reversed(files_of(store, Path(cwd), program))]
    with suppress(ValueError, RecursionError):
        found.insert(0, table(_parsed(store, given(store, "CONFIG_CONTENT").encode())))
    return rewritten(found, partial(re.sub, _VARIABLE, lambda name: store.env.get(name[1], "")))


def files_of(store: Store, folder: Path, program: Program) -> list[tuple[Table, bool]]:
    """The weakest first, each with whether it is the person's own and not a project's."""
    from converters.agents.kit import setups
    from converters.edits.git import root_of

    above = setups.from_root(folder) if root_of(folder) else setups.from_top(folder)
    above = [] if given(store, "DISABLE_PROJECT_CONFIG") else above
    places = [*above, *(one / name for one in above for name in program.project_folders)]
    root = own_folder(store, "XDG_CONFIG_HOME", ".config")
    own = [root / name for name in ("config.json", *program.configs)]
    own += [Path(file)] if (file := given(store, "CONFIG")) else []
    local = [place / name for place in places for name in program.configs]
    last = [Path(extra, name) for name in program.configs] if (extra := given(store, "CONFIG_DIR")) else []
    return [(read(path, partial(_parsed, store)), path not in local) for path in (*own, *local, *last)]


def _parsed(store: Store, data: bytes) -> object:
    """A variable may stand for a bare value too. One in a string stays a name, as a lent server needs."""
    text = data.decode(errors="replace")
    text = re.sub(f"{STRING}|{_VARIABLE}", lambda found: found[1] or store.env.get(found[2], ""), text)
    return parse_json(text.encode(errors="replace"))
