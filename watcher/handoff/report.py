"""What became of each task since a time: the morning's summary."""

import time
from collections.abc import Sequence
from contextlib import suppress
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from converters.errors import SegueError
from watcher.handoff import outcome
from watcher.handoff.context import Context
from watcher.handoff.outcome import Doubt, Outcome
from watcher.home import journal, kept_environments, runs
from watcher.home.journal import Entry
from watcher.sessions.listing import Filter
from watcher.sessions.state import Status
from watcher.settings import standing_order

_OVERDUE = 600  # seconds after the end of a wait from which nobody is going to act on it


Need = Doubt | Literal["waiting", "not-started", "stalled", "stopped"]


class TaskReport(Struct, frozen=True):
    task: str
    status: Status  # of its newest session
    title: str
    entries: list[Entry]
    waited: float  # seconds for which no agent was at work on it
    outcome: Outcome
    planned: bool  # Segue is waiting to continue it

    @property
    def needs(self) -> list[Need]:
        status = self.status
        holds: dict[Need, bool] = {
            "waiting": status.state == "waiting",
            "not-started": status.state == "ready",
            "stalled": status.stalled,
            "stopped": status.state == "interrupted" and not self.planned,
        }
        return [*self.outcome.doubts(status), *(need for need in holds if holds[need])]

    @property
    def needs_person(self) -> bool:
        return bool(self.needs)

    @property
    def is_worth_telling(self) -> bool:
        return (
            self.needs_person or self.planned or any(e.kind in ("handoff", "resumed") for e in self.entries)
        )


def report(context: Context, since: float, *, mask: bool | None = None) -> list[TaskReport]:
    """Those that need the person come first."""
    newest, now = context.sessions(Filter(everything=True, since=since), by_task=True), time.time()
    by_task: dict[str, list[Entry]] = {}
    for entry in journal.entries(since=since, inner=True):
        if entry.kind == "jobs" or entry.kind not in journal.INNER:
            by_task.setdefault(entry.task, []).append(entry)
    mutes, found = context.mutes(), []
    is_kept = standing_order.is_kept(context.settings.auto)
    for status in newest:
        task = context.lineage.task(status.key)
        if status.state == "finished":  # no watcher may have been running
            kept_environments.forget(task)
        entries = sorted(by_task.get(task, ()), key=lambda entry: entry.at)
        unrecorded = status.state == "interrupted" and not any(e.mark == status.mark for e in entries)
        if mutes.ignores(status) or status.reason == "cancelled" or (status.glance.headless and not entries):
            continue
        if unrecorded:  # no watcher was running
            stop = journal.about(status, "interrupted", task, status.updated_at)
            entries.append(replace(stop, until=status.resets_at))
        title = next((entry.title for entry in entries if entry.title), status.glance.title)
        done = outcome.of(context, status, since, mask=mask)
        planned = _is_put_off(entries, status, now) and (
            runs.is_supervised(status)
            or ((is_kept or _was_asked_for(context, status)) and not mutes.hushed_until(status))
        )
        waited = _waited(entries, status, now)
        found.append(TaskReport(task, status, title, entries, waited, done, planned))
    return sorted(found, key=lambda one: (not one.needs_person, -one.status.updated_at))


def put_off(context: Context) -> list[Status]:
    """The stopped tasks that the standing order is waiting to continue."""
    now, mutes = time.time(), context.mutes()
    return [
        status
        for status in context.lineage.one_for_each_task(context.recent)
        if status.state == "interrupted"
        and not (mutes.hushed_until(status) or runs.is_supervised(status))
        and _is_put_off(journal.entries(task=context.lineage.task(status.key)), status, now)
    ]


def _was_asked_for(context: Context, status: Status) -> bool:
    with suppress(SegueError):
        return standing_order.taken_up(context.records.remembered(), status.key) is not None
    return False


def _is_put_off(entries: Sequence[Entry], status: Status, now: float) -> bool:
    last = next((e for e in reversed(entries) if e.mark == status.mark and e.unattended), None)
    return last is not None and last.kind in ("deferred", "countdown") and now < (last.until or 0) + _OVERDUE


def _waited(entries: Sequence[Entry], status: Status, now: float) -> float:
    total, stop = 0.0, None
    for entry in entries:
        if entry.kind == "interrupted" and (stop is None or stop.mark != entry.mark):
            total += _woke_after(stop, entry.at)
            stop = entry
        elif stop and entry.kind in ("handoff", "resumed"):
            total, stop = total + entry.at - stop.at, None
    if stop and stop.mark == status.mark:
        return total + now - stop.at
    return total + _woke_after(stop, status.updated_at)


def _woke_after(stop: Entry | None, working_by: float) -> float:
    """For a session that went on without Segue. Only a reset tells when that was."""
    return stop.until - stop.at if stop and stop.until and stop.at < stop.until <= working_by else 0
