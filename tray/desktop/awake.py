"""Holding off idle sleep. The screen may still lock."""

import logging
import threading

from converters.errors import SegueError

from .environment import has_desktop

log = logging.getLogger("segue")

LOW_BATTERY = 20  # per cent
_LOOK_EVERY = 30  # seconds between looks at the battery


def _battery() -> tuple[float, bool] | None:
    """Its charge, and whether it is being used up."""
    import psutil

    found = getattr(psutil, "sensors_battery", lambda: None)()
    return None if found is None else (found.percent, found.power_plugged is False)


def _is_low() -> bool:
    charge, draining = _battery() or (100, False)
    return draining and charge < LOW_BATTERY


def obstacle(*, wanted: bool) -> SegueError | None:
    """Why this machine could sleep through the night. One with no desktop and no battery is taken never to sleep."""
    battery = _battery()
    if not wanted:
        return SegueError(
            "`auto.keep_awake` is false.", "Set it to true, or keep the machine awake yourself."
        )
    if battery and battery[1]:
        return SegueError(f"it is on battery, and Segue lets it sleep below {LOW_BATTERY}%.", "Plug it in.")
    if battery or has_desktop():
        from wakepy import keep

        with keep.running(on_fail="pass") as trial:
            if not trial.active:
                return SegueError(
                    "nothing here takes a request to stay awake.", "Switch its idle sleep off yourself."
                )
    return None


class Hold:
    """On a thread of its own, since the request can block, and on Windows belongs to a thread."""

    def __init__(self) -> None:
        self._released: threading.Event | None = None

    def set(self, *, wanted: bool) -> None:
        if wanted and self._released is None:
            self._released = threading.Event()
            threading.Thread(target=self._hold, args=(self._released,), name="awake", daemon=True).start()
        elif self._released and not wanted:
            self._released.set()
            self._released = None

    def _hold(self, released: threading.Event) -> None:
        from wakepy import keep

        while not released.is_set():
            if _is_low():
                released.wait(_LOOK_EVERY)
                continue
            with keep.running(on_fail="pass") as mode:
                log.info("Idle sleep %s held off", "is" if mode.active else "cannot be")
                while not (released.wait(_LOOK_EVERY) or _is_low()):
                    pass
