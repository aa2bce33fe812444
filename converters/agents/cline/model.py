"""The model that Cline is set to use, as of 3.0.76."""

from pathlib import Path

from converters.agents.contract import Model, Store
from converters.agents.kit.configs import json_file, string, value
from converters.agents.kit.models import window
from converters.support import paths


def model(store: Store, _folder: Path) -> Model:
    usual = store.root / "settings/providers.json"
    listed = json_file(paths.from_variable(store.env, "CLINE_PROVIDER_SETTINGS_PATH", usual))
    return Model(
        window(value(listed, "providers", string(listed, "lastUsedProvider"), "settings", "contextWindow"))
    )
