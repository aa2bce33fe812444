"""The few of Qwen Code's settings that bear on its sessions."""

import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from converters.support import files, paths


def home(env: Mapping[str, str]) -> Path:
    return paths.from_variable(env, "QWEN_HOME", paths.home(env) / ".qwen")


def setting(env: Mapping[str, str], cwd: str | None, *keys: str) -> Any:
    """The project's value, else the person's, else None."""
    for folder in [*([Path(cwd, ".qwen")] if cwd else []), home(env)]:
        value = _load(folder / "settings.json")
        for key in keys:
            value = value.get(key) if isinstance(value, dict) else None
        if value is not None:
            return value
    return None


def _load(path: Path) -> object:
    text = (files.read_small(path) or b"null").decode("utf-8-sig", errors="replace")
    uncommented = re.sub(r'("(?:[^"\\\n]|\\.)*")|//[^\n]*|/\*[\s\S]*?\*/', r"\1", text)
    try:
        return json.loads(uncommented)
    except (ValueError, RecursionError):
        return None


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
