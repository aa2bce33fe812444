"""The second step of a handoff. Under the lock, it checks again, records, places, and stops the source if asked."""

import itertools
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial

from converters import pipeline
from converters.errors import SegueError
from watcher.handoff import chain, collisions, commands, goals, jobs, permissions, recording, refusals, stop
from watcher.handoff.cautions import Remark
from watcher.handoff.chain import Successor
from watcher.handoff.collisions import Situation
from watcher.handoff.context import Context
from watcher.handoff.plan import as_left, has_moved_on, plan, repeat_of, with_owner
from watcher.handoff.refusals import Refusal
from watcher.handoff.steps import NOBODY, Placement, Plan, Witness
from watcher.home import launches, locks
from watcher.home.records import Handoff
from watcher.sessions.state import Status


def apply(context: Context, planned: Plan, witness: Witness = NOBODY) -> Placement | Refusal:
    with locks.exclusively("handoff"):
        recording.reconcile(context, wait=True)
        if planned.source:
            outcome = _from_store(context, planned, planned.source, witness)
        else:
            outcome = _place(context, planned)
        if isinstance(outcome, Placement) and planned.terms.start.wanted:
            launches.announce(outcome.handoff.id)
        return outcome


def _from_store(context: Context, planned: Plan, seen: Status, witness: Witness) -> Placement | Refusal:
    terms, source = planned.terms, as_left(context.again(seen), ended=bool(planned.terms.consent.ended))
    if terms.consent.unchanged and has_moved_on(seen, source):
        return refusals.MovedOn(source)
    changed = source.mark != seen.mark or source.state != seen.state
    successors = chain.successors(context, source.key)
    repeat = None if changed else repeat_of(planned.handoff, successors, terms)
    if changed or (planned.rendering is None and repeat is None):
        fresh = plan(context, source, terms)
        if not isinstance(fresh, Plan):
            return fresh
        planned, repeat = fresh, repeat_of(fresh.handoff, successors, terms)
    source = with_owner(context, source, terms)
    relatives = chain.relatives(context, source.key) if terms.consent.unattended else ()
    if refusal := collisions.refusal(Situation(source, successors, repeat, relatives), terms):
        return refusal
    if planned.planning:
        permissions.hold_read_only(context.lineage.task(source.key))
    try:
        if repeat:
            _clear_the_way(context, planned, source, witness)
            return _reopen(context, planned, repeat)
        return _place(context, planned, partial(_stop_unless_outdated, context, planned, source, witness))
    except _OutdatedError as outdated:
        return _place(context, outdated.fresh) if isinstance(outdated.fresh, Plan) else outdated.fresh


class _OutdatedError(Exception):
    """What was placed is not what is wanted now."""

    def __init__(self, fresh: Plan | Refusal) -> None:
        self.fresh = fresh


def _clear_the_way(context: Context, planned: Plan, source: Status, witness: Witness) -> Status | None:
    """Placing takes a while, in which the person may have typed, or cancelled. Returns a source that was stopped."""
    terms, stopping = planned.terms, collisions.stops(source, planned.terms)
    if not witness.still_wants():
        raise _OutdatedError(refusals.Withdrawn())
    if terms.consent.unchanged or (stopping and not terms.consent.stop_source):
        if has_moved_on(source, now := as_left(context.again(source), ended=bool(terms.consent.ended))):
            raise _OutdatedError(refusals.MovedOn(now))
    return stop.stop(context, source, witness) if stopping else None


def _stop_unless_outdated(context: Context, planned: Plan, source: Status, witness: Witness) -> None:
    """An agent may write its last words as it stops, and then they must be placed too."""
    ended = _clear_the_way(context, planned, source, witness)
    misled = ended is not None and jobs.went_otherwise(context, ended, planned.draft)
    if ended and (misled or ended.ref != source.ref):
        terms = planned.terms.with_consent(stop_source=False, stop_idle=False, unchanged=False)
        fresh = plan(context, ended, terms.with_consent(ended=planned.draft.request.occasion.stop))
        if (
            misled
            or source.active
            or not isinstance(fresh, Plan)
            or fresh.handoff.source_mark != planned.handoff.source_mark
        ):
            raise _OutdatedError(fresh)


def _reopen(context: Context, planned: Plan, repeat: Successor) -> Placement:
    handoff, request = repeat.handoff, planned.draft.request
    ref = repeat.status.ref if repeat.status else None
    prompt = planned.terms.start.headless or (_is_prompted(planned, handoff) and not repeat.used)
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
    """The earlier launch may have had other terms, under which a task in plan mode was read-only."""
    if planned.terms.must_start:
        return planned.draft.request.occasion.cut_off
    return earlier.prompted and not planned.planning


def _place(context: Context, planned: Plan, once_placed: Callable[[], None] | None = None) -> Placement:
    """The source is stopped only `once_placed`, so a failure to place costs nothing."""
    with ExitStack() as stack:
        if planned.prepare:
            draft = planned.prepare(stack)
            tiers = pipeline.renderings(draft.session, draft.request)
        elif planned.rendering and planned.plainer:
            draft, tiers = planned.draft, itertools.chain([planned.rendering], planned.plainer)
        else:
            raise SegueError("The earlier placement went away meanwhile.", "Try again.")
        handoff, delivery = recording.place(context, planned.handoff, tiers, draft.request, once_placed)
    command, more = commands.opening(
        handoff, draft.request, delivery.ref, planned.opening, prompt=handoff.prompted
    )
    more += goals.keep(draft.request.target, delivery.ref, delivery.rendering.session)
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
