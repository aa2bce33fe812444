"""The first step of a handoff: read, check and render. It only notes how the source was started."""

import os
import shlex
import time
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from converters import pipeline
from converters.agents.contract import Store
from converters.agents.kit.outlines import overheard_by
from converters.errors import SegueError
from converters.handshake.wording import Occasion
from converters.ir import Session
from converters.passes.relocate import relocate
from converters.secrets import Masker
from converters.support import programs
from converters.text import is_plain_word
from watcher.handoff import (
    budgets,
    cautions,
    chain,
    collisions,
    goals,
    jobs,
    permissions,
    recording,
    refusals,
    setups,
    targets,
)
from watcher.handoff.cautions import Caution
from watcher.handoff.chain import Successor
from watcher.handoff.collisions import Situation
from watcher.handoff.context import Context
from watcher.handoff.conversations import observed
from watcher.handoff.history import digest, whole_history
from watcher.handoff.refusals import Refusal
from watcher.handoff.steps import Draft, Plan, Terms
from watcher.home.records import Handoff, Side
from watcher.sessions import projects
from watcher.sessions.evidence import is_stray
from watcher.sessions.quota import limits
from watcher.sessions.state import Status, judge

_SMALLER = "This task has overflowed the window of {}'s model before, so Segue carries less of it."
_COPY = "This makes a second copy of a session that {} may still have open. `segue open` takes you to that."
_TINY = (
    "{}'s model has a window of {:,} tokens, which its own prompt nearly fills. Give the model a larger one."
)


def plan(context: Context, source: Status, terms: Terms) -> Plan | Refusal:
    chain.follow_moves(context)
    source = chain.continued(context, source)
    if terms.consent.unchanged:
        shown, source = source, as_left(context.again(source), ended=bool(terms.consent.ended))
        if has_moved_on(shown, source):
            return refusals.MovedOn(source)
    source = as_left(source, ended=bool(terms.consent.ended))
    if terms.latest:
        source = chain.latest(context, source)
    source = with_owner(context, source, terms)
    successors = chain.successors(context, source.key)
    if refusal := collisions.refusal(
        Situation(source, ()), terms
    ):  # the rest depends on whether it is a repeat
        return refusal
    store = choose_store(context, source, terms)
    if not isinstance(store, Store):
        return store
    cwd = project_folder(terms.cwd, source.cwd)
    if not isinstance(cwd, str):
        return cwd
    return _plan_for(context, source, successors, store, cwd, terms)


