"""The sessions that one limit stopped."""

from collections.abc import Sequence

from watcher.handoff.lineage import Lineage
from watcher.sessions.state import Status
from watcher.settings.mutes import Mutes

_SAME_RESET = 600  # seconds by which agents round or misjudge a reset
_WINDOW = 5 * 3600  # assumed, where a limit names no reset


def stopped_by_limits(
    statuses: Sequence[Status], lineage: Lineage, mutes: Mutes, now: float
) -> list[list[Status]]:
    """Those that nobody has dealt with, a group for each limit. The newest come first."""
    stopped = [
        status
        for status in lineage.one_for_each_task(statuses)
        if status.reason == "usage-limit" and not (status.glance.headless or lineage.handed_on(status))
        if not mutes.ignores(status) and mutes.hushed_until(status) <= now
    ]
    groups: list[list[Status]] = []
    for status in sorted(stopped, key=lambda status: -status.updated_at):
        if group := next((group for group in groups if _same_limit(group[0], status)), None):
            group.append(status)
        else:
            groups.append([status])
    return groups


def _same_limit(later: Status, earlier: Status) -> bool:
    if later.label != earlier.label:
        return False
    if later.resets_at and earlier.resets_at:
        return abs(later.resets_at - earlier.resets_at) <= _SAME_RESET
    return later.updated_at < (earlier.resets_at or earlier.updated_at + _WINDOW)
