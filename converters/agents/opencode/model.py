"""The model that OpenCode is set to use, as of 1.19.5."""

from pathlib import Path

from converters.agents.contract import Model, Store
from converters.agents.kit.configs import value
from converters.agents.kit.models import named, window
from converters.agents.opencode import settings
from converters.agents.opencode.program import OPENCODE, Program


def model(store: Store, folder: Path, program: Program = OPENCODE) -> Model:
    _, chosen = settings.choices(store, str(folder), program)
    provider, _, name = (named(store) or f"{chosen['providerID']}/{chosen['modelID']}").partition("/")
    limits = [
        value(config, "provider", provider, "models", name, "limit")
        for config in settings.configs(store, str(folder), program)
    ]
    return Model(window(*(value(limit, key) for key in ("input", "context") for limit in limits)))
