"""The tray icon: the same few calls on every system, over a pystray backend for each."""

import sys
import threading
from collections.abc import Sequence
from typing import Any

from converters.text import one_line
from tray.ui import icon

from . import NAME
from .menu import SEPARATOR, MenuItem, Numbering, Row
from .pystray_base import Backend, Item, pystray
from .threads import Action, start_action

_ICON_SIZE = 64
_LABEL_LENGTH = 80
_TOOLTIP_LENGTH = 120


class Tray:
    def __init__(self, backend: Backend) -> None:
        self._backend = backend
        self._numbering = Numbering()
        self._wanted: tuple[icon.Mood, float | None, str, tuple[MenuItem, ...]] = ("calm", None, NAME, ())
        self._drawn: tuple[icon.Mood, float | None] | None = None
        self._started, self._stopped = threading.Event(), threading.Event()

    def run(self, on_ready: Action | None = None) -> None:
        """Block the main thread until `stop`. `on_ready` runs on another, once `hosted` can be trusted."""

        def setup(_: object) -> None:
            self._started.set()
            if self._stopped.is_set():
                self.stop()
                return
            self._backend.dispatch(self._apply)
            if on_ready:
                start_action(on_ready)

        self._backend.run(setup)

    def show(
        self, mood: icon.Mood, tooltip: str, entries: Sequence[MenuItem], used: float | None = None
    ) -> None:
        """Replace what is shown. Any thread may call this, even before `run`, and it never waits."""
        self._wanted = (mood, used, tooltip, tuple(entries))
        if self._started.is_set():
            self._backend.dispatch(self._apply)

    def stop(self) -> None:
        """Make `run` return. Any thread may call this, and so may a signal handler."""
        self._stopped.set()
        if self._started.is_set():
            self._backend.dispatch(self._backend.stop)

    @property
    def hosted(self) -> bool:
        """Whether a panel shows the icon just now."""
        return self._backend.hosted

    def balloon(self, title: str, body: str) -> None:
        """A plain notification from the icon itself, for a Windows whose toasts do not work."""
        self._backend.dispatch(lambda: self._backend.notify(body, title))

    def _apply(self) -> None:
        if self._stopped.is_set():
            return
        mood, used, tooltip, entries = self._wanted
        if (mood, used) != self._drawn:
            self._drawn = mood, used
            self._backend.icon = icon.draw(mood, _ICON_SIZE, used)
        self._backend.title = one_line(tooltip, _TOOLTIP_LENGTH)
        self._backend.menu = self._menu(self._numbering.assign(entries))
        self._backend.visible = True

    def _menu(self, rows: Sequence[Row]) -> Any:
        return pystray.Menu(*map(self._item, rows))

    def _item(self, row: Row) -> Any:
        entry = row.entry
        if entry is SEPARATOR:
            return pystray.Menu.SEPARATOR
        return Item(
            row.number,
            self._backend.escape(one_line(entry.label, _LABEL_LENGTH)),
            self._menu(row.children) if row.children else lambda: self._numbering.click(row.number),
            checked=lambda _: entry.checked,
            enabled=entry.enabled,
        )


def make_tray() -> Tray:
    """Call on the main thread."""
    if sys.platform == "darwin":
        from .tray_macos import Icon
    elif sys.platform == "win32":
        from .tray_windows import Icon
    else:
        from .tray_linux import Icon
    return Tray(Icon(NAME))


def has_tray_host() -> bool:
    """Whether an icon would be shown, found without showing one."""
    if sys.platform in ("darwin", "win32"):
        return True
    from .tray_linux import host_is_running

    return host_is_running()
