"""The little that Segue needs from the person's Codex settings and databases."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from typing import Any

from converters.agents.contract import Store
from converters.agents.kit import configs
from converters.agents.kit.configs import Table, toml_file
from converters.errors import SegueError
from converters.support import files, paths

_SYSTEM = Path("/etc/codex")
_PROFILE = ("-p", "--profile")


def _options(command: Sequence[str], flags: tuple[str, str]) -> Iterator[str]:
    for word, following in pairwise((*command[1:], "")):
        if word in flags:
            yield following
        elif word.startswith(flags[1] + "="):
            yield word.partition("=")[2]


def without_profile(command: Sequence[str]) -> list[str]:
    """For the app server, which refuses one."""
    pairs = pairwise(("", *command))
    return [w for before, w in pairs if before not in _PROFILE and w.partition("=")[0] not in _PROFILE]


def layers(store: Store, read: Callable[[Path], Table] = toml_file) -> list[tuple[Path, Table]]:
    """As a launch of the store's command would have them, the strongest first: its profile, its own, the system's."""
    file = store.root / "config.toml"
    found = [(path, read(path)) for path in (file, _SYSTEM / file.name)]
    # 0.177.3 keeps each profile in a file. Older releases keep them in tables, and may name a default.
    if profile := next(_options(store.command, _PROFILE), configs.string(found[0][1], "profile")):
        own = store.root / f"{profile}.config.toml"
        return [(own, read(own)), (file, configs.table(found[0][1], "profiles", profile)), *found]
    return found


def overrides(store: Store) -> Table:
    """What the command's `-c` sets. A value that is not TOML is a string."""
    pairs = (option.partition("=") for option in _options(store.command, ("-c", "--config")))
    given = {name.strip(): value.strip(" \"'") for name, _, value in pairs}
    return {name: int(value) if value.isdecimal() else value for name, value in given.items()}


def setting(store: Store, key: str) -> Any:
    def read(path: Path) -> Table:
        text = configs.text_of(path)
        return (
            toml_file(path) if key in text or "profile" in text else {}
        )  # which spares a listing the parser

    found = (overrides(store), *(layer for _, layer in layers(store, read)))
    return next((layer[key] for layer in found if key in layer), None)


def in_folder(store: Store, folder: Path) -> list[tuple[Path, Table]]:
    """With those of the project's folders that it trusts, and the command's, the strongest last."""
    from converters.agents.kit.setups import existing, from_root

    trusted = [above for above in from_root(folder) if trust(store, above) == "trusted"]
    local = existing(trusted, ".codex/config.toml")
    given = store.root / "config.toml", overrides(store)
    return [*reversed(layers(store)), *((path, toml_file(path)) for path in local), given]


def strongest(found: list[tuple[Path, Table]], *keys: str) -> Any:
    return next(
        (one for _, layer in reversed(found) if (one := configs.value(layer, *keys)) is not None), None
    )


def provider(store: Store) -> str:
    with configs.insisting():
        return configs.string(setting(store, "model_provider")) or "openai"


def trust(store: Store, folder: Path) -> str:
    """The folder's own answer, else its repository's, or nothing. In 0.177.3 no folder between them counts."""
    from converters.agents.kit.setups import from_root, main_checkout

    found = layers(store)
    covering = (folder, from_root(folder)[0], main_checkout(folder))
    answers = (
        configs.string(layer, "projects", str(at), "trust_level") for at in covering for _, layer in found
    )
    return next(filter(None, answers), "")


def database(store: Store, name: str) -> Path | None:
    """The newest `<name>_<schema number>.sqlite`."""
    folder = paths.from_variable(store.env, "CODEX_SQLITE_HOME", store.root)
    if moved := configs.string(setting(store, "sqlite_home")):
        folder = paths.home(store.env) / moved[2:] if moved.startswith("~/") else store.root / moved
    found = [
        e.name for e in files.entries(folder) if e.name.startswith(f"{name}_") and e.name.endswith(".sqlite")
    ]
    return folder / max(found, key=lambda file: (len(file), file)) if found else None


def column(store: Store, name: str, query: str, session_id: str) -> list[str]:
    """Empty if the database cannot be read: the rollouts are the record, and it only adds to them."""
    with suppress(SegueError):
        if path := database(store, name):
            from converters.agents.kit import databases

            with databases.reading(path) as db:
                return [str(row[0]) for row in db.execute(query, (session_id,))]
    return []


def indexed_path(store: Store, session_id: str) -> str | None:
    """The file that the picker's row names, if it has a row."""
    return next(
        iter(column(store, "state", "SELECT rollout_path FROM threads WHERE id = ?", session_id)), None
    )
