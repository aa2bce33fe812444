"""OpenCode with nobody at the keyboard. It asks for no trust."""

import json
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any

from converters.agents.contract import Launch, Store
from converters.agents.kit.configs import table
from converters.agents.kit.unattended import (
    Opening,
    Unattended,
    after_dashes,
    for_plugin,
    noted,
    option,
    restraints_of,
    words,
)
from converters.agents.opencode import settings
from converters.agents.opencode.program import OPENCODE, Program
from converters.agents.opencode.store import given, variable
from converters.agents.records import Guard, Kind

_DENIED = {"read": ("edit", "bash"), "edit": ("bash",)}
_KINDS: dict[str, Kind] = {"edit": "write", "bash": "command"}
_RULES, _CONFIG = "PERMISSION", "CONFIG_CONTENT"
_PLUGIN = Path(__file__).with_name("unattended_plugin.js")


def unattended(program: Program = OPENCODE) -> Unattended:
    return Unattended(
        launch=partial(_launch, program),
        obstacle=partial(_obstacle, program),
        restraints=restraints_of(program.name.lower()),
        level_options=words(f"--auto ${program.name.upper()}_PERMISSION"),
        errands=words(
            "-h --help -v --version completion acp mcp attach run debug providers auth agent upgrade "
            "uninstall serve web models stats export import github session plugin db"
        ),
        held=noted,
        denial=r"The arguments provided .* unavailable tool '(bash|edit|write|apply_patch)'|Segue denied this",
    )


def _launch(program: Program, opening: Opening) -> Launch:
    store, ref, prompt = opening.store, opening.ref, opening.prompt
    args = [*opening.arguments, *(("--session", ref.id) if ref else ())]
    # An agent's own rules outrank the variable below, and so may a later `*`. Nothing outranks the plug-in.
    level = (
        Guard(_KINDS[tool], "*", f"the level {opening.allow}") for tool in _DENIED.get(opening.allow, ())
    )
    env, submits = for_plugin([*level, *opening.guards]), bool(prompt)
    if opening.allow == "all":
        args.append("--auto")
    if denied := _DENIED.get(opening.allow):
        # The last rule that matches holds, so these go last.
        kept = {tool: rule for tool, rule in (_given(store, _RULES) or {}).items() if tool not in denied}
        env[variable(store, _RULES)] = json.dumps(kept | dict.fromkeys(denied, "deny"))

    config = _given(store, _CONFIG)
    if opening.headless:
        args = ["run", *args, *after_dashes(prompt)]
        env["SEGUE_ONE_TURN"] = "1"
    elif not ref:
        args += option("--prompt", prompt)
    elif prompt and _can_be_prompted(program, opening):  # 1.19.5 ignores --prompt beside --session
        agent = dict(pairwise(args)).get("--agent")
        env["SEGUE_FIRST_PROMPT"] = json.dumps({"session": ref.id, "text": prompt, "agent": agent})
    else:
        submits = False
    if config is not None and (opening.unattended or env.keys() & {"SEGUE_FIRST_PROMPT", "SEGUE_GUARDS"}):
        plugins = config["plugin"] if isinstance(config.get("plugin"), list) else []
        env[variable(store, _CONFIG)] = json.dumps(config | {"plugin": [*plugins, _PLUGIN.as_uri()]})
    return Launch(tuple(args), submits, {**env, **program.alone} if env else {})


def _given(store: Store, name: str) -> dict[str, Any] | None:
    """What the person has in a variable. None if Segue cannot read it, and so cannot add to it."""
    try:
        return table(json.loads(given(store, name) or "{}"))
    except (ValueError, RecursionError):
        return None


def _can_be_prompted(program: Program, opening: Opening) -> bool:
    """Only the interface falls back on a default model."""
    store = opening.store
    has_model = settings.choices(store, str(opening.cwd), program)[1] != settings.NO_MODEL
    return has_model and _loads_plugin(store)


def _loads_plugin(store: Store) -> bool:
    return _given(store, _CONFIG) is not None and "--pure" not in store.command and not given(store, "PURE")


def _obstacle(program: Program, opening: Opening) -> str:
    if opening.allow in _DENIED and _given(opening.store, _RULES) is None:
        return f"{variable(opening.store, _RULES)} is not plain JSON, so Segue cannot add to it."
    if (opening.guards or opening.allow in _DENIED) and not _loads_plugin(opening.store):
        return "It would not load the plug-in that holds it to its limits."
    if opening.unattended and not _can_be_prompted(program, opening):
        return "It has no model yet, or would not load the plug-in that sends its first prompt."
    return ""
