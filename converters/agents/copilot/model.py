"""The model that Copilot CLI is set to use, as of 1.0.102. Only variables describe another provider's."""

from pathlib import Path

from converters.agents.contract import Model, Store
from converters.agents.kit.models import window


def model(store: Store, _folder: Path) -> Model:
    return Model(window(store.env.get("COPILOT_PROVIDER_MAX_PROMPT_TOKENS")))
