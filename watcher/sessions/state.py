"""From evidence to state: one pure function, and the record that it fills."""

from functools import partial
from typing import Any, Literal

from msgspec import Struct

from converters.agents.contract import Glance, Owner, Reason, Ref
from converters.support.times import stamp
from watcher.hooks.terminals import Terminal

State = Literal["working", "waiting", "finished", "ready", "interrupted"]

_FLUSH = 1  # seconds


class Reported(Struct, frozen=True):
    """The last thing that a session's owner said of it through its hook."""

    event: str  # a `kit.hooks.Event`
    at: float
    failure: str = ""  # only the store can confirm one
    terminal: Terminal | None = None
    answer_mark: tuple[str, str] | None = None  # a variable and its value in the command that was asked about


class Status(Struct, frozen=True):
    ref: Ref
    glance: Glance
    owner: Owner | None
    state: State
    reason: Reason | None = None
    stalled: bool = False
    reported: Reported | None = None

    @property
    def key(self) -> str:
        return self.ref.key

    @property
    def label(self) -> str:
        return self.ref.store.label

    @property
    def cwd(self) -> str | None:
        return self.glance.cwd

    @property
    def updated_at(self) -> float:
        return self.glance.updated_at or self.ref.modified

    @property
    def resets_at(self) -> float | None:
        return self.glance.resets_at if self.reason == "usage-limit" else None

    @property
    def active(self) -> bool:
        return self.state in ("working", "waiting")

    @property
    def may_wake(self) -> bool:
        return self.state == "interrupted" and self.glance.wakes and self.owner is not None

    @property
    def stoppable(self) -> bool:
        return self.owner is not None and self.owner.sole

    @property
    def mark(self) -> str:
        """Names this ending, and no later one of the same session."""
        return f"{self.key}#{self.updated_at:.3f}"

    @property
    def signature(self) -> str:
        """What counts as a change worth an event."""
        moment = "" if self.active else f"{self.updated_at:.3f}"
        return f"{self.state} {self.reason} {self.stalled} {self.resets_at} {moment}"

    def as_json(self, handed_to: list[str], handed_from: str | None) -> dict[str, Any]:
        return {
            "agent": self.label,
            "id": self.ref.id,
            "cwd": self.glance.cwd,
            "title": self.glance.title or None,
            "path": self.ref.location,
            "state": self.state,
            "reason": self.reason,
            "resets_at": self.resets_at and stamp(self.resets_at),
            "updated_at": stamp(self.updated_at),
            "handed_to": handed_to,
            "handed_from": handed_from,
            "stalled": self.stalled,
            "may_wake": self.may_wake,
            "headless": self.glance.headless,
        }


def needs_owner(glance: Glance, now: float) -> bool:
    if glance.ending == "stopped":
        return glance.wakes or _unsettled(glance, now)
    return glance.ending in ("open", "waiting")


def _unsettled(glance: Glance, now: float) -> bool:
    # Either way round, so that a clock set back cannot hold a verdict up.
    return glance.updated_at is not None and abs(now - glance.updated_at) < glance.settle


def judge(
    ref: Ref,
    glance: Glance,
    owner: Owner | None,
    now: float,
    stall_after: float,
    reported: Reported | None = None,
) -> Status:
    status = partial(Status, ref, glance, owner, reported=reported)
    match glance.ending:
        case "ready":
            return status("ready")
        case "finished" | "empty":
            return status("finished")
        case "stopped" if owner and _unsettled(glance, now):
            return status("working")
        case "stopped":
            return status("interrupted", glance.reason or "api-error")
    if owner is None:
        return status("interrupted", glance.reason or "killed")
    if glance.ending == "waiting" or owner.activity == "waiting":
        return status("waiting")
    if reported and reported.event == "asked" and not glance.headless:
        return status("waiting")
    if reported and reported.event == "opened" and owner.activity != "busy":
        if reported.at > (glance.updated_at or ref.modified):  # opening a session does not take up its turn
            return status("interrupted", glance.reason or "killed")
    quiet_for = now - max(ref.modified, glance.updated_at or 0)
    # Esc before any output leaves no other trace. An owner can also turn idle just before its last write.
    if owner.activity == "idle" and not glance.tool_running and abs(quiet_for) > _FLUSH:
        return status("interrupted", "cancelled")
    return status("working", stalled=not glance.tool_running and quiet_for > stall_after)
