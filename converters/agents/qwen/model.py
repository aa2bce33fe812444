"""The model that Qwen Code is set to use, as of 0.24.4."""

from functools import partial
from pathlib import Path

from converters.agents.contract import Model, Store
from converters.agents.kit.configs import table, value
from converters.agents.kit.models import named, tables, window
from converters.agents.qwen import settings


def model(store: Store, folder: Path) -> Model:
    setting = partial(settings.setting, store.env, str(folder))
    name = named(store) or setting("model", "name") or store.env.get("OPENAI_MODEL")
    providers = table(setting("modelProviders"))
    listed = [one for kind in providers for one in tables(providers, kind) if one.get("id") == name]
    if listed:  # such a model inherits nothing from the general settings
        return Model(window(*(value(one, "generationConfig", "contextWindowSize") for one in listed)))
    return Model(window(setting("model", "generationConfig", "contextWindowSize")))
