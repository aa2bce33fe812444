"""The few of Qwen Code's settings that bear on its sessions."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from converters.agents.kit.configs import Allows, Table, json_file, value
from converters.support import paths


def home(env: Mapping[str, str]) -> Path:
    return paths.from_variable(env, "QWEN_HOME", paths.home(env) / ".qwen")


def in_folder(folder: Path) -> Table:
    return json_file(folder / "settings.json", Allows.BOM | Allows.COMMENTS)


def setting(env: Mapping[str, str], cwd: str | None, *keys: str) -> Any:
    """The project's value, else the person's, else None."""
    found = (
        value(in_folder(folder), *keys) for folder in [*([Path(cwd, ".qwen")] if cwd else []), home(env)]
    )
    return next((one for one in found if one is not None), None)


def runtime_folder(env: Mapping[str, str], cwd: str | None = None) -> Path:
    """Where sessions go. A relative setting counts from the project, and so holds only once that is known."""
    default = home(env)
    chosen = setting(env, cwd, "advanced", "runtimeOutputDir")
    if isinstance(chosen, str) and chosen:
        if chosen.startswith("~") or Path(chosen).is_absolute():
            default = paths.from_variable({**env, "chosen": chosen}, "chosen", default)
        elif cwd:
            default = Path(cwd, chosen)
    return paths.from_variable(env, "QWEN_RUNTIME_DIR", default)
