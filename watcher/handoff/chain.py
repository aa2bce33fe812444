"""A chain of handoffs is one task. This finds how its sessions stand."""

import time

from msgspec import Struct
from msgspec.structs import replace

from converters.agents.contract import Ref
from converters.errors import SegueError
from converters.support.files import reading
from watcher.handoff.context import Context
from watcher.handoff.history import locate
from watcher.handoff.lineage import Lineage
from watcher.home import launches, paths
from watcher.home.records import Handoff, Side
from watcher.sessions.evidence import look, owner_of
from watcher.sessions.index import Index
from watcher.sessions.state import Status


class Successor(Struct, frozen=True):
    """The target of a handoff, as it is now."""

    handoff: Handoff
    status: Status | None  # None until a seeded target has made its session, and where it is unreadable
    is_open: bool = False  # an agent has it open, or is about to
    problem: SegueError | None = None

    @property
    def used(self) -> bool:
        return self.status is not None and self.status.state != "ready"


def status_of(context: Context, side: Side) -> Status | None:
    """None if it is gone. Raises if its store cannot be read."""
    ref = locate(side, context.catalog)
    if ref is None:
        return None
    return continued(context, _look(context, ref))


def _look(context: Context, ref: Ref) -> Status:
    with reading(ref.path):
        return look(ref, context.catalog, Index(None), time.time())


def continued(context: Context, status: Status) -> Status:
    """The session to which the agent itself moved this one, as into the background; or else the same."""
    seen = {status.ref.id}
    while (later := status.glance.continued_in) and later not in seen:
        seen.add(later)
        for ref in context.catalog.sessions(status.ref.store, later) or ():
            status = _look(context, ref)
    return status


def follow_moves(context: Context) -> None:
    """Have the records name the session to which an agent has moved either end of a handoff."""
    handoffs = context.lineage.handoffs
    moves = (
        {s.key: continued(context, s).ref for s in context.recent if s.glance.continued_in}
        if handoffs
        else {}
    )

    def moved(side: Side) -> Side:
        return replace(side, id=ref.id, path=ref.location) if (ref := moves.get(side.key)) else side

    now = [replace(one, source=moved(one.source), target=moved(one.target)) for one in handoffs if moves]
    if changed := [one for one in now if one not in handoffs]:
        context.lineage = Lineage([*now, *context.lineage.pending])
        if not context.read_only:
            context.records.save(*changed)


def successor(context: Context, handoff: Handoff) -> Successor | None:
    """None if it has been deleted."""
    if handoff.target.id is None:
        briefed = paths.brief_file(handoff.id).is_file()
        return Successor(handoff, None, launches.is_open(handoff.id)) if briefed else None
    try:
        status = status_of(context, handoff.target)
    except SegueError as error:
        return Successor(handoff, None, problem=error)
    if status is None:
        return None
    owner = owner_of(status, context.catalog)
    if status.state == "ready":
        return Successor(handoff, status, owner is not None or launches.is_open(handoff.id))
    # An agent that has been used may have gone on to another session, so only proof counts.
    return Successor(handoff, status, owner is not None and owner.sole)


def successors(context: Context, key: str) -> list[Successor]:
    found = (successor(context, handoff) for handoff in context.lineage.descendants(key))
    return [one for one in found if one]


def latest(context: Context, status: Status) -> Status:
    """The session in which this one's work went on last. One that was never started has added nothing."""
    status = continued(context, status)
    later = successors(context, status.key)
    for one in later:
        if one.problem:
            raise one.problem
    used = [one.status for one in later if one.status and one.used]
    if used:
        return max([status, *used], key=lambda one: (one.state != "ready", one.updated_at))
    return _as_handed_over(context, status)


def _as_handed_over(context: Context, status: Status) -> Status:
    """The source of a placement that was never started, if that still ends as it did, in the same folder."""
    handoff = context.lineage.into(status.key)
    if status.state != "ready" or handoff is None or handoff.forked or not handoff.source.path:
        return status
    source = status_of(context, handoff.source)
    if source and handoff.ending == source.mark and source.cwd == handoff.cwd:
        return _as_handed_over(context, source)
    return status


def relatives(context: Context, key: str) -> list[Status]:
    """The task's sessions that are neither this one nor went on from it. Raises if one cannot be read."""
    lineage = context.lineage
    own = {key, *(handoff.target.key for handoff in lineage.descendants(key))}
    handoffs = lineage.descendants(lineage.task(key))
    sides = {side.key: side for h in handoffs for side in (h.source, h.target) if side.key not in own}
    found = (status_of(context, side) for side in sides.values() if side.path)
    return [status for status in found if status]
