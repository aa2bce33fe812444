"""Gathering what a decision rests on, from the session, its process and the task's journal. It changes nothing."""

from contextlib import suppress
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from converters import pipeline
from converters.agents.kit import causes
from converters.errors import SegueError
from converters.support import processes
from watcher.handoff import budgets, chain, targets
from watcher.handoff.context import Context
from watcher.handoff.plan import as_left
from watcher.home import journal, launches, runs, wishes
from watcher.home.records import Handoff
from watcher.sessions import quota, terminal
from watcher.sessions.state import Status
from watcher.settings import standing_order
from watcher.tasks import log
from watcher.tasks.decision import START_PATIENCE, Attempt, Case, Option
from watcher.tasks.log import Task
from watcher.tasks.policy import Policy, is_silent

_OUTRANKED = ("gave-up", "failed", "undone", "left-open")
_STARTED_LATER = 2  # seconds by which a process's start may be misjudged
_SLOWEST_MODEL = 1800  # seconds that a local model may take over a long session


class Facts(Struct, frozen=True):
    case: Case
    status: Status  # with its owner
    key: str  # of the task
    task: Task
    unstarted: Handoff | None  # the placement that `case.attempt` is about, if it is one


def gather(context: Context, seen: Status, policy: Policy, now: float) -> Facts:
    status = as_left(context.again(seen), ended=policy.owns_agent)
    status = as_left(replace(status, owner=context.owner(status)), ended=policy.owns_agent)
    return of(context, status, policy, now)


def of(context: Context, status: Status, policy: Policy, now: float) -> Facts:
    """For a status that has its owner, and is taken as it is."""
    key, mutes = context.reload_lineage().task(status.key), context.mutes()
    spoke_at, replied_at = _last_words(context, status)
    entries = journal.entries(task=key, inner=True)
    # The person's request outranks all that they, or Segue, had done about the ending before it.
    asked = policy.was_asked_for(status)
    entries = [e for e in entries if not (asked and e.at < policy.asked_at and e.kind in _OUTRANKED)]
    task = log.fold(entries, status, spoke_at, replied_at)
    reason: str = status.reason or status.state
    resets_at = status.resets_at
    if task.stop and reason in ("cancelled", "killed"):  # as Segue's own signal made it look
        reason, resets_at = task.stop.reason, task.stop.until
    handoffs = [
        handoff
        for handoff in context.lineage.out_of(status.key)
        if handoff.ending in task.marks
        or (policy.once and handoff.created > policy.since and not handoff.forked)
    ]
    attempt, unstarted = _attempt(context, status, handoffs, task, policy, now)
    own_start = _started_last_turn(context, status, task, spoke_at)
    ours = policy.owns_agent or own_start or task.stop is not None
    closed_by_person = status.glance.orderly_exit and not (status.owner or ours)
    reopened = _was_opened_again(context, status)
    statuses = [*(other for other in context.recent if other.key != status.key), status]
    at_once = own_start and replied_at < task.steps[-1].at
    unanswered = at_once and _is_unanswered(status, now)
    if unanswered:
        reason = "api-error"
    agent = status.owner.pid if status.owner and not status.owner.unknown else None
    may_retry = own_start and not unanswered and status.label not in task.failed
    own_limit = _own_limit(status, resets_at, statuses, now) if reason == "usage-limit" else None
    handed = sum(step.kind == "handoff" for step in task.steps)
    case = Case(
        label=status.label,
        reason=reason,
        stopped_at=status.updated_at,
        own_limit=replace(own_limit, owed=status.label in task.owed) if own_limit else None,
        options=_options(context, policy, key, task, statuses, now),
        covered=_is_covered(context, status, policy, spoke_at)
        and not (policy.heeds_projects and mutes.ignores(status)),
        scripted=False if ours or asked else _is_scripted(context, status),
        supervised=not policy.owns_agent and _is_anothers(context, status, policy),
        ended_by_person=reason == "cancelled" or (reason == "killed" and status.glance.orderly_exit),
        touched=bool(mutes.hushed_until(status) and not policy.owns_agent)
        or "undone" in task.kinds
        or (
            attempt is None
            and not asked
            and (closed_by_person or reopened or (status.glance.attended and not task.stop))
        ),
        agent_gone="left-open" in task.kinds
        and not (status.owner or task.stop or policy.owns_agent or asked),
        closed=("gave-up" in task.kinds and not policy.once) or (bool(handoffs) and attempt is None),
        may_wake=status.may_wake,
        is_open=status.owner is not None,
        stoppable=status.stoppable,
        owner_unknown=status.owner is not None and status.owner.unknown,
        source_only=context.catalog.agent(status.label).is_source_only(status.ref.store),
        attempt=attempt,
        failed_at_once=at_once,
        unanswered=unanswered,
        passing=may_retry and causes.may_pass(reason, status.glance.detail),
        retries=len(task.retries),
        first_retry_at=task.retries[0].at if task.retries else 0,
        on_trial=at_once and task.steps[-1].kind == "handoff" and status.label not in task.owed,
        keys_at=terminal.keys_since(agent, status.updated_at) if agent else 0,
        set_aside=agent is not None and terminal.is_set_aside(agent),
        can_shrink=own_start and status.label not in task.failed and budgets.can_shrink(context, status),
        handoffs=handed,
        resumptions=sum(step.kind == "resumed" and not log.is_retry(step) for step in task.steps),
        spent=task.spent,
        countdown_ends=task.countdown_ends,
        deferred_until=task.deferred_until,
    )
    return Facts(case, status, key, task, unstarted)


