"""Which folder of the store belongs to which project. Its name alone does not say."""

import os
import re
from collections.abc import Mapping
from contextlib import suppress
from itertools import count
from pathlib import Path

from msgspec import Struct

from converters.support import files, jsonl, paths
from converters.support.paths import same_folder

MARKER = ".project_root"


def home_of(env: Mapping[str, str]) -> Path:
    """The folder that holds `.gemini`."""
    return paths.from_variable(env, "GEMINI_CLI_HOME", paths.home(env))


class _Registry(Struct):
    projects: dict[str, str]


def registry(root: Path) -> dict[str, str]:
    """Folder names by project."""
    found = jsonl.document(root / "projects.json", _Registry)
    return found.projects if found else {}


def marked(folder: Path) -> str | None:
    return (files.read_small(folder / MARKER) or b"").decode("utf-8-sig", errors="replace").strip() or None


def project_of(folder: Path) -> str | None:
    """Of `ROOT/tmp/NAME`. The marker outranks the registry."""
    return marked(folder) or next(
        (cwd for cwd, name in registry(folder.parent.parent).items() if name == folder.name), None
    )


def folder_for(root: Path, cwd: str) -> Path:
    """Where Gemini will look for this project's sessions, provided that the folder is marked."""
    known = registry(root)

    def belongs(name: str) -> bool:
        owners = (marked(root / base / name) for base in ("tmp", "history"))
        return _is_slug(name) and all(same_folder(owner, cwd) for owner in owners if owner)

    names = [name for project, name in known.items() if same_folder(project, cwd)]
    for base in ("tmp", "history"):
        names += [e.name for e in files.entries(root / base) if same_folder(marked(Path(e)), cwd)]
    if found := next(filter(belongs, names), None):
        return root / "tmp" / found
    taken = {*known.values(), *(e.name for base in ("tmp", "history") for e in files.entries(root / base))}
    slug = re.sub("[^a-z0-9]+", "-", Path(cwd).name.lower()).strip("-") or "project"
    return root / "tmp" / next(name for n in count() if (name := f"{slug}-{n}" if n else slug) not in taken)


def _is_slug(name: str) -> bool:
    return re.fullmatch("[a-z0-9-]+", name) is not None


def mark(folder: Path, cwd: str) -> None:
    """Gemini registers a marked folder by itself."""
    if not marked(folder):
        files.publish(folder / MARKER, [os.fsencode(cwd.lower() if os.name == "nt" else cwd)], overwrite=True)


def release(folder: Path) -> None:
    """Take away a folder that was made for a session, if Gemini has neither adopted nor used it."""
    with suppress(OSError):
        (folder / "chats").rmdir()
    adopted = folder.name in registry(folder.parent.parent).values()
    if not adopted and [entry.name for entry in files.entries(folder)] == [MARKER]:
        with suppress(OSError):
            (folder / MARKER).unlink()
            folder.rmdir()
