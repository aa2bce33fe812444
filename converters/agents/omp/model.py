"""The model that oh-my-pi is set to use, as of 18.2.3. It lists models as pi does, but in YAML."""

from pathlib import Path

from converters.agents.contract import Model, Store
from converters.agents.kit.configs import string, table, yaml_file
from converters.agents.kit.models import named
from converters.agents.pi.model import smallest


def model(store: Store, folder: Path) -> Model:
    chosen = [
        string(yaml_file(one / "config.yml", any_tag=True), "modelRoles", "default")
        for one in (folder / ".omp", store.root)
    ]
    listed = yaml_file(store.root / "models.yml", any_tag=True) or yaml_file(
        store.root / "models.yaml", any_tag=True
    )
    return smallest([named(store) or next(filter(None, chosen), "")], table(listed, "providers"), {})