def _plan_for(
    context: Context, source: Status, successors: list[Successor], store: Store, cwd: str, terms: Terms
) -> Plan | Refusal:
    terms = replace(terms, to=store.label, latest=False)
    request = _request(
        context, source, store, terms, cwd, terms.consent.ended or source.reason or source.state
    )
    with overheard_by(request.masker.hear if request.masker else None):
        history = whole_history(
            source.ref, context.catalog, context.lineage, pipeline.keep_for(request.budget)
        )
    if not history.messages:
        raise SegueError("That session holds no conversation.", "`segue list` shows those that do.")
    if terms.start.headless and not request.occasion.cut_off:
        return refusals.NotCutOff(source)
    planning = permissions.is_planning(history, context.lineage.task(source.key))
    prompted = request.occasion.cut_off and wants_prompt(context, terms, planning=planning)
    intended = replace(_intended(context, source, history, request, cwd, terms), prompted=prompted)
    relatives = chain.relatives(context, source.key) if terms.consent.unattended else ()
    situation = Situation(source, successors, repeat_of(intended, successors, terms), relatives)
    if refusal := collisions.refusal(situation, terms):
        return refusal
    permit = permissions.permit(context, source, store, cwd, terms, planning=planning)
    if not isinstance(permit, permissions.Permit):
        return permit
    opening, unkept = permit.opening, permissions.listed(permit.unkept)
    intended = replace(intended, powers=permit.had, given=permit.given, unkept=unkept)
    found = [*collisions.in_task(situation, terms), *target_cautions(context, store, source)]
    found += [cautions.NotHeld(store.label, unkept)] if unkept else []
    if (owner := source.owner or context.owner(source)) and owner.host:
        found.append(cautions.LeavesHost(owner.host, store.label))
    elif owner and collisions.is_second_copy(replace(source, owner=owner), terms, cwd):
        if owner.sole and source.state == "finished" and terms.start.wanted and not terms.dry_run:
            return refusals.AlreadyOpen(source.label)
        found.append(cautions.Remark(_COPY.format(request.target.name)))
    if not situation.repeat and request.budget < budgets.wanted(context, store, request.model, terms):
        found.append(cautions.Remark(_SMALLER.format(request.target.name)))
    if 0 < request.model.window < request.target.own_prompt + 2 * budgets.LEAST:
        found.append(cautions.Remark(_TINY.format(request.target.name, request.model.window)))
    if terms.start.wanted:
        found += permissions.in_folder(context.catalog, opening)
    if not terms.worktree:
        found += collisions.in_folder(context, cwd, situation)
    goal = goals.going(history) if prompted and not planning else None
    if goal and not request.target.keep_goal:
        found.append(cautions.Remark(f"{request.target.name} has no goals, so it will stop after one turn."))
    draft = Draft(relocate(replace(history, pending=replace(history.pending, goal=goal)), cwd), request)
    planned = Plan(
        terms=terms,
        source=source,
        draft=draft,
        handoff=intended,
        cautions=tuple(found),
        opening=opening,
        planning=planning,
    )
    if situation.repeat and not terms.dry_run:
        return replace(planned, handoff=situation.repeat.handoff)
    return replace(rendered(planned), prepare=_worktree(context, draft) if terms.worktree else None)


def wants_prompt(context: Context, terms: Terms, *, planning: bool) -> bool:
    """Of work that was cut off."""
    return terms.must_start or (context.settings.first_prompt and not planning and not terms.start.waits)


def with_owner(context: Context, source: Status, terms: Terms) -> Status:
    """A status names its owner only where its state depends on one, and some orders need more."""
    stopping = terms.consent.stop_source or terms.consent.stop_idle
    if stopping or terms.consent.unattended:
        owner = context.owner(source)
        if stopping or (owner and owner.unknown):
            return replace(source, owner=owner)
    return source


def as_left(source: Status, *, ended: bool) -> Status:
    """Once its own process has been ended, another that merely works in the same folder is not its owner."""
    if ended and source.owner and not (source.owner.sole or source.owner.unknown):
        return judge(source.ref, source.glance, None, time.time(), 0)
    return source


def has_moved_on(shown: Status, now: Status) -> bool:
    return now.mark != shown.mark or (now.active and not shown.active)


def rendered(planned: Plan) -> Plan:
    tiers = pipeline.renderings(planned.draft.session, planned.draft.request)
    best = next(tiers)
    return replace(
        planned, handoff=recording.describing(planned.handoff, best), rendering=best, plainer=tiers
    )


def choose_store(context: Context, source: Status | None, terms: Terms) -> Store | Refusal:
    label = terms.to
    if label is None:
        statuses = [*context.recent, source] if source else context.recent
        handoffs = context.lineage.handoffs
        ranked = targets.installed(context.catalog, context.mutes(), statuses, time.time(), handoffs)
        if not ranked:
            return refusals.NoTarget()
        if ranked[0].limit:
            return refusals.NoQuota(ranked[0])
        label = (targets.for_source(ranked, source) if source else ranked)[0].label
    store = context.catalog.store(label)
    if terms.start.wanted and not terms.dry_run:
        programs.command(store)
    return store


