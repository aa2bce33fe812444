"""The autopilot in a watcher. Each task is handled on a thread of its own, since a project can block."""

import logging
import math
import threading
import time
from collections.abc import Mapping
from contextlib import suppress
from functools import partial

from msgspec.structs import replace

from converters.errors import SegueError
from watcher.core import Core
from watcher.daemon.driver import Hosts, Watching
from watcher.daemon.listener import Listener, View
from watcher.handoff.lineage import Lineage
from watcher.home import journal, logs
from watcher.sessions.evidence import owner_of
from watcher.sessions.state import Status
from watcher.settings import standing_order
from watcher.settings.mutes import Mutes
from watcher.tasks import policy
from watcher.tasks.policy import Policy

log = logging.getLogger("segue")

_LONGEST_WAIT = 300  # seconds; a limit can end sooner than it said
_AFTER_TROUBLE = 30
_DAY = 86400


class Autopilot(Listener):
    """While there is no order, it loads nothing of the engine."""

    def __init__(self, env: Mapping[str, str], hosts: Hosts) -> None:
        self._env, self._hosts = env, hosts
        self._view: View | None = None
        self._circumstances: object = None
        self._due: dict[str, float] = {}  # by ending
        self._busy: dict[str, threading.Thread] = {}  # by task
        self._asked: dict[str, float] = {}  # by session
        self._fresh: list[tuple[str, Status]] = []  # each with its task
        self._noted: dict[str, tuple[int, str]] = {}  # the process of each session

    def changed(self, status: Status, lineage: Lineage) -> None:
        """An agent that is killed or closed takes its options with it, and may yet get its task back."""
        if status.active or (
            status.state == "interrupted" and time.time() - status.updated_at < _LONGEST_WAIT
        ):
            self._fresh.append((lineage.task(status.key), status))

    def _note_starts(self, view: View) -> None:
        while self._fresh:
            task, status = self._fresh.pop()
            owner = (status.owner or owner_of(status, view.catalog)) if view.leads else None
            if (
                owner
                and owner.sole
                and self._noted.get(status.key) != (process := (owner.pid, owner.identity))
            ):
                from watcher.handoff import started

                self._noted[status.key] = process
                if seen := started.observed(view.catalog.agent(status.label), replace(status, owner=owner)):
                    started.note(task, status.key, seen)

    def review(self, view: View) -> float | None:
        self._view, order = view, view.catalog.settings.auto
        self._note_starts(view)
        if not view.leads or view.catalog.settings.suspended:
            return None
        if due := standing_order.dating(order, view.remembered, view.now):
            view.remember(due)
        if not any(view.remembered.orders.values()):
            self._due.clear()
            return None
        mutes = Mutes(view.catalog, view.remembered)
        ended = [s for s in view.statuses if s.state == "interrupted" or policy.is_silent(s, view.now)]
        policies = {s.mark: policy.of_watcher(order, view.remembered, s) for s in ended}
        stopped = [
            (status, chosen)
            for status in ended
            if (chosen := policies[status.mark]) and status.updated_at >= chosen.since
            if chosen.asked_at or not mutes.ignores(status)
        ]
        marks = {status.mark for status, _ in stopped}
        for status, chosen in stopped:  # the person has asked for one that was done with
            if (
                self._asked.get(status.key, 0) != chosen.asked_at
                and view.lineage.task(status.key) not in self._busy
            ):
                self._asked[status.key] = chosen.asked_at
                self._due.pop(status.mark, None)
        # Another session's ending can change who has quota, and so what a wait is for.
        circumstances = self._circumstances
        self._circumstances = (
            view.catalog,
            dict(view.remembered.orders),
            standing_order.has_ended(order),
            marks,
        )
        for mark, due_at in list(self._due.items()):
            if mark not in marks or (circumstances != self._circumstances and due_at != math.inf):
                del self._due[mark]
        for status, chosen in stopped:
            task = view.lineage.task(status.key)
            if self._due.get(status.mark, 0) <= time.time() and task not in self._busy:
                work = partial(self._handle, status, task, view, chosen)
                self._busy[task] = threading.Thread(target=work, name="autopilot", daemon=True)
                self._busy[task].start()
        turns = (s.updated_at + policy.SILENCE for s in view.statuses if s.state == "working")
        soonest = (
            min([*self._due.values(), *(at for at in turns if at > view.now)], default=math.inf) - time.time()
        )
        return 0.2 if self._busy else min(max(soonest, 0.05), _LONGEST_WAIT)

    def has_work(self, view: View) -> bool:
        """Whether a task that the order covers is working, or any waits to go on."""
        order = view.catalog.settings.auto
        if view.catalog.settings.suspended or not (view.leads and any(view.remembered.orders.values())):
            return False
        mutes, is_on = Mutes(view.catalog, view.remembered), standing_order.is_on(order)
        # The engine keeps coming back to what `segue run` holds, and to trouble, with nothing to wait for.
        due = {mark for mark, at in list(self._due.items()) if at != math.inf}
        moot = {
            s.mark: view.lineage.task(s.key)
            for s in view.statuses
            if s.mark in due
            if s.reason == "cancelled"
            or mutes.hushed_until(s)
            or view.now - max(s.updated_at, s.resets_at or 0, self._asked.get(s.key, 0)) > _DAY
        }
        if due - moot.keys() or set(self._busy) - set(moot.values()):
            return True
        return any(
            (is_on and standing_order.covers(view.catalog, status.cwd) and not mutes.ignores(status))
            or standing_order.taken_up(view.remembered, status.key, view.now - _DAY)
            for status in view.statuses
            if status.state == "working" and not status.stalled
        )

    def finish(self) -> None:
        """Let what is under way end, so that no source is left stopped with nothing started in its place."""
        self._view = None
        for thread in list(self._busy.values()):
            thread.join(_AFTER_TROUBLE)

    def _handle(self, status: Status, task: str, view: View, chosen: Policy) -> None:
        from watcher.tasks import engine

        wait: float | None = _AFTER_TROUBLE
        try:
            driver = Watching(self._env, view, self._hosts, partial(self._still_wants, chosen))
            wait = engine.step(status, chosen, driver)
        except Exception as error:
            told = error if isinstance(error, SegueError) else logs.where(error)
            log.warning("Autopilot, on %s: %s", status.key, told)
            self._tell_of_trouble(status, task, str(told))
        finally:
            self._due[status.mark] = math.inf if wait is None else time.time() + min(wait, _LONGEST_WAIT)
            del self._busy[task]

    def _still_wants(self, chosen: Policy, source: Status) -> bool:
        with Core(self._env) as core:
            mutes, order = core.mutes(), core.settings.auto
            muted = (mutes.ignores(source) and chosen.heeds_projects) or mutes.hushed_until(source)
            if chosen.heeds_projects:
                holds = standing_order.is_kept(order) and not (
                    chosen.rules.reasons and standing_order.has_ended(order)
                )
            else:
                holds = standing_order.taken_up(core.records.remembered(), source.key) is not None
            return bool(self._view and self._view.leads) and holds and not muted

    def _tell_of_trouble(self, status: Status, task: str, problem: str) -> None:
        entry = replace(journal.about(status, "failed", task, time.time()), reason="error", detail=problem)
        with suppress(SegueError):  # the watcher tells of records that cannot be written
            journal.add(entry)
