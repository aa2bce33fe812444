"""Where Hermes keeps sessions, one database to a profile, and how to open one."""

import os
import re
from collections.abc import Callable, Mapping
from itertools import islice
from pathlib import Path
from typing import Any

from converters.agents.contract import Ref, Store, file_ref
from converters.agents.hermes.database import NAME, Database, Record, reading
from converters.agents.hermes.transcript import is_dump
from converters.agents.kit import listing
from converters.agents.kit.ids import made_safe
from converters.errors import SegueError
from converters.support import files, jsonl, paths

_PROFILE = re.compile(r"[a-z0-9][a-z0-9_-]{0,63}")
_ROOT_PROFILE = "default"


def stores(env: Mapping[str, str]) -> list[Store]:
    """The profile in use comes first, and the others bear their names."""
    home, root = _folders(env)
    profiles = _profiles(root)
    active = (files.read_small(root / "active_profile") or b"").decode(errors="replace").strip()
    if home.parent.name != "profiles" and active != _ROOT_PROFILE:
        home = profiles.get(active, home)
    others = [Store("hermes", folder, env, name) for name, folder in profiles.items() if folder != home]
    return [Store("hermes", home, env), *others]


def _folders(env: Mapping[str, str]) -> tuple[Path, Path]:
    """The folder that the environment names, and the root that holds the profiles."""
    usual = paths.home(env) / ".hermes"
    if os.name == "nt":
        usual = paths.from_variable(env, "LOCALAPPDATA", paths.home(env) / "AppData/Local") / "hermes"
    home = paths.from_variable(env, "HERMES_HOME", usual)
    if home.is_relative_to(usual):
        return home, usual
    return home, home.parent.parent if home.parent.name == "profiles" else home


def _profiles(root: Path) -> dict[str, Path]:
    found = sorted(map(Path, files.entries(root / "profiles")))
    named = {path.name: path for path in found if _PROFILE.fullmatch(path.name) and os.path.isdir(path)}  # noqa: PTH112 (never raises)
    return named | {_ROOT_PROFILE: root}


def profile_arguments(store: Store) -> tuple[str, ...]:
    """Always named, because `active_profile` outranks even HERMES_HOME."""
    profiles = _profiles(_folders(store.env)[1])
    return next((("-p", name) for name, folder in profiles.items() if folder == store.root), ())


def _refs(store: Store, path: Path, select: Callable[[Database], list[Record]]) -> list[Ref]:
    """A conversation keeps its first id when compression moves it on. Hermes resumes it by that id too."""
    if not listing.is_file(path):
        return []
    refs, seen = [], set[str]()
    with reading(path) as db:
        database = Database(db, path)
        if not (database.is_hermes or database.is_blank):
            raise SegueError(f"{path} has a schema that Segue does not know.", "Update Segue.")
        for record in select(database) if database.is_hermes else ():
            if record.id not in seen and (lineage := database.lineage(record))[0].is_persons:
                seen.update(member.id for member in lineage)
                refs.append(Ref(store, lineage[0].id, str(path), *database.revision(lineage[-1])))
    return refs


def sessions(store: Store, prefix: str) -> list[Ref]:
    if not prefix.isprintable():
        return []
    return _refs(store, store.root / NAME, lambda database: database.starting(prefix))


def watched(store: Store) -> dict[Path, bool]:
    return dict.fromkeys((store.root, store.root / "logs", store.root / "sessions"), False)


def touched(store: Store, path: Path) -> list[Ref]:
    is_request = path.parent == store.root / "sessions" and path.name.startswith("request_dump_")
    if is_request or path in (store.root / NAME, store.root / f"{NAME}-wal", store.root / "logs/agent.log"):
        return _refs(store, store.root / NAME, Database.newest)
    return []


def recognise(store: Store, path: Path) -> Ref | None:
    """A database stands for its newest session."""
    if is_dump(path):
        rows = list(islice(jsonl.records(path, dict[str, Any]), 5))
        if all("role" in row for row in rows) and any({"finish_reason", "timestamp"} <= set(r) for r in rows):
            return file_ref(store, made_safe(path.stem), path)
        return None
    try:
        refs = _refs(store, path, Database.newest) or _refs(store, path, lambda found: found.starting(""))
    except SegueError:
        return None
    return max(refs, key=lambda ref: ref.modified, default=None)
