"""What happened to each task, in order. The report, the notifications and the autopilot's limits rest on it."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, Literal, Protocol, get_args

import msgspec
from msgspec import Struct

from converters.agents import without_source
from converters.agents.contract import Glance
from converters.support.times import stamp
from watcher.home import kept_environments, wakeup
from watcher.home.records import Records

# What Segue records for itself. No report, notification or JSON shows these.
Inner = Literal[
    "stopping",  # Segue is about to end the session's agent
    "stopped",  # and has done so
    "carrying",  # Segue is about to carry the task to `to`
    "launched",  # and has started the agent there
    "asked",  # `to` stopped at a question on opening, and is to be tried headless
    "left-open",  # the agent was still open in a terminal after this ending
    "jobs",  # what became of its background jobs. The report does show this one, which quotes their commands
    "read-only",  # Segue opened the task read-only, which holds until the person next speaks
    "started-with",  # the options and the sandbox of the session's process, as JSON in `detail`
]
Kind = Literal[
    "interrupted",  # a session stopped, for `reason`
    "countdown",  # Segue will act at `until`, unless the person cancels
    "handoff",  # the task was placed in `to`
    "undone",  # the person took that back
    "resumed",  # the same session was opened again, and told to go on
    "failed",  # `to` was passed over, or did not start
    "deferred",  # nothing can be done before `until`
    "reset",  # the agent has quota again
    "waiting",  # the agent awaits an approval or an answer
    "finished",
    "gave-up",  # Segue will do nothing more about this ending, for `reason`
    Inner,
]
INNER = get_args(Inner)


class Entry(Struct, frozen=True, kw_only=True, omit_defaults=True):
    kind: Kind
    at: float
    task: str  # the key of the session in which it began: `Lineage.task`
    session: str  # the key of the session that this is about
    mark: str  # which of that session's endings: `Status.mark`
    cwd: str | None = None
    title: str = ""
    to: str = ""  # a store's label
    became: str = ""  # the key of the session in which the task went on; or the mark that stopping left
    reason: str = ""  # a word, such as `usage-limit`; never text from a conversation
    # Segue's own sentence, where a word does not say enough; or the limits that `to` is not held to.
    detail: str = ""
    until: float | None = None
    unattended: bool = False  # Segue did it on a standing order, or under `segue run`
    wakes: bool = False  # the agent that is being stopped would have gone on by itself at `until`

    @property
    def agent(self) -> str:
        return self.session.partition(":")[0]

    @property
    def label(self) -> str:
        return self.agent

    def as_json(self, message: str, *, with_title: bool) -> dict[str, Any]:
        return {
            "event": "limit" if (self.kind, self.reason) == ("interrupted", "usage-limit") else self.kind,
            "at": stamp(self.at),
            "task": self.task,
            "agent": self.agent,
            "id": self.session.partition(":")[2],
            "project": re.split(r"[\\/]", self.cwd.rstrip("\\/"))[-1] if self.cwd else None,
            "cwd": self.cwd,
            "title": without_source(self.title) or None if with_title else None,
            "to": self.to or None,
            "reason": self.reason or None,
            "until": self.until and stamp(self.until),
            "unattended": self.unattended,
            "message": message,
        }


class Subject(Protocol):
    """A session's ending, as a `Status` has it."""

    @property
    def key(self) -> str: ...

    @property
    def mark(self) -> str: ...

    @property
    def glance(self) -> Glance: ...

    @property
    def reason(self) -> str | None: ...


def about(status: Subject, kind: Kind, task: str, at: float) -> Entry:
    glance, reason = status.glance, status.reason or ""
    return Entry(
        kind=kind,
        at=at,
        task=task,
        session=status.key,
        mark=status.mark,
        cwd=glance.cwd,
        title=glance.title,
        reason=reason,
    )


_ENTRY = msgspec.json.Decoder(Entry)


def add(entry: Entry) -> bool:
    """False if the same thing has been said of the same ending before."""
    # What can be said again is told apart by its time.
    moments = dict.fromkeys(("handoff", "undone", "resumed", *INNER), entry.at) | {
        "countdown": entry.until,
        "deferred": entry.until,
        "failed": entry.at if entry.to else None,
        "left-open": None,
        "jobs": None,
    }
    name = f"{entry.kind} {entry.mark or entry.task} {entry.to} {moments.get(entry.kind) or 0:.3f}"
    added = Records().append(name, entry.at, entry.task, msgspec.json.encode(entry).decode())
    if added:
        if entry.kind in ("finished", "gave-up", "undone"):
            kept_environments.forget(entry.task)
        wakeup.poke()
    return added


def numbered(
    *, after: int = 0, since: float = 0, task: str | None = None, kind: str = "", inner: bool = False
) -> Iterator[tuple[int, Entry]]:
    """Oldest first. One that cannot be read, as a later Segue's, is passed over."""
    for number, text in Records().journal(after, since, task, kind):
        with suppress(msgspec.DecodeError, TypeError):
            entry = _ENTRY.decode(text)
            if inner or entry.kind not in INNER:
                yield number, entry


def entries(*, since: float = 0, task: str | None = None, kind: str = "", inner: bool = False) -> list[Entry]:
    return [entry for _, entry in numbered(since=since, task=task, kind=kind, inner=inner)]
