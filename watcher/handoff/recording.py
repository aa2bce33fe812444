"""Placing a session and recording it as one step. The intent is recorded first, so a crash loses neither."""

import os
import time
from collections.abc import Callable, Iterable
from contextlib import suppress

from msgspec.structs import replace

from converters import pipeline
from converters.agents.contract import Agent, Ref
from converters.errors import SegueError
from converters.support import files, programs
from watcher.handoff import setups
from watcher.handoff.context import Context
from watcher.handoff.history import locate
from watcher.home import journal, launches, paths, wakeup
from watcher.home.records import DamagedRecordsError, Handoff, Side

_IMPORT_PATIENCE = 120  # seconds to wait for an import that has outlived the Segue that started it


def blank(source: Side, request: pipeline.Request, cwd: str) -> Handoff:
    """A handoff that is only intended: nothing of it is rendered yet."""
    return Handoff(
        id="",
        created=time.time(),
        source=source,
        target=Side(request.store.label, str(request.store.root), None, None),
        cwd=cwd,
        title="",
        fidelity="",
        handshake="",
        options=_options(request),
    )


def _options(request: pipeline.Request) -> str:
    """Later options show only when they are not the default, so that older records still match."""
    options = f"{request.fidelity} {request.budget} {request.masker is not None}"
    if not request.carry_instructions:
        options += " no-instructions"
    if request.with_mcp:
        options += " with-mcp"
    return options


def describing(handoff: Handoff, rendering: pipeline.Rendering) -> Handoff:
    session = rendering.session
    return replace(
        handoff,
        target=replace(handoff.target, point=session.messages[-1].at),
        cwd=str(session.cwd),
        title=session.title,
        fidelity=rendering.fidelity,
        handshake=rendering.handshake,
        losses=session.losses,
    )


def place(
    context: Context,
    intended: Handoff,
    tiers: Iterable[pipeline.Rendering],
    request: pipeline.Request,
    once_placed: Callable[[], None] | None = None,
) -> tuple[Handoff, pipeline.Delivery]:
    """Under the handoff's lock. Placed and recorded, or neither: as when `once_placed` raises."""
    intent = replace(intended, id=os.urandom(5).hex(), created=time.time(), pending=True)

    def record_intent(rendering: pipeline.Rendering) -> None:
        nonlocal intent
        intent = describing(intent, rendering)
        intent = replace(intent, target=replace(intent.target, id=rendering.session.id or None))
        try:
            context.records.save(intent)
        except DamagedRecordsError:
            _set_records_aside(context)
            context.records.save(intent)
        wakeup.poke()

    try:
        delivery = pipeline.deliver(tiers, request, paths.brief_file(intent.id), record_intent)
        if once_placed:
            once_placed()
        handoff = _confirm(context, intent, delivery.ref)
    except BaseException:
        with suppress(SegueError):  # the intent then stays, and the next start tries again
            _discard(context, intent, _placed(context, intent))
        raise
    return handoff, delivery


def take_back(handoff: Handoff, agent: Agent, ref: Ref | None) -> None:
    if ref:
        agent.remove(ref)
    folder = paths.brief_file(handoff.id).parent
    for entry in files.entries(folder):
        files.delete(folder / entry.name)
    with suppress(OSError):
        folder.rmdir()
    setups.take_back(handoff.id)
    launches.withdraw(handoff.id)


def reconcile(context: Context, *, wait: bool) -> None:
    """Under the handoff's lock, where any intent is a dead Segue's: record what it placed whole, and remove the rest.

    With `wait`, an import that is still running is waited for; otherwise it is left for the next time.
    """
    try:
        lineage = context.reload_lineage()
    except DamagedRecordsError:
        _set_records_aside(context)
        lineage = context.reload_lineage()
    for intent in lineage.pending:
        try:
            _settle(context, intent, _IMPORT_PATIENCE if wait else 0)
        except SegueError as error:
            context.warn(f"A handoff to {context.catalog.name(intent.target.label)} was cut short. {error}")
    if lineage.pending:
        context.reload_lineage()


def _set_records_aside(context: Context) -> None:
    kept = context.records.set_aside()
    context.warnings[:] = [told for told in context.warnings if str(context.records.path) not in told]
    context.warn(f"Segue's records were damaged, so it started new ones. The old file is now {kept}")


def _settle(context: Context, intent: Handoff, patience: float) -> None:
    agent = context.catalog.agent(intent.target.label)
    deadline = time.monotonic() + patience
    while agent.imports and programs.import_is_running(agent.program):
        if time.monotonic() >= deadline:
            return
        time.sleep(0.2)
    ref = _placed(context, intent)
    if intent.fidelity == "seeded":
        whole = paths.brief_file(intent.id).is_file()
    else:
        whole = ref is not None and _must_stay(ref, agent, intent)
    if whole:
        _confirm(context, intent, ref)
    else:
        _discard(context, intent, ref)


def _placed(context: Context, intent: Handoff) -> Ref | None:
    if intent.target.id or intent.fidelity in ("seeded", ""):
        return locate(intent.target, context.catalog)
    # A plug-in that chooses its own ids: only the handshake tells which session is this one.
    store = context.catalog.store(intent.target.label)
    agent = context.catalog.agent(store.agent)
    for ref in agent.sessions(store, ""):
        if ref.modified >= intent.created - 2 and not context.lineage.into(ref.key):
            messages = pipeline.read(ref, agent, pipeline.keep_for(0)).messages
            if messages and messages[-1].text.strip() == intent.handshake:
                return ref
    return None


def _must_stay(ref: Ref, agent: Agent, intent: Handoff) -> bool:
    """It has its handshake, which is written last; or someone has added to it since."""
    session = pipeline.read(ref, agent, pipeline.keep_for(0))
    placed_until = (intent.target.point or intent.created) + 1
    return any(
        message.text.strip() == intent.handshake or (message.at or 0) > placed_until
        for message in session.earlier + session.messages
    )


def _confirm(context: Context, intent: Handoff, ref: Ref | None) -> Handoff:
    target = replace(intent.target, id=ref and ref.id, path=ref and ref.location)
    handoff = replace(intent, target=target, pending=False)
    add_to_journal(context, handoff, "handoff", handoff.created)
    context.records.save(handoff)
    wakeup.poke()
    return handoff


def add_to_journal(context: Context, handoff: Handoff, kind: journal.Kind, at: float) -> None:
    if handoff.source.path:  # a bundle's task is not this machine's
        entry = journal.Entry(
            kind=kind,
            at=at,
            task=context.lineage.task(handoff.source.key),
            session=handoff.source.key,
            mark=handoff.ending,
            cwd=handoff.cwd,
            title=handoff.title.partition(": ")[2],
            to=handoff.target.label,
            reason=handoff.reason,
            detail=handoff.unkept if kind == "handoff" else "",
            unattended=handoff.unattended and kind == "handoff",
        )
        journal.add(entry)


def _discard(context: Context, intent: Handoff, ref: Ref | None) -> None:
    take_back(intent, context.catalog.agent(intent.target.label), ref)
    context.records.delete(intent.id)
    wakeup.poke()
