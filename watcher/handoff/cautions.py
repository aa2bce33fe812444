"""What a person should know of a handoff that goes ahead. Each front end words these in its own way."""

from msgspec import Struct

from watcher.sessions.quota import Limit
from watcher.sessions.state import Status


class StillAtWork(Struct, frozen=True):
    """The source, or a session that took over from it, when the person has chosen to go on regardless."""

    status: Status
    is_source: bool


class MayWake(Struct, frozen=True):
    """A limited agent that is still open, and goes on by itself at the reset."""

    status: Status
    is_source: bool


class HandedOn(Struct, frozen=True):
    """The source was handed to these agents before, and what they did is not included."""

    labels: tuple[str, ...]
    latest: Status | None  # where the work went on last; None if none of them has started


class SuccessorOpen(Struct, frozen=True):
    """An earlier placement is open, and may yet start."""

    label: str


class SuccessorUnreadable(Struct, frozen=True):
    label: str
    problem: str


class OtherAgentAtWork(Struct, frozen=True):
    other: Status


class TargetLimited(Struct, frozen=True):
    label: str
    limit: Limit


class WaitsForPerson(Struct, frozen=True):
    """The target cannot be sent a first prompt."""

    label: str


class AsksTrust(Struct, frozen=True):
    """The target will ask whether to trust the folder, before it starts."""

    label: str


class HeadlessFirst(Struct, frozen=True):
    """The target does its first turn with no interface, and so cannot ask for an approval in it."""

    label: str


class LeavesHost(Struct, frozen=True):
    """The source is open in an editor or an application, which will not show its continuation."""

    host: str
    label: str  # of the target


class NotHeld(Struct, frozen=True):
    """The target may do what the stopped agent could not."""

    label: str
    limits: str  # their names


class Remark(Struct, frozen=True):
    """Something that no front end acts on, in the words of the step that found it."""

    text: str


Caution = (
    StillAtWork
    | MayWake
    | HandedOn
    | SuccessorOpen
    | SuccessorUnreadable
    | OtherAgentAtWork
    | TargetLimited
    | WaitsForPerson
    | AsksTrust
    | HeadlessFirst
    | LeavesHost
    | NotHeld
    | Remark
)
