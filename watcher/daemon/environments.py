"""Under a standing order, keeps the environment of each agent at work, which a killed one could not give."""

from contextlib import suppress

from converters.errors import SegueError
from watcher.daemon.listener import Listener, View
from watcher.home import journal, kept_environments
from watcher.sessions.state import Status
from watcher.settings import standing_order
from watcher.settings.mutes import Mutes


class Environments(Listener):
    def __init__(self) -> None:
        self._asked: set[tuple[str, int]] = set()  # the sessions at work, each with its owner
        self._seen: object = None
        self._was_on = False

    def review(self, view: View) -> None:
        seen, self._seen = self._seen, (view.version, view.catalog, view.leads, view.now // 3600)
        if seen == self._seen or not view.leads or view.catalog.settings.suspended:
            return
        was_on, self._was_on = self._was_on, standing_order.is_kept(view.catalog.settings.auto)
        if standing_order.is_on(view.catalog.settings.auto):
            self._keep(view)
        elif was_on and not self._was_on:
            self._asked.clear()
            kept_environments.forget_all()
        if kept := kept_environments.sweep():
            task = view.lineage.task
            newest = {task(s.key): s for s in sorted(view.statuses, key=lambda s: (s.active, s.updated_at))}
            for status in filter(None, map(newest.get, kept)):
                if _is_over(status, task(status.key)):
                    kept_environments.forget(task(status.key))

    def _keep(self, view: View) -> None:
        at_work = {(s.key, s.owner.pid): s for s in view.statuses if s.active and s.owner}
        asked, self._asked = self._asked, set(at_work)
        for status in (status for key, status in at_work.items() if key not in asked):
            left_alone = status.glance.headless or Mutes(view.catalog, view.remembered).ignores(status)
            if standing_order.covers(view.catalog, status.cwd) and not left_alone:
                from watcher.handoff import environments

                environments.of(view.catalog, view.lineage.task(status.key), status, status.owner, keep=True)


def _is_over(status: Status, task: str) -> bool:
    if status.reason == "cancelled":  # as Segue's own signal can make it look
        with suppress(SegueError):
            entries = journal.entries(task=task, inner=True)
            return not any(entry.kind == "stopping" and entry.session == status.key for entry in entries)
    return status.state == "finished" or bool(status.glance.continued_in)
