"""What Codex asks on opening, as of 0.177.3. `codex exec` asks none of it."""

from contextlib import suppress
from pathlib import Path

from converters.agents.codex import hooks, settings
from converters.agents.contract import Question, Store
from converters.agents.kit.configs import Table, json_file, table
from converters.agents.kit.models import named, tables
from converters.errors import SegueError
from converters.support import programs

_GUARDS = ("PreToolUse", "PermissionRequest", "UserPromptSubmit")


def question(store: Store, folder: Path) -> Question | None:
    layers = settings.in_folder(store, folder)
    if unreviewed := list(hooks.unreviewed(layers)):
        # Headless, it would leave them out, and one of the person's may be there to refuse something.
        guards = any(event in _GUARDS and not is_segues for event, is_segues in unreviewed)
        return Question("Hooks need review", skippable=not guards)
    model = named(store) or settings.strongest(layers, "model")
    if isinstance(model, str) and model.startswith("gpt-"):
        listed = next((one for one in _models(store) if one.get("slug") == model), {})
        successor = table(listed, "upgrade").get("model")
        if successor and settings.strongest(layers, "notice", "model_migrations", model) != successor:
            return Question("Try new model", skippable=True)
    return None


def _models(store: Store) -> list[Table]:
    import json

    catalogue = json_file(store.root / "models_cache.json", loaded=False)
    with suppress(SegueError, ValueError):
        catalogue = catalogue or json.loads(
            programs.run(store, ("debug", "models", "--bundled"), seconds=20).stdout
        )
    return tables(catalogue, "models")
