"""What the person has asked not to hear about: one ending, everything for a while, a project or an agent."""

import os
import time
from typing import Protocol

from converters.support.paths import as_recorded, inside, same_folder
from watcher.home import wakeup
from watcher.home.records import Records, Remembered
from watcher.settings import choices, settings_file
from watcher.settings.catalog import Catalog

_FOREVER = 1e12


class Ending(Protocol):
    @property
    def label(self) -> str: ...

    @property
    def cwd(self) -> str | None: ...

    @property
    def mark(self) -> str: ...


class Mutes:
    """From the settings, and from what the menu and the command line leave in the records."""

    def __init__(self, catalog: Catalog, remembered: Remembered) -> None:
        self._remembered = remembered
        self._projects = [*map(catalog.expanded, catalog.settings.ignore.projects)]
        self._agents = catalog.settings.ignore.agents

    def ignores_agent(self, label: str) -> bool:
        return label in self._agents or label.partition("@")[0] in self._agents

    def ignores(self, ending: Ending) -> bool:
        if not (self._agents or self._projects):
            return False
        cwd = ending.cwd or ""
        return self.ignores_agent(ending.label) or any(
            same_folder(cwd, project) or inside(cwd, project) for project in self._projects
        )

    def paused(self, now: float) -> bool:
        return (self._remembered.paused_until or 0) > now

    def hushed_until(self, ending: Ending) -> float:
        return self._remembered.hushed.get(ending.mark, 0)


def hush(ending: Ending, seconds: float | None = None) -> None:
    """Snooze a session's present ending, or with no time dismiss it. A later ending is news again."""
    session = ending.mark.rpartition("#")[0]
    asked = [name for name in Records().remembered().orders if name.partition(":")[2] == session]
    withdrawn = dict.fromkeys(asked if seconds is None else (), 0.0)  # a request to go on at its reset
    _set(Remembered(hushed={ending.mark: _until(seconds)}, orders=withdrawn))


def pause(seconds: float | None = None) -> None:
    _set(Remembered(paused_until=_until(seconds)))


def unpause() -> None:
    _set(Remembered(paused_until=0))


def ignore_project(cwd: str, *, ignored: bool = True) -> None:
    cwd = as_recorded(cwd)
    if ignored:
        settings_file.choose(choices.PROJECT + cwd)
    else:
        catalog = Catalog(os.environ, settings_file.load()[0])
        written = [p for p in catalog.settings.ignore.projects if same_folder(catalog.expanded(p), cwd)]
        settings_file.withdraw([choices.PROJECT + path for path in (cwd, *written)])


def ignore_agent(label: str, *, ignored: bool = True) -> None:
    if ignored:
        settings_file.choose(choices.AGENT + label)
    else:
        settings_file.withdraw([choices.AGENT + label])


def _until(seconds: float | None) -> float:
    return _FOREVER if seconds is None else time.time() + seconds


def _set(change: Remembered) -> None:
    Records().remember(change)
    wakeup.poke()
