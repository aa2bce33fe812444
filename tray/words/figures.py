"""How an account's usage is put to a person, the same in `segue status`, the menu and a notification."""

import math

from converters.text import one_line
from tray import words
from watcher.sessions.accounts import Account
from watcher.sessions.quota import Window

_CELLS = 10


def used(percent: float) -> str:
    """Rounded down, so that 100% is said only of a window that is full."""
    return f"{math.floor(round(percent, 6))}%"


def left(percent: float) -> str:
    return f"{math.ceil(round(percent, 6))}% left"


def bar(percent: float, cells: str = "█░") -> str:
    """It is empty only if nothing is used, and full only if all is."""
    filled = round(percent * _CELLS / 100)
    if 0 < percent < 100:
        filled = min(max(filled, 1), _CELLS - 1)
    return cells[0] * filled + cells[1] * (_CELLS - filled)


def span(window: Window) -> str:
    """Its length, as `5 h`; failing that, the agent's own name for it."""
    if window.minutes is None:
        return one_line(window.name.rpartition("/")[2].replace("_", " "), 20)
    for size, unit in ((1440, "d"), (60, "h")):
        if window.minutes % size == 0:
            return f"{window.minutes // size} {unit}"
    return f"{window.minutes} min"


def window_name(window: Window) -> str:
    return f"{one_line(window.model, 24)} {span(window)}".strip()


def current(account: Account) -> list[Window]:
    """At a limit, a figure from before it would seem to leave room."""
    limit = account.limit
    is_stale = limit is not None and all(w.used_percent < 100 for w in account.windows if not w.model)
    return [w for w in account.windows if not (limit and is_stale and w.observed_at <= limit.since)]


def summary(account: Account, now: float) -> str:
    if account.limit:
        return words.limited(account.limit, now)
    return "no figure" if account.used_percent is None else f"{used(account.used_percent)} used"
