"""Carrying a plan out, in one way whoever asks: place, stop the source, and start the target."""

import threading
from contextlib import nullcontext, suppress

from msgspec import Struct
from msgspec.structs import replace

from converters.errors import SegueError
from watcher.handoff import chain, checkpointing, collisions, commands, environments, jobs, refusals
from watcher.handoff.apply import apply
from watcher.handoff.cautions import Caution, Remark
from watcher.handoff.checkpointing import Saved
from watcher.handoff.context import Context
from watcher.handoff.plan import plan
from watcher.handoff.refusals import Refusal
from watcher.handoff.steps import NOBODY, Command, Host, Placement, Plan, Terms, Witness
from watcher.home import launches
from watcher.home.records import Handoff
from watcher.sessions.state import Status


class Carried(Struct, frozen=True):
    command: Command
    placement: Placement | None = None  # None where the source itself was opened again
    later: tuple[Caution, ...] = ()  # those that came up once the target was being started
    not_started: SegueError | None = None

    @property
    def cautions(self) -> tuple[Caution, ...]:
        return (*self.placement.cautions, *self.later) if self.placement else ()


def carry(context: Context, planned: Plan, host: Host | None, witness: Witness = NOBODY) -> Carried | Refusal:
    """With no host, the session is only placed."""
    inheriting = environments.inheritance(context, planned.source if host else None)
    with host.held() if host else nullcontext():
        placement = _placed_and_saved(context, planned, witness)
        if not isinstance(placement, Placement):
            return placement
        if planned.source:
            closed = collisions.stops(planned.source, planned.terms)
            jobs.record(context, planned.source, planned.draft.session, closed=closed)
        if host is None:
            placement = replace(placement, cautions=(*placement.cautions, *_register(placement)))
            witness.starting(placement)
            return Carried(placement.command, placement)
        later: list[Caution] = []
        beside = threading.Thread(target=lambda: later.extend(_register(placement)), name="register")
        beside.start()
        try:
            command = inheriting(placement.command, placement.handoff.target.label)
            problem = _start(command, placement, host, witness)
        finally:
            beside.join()
    return Carried(placement.command, placement, tuple(later), problem)


def _placed_and_saved(context: Context, planned: Plan, witness: Witness) -> Placement | Refusal:
    """The checkpoint comes before anything is stopped, unless the handoff itself makes the folder or the task."""
    source, saved, problem = planned.source, None, None
    earlier = chain.successor(context, planned.handoff) if planned.handoff.id else None
    if not context.settings.checkpoints or (earlier and earlier.used):
        return apply(context, planned, witness)

    def save(task: str, handoff: Handoff) -> Saved:
        return Saved(context, task, handoff.cwd, planned.draft.session, "handoff", handoff.target.label)

    if source and not planned.prepare:
        try:
            saved = save(context.lineage.task(source.key), planned.handoff)
        except SegueError as error:
            if needs_checkpoint(source, planned.terms):
                return refusals.NoCheckpoint(error)
            problem = error
    placement = None
    try:
        placement = apply(context, planned, witness)
    finally:
        if saved and not isinstance(placement, Placement):
            saved.withdraw()
    if not isinstance(placement, Placement):
        return placement
    if saved and source and collisions.stops(source, planned.terms):
        saved.renew()
    elif not (saved or problem) and placement.ref:
        try:
            save(context.reload_lineage().task(placement.ref.key), placement.handoff)
        except SegueError as error:
            problem = error
    if problem:
        unsaved = Remark(
            f"No checkpoint was taken, so `segue restore` cannot take this back. {problem.problem}"
        )
        return replace(placement, cautions=(*placement.cautions, unsaved))
    return placement


def needs_checkpoint(source: Status, terms: Terms) -> bool:
    return terms.consent.unattended and terms.to != source.label


def hand_off(context: Context, source: Status, terms: Terms, host: Host | None) -> Carried | Refusal:
    """Both steps, for a caller with nobody to ask between them."""
    planned = plan(context, source, terms)
    return carry(context, planned, host) if isinstance(planned, Plan) else planned


def reopen(
    context: Context, source: Status, terms: Terms, host: Host, witness: Witness = NOBODY
) -> Carried | Refusal:
    """Go on in the very same session, as after its limit has reset."""
    inheriting = environments.inheritance(context, source)
    with host.held():
        command = commands.reopening(context, source, terms, witness)
        if not isinstance(command, Command):
            return command
        jobs.record(context, source, closed=terms.consent.stop_idle)
        if context.settings.checkpoints and not terms.start.waits:
            with suppress(SegueError):  # going on in the same agent needs none
                task, history = context.lineage.task(source.key), checkpointing.history(context, source)
                Saved(context, task, command.cwd, history, "resumed", source.label)
        return Carried(command, not_started=_start(inheriting(command, source.label), None, host, witness))


def _start(command: Command, placement: Placement | None, host: Host, witness: Witness) -> SegueError | None:
    started = False
    try:
        if witness.starting(placement):
            host.start(command)
            started = True
    except SegueError as error:
        return error
    finally:
        if command.name and not started:
            launches.withdraw(command.name)
    return None


def _register(placement: Placement) -> list[Caution]:
    """Tell the target's picker, which may take a second."""
    agent = placement.agent
    try:
        if placement.ref and agent.register and not placement.reopened:
            agent.register(placement.ref, placement.handoff.title)
    except SegueError as error:
        return [
            Remark(f"{agent.name} may not list the session until it has been opened once. {error.problem}")
        ]
    return []
