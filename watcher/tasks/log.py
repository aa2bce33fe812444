"""A task as its journal has it. The intent is written before a signal or a launch, and the outcome after."""

from collections import Counter
from collections.abc import Sequence

from msgspec import Struct

from watcher.home.journal import Entry, Subject

_TRIES_AT_A_LIMIT = 3  # with no progress between them
_SPELL = 1200  # seconds of work after which an error begins a new spell of them


class Task(Struct, frozen=True, kw_only=True):
    steps: tuple[Entry, ...]  # the handoffs and resumptions that Segue has made since the person last spoke
    spent: frozenset[str]  # agents that failed, or did nothing, since the task last got on
    limits: dict[str, Entry]  # the latest that each agent met, which closing the agent can hide in its store
    owed: dict[str, Entry]  # by agent: the closing of one that would have woken, until it has been back
    asking: frozenset[str]  # agents whose interface stopped at a question
    retries: tuple[Entry, ...]  # the latest run of resumptions after a passing error
    # The rest is of the present ending.
    marks: frozenset[str]  # two, where Segue's own signal made the agent write it anew
    stop: Entry | None  # the interruption at which Segue closed the agent
    chosen: frozenset[str]  # agents that Segue set out to start
    launched: frozenset[str]
    failed: frozenset[str]
    kinds: frozenset[str]
    countdown_ends: float | None
    deferred_until: float


def fold(entries: Sequence[Entry], ending: Subject, spoke_at: float, replied_at: float) -> Task:
    """The two times are the session's own: of the person's last prompt, and of an agent's last word."""
    stop = _stop(entries, ending, spoke_at)
    marks = frozenset({ending.mark, stop.mark if stop else ending.mark})
    asked = {entry.to: entry.at for entry in entries if entry.kind == "asked" and entry.at > spoke_at}
    # What came of an agent's interface does not count against its headless try.
    counted = [entry for entry in entries if entry.at >= asked.get(entry.to, 0)]
    own = [entry for entry in counted if entry.mark in marks]
    steps = tuple(entry for entry in entries if _is_step(entry) and entry.at > spoke_at)

    def agents(kind: str) -> frozenset[str]:
        return frozenset(entry.to for entry in own if entry.kind == kind)

    return Task(
        steps=steps,
        spent=agents("failed") | _spent([e for e in counted if e.at > max(spoke_at, replied_at)], ending),
        limits={entry.agent: entry for entry in entries if _is_limit(entry)},
        owed=_owed(entries, spoke_at, replied_at),
        asking=frozenset(asked),
        retries=_retries(steps, ending),
        marks=marks,
        stop=stop,
        chosen=agents("carrying"),
        launched=agents("launched"),
        failed=agents("failed"),
        kinds=frozenset(entry.kind for entry in own),
        countdown_ends=next((entry.until for entry in reversed(own) if entry.kind == "countdown"), None),
        deferred_until=max((entry.until or 0 for entry in own if entry.kind == "deferred"), default=0),
    )


def _is_step(entry: Entry) -> bool:
    return entry.kind in ("handoff", "resumed") and entry.unattended


def is_retry(entry: Entry) -> bool:
    return entry.kind == "resumed" and entry.reason in ("overloaded", "api-error")


def _retries(steps: Sequence[Entry], ending: Subject) -> tuple[Entry, ...]:
    found: list[Entry] = []
    for step in reversed(steps):
        if not is_retry(step) or (found[0].at if found else ending.glance.updated_at or 0) - step.at > _SPELL:
            break
        found.insert(0, step)
    return tuple(found)


def _owed(entries: Sequence[Entry], spoke_at: float, replied_at: float) -> dict[str, Entry]:
    owed = {}
    for entry in (entry for entry in entries if entry.at >= spoke_at):
        if entry.kind == "stopping" and entry.wakes:
            owed[entry.agent] = entry
        elif entry.kind == "stopped" and not entry.became:
            owed.pop(entry.agent, None)
        elif entry.kind == "finished":
            owed.clear()
    back = {entry.to: entry.at for entry in entries if _is_step(entry) and entry.at < replied_at}
    return {label: entry for label, entry in owed.items() if back.get(label, 0) < entry.at}


def _is_limit(entry: Entry) -> bool:
    return entry.kind == "interrupted" and entry.reason == "usage-limit"


def _stop(entries: Sequence[Entry], ending: Subject, spoke_at: float) -> Entry | None:
    """An intent with no outcome is a killed Segue's. It holds until somebody goes on in the session."""
    intent, holds, has_outcome = None, False, False
    ended_at = {entry.mark: entry.at for entry in entries if entry.kind == "interrupted"}
    for entry in (entry for entry in entries if entry.session == ending.key):
        if entry.kind == "stopping":
            intent, holds, has_outcome = entry, spoke_at <= ended_at.get(entry.mark, entry.at), False
        elif entry.kind == "stopped":
            holds, has_outcome = entry.became == ending.mark, True
        elif entry.kind == "resumed" and intent and not has_outcome:
            holds = holds and ending.mark in (entry.mark, intent.mark)
    return intent if holds else None


def _spent(since_progress: Sequence[Entry], ending: Subject) -> frozenset[str]:
    """An agent that met only its limit may be tried again after the reset, a few times."""
    tries = Counter(entry.to for entry in since_progress if _is_step(entry))
    limited = {entry.agent for entry in since_progress if _is_limit(entry)}
    if ending.reason == "usage-limit":
        limited.add(ending.key.partition(":")[0])
    failed = {entry.to for entry in since_progress if entry.kind == "failed"}
    tried = {
        label for label, count in tries.items() if count >= (_TRIES_AT_A_LIMIT if label in limited else 1)
    }
    return frozenset(failed | tried)