def _is_covered(context: Context, status: Status, policy: Policy, spoke_at: float) -> bool:
    """An order for one session holds until the person next speaks in it."""
    if policy.heeds_projects:
        return standing_order.covers(context.catalog, status.cwd)
    return not 0 < policy.asked_at < spoke_at


def _is_unanswered(status: Status, now: float) -> bool:
    """A slow model keeps its connection open while it thinks. A server that is down has none."""
    if not (is_silent(status, now) and status.owner and status.owner.sole):
        return False
    return now - status.updated_at > _SLOWEST_MODEL or not processes.is_connected(status.owner.pid)


def _last_words(context: Context, status: Status) -> tuple[float, float]:
    """When the person last typed a prompt, and when an agent last said or did anything."""
    session = pipeline.read(status.ref, context.catalog.agent(status.label), pipeline.keep_for(0))
    messages = session.earlier + session.messages
    spoke_at = max((message.at or 0 for message in messages if message.is_prompt), default=0)
    replies = (m for m in messages if m.role == "assistant" and (m.text or m.calls))
    return spoke_at, max((message.at or 0 for message in replies), default=0)


def _started_last_turn(context: Context, status: Status, task: Task, spoke_at: float) -> bool:
    placed = context.lineage.into(status.key)
    if task.steps and placed and placed.unattended and placed.created > spoke_at:
        return True
    return any(
        e.kind == "resumed" and e.session == status.key and e.mark not in task.marks for e in task.steps
    )


def _is_anothers(context: Context, status: Status, policy: Policy) -> bool:
    return runs.is_supervised(status) or (
        not policy.once and status.key in wishes.standing(context.records.remembered())
    )


def _is_scripted(context: Context, status: Status) -> bool | None:
    if status.glance.headless:
        return True
    if context.catalog.agent(status.label).marks_scripted_runs:
        return False
    # Such a run ends with its turn, while a person's stays open in a terminal.
    return False if status.owner and processes.terminal(status.owner.pid) else None


def _was_opened_again(context: Context, status: Status) -> bool:
    if context.child and status.owner and status.owner.sole:
        return status.owner.pid != context.child.pid
    started = processes.started(status.owner.pid) if status.owner and status.owner.sole else None
    return started is not None and started > status.updated_at + _STARTED_LATER


def _attempt(
    context: Context, status: Status, handoffs: list[Handoff], task: Task, policy: Policy, now: float
) -> tuple[Attempt | None, Handoff | None]:
    for handoff in handoffs:
        label = handoff.target.label
        if not (label in task.chosen if policy.once else handoff.unattended):
            continue
        successor = chain.successor(context, handoff)
        if not successor or successor.used or successor.problem or context.lineage.out_of(handoff.target.key):
            return None, None
        attempt = _launched(label, handoff.id, task)
        # One that was sent no prompt, or whose sessions Segue cannot read, shows no more than its launch or its end.
        silent = not handoff.prompted or context.catalog.agent(label).seeded_only
        at_once = policy.owns_agent and now - attempt.launched_at < START_PATIENCE
        died = attempt.process == "ended" and (at_once or label in task.failed)
        return (None, None) if silent and attempt.process != "none" and not died else (attempt, handoff)
    if "resumed" in task.kinds and status.label not in task.failed:
        return _launched(status.label, status.key, task), None
    return None, None


def _launched(label: str, name: str, task: Task) -> Attempt:
    started = launches.find(name)
    process: Literal["none", "alive", "ended"] = "none"
    if started and started.alive:
        process = "alive"
    elif (started and started.pid) or label in task.launched | task.failed:
        process = "ended"
    return Attempt(label, process, started.at if started else 0)


def _own_limit(status: Status, resets_at: float | None, statuses: list[Status], now: float) -> Option:
    if resets_at:
        return Option(status.label, resets_at)
    limit = quota.limits(statuses, now).get(status.label) or quota.Limit(status.updated_at, None)
    return Option(status.label, limit.until, reset_known=limit.resets_at is not None)


def _options(
    context: Context, policy: Policy, key: str, task: Task, statuses: list[Status], now: float
) -> tuple[Option, ...]:
    mutes = context.mutes()
    ranked = targets.installed(context.catalog, mutes, statuses, now, context.lineage.handoffs)
    installed = {target.label: target for target in ranked}
    labels = [_label(context, given) for given in policy.rules.to]
    # The agent that the person began the task in may be the first to have quota again.
    if policy.rules.at_reset and (first := key.partition(":")[0]) in installed:
        labels.append(first)
    labels += task.owed

    def option(label: str) -> Option:
        if label not in installed:
            return Option(label, unusable="ignored" if mutes.ignores_agent(label) else "not-installed")
        limit = installed[label].limit or _limit_met(task.limits.get(label), statuses, now)
        known = limit is None or limit.resets_at is not None
        room = targets.has_room(installed[label])
        return Option(label, limit.until if limit else None, known, room, owed=label in task.owed)

    return tuple(map(option, dict.fromkeys(labels)))


def _label(context: Context, given: str) -> str:
    with suppress(SegueError):
        return context.catalog.store(given).label
    return given


def _limit_met(entry: journal.Entry | None, statuses: list[Status], now: float) -> quota.Limit | None:
    if entry is None or any(
        s.label == entry.agent and s.state == "finished" and s.updated_at > entry.at for s in statuses
    ):
        return None
    limit = quota.Limit(entry.at, entry.until)
    return limit if now < limit.until else None
