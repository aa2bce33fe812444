"""The environment of each task that may yet go on. It holds keys, so it is private, and goes as soon as it can."""

import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote, unquote

from converters.errors import SegueError
from converters.support import files
from watcher.home import paths

_KEPT = 8 * 86400  # seconds, which cover the wait for a weekly limit


def _folder() -> Path:
    return paths.state_folder() / "environments"


def _file(task: str) -> Path:
    return _folder() / quote(task, safe="")


def keep(task: str, environment: Mapping[str, str]) -> None:
    import json  # which, unlike msgspec, takes values that are not UTF-8

    with suppress(SegueError):  # the task can go on without it
        files.publish(_file(task), [json.dumps(environment).encode()], overwrite=True)


def find(task: str) -> dict[str, str] | None:
    import json

    sweep()
    with suppress(ValueError, TypeError):
        return dict(json.loads(files.read_small(_file(task)) or b""))
    return None


def sweep() -> list[str]:
    """Deletes those that are too old, and returns the tasks of the rest."""
    tasks = []
    for entry in files.entries(_folder()):
        with suppress(OSError):
            if time.time() - entry.stat().st_mtime > _KEPT:
                Path(entry).unlink()
            else:
                tasks.append(unquote(entry.name))
    return tasks


def forget(*tasks: str) -> None:
    for task in tasks:
        with suppress(OSError):
            _file(task).unlink()


def forget_all() -> None:
    forget(*sweep())
