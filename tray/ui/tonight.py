"""The evening's check in the tray. It runs as a process of its own, so the tray stays small and opens no project."""

import math
import subprocess
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress

import msgspec
from msgspec import Struct

from converters.support.programs import DETACHED
from tray import words
from tray.desktop.environment import own_command
from tray.desktop.notices import Notice
from watcher.daemon.listener import View
from watcher.home import wakeup
from watcher.home.records import Remembered
from watcher.settings import standing_order

_BETWEEN = 15  # seconds between checks, at least
_AGAIN = 300  # seconds after which to see whether a problem has been mended
_PATIENCE = 120


class _Problem(Struct, frozen=True):
    message: str
    advice: str


class Row(Struct, frozen=True):
    session: str
    to: str | None
    cwd: str | None
    outcome: str
    problems: tuple[_Problem, ...]

    @property
    def sentences(self) -> list[str]:
        return [f"{problem.message} {problem.advice}" for problem in self.problems]


class Tonight:
    def __init__(
        self, env: Mapping[str, str], notify: Callable[[Notice], object], redraw: Callable[[], None]
    ) -> None:
        self._env, self._notify, self._redraw = env, notify, redraw
        self.rows: list[Row] = []
        self._checked: set[str] = set()  # the sessions that have been seen at work
        self._circumstances: object = None
        self._began, self._due, self._is_busy = -math.inf, False, False

    def review(self, view: View) -> float | None:
        if not (view.leads and standing_order.is_on(view.catalog.settings.auto)):
            self.rows, self._circumstances = [], None
            return None
        at_work = {status.key for status in view.statuses if status.active and not status.glance.headless}
        self._tell(at_work | self._checked, view)
        circumstances = view.catalog, len(view.lineage.handoffs)
        self._due |= circumstances != self._circumstances or not at_work <= self._checked
        self._due |= view.now - self._began > _AGAIN and any(row.to is None for row in self.rows)
        self._checked, self._circumstances = self._checked | at_work, circumstances
        if self._due and not self._is_busy and view.now - self._began >= _BETWEEN:
            self._began, self._due, self._is_busy = view.now, False, True
            threading.Thread(target=self._check, name="check", daemon=True).start()
        return _BETWEEN / 3 if self._due else None

    def _check(self) -> None:
        with suppress(OSError, subprocess.SubprocessError, msgspec.DecodeError):
            done = subprocess.run(
                [*own_command(), "auto", "check", "--json"],
                env=self._env,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=_PATIENCE,
                check=False,
                **DETACHED,
            )
            self.rows = msgspec.json.decode(done.stdout, type=list[Row])
        self._is_busy = False
        self._redraw()
        wakeup.poke()

    def _tell(self, seen_at_work: set[str], view: View) -> None:
        """Once for each session. One that has stopped has a notice of its own."""
        going = {status.key for status in view.statuses if status.state != "interrupted"} & seen_at_work
        paused = (view.remembered.paused_until or 0) > view.now
        for row in self.rows:
            key = f"check:{row.session}"
            if row.to is None and row.session in going and key not in view.remembered.told and not paused:
                view.remember(Remembered(told={key: view.now}))
                title = f"{words.project_in(row.cwd)} would not go on after a limit"
                self._notify(Notice(key, title, "\n".join(row.sentences[:2])))
