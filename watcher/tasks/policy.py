"""Every difference between the ways in which a task goes on by itself."""

import time

from msgspec import Struct
from msgspec.structs import replace

from converters.agents.records import Wanted
from watcher.home.records import Remembered
from watcher.home.wishes import Wish
from watcher.sessions.state import Status
from watcher.settings import settings_file, standing_order
from watcher.settings.shape import Auto

SILENCE = 120  # seconds without an answer after which a turn is worth a look


class Policy(Struct, frozen=True, kw_only=True):
    rules: Auto
    allow: Wanted | None = None  # for every agent, whatever the settings say
    since: float = 0  # an ending before this is none of its business
    asked_at: float = 0  # when the person asked for this very session to be taken up
    heeds_projects: bool = True  # it leaves alone what is ignored, or left out of `rules.projects`
    # Segue started the agent and holds its terminal. So it need not ask who did, and closes it to wait for a reset.
    owns_agent: bool = False
    counts_resets: bool = True  # going on in the same session counts towards `rules.max_handoffs`
    once: bool = (
        False  # the person asked for this one handoff, after any ending, and is there to be told of it
    )

    def was_asked_for(self, status: Status) -> bool:
        """Whether the person's request came after this ending."""
        return self.asked_at >= status.updated_at


def is_silent(status: Status, now: float) -> bool:
    return status.state == "working" and not status.glance.tool_running and now - status.updated_at >= SILENCE


def of_standing_order(rules: Auto, since: float) -> Policy:
    return Policy(rules=rules, since=since)


def of_watcher(order: Auto, remembered: Remembered, status: Status, *, dated: bool = True) -> Policy | None:
    """For one ending. Without `dated`, an order that no watcher has yet seen counts from when it was saved."""
    since = standing_order.since(order, remembered)
    if not (since or dated) and standing_order.is_on(order):
        since = settings_file.saved_at(time.time())
    how, asked_at = standing_order.taken_up(remembered, status.key) or ("", 0)
    # What follows the reset is under the standing order, if there is one.
    if how == "at-reset" and (asked_at >= status.updated_at or not standing_order.is_on(order)):
        rules = replace(order, to=(), at_reset=True, reasons=("usage-limit",))
        return Policy(rules=rules, asked_at=asked_at, heeds_projects=False)
    if since is None:
        return None
    if standing_order.has_ended(order):  # only an agent that is owed its turn still gets it
        order = replace(order, to=(), at_reset=False, reasons=(), wait_minutes=0)
    if asked_at >= status.updated_at:
        return Policy(rules=order, asked_at=asked_at)
    return of_standing_order(order, since)


def of_run(
    rules: Auto, first: str, then: tuple[str, ...] | None, allow: Wanted | None, *, headless: bool
) -> Policy:
    """A run that names no agents of its own takes those of a standing order that is on, and heeds its projects."""
    named = then if then is not None else rules.to if standing_order.is_on(rules) else ()
    grace = 0 if headless else rules.grace_seconds
    rules = replace(rules, to=(*named, first), at_reset=True, grace_seconds=grace)
    return Policy(
        rules=rules,
        allow=allow,
        heeds_projects=then is None and not headless,
        owns_agent=True,
        counts_resets=False,
    )


def of_wish(wish: Wish) -> Policy:
    return Policy(rules=Auto(to=(wish.to,)), allow="own", since=wish.made_at, heeds_projects=False, once=True)
