"""What a watcher tells those who listen to it."""

from collections.abc import Callable

from msgspec import Struct

from converters.errors import SegueError
from watcher.handoff.lineage import Lineage
from watcher.home.records import Remembered
from watcher.sessions.state import Status
from watcher.settings.catalog import Catalog


class View(Struct, frozen=True):
    """All that an interface needs, as of one moment."""

    catalog: Catalog
    statuses: list[Status]
    lineage: Lineage
    remembered: Remembered
    now: float
    version: tuple[int, int]  # changes whenever anything but the time has
    leads: bool  # only the watcher that leads may notify or act
    trouble: SegueError | None  # what keeps the watcher from saving its records, or from looking at all
    remember: Callable[[Remembered], None]  # changes `remembered` at once, and the records when it can
    doubts: dict[str, str] = {}  # the gravest about each turn that has lately finished, by its mark


class Listener:
    """Called on the watcher's thread, so nothing here may wait or read a project."""

    on_desktop = False  # a watcher with such a listener takes the lead

    def ready(self) -> None: ...

    def indexed(self) -> None: ...

    def changed(self, status: Status, lineage: Lineage) -> None: ...

    def problem(self, error: SegueError | None) -> None:
        """A mistake in the settings; None once it is mended."""

    def finish(self) -> None:
        """The watcher is ending, and still leads."""

    def review(self, view: View) -> float | None:
        """After every round, but seldom while nothing happens. May return the seconds within which it wants another."""
