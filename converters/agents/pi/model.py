"""The model that pi is set to use, as of 1.10.0."""

from collections.abc import Iterator
from pathlib import Path

from converters.agents.contract import Model, Store
from converters.agents.kit.configs import Allows, Table, json_file, string, table, value
from converters.agents.kit.models import named, tables, window

_UNSTATED = 128_000  # of a model that the person has listed


def model(store: Store, folder: Path) -> Model:
    # It heeds a project's settings only once that is trusted, so the smaller window is the safe one.
    own = json_file(store.root / "settings.json")
    providers = table(json_file(store.root / "models.json", ~Allows.BLANK), "providers")
    discovered = json_file(store.root / "models-store.json", loaded=False)
    names = [
        named(store) or _default(one)
        for one in (own, own | json_file(folder / ".pi/settings.json", loaded=False))
    ]
    return smallest(names, providers, discovered)


def _default(settings: Table) -> str:
    return f"{string(settings, 'defaultProvider')}/{string(settings, 'defaultModel')}".strip("/")


def smallest(names: list[str], providers: Table, discovered: Table) -> Model:
    return Model(min((size for name in names for size in _windows(name, providers, discovered)), default=0))


def _windows(name: str, providers: Table, discovered: Table) -> Iterator[int]:
    """Of each model that a name may mean: `provider/id` or `id`, perhaps with `:thinking`. No name means any."""
    meant = {name, name.rpartition(":")[0] or name}
    for provider in providers | discovered:
        sizes = {string(m, "id"): m.get("contextWindow") for m in tables(discovered, provider, "models")}
        for listed in tables(providers, provider, "models"):
            sizes[string(listed, "id")] = listed.get("contextWindow", _UNSTATED)
        overrides = table(providers, provider, "modelOverrides")
        for one in sizes | overrides:
            if meant & {one, f"{provider}/{one}"} or (not name and provider in providers):
                if size := window(value(overrides, one, "contextWindow"), sizes.get(one)):
                    yield size
