"""Gathering the facts that the autopilot decides on, from the session, its process and the task's journal."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from converters import pipeline
from converters.agents.contract import Agent, Ref
from converters.support import processes
from watcher.core import Core
from watcher.daemon.autopilot.decision import Attempt, Case, Option
from watcher.handoff import budgets, targets, tasks
from watcher.home import journal, launches, runs, wishes
from watcher.home.journal import Entry
from watcher.home.records import Handoff
from watcher.sessions import quota
from watcher.sessions.evidence import owner_of
from watcher.sessions.state import Status
from watcher.settings import standing_order
from watcher.settings.mutes import Mutes

_CLOCK = 2  # seconds by which a process's start, or a time in a log, may be misjudged
_STOPPING = 20  # seconds in which an agent that Segue stops may write its last record
_LINGERING = 10  # seconds after its ending in which an agent may still exit by itself
_TRIES_AT_A_LIMIT = 3  # with no progress between them


class Gathered(Struct, frozen=True):
    case: Case
    status: Status  # with its owner
    task: str
    unstarted: Handoff | None  # the placement that `case.attempt` is about, if it is one
    stopped_here: bool  # the autopilot has closed its agent


def gather(core: Core, seen: Status, others: Sequence[Status], now: float) -> Gathered:
    """`others` are the sessions that the watcher knows, which show who has quota."""
    status = core.again(seen)
    status = replace(status, owner=owner_of(status, core.catalog))
    remembered, task = core.records.remembered(), core.lineage.task(status.key)
    mutes, entries = Mutes(core.catalog, remembered), journal.entries(task=task, inner=True)
    spoke_at, replied_at = _last_words(core.catalog.agent(status.label), status.ref)
    steps = [e for e in entries if e.kind in ("handoff", "resumed") and e.unattended and e.at > spoke_at]
    own_start = _started_last_turn(core, status, steps, spoke_at)
    stopped_for = _stopped_by_segue(status, entries, spoke_at)
    stopped_here = stopped_for is not None
    # Segue's own signal makes some agents write a new ending, which is still the same interruption.
    marks = {status.mark, stopped_for.mark} if stopped_for else {status.mark}
    reason: str = status.reason or "cancelled"
    resets_at = status.resets_at
    if stopped_for and status.reason in ("cancelled", "killed"):
        reason, resets_at = stopped_for.reason, stopped_for.until
    of_ending = [entry for entry in entries if entry.mark in marks]
    handoffs = [handoff for handoff in core.lineage.out_of(status.key) if handoff.ending in marks]
    attempt, unstarted = _attempt(core, status, handoffs, of_ending)
    gave_up = any(entry.kind == "gave-up" for entry in of_ending)
    closed_by_person = status.glance.orderly_exit and not (status.owner or own_start or stopped_here)
    statuses = [*(other for other in others if other.key != status.key), status]
    case = Case(
        label=status.label,
        reason=reason,
        stopped_at=status.updated_at,
        own_limit=_own_limit(status, resets_at, statuses, now) if reason == "usage-limit" else None,
        options=_options(core, mutes, task, statuses, now),
        covered=standing_order.covers(core.catalog, status.cwd) and not mutes.ignores(status),
        scripted=False if own_start or stopped_here else _is_scripted(core, status),
        supervised=runs.is_supervised(status) or status.key in wishes.standing(remembered),
        touched=bool(mutes.hushed_until(status))
        or any(entry.kind == "undone" for entry in of_ending)
        or (attempt is None and (closed_by_person or _was_opened_again(status))),
        agent_gone=_was_left_open(status, entries) and not (status.owner or stopped_here),
        closed=gave_up or (bool(handoffs) and attempt is None),
        may_wake=status.may_wake,
        is_open=status.owner is not None,
        stoppable=status.stoppable,
        source_only=core.catalog.agent(status.label).is_source_only(status.ref.store),
        attempt=attempt,
        failed_at_once=own_start and replied_at < steps[-1].at,
        can_shrink=own_start
        and not any(entry.kind == "failed" and entry.to == status.label for entry in of_ending)
        and budgets.can_shrink(core, status),
        steps=len(steps),
        spent=_spent([entry for entry in entries if entry.at > max(spoke_at, replied_at)], status),
        countdown_ends=next((e.until for e in reversed(of_ending) if e.kind == "countdown"), None),
        deferred_until=max((e.until or 0 for e in of_ending if e.kind == "deferred"), default=0),
    )
    return Gathered(case, status, task, unstarted, stopped_here)


def note_if_left_open(core: Core, status: Status, now: float) -> float:
    """Most agents record no exit, so only this note shows later that one has been closed.

    Returns the seconds after which to ask again.
    """
    owner, task = status.owner, core.lineage.task(status.key)
    if not (owner and owner.sole and processes.terminal(owner.pid)):
        return math.inf
    if (left := status.updated_at + _LINGERING - now) > 0:
        return left
    journal.add(journal.about(status, "left-open", task, now))
    return math.inf


def _was_left_open(status: Status, entries: Sequence[Entry]) -> bool:
    return any((entry.kind, entry.mark) == ("left-open", status.mark) for entry in entries)


def _last_words(agent: Agent, ref: Ref) -> tuple[float, float]:
    """When the person last typed a prompt, and when an agent last said or did anything."""
    session = pipeline.read(ref, agent, pipeline.keep_for(0))
    messages = session.earlier + session.messages
    spoke_at = max((message.at or 0 for message in messages if message.is_prompt), default=0)
    replies = (m for m in messages if m.role == "assistant" and (m.text or m.calls))
    return spoke_at, max((message.at or 0 for message in replies), default=0)


def _started_last_turn(core: Core, status: Status, steps: Sequence[Entry], spoke_at: float) -> bool:
    if not steps:
        return False
    placed = core.lineage.into(status.key)
    if placed and placed.unattended and placed.created > spoke_at:
        return True
    return any(e.kind == "resumed" and e.session == status.key and e.mark != status.mark for e in steps)


def _stopped_by_segue(status: Status, entries: Sequence[Entry], spoke_at: float) -> Entry | None:
    """The interruption at which Segue closed the session's agent, if nobody has gone on since."""
    at = max((e.at for e in entries if (e.kind, e.session) == ("stopping", status.key)), default=None)
    if at is None or status.updated_at > at + _STOPPING:
        return None
    own = [entry for entry in entries if entry.session == status.key]
    if any(entry.kind == "resumed" and at <= entry.at < status.updated_at for entry in own):
        return None
    stops = [entry for entry in own if entry.kind == "interrupted" and spoke_at - _CLOCK <= entry.at <= at]
    return stops[-1] if stops else None


