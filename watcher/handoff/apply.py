"""The second step of a handoff. Under the lock, it checks again, records, places, and stops the source if asked."""

from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from itertools import chain

from msgspec.structs import replace

from converters import pipeline
from converters.errors import SegueError
from watcher.handoff import collisions, commands, permissions, recording, refusals, stop, tasks
from watcher.handoff.cautions import Remark
from watcher.handoff.collisions import Situation
from watcher.handoff.context import Context
from watcher.handoff.plan import as_left, has_moved_on, plan, repeat_of, with_owner
from watcher.handoff.refusals import Refusal
from watcher.handoff.steps import Placement, Plan
from watcher.handoff.tasks import Successor
from watcher.home import launches, locks
from watcher.home.records import Handoff
from watcher.sessions.evidence import look_again
from watcher.sessions.state import Status


def apply(context: Context, planned: Plan) -> Placement | Refusal:
    with locks.exclusively("handoff"):
        recording.reconcile(context, wait=True)
        if planned.source:
            outcome = _from_store(context, planned, planned.source)
        else:
            outcome = _place(context, planned)
        if isinstance(outcome, Placement) and planned.order.launch:
            launches.announce(outcome.handoff.id)
        return outcome


def _from_store(context: Context, planned: Plan, seen: Status) -> Placement | Refusal:
    order, source = planned.order, as_left(look_again(seen, context.catalog), planned.order)
    if order.unchanged and has_moved_on(seen, source):
        return refusals.MovedOn(source)
    changed = source.mark != seen.mark or source.state != seen.state
    successors = tasks.successors(context, source.key)
    repeat = None if changed else repeat_of(planned.handoff, successors, order)
    if changed or (planned.rendering is None and repeat is None):
        fresh = plan(context, source, order)
        if not isinstance(fresh, Plan):
            return fresh
        planned, repeat = fresh, repeat_of(fresh.handoff, successors, order)
    source = with_owner(context, source, order)
    relatives = tasks.relatives(context, source.key) if order.unattended else ()
    if refusal := collisions.refusal(Situation(source, successors, repeat, relatives), order):
        return refusal
    if planned.planning:
        permissions.hold_read_only(context.lineage.task(source.key))
    stopping = collisions.stops(source, order)
    if repeat:
        if stopping:
            stop.stop(context, source)
        return _reopen(context, planned, repeat)
    try:
        return _place(context, planned, partial(_stop, context, planned, source) if stopping else None)
    except _OutdatedError as outdated:
        return _place(context, outdated.fresh) if isinstance(outdated.fresh, Plan) else outdated.fresh


class _OutdatedError(Exception):
    """The source wrote its last words as it stopped, and the placement lacks them."""

    def __init__(self, fresh: Plan | Refusal) -> None:
        self.fresh = fresh


def _stop(context: Context, planned: Plan, source: Status) -> None:
    if stop.stop(context, source) and (ended := look_again(source, context.catalog)).ref != source.ref:
        order = replace(planned.order, stop_source=False, stop_idle=False, unchanged=False)
        fresh = plan(context, ended, replace(order, ended=planned.draft.request.occasion.stop))
        if (
            not isinstance(fresh, Plan)
            or fresh.handoff.source_mark != planned.handoff.source_mark
            or source.active
        ):
            raise _OutdatedError(fresh)


def _reopen(context: Context, planned: Plan, repeat: Successor) -> Placement:
    handoff, request = repeat.handoff, planned.draft.request
    ref = repeat.status.ref if repeat.status else None
    prompt = planned.order.headless or (_is_prompted(planned, handoff) and not repeat.used)
    command, more = commands.opening(handoff, request, ref, planned.opening, prompt=prompt)
    return Placement(
        handoff=handoff,
        agent=request.target,
        ref=ref,
        command=command,
        cautions=(*planned.cautions, *more),
        reopened=True,
    )


def _is_prompted(planned: Plan, earlier: Handoff) -> bool:
    """The earlier launch may have had another order, under which a task in plan mode was read-only."""
    if planned.order.must_start:
        return planned.draft.request.occasion.cut_off
    return earlier.prompted and not planned.planning


def _place(context: Context, planned: Plan, once_placed: Callable[[], None] | None = None) -> Placement:
    """The source is stopped only `once_placed`, so a failure to place costs nothing."""
    with ExitStack() as stack:
        if planned.prepare:
            draft = planned.prepare(stack)
            tiers = pipeline.renderings(draft.session, draft.request)
        elif planned.rendering and planned.plainer:
            draft, tiers = planned.draft, chain([planned.rendering], planned.plainer)
        else:
            raise SegueError("The earlier placement went away meanwhile.", "Try again.")
        handoff, delivery = recording.place(context, planned.handoff, tiers, draft.request, once_placed)
    command, more = commands.opening(
        handoff, draft.request, delivery.ref, planned.opening, prompt=handoff.prompted
    )
    stepped_down = map(Remark, delivery.warnings)
    return Placement(
        handoff=handoff,
        agent=draft.request.target,
        ref=delivery.ref,
        command=command,
        cautions=(*planned.cautions, *stepped_down, *more, *draft.cautions),
        tokens=delivery.rendering.tokens,
        budget=draft.request.budget,
        setup=delivery.rendering.setup,
    )
