"""Where pi keeps sessions, and how to open one."""

import os
from collections.abc import Mapping
from pathlib import Path

from converters.agents.contract import Store
from converters.agents.kit import projects
from converters.agents.kit.configs import Allows, Table, json_file, string
from converters.agents.pi.layout import Layout, folder_name, header_if_readable
from converters.support import files, paths


def stores(env: Mapping[str, str]) -> list[Store]:
    return [Store("pi", paths.from_variable(env, "PI_CODING_AGENT_DIR", paths.home(env) / ".pi/agent"), env)]


def session_folder(store: Store, cwd: str) -> Path:
    """Where pi, started in a project, keeps and looks for that project's sessions."""
    if chosen := _chosen_folder(store, cwd, _setting(store.root)):
        return chosen
    return store.root / "sessions" / folder_name(os.path.realpath(cwd))


def _setting(folder: Path) -> str:
    chosen = string(json_file(folder / "settings.json", Allows.PLAIN), "sessionDir")
    return chosen if "\0" not in chosen else ""


def _chosen_folder(store: Store, cwd: str | None, general: str) -> Path | None:
    """The one flat folder that a variable or a setting names. A relative one lies in the project."""
    chosen = store.env.get("PI_CODING_AGENT_SESSION_DIR") or (cwd and _setting(Path(cwd, ".pi"))) or general
    if chosen[:2] in ("~", "~/", "~\\"):
        return paths.home(store.env) / chosen[2:]
    folder = Path(os.path.normpath(Path(cwd or "", chosen)))
    return folder if chosen and folder.is_absolute() else None


def _trust_answers(store: Store) -> Table:
    return json_file(store.root / "trust.json", Allows.PLAIN)


def trust(store: Store, folder: Path) -> bool | None:
    """The nearest answer, if there is one."""
    answers = _trust_answers(store)
    covering = (answers.get(str(above)) for above in (folder, *folder.parents))
    return next((answer is True for answer in covering if answer is not None), None)


def _projects(store: Store) -> set[str]:
    """pi keeps no list: these are the ones it was told to trust, those with a usual folder, and this one."""
    found = {*_trust_answers(store), store.env.get("PWD")}
    for folder in files.entries(store.root / "sessions"):
        if sample := next((e for e in files.entries(folder.path) if e.name.endswith(".jsonl")), None):
            found.add(header_if_readable(Path(sample)).folder)
    return {cwd for cwd in found if cwd and "\0" not in cwd}


def _flat_folders(store: Store) -> set[Path]:
    general = _setting(store.root)

    def in_use(cwd: str) -> Path | None:
        folder = _chosen_folder(store, cwd, general)
        return folder if folder and folder.is_dir() else None

    chosen = [_chosen_folder(store, None, general), *projects.ask(in_use, _projects(store)).values()]
    return {store.root, *filter(None, chosen)}  # 0.30.0 left sessions in the root


LAYOUT = Layout(lambda store: store.root / "sessions", _flat_folders, titled=False)
