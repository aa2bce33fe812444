"""Running an agent's own program, for its import and the like."""

import os
import re
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from converters.agents.records import Store
from converters.errors import SegueError
from converters.support import files
from converters.support.namespaces import WINDOWS_DRIVE

if TYPE_CHECKING:
    from subprocess import CompletedProcess

# No console window from the tray; and a session of its own, so that an import outlives a killed Segue.
DETACHED: dict[str, Any] = {"creationflags": 0x08000000} if os.name == "nt" else {"start_new_session": True}
_INPUT = "segue-import-"
_ABANDONED_AFTER = 600  # seconds; far longer than a program is given


def which(program: str, env: Mapping[str, str]) -> Path | None:
    """Only absolute folders are searched, so that a project cannot stand in for a program."""
    suffixes = [""]
    if sys.platform == "win32":
        known = (env.get("PATHEXT") or ".COM;.EXE;.BAT;.CMD").lower().split(";")
        suffixes = [""] if Path(program).suffix.lower() in known else known
    if os.path.dirname(program):  # noqa: PTH120 (the menu asks this for every agent, so no Path is built)
        starts = [program]
    else:
        folders = filter(os.path.isabs, env.get("PATH", os.defpath).split(os.pathsep))
        starts = [f"{folder}{os.sep}{program}" for folder in folders]
    for start in starts:
        for suffix in suffixes:
            if os.access(start + suffix, os.X_OK) and (path := Path(start + suffix)).is_file():
                return path.absolute()
    return None


def installed(store: Store) -> str | None:
    """The full path of the store's program: on the PATH, or else inside an editor or an application."""
    env = store.env
    if "WSL_DISTRO_NAME" in env:  # Windows' folders are on the PATH, and an agent there has Windows' store
        folders = env.get("PATH", os.defpath).split(os.pathsep)
        env = {"PATH": os.pathsep.join(folder for folder in folders if not WINDOWS_DRIVE.match(folder))}
    found = which(store.command[0], env)
    if not found and store.bundled:
        from converters.support import bundled_programs

        found = bundled_programs.find(store.bundled, store.env)
    return str(found) if found else None


def command(store: Store) -> list[str]:
    if program := installed(store):
        return [program, *store.command[1:]]
    raise SegueError(
        f"The program {store.command[0]} is not on the PATH.",
        f"Install it, or set agents.{store.agent}.command in Segue's settings.",
    )


def run(
    store: Store, args: Sequence[str], cwd: str | None = None, seconds: int = 120
) -> "CompletedProcess[str]":
    """Run to the end, with no input. The caller judges the exit status."""
    import subprocess

    argv = [*command(store), *args]
    try:
        return subprocess.run(
            argv,
            cwd=cwd,
            env=dict(store.env) | ({"PWD": cwd} if cwd else {}),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=seconds,
            check=False,
            **DETACHED,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise SegueError(
            f"{store.command[0]} did not run: {error}.", "Check that it starts by hand."
        ) from error


def version(store: Store, seconds: int) -> str | None:
    """What the program says that it is, if it is there and says so in time."""
    try:
        said = run(store, ["--version"], seconds=seconds).stdout
    except SegueError:
        return None
    return match[0] if (match := re.search(r"\d+\.\d+(\.\d+)?", said)) else None


@contextmanager
def input_folder() -> Iterator[Path]:
    """A private folder for what an import reads, gone afterwards. Any that a killed Segue left go too."""
    import shutil
    import tempfile

    with files.writing_to(Path("the temporary folder")):
        folder = Path(tempfile.mkdtemp(prefix=_INPUT))
    try:
        for entry in files.entries(folder.parent):
            with suppress(OSError):
                if entry.name.startswith(_INPUT) and time.time() - entry.stat().st_mtime > _ABANDONED_AFTER:
                    shutil.rmtree(entry.path)
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def import_is_running(program: str) -> bool:
    """An import outlives the Segue that started it."""
    from converters.support import processes

    return any(_INPUT in word for process in processes.running(program) for word in process.argv)
