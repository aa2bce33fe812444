"""Which agents can take work, best first."""

import time
from collections.abc import Iterable, Mapping, Sequence

from msgspec import Struct
from msgspec.structs import replace

from converters.support import programs
from watcher.home.records import Handoff
from watcher.sessions import quota
from watcher.sessions.quota import Limit, Window
from watcher.sessions.state import Status
from watcher.settings.catalog import Catalog
from watcher.settings.mutes import Mutes

_JUST_HANDED = 1800  # seconds for which handed work counts against an account, beyond what its figure shows
_SHARE = 10  # the per cent of a window that each such session is taken to need
_NO_FIGURE = 50  # only for the order: behind an account known to be fresh, ahead of one that is running down


class Target(Struct, frozen=True):
    label: str
    limit: Limit | None
    known: bool = True  # the person has used it, prefers it or set it up; any other may not even be signed in
    left: float | None = None  # per cent of its fullest window, as the agent reported it
    handed: tuple[str, ...] = ()  # the marks of the sessions whose work it has just been given
    preference: int = 0  # its place in `prefer`
    last_used_at: float = 0

    @property
    def spare(self) -> float | None:
        """What would be left once that work is done. It is an estimate, so it is never shown."""
        return None if self.left is None else self.left - _SHARE * len(self.handed)


def has_room(target: Target) -> bool:
    """Neither limited nor nearly spent. An account with no figure is taken to have room."""
    return target.limit is None and (target.spare is None or target.spare > 100 - quota.NEARLY_SPENT)


def installed(
    catalog: Catalog, mutes: Mutes, statuses: Sequence[Status], now: float, handoffs: Sequence[Handoff] = ()
) -> list[Target]:
    """Give it the lineage's `handoffs`, and ask again after each new one, so that work is spread."""
    stores = [s for s in catalog.stores() if programs.installed(s) and not mutes.ignores_agent(s.label)]
    return rank(
        (store.label for store in stores),
        statuses,
        catalog.settings.prefer,
        now,
        windows=quota.windows(catalog, stores, statuses, now),
        handoffs=handoffs,
        configured=tuple(catalog.settings.stores),
    )


def rank(
    labels: Iterable[str],
    statuses: Sequence[Status],
    prefer: Sequence[str],
    now: float,
    *,
    windows: Mapping[str, Sequence[Window]] | None = None,
    handoffs: Sequence[Handoff] = (),
    configured: Sequence[str] = (),
) -> list[Target]:
    """Those with room by preference, what is left and recent use; the nearly spent; then the limited."""
    limited = quota.limits(statuses, now)
    used: dict[str, float] = {}
    for status in statuses:
        if status.state != "ready":
            used[status.label] = max(used.get(status.label, 0), status.updated_at)
    ended = {status.key for status in statuses if status.state in ("finished", "interrupted")}
    under_way = [h for h in handoffs if now - h.created < _JUST_HANDED and h.target.key not in ended]

    def described(label: str) -> Target:
        fullest = quota.fullest((windows or {}).get(label, ()))
        return Target(
            label,
            limited.get(label),
            known=label in used or label in prefer or label in configured,
            left=100 - fullest.used_percent if fullest else None,
            handed=tuple(h.source_mark for h in under_way if h.target.label == label),
            preference=prefer.index(label) if label in prefer else len(prefer),
            last_used_at=used.get(label, 0),
        )

    return sorted(map(described, labels), key=_order)


def for_source(targets: Sequence[Target], source: Status) -> list[Target]:
    """Of those with room, the source's own agent comes after the others, and before those never used."""

    def uncounted(target: Target) -> Target:
        # So that asking again finds the placement that was made, and does not make a second one elsewhere.
        has_it = any(mark.startswith(source.mark) for mark in target.handed)
        return replace(target, handed=()) if has_it else target

    def with_its_model(target: Target) -> Target:
        """The account has room, but would go on with the model that has none."""
        limit = quota.Limit(source.updated_at, source.resets_at)
        spent = source.glance.one_model and target.label == source.label and time.time() < limit.until
        return replace(target, limit=target.limit or limit) if spent else target

    return sorted(map(with_its_model, map(uncounted, targets)), key=lambda one: _order(one, own=source.label))


def _order(target: Target, own: str = "") -> tuple[float, ...]:
    spare = _NO_FIGURE if target.spare is None else target.spare
    if target.limit:
        return 2, target.label == own, target.limit.until, target.preference
    if not has_room(target):
        return 1, target.left == 0, -spare, target.preference
    return 0, not target.known, target.label == own, target.preference, -spare, -target.last_used_at


def spread(targets: Sequence[Target], sources: Sequence[Status]) -> list[tuple[Status, Target]]:
    """Another account for each source, while any has room. Each choice counts against the next."""
    chosen, remaining = [], {target.label: target for target in targets}
    for source in sources:
        ranked = for_source(list(remaining.values()), source)
        if others := [target for target in ranked if target.label != source.label and has_room(target)]:
            best = others[0]
            chosen.append((source, best))
            remaining[best.label] = replace(best, handed=(*remaining[best.label].handed, source.mark))
    return chosen
