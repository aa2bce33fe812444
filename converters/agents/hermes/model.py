"""The model that Hermes is set to use, as of 0.19.0."""

from pathlib import Path

from converters.agents.contract import Model, Store
from converters.agents.kit.configs import noting, string, table, value, yaml_file
from converters.agents.kit.models import named, tables, window


def model(store: Store, _folder: Path) -> Model:
    config = yaml_file(store.root / "config.yaml")
    name = named(store) or string(config, "model", "default") or string(config, "model")
    providers = [*tables(config, "custom_providers"), *table(config, "providers").values()]
    stated = [value(provider, "models", name, "context_length") for provider in providers]
    # What a server has told it is kept under `model@address`.
    with noting():  # a broken cache does not trouble it
        learnt = table(yaml_file(store.root / "context_length_cache.yaml"), "context_lengths")
    key = f"{name}@{string(config, 'model', 'base_url').rstrip('/')}"
    return Model(window(value(config, "model", "context_length"), *stated, learnt.get(key)))
