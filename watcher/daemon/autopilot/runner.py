"""The autopilot in a watcher. Each task is handled on a thread of its own, since a project can block."""

import logging
import math
import threading
import time
from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

from msgspec.structs import replace

from converters.errors import SegueError
from watcher.core import Core
from watcher.daemon.listener import Listener, View
from watcher.home import journal, logs
from watcher.sessions.state import Status
from watcher.settings import standing_order
from watcher.settings.mutes import Mutes

if TYPE_CHECKING:
    from watcher.daemon.autopilot.actions import Places

log = logging.getLogger("segue")

_LONGEST_WAIT = 300  # seconds; a limit can end sooner than it said
_AFTER_TROUBLE = 30
_MOST_STEPS = 40  # for one ending in one go, so that a fault of Segue's cannot become a loop


class Autopilot(Listener):
    """While there is no order, it loads nothing."""

    def __init__(self, env: Mapping[str, str], places: "Places") -> None:
        self._env, self._places = env, places
        self._view: View | None = None
        self._circumstances: object = None
        self._due: dict[str, float] = {}  # by ending
        self._busy: dict[str, threading.Thread] = {}  # by task
        self._launched: set[str] = set()

    def review(self, view: View) -> float | None:
        self._view, order = view, view.catalog.settings.auto
        if not view.leads or view.catalog.settings.suspended:
            return None
        if due := standing_order.dating(order, view.remembered, view.now):
            view.remember(due)
        since = standing_order.since(order, view.remembered)
        if since is None:
            return None
        mutes = Mutes(view.catalog, view.remembered)
        stopped = [s for s in view.statuses if s.state == "interrupted" and s.updated_at >= since]
        stopped = [status for status in stopped if not mutes.ignores(status)]
        marks = {status.mark for status in stopped}
        # Another session's ending can change who has quota, and so what a wait is for.
        circumstances, self._circumstances = self._circumstances, (view.catalog, since, marks)
        for mark, due_at in list(self._due.items()):
            if mark not in marks or (circumstances != self._circumstances and due_at != math.inf):
                del self._due[mark]
        for status in stopped:
            task = view.lineage.task(status.key)
            if self._due.get(status.mark, 0) <= time.time() and task not in self._busy:
                work = partial(self._handle, status, task, since)
                self._busy[task] = threading.Thread(target=work, name="autopilot", daemon=True)
                self._busy[task].start()
        soonest = min(self._due.values(), default=math.inf) - time.time()
        return 0.2 if self._busy else min(max(soonest, 0.05), _LONGEST_WAIT)

    def finish(self) -> None:
        """Let what is under way end, so that no source is left stopped with nothing started in its place."""
        self._view = None
        for thread in list(self._busy.values()):
            thread.join(_AFTER_TROUBLE)

    def _handle(self, status: Status, task: str, since: float) -> None:
        wait: float | None = _AFTER_TROUBLE
        try:
            for _ in range(_MOST_STEPS):
                if (answer := self._step(status, since)) != 0:
                    wait = answer
                    break
        except Exception as error:
            told = error if isinstance(error, SegueError) else logs.where(error)
            log.warning("Autopilot, on %s: %s", status.key, told)
            self._tell_of_trouble(status, task, str(told))
        finally:
            self._due[status.mark] = math.inf if wait is None else time.time() + min(wait, _LONGEST_WAIT)
            del self._busy[task]

    def _step(self, seen: Status, since: float) -> float | None:
        from watcher.daemon.autopilot import cases, decision
        from watcher.daemon.autopilot.actions import Actions

        view = self._view
        if view is None or not view.leads:
            return _AFTER_TROUBLE
        with Core(self._env) as core:
            order, now = core.settings.auto, time.time()
            core.reload_lineage()  # without it, an ending that was handed on would look new
            gathered = cases.gather(core, seen, view.statuses, now)
            if gathered.status.state != "interrupted":
                return _AFTER_TROUBLE
            in_force = standing_order.is_on(order)
            action = decision.decide(gathered.case, order, since if in_force else None, now)
            if not isinstance(action, decision.Nothing | decision.Wait):
                log.info("Autopilot, on %s: %s", seen.key, action)
            if gathered.case.supervised:  # `segue run` may end without having dealt with it
                return min(_AFTER_TROUBLE, cases.note_if_left_open(core, gathered.status, now))
            wait = Actions(core, gathered, self._places, self._launched).carry_out(action)
            if wait and isinstance(action, decision.Wait):
                return min(wait, cases.note_if_left_open(core, gathered.status, now))
            return wait

    def _tell_of_trouble(self, status: Status, task: str, problem: str) -> None:
        entry = replace(journal.about(status, "failed", task, time.time()), reason="error", detail=problem)
        with suppress(SegueError):  # the watcher tells of records that cannot be written
            journal.add(entry)
