"""Whether the standing order in the settings is in force, and since when."""

import time
import zlib
from contextlib import suppress

from msgspec.structs import replace

from converters.agents.records import Wanted
from converters.errors import SegueError
from converters.support.paths import inside, same_folder
from watcher.home import kept_environments
from watcher.home.records import Records, Remembered
from watcher.settings import choices, settings_file
from watcher.settings.catalog import Catalog
from watcher.settings.shape import Auto


def is_given(order: Auto) -> bool:
    return bool(order.to or order.at_reset)


def is_on(order: Auto) -> bool:
    return is_given(order) and order.enabled


def covers(catalog: Catalog, cwd: str | None) -> bool:
    projects = [catalog.expanded(path) for path in catalog.settings.auto.projects]
    return not projects or any(same_folder(cwd or "", path) or inside(cwd or "", path) for path in projects)


def since(order: Auto, remembered: Remembered) -> float | None:
    """None while it is off, or until its `dating` is remembered."""
    return (remembered.orders.get(_digest(order)) or None) if is_on(order) else None


def dating(order: Auto, remembered: Remembered, now: float) -> Remembered | None:
    """The change that is due. An order that is new, or covers more, dates from when its file was saved."""
    current = _digest(order) if is_on(order) else None
    due = {digest: 0.0 for digest, dated in remembered.orders.items() if dated and digest != current}
    if current and not remembered.orders.get(current):
        due[current] = settings_file.saved_at(now)
    return Remembered(orders=due) if due else None


def switch_off() -> None:
    settings_file.choose(choices.AUTO_OFF)
    kept_environments.forget_all()
    with suppress(SegueError):  # so that an order switched on by hand is dated afresh
        if due := dating(Auto(), Records().remembered(), time.time()):
            Records().remember(due)


def switch_on(
    to: tuple[str, ...] | None = None, *, at_reset: bool | None = None, allow: Wanted | None = None
) -> None:
    """What stopped while it was off stays as it is. The last step switches it, so a failure leaves it off."""
    order, records = settings_file.load()[0].auto, Records()
    if since(order, records.remembered()) is None:
        records.remember(Remembered(orders={_digest(order): time.time()}))
    settings_file.withdraw(
        [choices.AUTO_OFF], lambda written: amended(written, to, at_reset=at_reset, allow=allow)
    )


def amended(
    order: Auto, to: tuple[str, ...] | None, *, at_reset: bool | None, allow: Wanted | None = None
) -> Auto:
    """Switched on, and with whichever of the three is given."""
    at_reset = order.at_reset if at_reset is None else at_reset
    return replace(
        order, enabled=True, to=order.to if to is None else to, at_reset=at_reset, allow=allow or order.allow
    )


def _digest(order: Auto) -> str:
    covered = repr((sorted(order.reasons), sorted(order.projects)))
    return f"{zlib.crc32(covered.encode(errors='replace')):08x}"