def _is_scripted(core: Core, status: Status) -> bool | None:
    if status.glance.headless:
        return True
    if core.catalog.agent(status.label).marks_scripted_runs:
        return False
    # Such a run ends with its turn, while a person's stays open in a terminal.
    return False if status.owner and processes.terminal(status.owner.pid) else None


def _was_opened_again(status: Status) -> bool:
    started = processes.started(status.owner.pid) if status.owner and status.owner.sole else None
    return started is not None and started > status.updated_at + _CLOCK


def _attempt(
    core: Core, status: Status, handoffs: Sequence[Handoff], of_ending: Sequence[Entry]
) -> tuple[Attempt | None, Handoff | None]:
    for handoff in handoffs:
        if handoff.unattended:
            successor = tasks.successor(core, handoff)
            if (
                successor is None
                or successor.used
                or successor.problem
                or core.lineage.out_of(handoff.target.key)
            ):
                return None, None
            attempt = _launched(handoff.target.label, handoff.id)
            # One that was sent no prompt, or whose sessions Segue cannot read, shows nothing more than its launch.
            silent = not handoff.prompted or core.catalog.agent(handoff.target.label).seeded_only
            return (None, None) if silent and attempt.process != "none" else (attempt, handoff)
    kinds = {entry.kind for entry in of_ending if entry.to == status.label}
    if "resumed" in kinds and "failed" not in kinds:
        return _launched(status.label, status.key), None
    return None, None


def _launched(label: str, name: str) -> Attempt:
    launch = launches.find(name)
    process: Literal["none", "alive", "ended"] = "none"
    if launch and launch.alive:
        process = "alive"
    elif launch and launch.pid:
        process = "ended"
    return Attempt(label, process, launch.at if launch else 0)


def _own_limit(status: Status, resets_at: float | None, statuses: Sequence[Status], now: float) -> Option:
    if resets_at:
        return Option(status.label, resets_at)
    limit = quota.limits(statuses, now).get(status.label) or quota.Limit(status.updated_at, None)
    return Option(status.label, limit.until, reset_known=limit.resets_at is not None)


def _options(
    core: Core, mutes: Mutes, task: str, statuses: Sequence[Status], now: float
) -> tuple[Option, ...]:
    order = core.settings.auto
    labels = list(order.to)
    if order.at_reset:  # the agent that the person began the task in may be the first to have quota again
        labels.append(task.partition(":")[0])
    ranked = targets.installed(core.catalog, mutes, statuses, now, core.lineage.handoffs)
    installed = {target.label: target for target in ranked}
    return tuple(
        Option(
            target.label,
            target.limit.until if target.limit else None,
            reset_known=target.limit is None or target.limit.resets_at is not None,
            has_room=targets.has_room(target),
        )
        for label in dict.fromkeys(labels)
        if (target := installed.get(label))
    )


def _spent(since_progress: Sequence[Entry], status: Status) -> frozenset[str]:
    """An agent that met only its limit may be tried again after the reset, a few times."""
    tries = Counter(e.to for e in since_progress if e.kind in ("handoff", "resumed") and e.unattended)
    limited = {e.agent for e in since_progress if e.kind == "interrupted" and e.reason == "usage-limit"}
    if status.reason == "usage-limit":
        limited.add(status.label)
    failed = {entry.to for entry in since_progress if entry.kind == "failed"}
    failed |= {
        label for label, count in tries.items() if count >= (_TRIES_AT_A_LIMIT if label in limited else 1)
    }
    return frozenset(failed)
