"""The model that Claude Code is set to use, as of 2.1.358."""

import re
from pathlib import Path

from converters.agents.contract import Model, Store
from converters.agents.kit.configs import Allows, json_file, string, table
from converters.agents.kit.models import named, window

_ANTHROPICS = r"claude|opus|sonnet|haiku|fable|^(default|best|)$"


def model(store: Store, folder: Path) -> Model:
    env, name = dict(store.env), ""
    own = folder / ".claude"
    for file in (store.root / "settings.json", own / "settings.json", own / "settings.local.json"):
        settings = json_file(file, Allows.PLAIN)
        env |= table(settings, "env")
        name = string(settings, "model") or name
    name = named(store) or string(env, "ANTHROPIC_MODEL") or name
    foreign = env.get("ANTHROPIC_BASE_URL") and not re.search(_ANTHROPICS, name)
    return Model(window(env.get("CLAUDE_CODE_MAX_CONTEXT_TOKENS")), images=not foreign)
