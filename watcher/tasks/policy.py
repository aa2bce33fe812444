"""Every difference between the ways in which a task goes on by itself."""

from msgspec import Struct
from msgspec.structs import replace

from converters.agents.records import Wanted
from watcher.home.wishes import Wish
from watcher.sessions.state import Status
from watcher.settings.shape import Auto

SILENCE = 120  # seconds without an answer after which a turn is worth a look


class Policy(Struct, frozen=True, kw_only=True):
    rules: Auto
    allow: Wanted | None = None  # for every agent, whatever the settings say
    since: float = 0  # an ending before this is none of its business
    heeds_projects: bool = True  # it leaves alone what is ignored, or left out of `rules.projects`
    # Segue started the agent and holds its terminal. So it need not ask who did, and closes it to wait for a reset.
    owns_agent: bool = False
    counts_resets: bool = True  # going on in the same session counts towards `rules.max_handoffs`
    once: bool = (
        False  # the person asked for this one handoff, after any ending, and is there to be told of it
    )


def is_silent(status: Status, now: float) -> bool:
    return status.state == "working" and not status.glance.tool_running and now - status.updated_at >= SILENCE


def of_standing_order(rules: Auto, since: float) -> Policy:
    return Policy(rules=rules, since=since)


def of_run(
    rules: Auto, first: str, then: tuple[str, ...] | None, allow: Wanted | None, *, headless: bool
) -> Policy:
    """A run that names no agents of its own takes those of a standing order that is on, and heeds its projects."""
    named = then if then is not None else rules.to if rules.enabled else ()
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
