"""Keeping one agent on a task, and telling of any other in its folder."""

from collections.abc import Iterator, Sequence

from msgspec import Struct

from watcher.handoff import cautions, refusals
from watcher.handoff.cautions import Caution
from watcher.handoff.chain import Successor
from watcher.handoff.context import Context
from watcher.handoff.refusals import Refusal
from watcher.handoff.steps import Terms
from watcher.sessions import projects
from watcher.sessions.state import Status


class Situation(Struct, frozen=True):
    source: Status
    successors: Sequence[Successor]
    repeat: Successor | None = None  # the one that this same handoff made before
    relatives: Sequence[Status] = ()  # the task's other sessions; looked for only with nobody watching


def stops(source: Status, terms: Terms) -> bool:
    """Whether the terms end the source's process."""
    return source.stoppable and (terms.consent.stop_source or (terms.consent.stop_idle and not source.active))


def is_second_copy(source: Status, terms: Terms, cwd: str) -> bool:
    """Of a session that is open, in the same agent and the same folder."""
    meant = terms.consent.force or terms.worktree or stops(source, terms) or cwd != source.cwd
    return terms.to == source.label and not meant


def refusal(situation: Situation, terms: Terms) -> Refusal | None:
    source, repeat = situation.source, situation.repeat
    if terms.dry_run:
        return None
    if source.owner and source.owner.unknown:
        if (
            terms.consent.stop_source
            or terms.consent.unattended
            or (source.active and not (terms.consent.force or terms.worktree))
        ):
            return refusals.OwnerUnknown(source)
    if terms.consent.stop_source and source.owner and not source.stoppable:
        return refusals.CannotStop(source)
    if terms.consent.force or terms.worktree:
        return None
    if source.active and not terms.consent.stop_source:
        return refusals.SourceAtWork(source)
    for one in situation.successors:
        # Asking again where a placement is, without launching it, starts nothing.
        if one.status and one.status.active and (one is not repeat or terms.start.wanted):
            return refusals.SuccessorAtWork(one.status)
    if repeat and repeat.is_open and terms.start.wanted:
        return refusals.AlreadyOpen(repeat.handoff.target.label)
    return _unattended_refusal(situation, terms) if terms.consent.unattended else None


def _unattended_refusal(situation: Situation, terms: Terms) -> Refusal | None:
    source = situation.source
    if source.may_wake and not stops(source, terms):
        return refusals.CannotStop(source)
    for one in situation.successors:
        label = one.handoff.target.label
        # Its own placement that nobody has opened is no obstacle: Segue was killed before the launch.
        unlaunched = one is situation.repeat and one.handoff.unattended and not one.used
        if one.handoff.ending == source.mark and not unlaunched:
            return refusals.AlreadyHandedOn(label)
        if one.problem or (one.is_open and not one.used) or (one.status and one.status.may_wake):
            return refusals.MayCollide(label)
    for other in situation.relatives:
        if other.active or other.may_wake:
            return refusals.MayCollide(other.label)
    return None


def in_task(situation: Situation, terms: Terms) -> Iterator[Caution]:
    source = situation.source
    if source.active and not stops(source, terms):
        yield cautions.StillAtWork(source, is_source=True)
    if source.may_wake and not (terms.worktree or stops(source, terms)):
        yield cautions.MayWake(source, is_source=True)
    if source.glance.restarts and source.owner is None and not terms.worktree:
        yield cautions.Remark(
            "The source's agent will take this turn up again when it next starts. Interrupt it there at once, "
            "or two agents will work on the task."
        )
    for one in situation.successors:
        label = one.handoff.target.label
        if one.problem:
            yield cautions.SuccessorUnreadable(label, one.problem.problem)
        elif one.status and one.status.active:
            yield cautions.StillAtWork(one.status, is_source=False)
        elif one.status and one.status.may_wake and not terms.worktree:
            yield cautions.MayWake(one.status, is_source=False)
        elif one.is_open and not one.used and not terms.worktree:
            yield cautions.SuccessorOpen(label)
    left_out = [
        one
        for one in situation.successors
        if one is not situation.repeat and (one.used or one.handoff.target.label != terms.to)
    ]
    if left_out:
        used = [one.status for one in left_out if one.status and one.used]
        latest = max(used, key=lambda status: status.updated_at, default=None)
        yield cautions.HandedOn(tuple(dict.fromkeys(one.handoff.target.label for one in left_out)), latest)


def in_folder(context: Context, cwd: str, situation: Situation | None = None) -> Iterator[Caution]:
    """Those in the situation have been told of already."""
    told, earlier = set(), set()
    if situation:
        told = {situation.source.key, *(one.handoff.target.key for one in situation.successors)}
        earlier = {handoff.source.key for handoff in context.lineage.ancestry(situation.source.key)}
    for status in context.recent:
        wakes = status.may_wake and status.key in earlier
        if status.key not in told and (status.active or wakes) and projects.share_files(cwd, status.cwd):
            yield cautions.MayWake(status, is_source=False) if wakes else cautions.OtherAgentAtWork(status)
