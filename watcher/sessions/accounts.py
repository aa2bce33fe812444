"""How each agent and account stands: whether it can take work, what it has used, and what it is doing."""

from collections.abc import Sequence
from typing import Any, Literal

from msgspec import Struct

from converters.agents.contract import Store
from converters.support import programs
from converters.support.times import stamp
from watcher.sessions import quota
from watcher.sessions.quota import Limit, Window
from watcher.sessions.state import Status
from watcher.settings.catalog import Catalog
from watcher.settings.mutes import Mutes

Standing = Literal["available", "nearly spent", "limited", "ignored", "not installed"]


class Account(Struct, frozen=True, kw_only=True):
    store: Store
    standing: Standing
    limit: Limit | None
    windows: tuple[Window, ...]
    last_used_at: float | None
    live: tuple[Status, ...]  # those that are working or waiting, the newest first

    @property
    def label(self) -> str:
        return self.store.label

    @property
    def observed_at(self) -> float | None:
        return max((window.observed_at for window in self.windows), default=None)

    @property
    def used_percent(self) -> float | None:
        """Of the window that stops it first. At a limit that is all of it, whatever was last reported."""
        if self.limit:
            return 100
        fullest = quota.fullest(self.windows)
        return fullest.used_percent if fullest else None

    def as_json(self, *, connected: bool) -> dict[str, Any]:
        def time(moment: float | None) -> str | None:
            return stamp(moment) if moment else None

        return {
            "agent": self.label,
            "available": self.standing in ("available", "nearly spent"),
            "limited_until": time(self.limit.resets_at) if self.limit else None,
            "connected": connected,
            "observed_at": time(self.observed_at),
            "last_used_at": time(self.last_used_at),
            "windows": [
                {"name": w.name, "used_percent": w.used_percent, "resets_at": time(w.resets_at)}
                for w in self.windows
            ],
        }


def accounts(catalog: Catalog, mutes: Mutes, statuses: Sequence[Status], now: float) -> list[Account]:
    stores = catalog.stores()
    limits, windows = quota.limits(statuses, now), quota.windows(catalog, stores, statuses, now)
    used = sorted((s for s in statuses if s.state != "ready"), key=lambda status: -status.updated_at)
    found = []
    for store in stores:
        own = [status for status in used if status.label == store.label]
        figures = windows.get(store.label, ())
        fullest, limit = quota.fullest(figures), limits.get(store.label)
        if fullest and fullest.used_percent >= 100 and not (limit and limit.resets_at):
            limit = Limit(fullest.observed_at, fullest.resets_at)
        found.append(
            Account(
                store=store,
                standing=_standing(store, mutes, limit, fullest),
                limit=limit,
                windows=figures,
                last_used_at=own[0].updated_at if own else None,
                live=tuple(status for status in own if status.active),
            )
        )
    return found


def _standing(store: Store, mutes: Mutes, limit: Limit | None, fullest: Window | None) -> Standing:
    if not programs.installed(store):
        return "not installed"
    if mutes.ignores_agent(store.label):
        return "ignored"
    if limit:
        return "limited"
    return "nearly spent" if fullest and fullest.used_percent >= quota.NEARLY_SPENT else "available"


def in_use(found: Sequence[Account]) -> Account | None:
    """Of those at work, the one nearest its limit; with none at work, the one that was used last."""
    used = [account for account in found if account.last_used_at and account.standing != "ignored"]
    if at_work := [account for account in used if account.live]:
        return max(at_work, key=lambda account: (account.used_percent is not None, account.used_percent or 0))
    return max(used, key=lambda account: account.last_used_at or 0, default=None)
