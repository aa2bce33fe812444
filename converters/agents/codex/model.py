"""The model that Codex is set to use, as of 0.177.3."""

import re
from functools import partial
from pathlib import Path

from converters.agents.codex import settings
from converters.agents.codex.tools import PLAIN_TOOLS
from converters.agents.contract import Model, Store
from converters.agents.kit.configs import json_file, strings
from converters.agents.kit.models import named, tables, window

_OPENAIS = r"(.*[/.])?(gpt-\d|o\d|codex)"


def model(store: Store, folder: Path) -> Model:
    """Another maker's model is taken to need plain calls and no images, unless the person's catalogue says more."""
    setting = partial(settings.strongest, settings.in_folder(store, folder))
    name = named(store) or str(setting("model") or "")
    catalogue = setting("model_catalog_json")
    listed = tables(json_file(store.root / str(catalogue)), "models") if catalogue else []
    entry = next((one for one in listed if one.get("slug") == name), {})
    own_provider = setting("model_provider") in (None, "openai") and "--oss" not in store.command
    usual = bool(re.match(_OPENAIS, name)) if name else own_provider
    kinds = strings(entry, "input_modalities")
    return Model(
        window(setting("model_context_window"), entry.get("context_window")),
        images="image" in kinds if kinds else usual,
        tools=None if usual else PLAIN_TOOLS,
    )