def target_cautions(context: Context, store: Store, source: Status | None) -> Iterator[Caution]:
    statuses = [*context.recent, source] if source else context.recent
    if limit := limits(statuses, time.time()).get(store.label):
        yield cautions.TargetLimited(store.label, limit)


def project_folder(given: str | None, recorded: str | None) -> str | Refusal:
    """Agents file sessions under the real path."""
    folder = os.path.abspath(given) if given else recorded  # noqa: PTH100 (it forgives any odd name)
    if folder is None or not projects.exists(folder):
        if folder and not given and "\ufffd" in folder:  # as an agent records bytes that are not UTF-8
            return refusals.FolderNotText(folder)
        return refusals.NoFolder(given or recorded, given=bool(given))
    real = os.path.realpath(given or folder)
    try:
        real.encode()
    except UnicodeEncodeError:
        return refusals.FolderNotText(real.encode(errors="surrogateescape").decode(errors="replace"))
    return real


def _request(
    context: Context, source: Status, store: Store, terms: Terms, cwd: str, stop: str
) -> pipeline.Request:
    catalog = context.catalog
    target = catalog.agent(store.agent)
    model = target.model(store, Path(cwd))
    fates = jobs.Fates(context, source, closing=collisions.stops(source, terms))
    return pipeline.Request(
        source=catalog.agent(source.label),
        target=target,
        store=store,
        occasion=Occasion(
            catalog.name(source.label),
            stop,
            _show_command(context, source),
            fates=fates,
            unattended=terms.must_start,
        ),
        budget=budgets.for_task(context, source, store, model, terms),
        model=model,
        fidelity=terms.content.fidelity,
        masker=Masker() if context.masks(terms.content.mask) else None,
        observed=observed(context, source.key),
        workplaces=setups.workplaces(context, source, cwd),
        carry_instructions=context.settings.carry_instructions,
        with_mcp=context.settings.with_mcp if terms.content.with_mcp is None else terms.content.with_mcp,
    )


def _show_command(context: Context, source: Status) -> str | None:
    """It goes into the handshake unfenced, so only a plain id will do, or a path that the person gave."""
    whole = " --whole" if context.lineage.into(source.key) else ""
    if not is_stray(source.ref, context.catalog.agent(source.label)):
        return f"segue show {source.key}{whole}" if is_plain_word(source.key) else None
    path = source.ref.location
    return f"segue show {shlex.quote(path)}{whole}" if path.isprintable() and "`" not in path else None


def _intended(
    context: Context, source: Status, history: Session, request: pipeline.Request, cwd: str, terms: Terms
) -> Handoff:
    ref, messages = source.ref, history.messages
    point = max((message.at for message in messages if message.at), default=None)
    side = Side(source.label, str(ref.store.root), ref.id, ref.location, point, digest(messages))
    ending = repr((len(messages), messages[-1].blocks, history.pending.queued))
    return replace(
        recording.blank(side, request, cwd),
        source_mark=f"{source.mark}/{zlib.crc32(ending.encode(errors='replace')):08x}",
        forked=terms.worktree,
        reason=request.occasion.stop,
        unattended=terms.consent.unattended,
    )


def repeat_of(intended: Handoff, successors: list[Successor], terms: Terms) -> Successor | None:
    """The placement that this same handoff made before, if it is still there."""

    def particulars(handoff: Handoff) -> tuple[str, ...]:
        return handoff.target.label, handoff.target.root, handoff.cwd, handoff.source_mark, handoff.options

    if terms.consent.force or terms.worktree:
        return None
    for one in reversed(successors):
        if particulars(one.handoff) == particulars(intended):
            if one.problem:  # placing it again could make a second one
                raise one.problem
            return None if budgets.overflowed(one.status) else one
    return None


def _worktree(context: Context, draft: Draft) -> Callable[[ExitStack], Draft]:
    from watcher.handoff import worktrees

    return partial(worktrees.move_into, worktrees.origin(str(draft.session.cwd), context.catalog.env), draft)
