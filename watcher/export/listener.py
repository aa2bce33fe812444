"""Notices that a turn has ended, and leaves the rest to another thread. With no endpoint, it loads nothing."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from watcher.daemon.listener import Listener, View
from watcher.handoff.lineage import Lineage
from watcher.home.records import Remembered
from watcher.sessions.state import Status
from watcher.settings import settings_file
from watcher.settings.catalog import Catalog
from watcher.settings.mutes import Mutes

if TYPE_CHECKING:
    from watcher.export.sender import Sender


class Exporter(Listener):
    def __init__(self, warn: Callable[[str], None]) -> None:
        self._warn = warn
        self._catalog: Catalog | None = None
        self._sender: Sender | None = None
        self._since: float | None = None  # None while the export is off
        self._changed: list[Status] = []
        self._caught_up = False
        self._active: set[str] = set()

    def changed(self, status: Status, lineage: Lineage) -> None:
        self._changed.append(status)

    def review(self, view: View) -> None:
        if not view.leads or view.catalog.settings.suspended:
            self._changed, self._caught_up, self._catalog = [], False, None
            return
        if view.catalog is not self._catalog:
            self._follow(view)
        changed, self._changed = self._changed, []
        if self._since is None or self._sender is None:
            return
        from watcher.export.sender import Ending

        if not self._caught_up:  # Segue may have been stopped between seeing an ending and reading it
            changed, self._caught_up = [*view.statuses, *changed], True
        for status in changed:
            if status.active:
                self._active.add(status.key)
            elif status.state != "ready" and (
                status.key in self._active or status.ref.modified >= self._since
            ):
                self._active.discard(status.key)
                ignored = Mutes(view.catalog, view.remembered).ignores(status)
                self._sender.take(Ending(status, self._since, ignored))

    def _follow(self, view: View) -> None:
        catalog, since = view.catalog, view.remembered.export_since or None
        if not catalog.settings.export.endpoint:
            if since:
                view.remember(Remembered(export_since=0))
            since, self._caught_up = None, False
        elif not since:
            since = settings_file.saved_at(view.now)
            view.remember(Remembered(export_since=since))
        self._catalog, self._since = catalog, since
        if self._sender:
            self._sender.follow(catalog)
        elif since:
            from watcher.export.sender import Sender

            self._sender = Sender(catalog, self._warn)
