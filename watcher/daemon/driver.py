"""How a watcher drives the engine. It loads none of that."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING

from msgspec import Struct

from watcher.core import Core
from watcher.daemon.listener import View
from watcher.sessions.state import Status

if TYPE_CHECKING:
    from watcher.handoff.steps import Host
    from watcher.tasks.engine import Told

Hosts = Callable[[Core, Status, str], "Host"]  # for a source, and the key of its task


class Watching(Struct, frozen=True):
    env: Mapping[str, str]
    view: View
    host: Hosts
    still_wants: Callable[[Status], bool]
    tell: "Callable[[Told], None]" = lambda _: None  # every watcher reads the journal

    def core(self) -> Core:
        core = Core(self.env)
        core.recent = self.view.statuses
        return core
