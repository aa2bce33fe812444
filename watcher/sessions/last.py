"""The session that a person means by `last`: the newest of the project that they are in."""

import os
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from converters.errors import SegueError
from converters.support.paths import as_recorded, inside, same_folder
from converters.text import one_line
from watcher.sessions import projects
from watcher.sessions.evidence import survey
from watcher.sessions.index import Index
from watcher.sessions.projects import Project
from watcher.sessions.state import Status
from watcher.settings.catalog import Catalog

_LATELY = 7 * 86400
_NAME_IT = "Name the session instead; `segue list --all` shows them."


def find_last(
    catalog: Catalog, index: Index, moving_to: str | None, agrees: Callable[[Status], bool] | None
) -> Status:
    """`moving_to` is the folder that the session is about to be continued in, if the person named one.

    Where the project has no session, another's is taken only if `agrees` shows it to a person who accepts it.
    """
    here = Project(_present_folder())
    there = Project(os.path.realpath(moving_to)) if moving_to else here
    statuses: list[Status] = []
    for since in (time.time() - _LATELY, 0):
        statuses = [s for s in survey(catalog, index, catalog.used_stores(), since)[0] if s.state != "ready"]
        local = [status for status in statuses if here.holds(status.cwd)]
        if local and not there.holds(_newest(local).cwd) and projects.exists(_newest(local).cwd):
            raise SegueError(
                f"The last session here belongs to {_shown(_newest(local).cwd)}, "
                f"and {_shown(there.folder)} is another project.",
                _NAME_IT,
            )
        if found := local or [status for status in statuses if there.holds(status.cwd)]:
            return _newest(found)
    if not statuses:
        raise SegueError("There are no sessions yet.", "Use an agent first, or try `segue demo`.")
    if not moving_to and (above := _in_nearest_parent(statuses, here)):
        return _newest(above)
    guess = _newest(_moved(statuses, there.folder) if moving_to else statuses)
    if agrees and agrees(guess):
        return guess
    raise SegueError(f"No session belongs to {_shown(there.folder)}.", _NAME_IT)


def _present_folder() -> str:
    try:
        return as_recorded(str(Path.cwd()))
    except OSError:
        raise SegueError("The folder that you are in is gone.", "Change to the project's folder.") from None


def _newest(statuses: Sequence[Status]) -> Status:
    return max(statuses, key=lambda status: (status.updated_at, status.ref.modified))


def _in_nearest_parent(statuses: Sequence[Status], here: Project) -> list[Status]:
    """Outside git, only sessions show where a project begins. The home is no project's top."""
    if here.in_git:
        return []
    for parent in Path(here.folder).parents:
        if Path.home().resolve().is_relative_to(parent):
            break
        if found := [status for status in statuses if same_folder(status.cwd, str(parent))]:
            return found
    return []


def _moved(statuses: Sequence[Status], folder: str) -> list[Status]:
    """The sessions of the one vanished project that `folder` can be the new place of."""
    gone = {cwd for cwd in {status.cwd or "" for status in statuses} if not projects.exists(cwd)}
    tops = {cwd for cwd in gone if not any(inside(cwd, other) for other in gone)}
    new = Path(folder)
    same_name = {cwd for cwd in tops if Path(cwd).name == new.name}
    renamed = {cwd for cwd in tops if Path(cwd).parent == new.parent}
    likely = sorted(same_name or renamed or tops)
    if not likely:
        raise SegueError(f"No session belongs to {_shown(folder)}, and no project has moved.", _NAME_IT)
    if len(likely) > 1:
        named = ", ".join(map(_shown, likely[:3]))
        raise SegueError(
            f"Segue cannot tell which project moved here: {len(likely)} are gone ({named}).", _NAME_IT
        )
    # One that ran in a subfolder would be moved to the wrong level.
    return [status for status in statuses if (status.cwd or "") == likely[0]]


def _shown(folder: str | None) -> str:
    return one_line(folder or "an unknown folder", 200)
