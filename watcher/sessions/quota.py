"""Which accounts are at their limit, and how much the others have used, by the agents' own figures."""

from collections.abc import Iterable, Sequence

from msgspec import Struct

from converters.agents.contract import Store, Usage
from watcher.hooks import hook_reports
from watcher.sessions.state import Status
from watcher.settings.catalog import Catalog

NEARLY_SPENT = 90  # per cent of a window

_ASSUMED = 3600  # seconds for which a limit with no reset time is believed
_ASSUMED_WINDOW = 5 * 3600  # and a figure with neither a reset nor a length
_MINUTES = {"five_hour": 300, "one_day": 1440, "seven_day": 10080}
_NAMES = {minutes: name for name, minutes in _MINUTES.items()}


class Limit(Struct, frozen=True):
    since: float
    resets_at: float | None

    @property
    def until(self) -> float:
        return self.resets_at or self.since + _ASSUMED


class Window(Struct, frozen=True):
    """A span of time in which an account may use only so much."""

    name: str  # `five_hour`, `seven_day`, `90_minute`; after `MODEL/` where it bounds one model alone
    used_percent: float
    resets_at: float | None
    observed_at: float
    minutes: int | None = None
    model: str = ""

    @property
    def ends_at(self) -> float:
        return self.resets_at or self.observed_at + (60 * self.minutes if self.minutes else _ASSUMED_WINDOW)


def limits(statuses: Sequence[Status], now: float) -> dict[str, Limit]:
    """By store. A turn that finished after a limit shows that the limit is over."""
    found: dict[str, Limit] = {}
    for status in sorted(statuses, key=lambda status: status.updated_at):
        if status.state == "finished" and not status.glance.continued_in:
            found.pop(status.label, None)
        elif status.reason == "usage-limit" and not status.glance.one_model:
            earlier = found.get(status.label)
            # A later refusal may not repeat the time.
            standing = earlier.resets_at if earlier and (earlier.resets_at or 0) > status.updated_at else None
            found[status.label] = Limit(status.updated_at, status.resets_at or standing)
    return {label: limit for label, limit in found.items() if now < limit.until}


def windows(
    catalog: Catalog, stores: Iterable[Store], statuses: Sequence[Status], now: float
) -> dict[str, tuple[Window, ...]]:
    """By store, the newest figures that have not reset since. An account with none is left out."""
    recorded = _recorded(statuses)
    found = {}
    for store in stores:
        known = _reported(catalog, store, now) or recorded.get(store.label, [])
        if current := [window for window in known if now < window.ends_at]:
            found[store.label] = tuple(sorted(current, key=lambda w: (w.model, w.minutes or 1e9, w.name)))
    return found


def fullest(found: Sequence[Window]) -> Window | None:
    """The one that stops the account first. One model's own window does not, so it counts only by itself."""
    binding = [window for window in found if not window.model] or found
    return max(binding, key=lambda window: (window.used_percent, window.ends_at), default=None)


def _reported(catalog: Catalog, store: Store, now: float) -> list[Window]:
    report = hook_reports.usage(catalog.agent(store.agent), store, now)
    if report is None:
        return []
    return [
        Window(one.name, one.used_percent, one.resets_at, report.observed_at, _MINUTES.get(one.name))
        for one in report.windows
    ]


def _recorded(statuses: Sequence[Status]) -> dict[str, list[Window]]:
    """From the sessions themselves. An account may have several limits, each reported at its own time."""
    newest: dict[tuple[str, str], tuple[float, Status, list[Usage]]] = {}
    for status in statuses:
        glance = status.glance
        figures = glance.windows or ((glance.usage,) if glance.usage else ())
        for limit in {usage.name for usage in figures}:
            of_limit = [usage for usage in figures if usage.name == limit]
            at = of_limit[0].observed_at or status.updated_at
            if (status.label, limit) not in newest or at > newest[status.label, limit][0]:
                newest[status.label, limit] = at, status, of_limit
    found: dict[str, list[Window]] = {}
    for (label, limit), (at, status, of_limit) in newest.items():
        model = "" if limit.lower() == status.ref.store.agent else limit
        found.setdefault(label, []).extend(_window(usage, model, at) for usage in of_limit)
    return found


def _window(usage: Usage, model: str, at: float) -> Window:
    name = _NAMES.get(usage.minutes, f"{usage.minutes}_minute") if usage.minutes else "usage"
    if model:
        name = f"{model}/{name}"
    return Window(name, min(usage.percent, 100), usage.resets_at, at, usage.minutes, model)
