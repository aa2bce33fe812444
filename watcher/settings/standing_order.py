"""Whether the standing order in the settings is in force, and since when."""

import math
import time
import zlib
from collections.abc import Iterable
from contextlib import suppress
from typing import Any, Literal

from msgspec.structs import replace

from converters.errors import SegueError
from converters.support.paths import inside, same_folder
from watcher.home import kept_environments, wakeup
from watcher.home.journal import Subject
from watcher.home.records import Records, Remembered
from watcher.settings import choices, settings_file
from watcher.settings.catalog import Catalog
from watcher.settings.shape import Auto


def is_given(order: Auto) -> bool:
    return bool(order.to or order.at_reset)


def end_of(order: Auto) -> float:
    return order.until.timestamp() if order.until else math.inf


def has_ended(order: Auto) -> bool:
    return time.time() >= end_of(order)


def is_kept(order: Auto) -> bool:
    """On, or ended by itself. Then it still brings back an agent that it closed."""
    return is_given(order) and order.enabled


def is_on(order: Auto) -> bool:
    return is_kept(order) and not has_ended(order)


def take_up(sessions: Iterable[Subject], how: Literal["order", "at-reset"] = "order") -> None:
    """Have the standing order act on endings from before it, or else have each go on at its own reset."""
    for one in sessions:
        Records().remember(Remembered(orders={f"{how}:{one.key}": time.time()}, hushed={one.mark: 0}))
    wakeup.poke()


def taken_up(remembered: Remembered, session: str, ended_at: float = 0) -> tuple[str, float] | None:
    """How and when the person last asked for that, if it was after the time."""
    at, how = max((remembered.orders.get(f"{how}:{session}", 0), how) for how in ("order", "at-reset"))
    return (how, at) if at > ended_at else None


def covers(catalog: Catalog, cwd: str | None) -> bool:
    projects = [catalog.expanded(path) for path in catalog.settings.auto.projects]
    return not projects or any(same_folder(cwd or "", path) or inside(cwd or "", path) for path in projects)


def since(order: Auto, remembered: Remembered) -> float | None:
    """None while it is off, or until its `dating` is remembered."""
    return (remembered.orders.get(_digest(order)) or None) if is_kept(order) else None


def dating(order: Auto, remembered: Remembered, now: float) -> Remembered | None:
    """The change that is due. An order that is new, or covers more, dates from when its file was saved."""
    current = _digest(order) if is_kept(order) else None
    standing = (digest for digest, dated in remembered.orders.items() if dated and ":" not in digest)
    due = {digest: 0.0 for digest in standing if digest != current}
    if current and not remembered.orders.get(current):
        due[current] = settings_file.saved_at(now)
    return Remembered(orders=due) if due else None


def switch_off() -> None:
    settings_file.choose(choices.AUTO_OFF)
    kept_environments.forget_all()
    with suppress(SegueError):  # so that an order switched on by hand is dated afresh
        if given := [name for name, dated in Records().remembered().orders.items() if dated]:
            Records().remember(Remembered(orders=dict.fromkeys(given, 0.0)))
            wakeup.poke()


def switch_on(**changes: Any) -> None:
    """What stopped while it was off stays as it is. The last step switches it, so a failure leaves it off."""
    order, records = settings_file.load()[0].auto, Records()
    if since(order, records.remembered()) is None or has_ended(order):
        records.remember(Remembered(orders={_digest(order): time.time()}))
    settings_file.withdraw([choices.AUTO_OFF], lambda written: amended(written, **changes))


def amended(order: Auto, **changes: Any) -> Auto:
    """Switched on, with those keys changed. An end that has passed is dropped."""
    return replace(order, **{"enabled": True, "until": None if has_ended(order) else order.until} | changes)


def _digest(order: Auto) -> str:
    covered = repr((sorted(order.reasons), sorted(order.projects)))
    return f"{zlib.crc32(covered.encode(errors='replace')):08x}"
