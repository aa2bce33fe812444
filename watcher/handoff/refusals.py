"""Why a handoff is not made. Each front end words these in its own way."""

from msgspec import Struct

from converters.agents.contract import Allow
from converters.errors import SegueError
from watcher.handoff.targets import Target
from watcher.sessions.state import Status


class SourceAtWork(Struct, frozen=True):
    source: Status


class SuccessorAtWork(Struct, frozen=True):
    """The task went on in another session, whose agent is working or waiting."""

    successor: Status


class AlreadyOpen(Struct, frozen=True):
    """The session that would be launched is open, or is just being opened."""

    label: str


class AlreadyHandedOn(Struct, frozen=True):
    """Somebody else has acted on this ending."""

    label: str


class MayCollide(Struct, frozen=True):
    """Another session of the task is open, or cannot be checked, and may go on with it."""

    label: str


class MovedOn(Struct, frozen=True):
    """The session no longer ends as it did when the handoff was offered."""

    source: Status


class Withdrawn(Struct, frozen=True):
    """Whoever asked for it has cancelled since."""


class CannotStop(Struct, frozen=True):
    """No process is proven to own the source, and nothing else."""

    source: Status


class OwnerUnknown(Struct, frozen=True):
    """The source may be open in a process that cannot be checked."""

    source: Status


class NoFolder(Struct, frozen=True):
    folder: str | None  # None where the session does not say
    given: bool  # by the person, not by the session


class FolderNotText(Struct, frozen=True):
    """Its name is not UTF-8, so no agent could record it."""

    folder: str


class NoTarget(Struct, frozen=True):
    """No agent is installed."""


class NoQuota(Struct, frozen=True):
    earliest: Target  # the first to reset


class CannotHonour(Struct, frozen=True):
    """The target cannot be opened at that level, headless, or so that it starts by itself."""

    label: str
    allow: Allow
    headless: bool
    why: str


class UnreadableSettings(CannotHonour, frozen=True):
    """A file that the target would load cannot be read. `why` names it, and the cause."""


class Unguarded(CannotHonour, frozen=True):
    """The target could do what a guard of the task forbids. `why` names it."""


class NotTrusted(Struct, frozen=True):
    """The person has not told the target to trust the folder."""

    label: str
    folder: str


class NoCheckpoint(Struct, frozen=True):
    """What another agent did with nobody there could not be taken back."""

    cause: SegueError

    @property
    def why(self) -> str:
        return f"No checkpoint can be taken. {self.cause.problem}"


class NotCutOff(Struct, frozen=True):
    """A headless target needs a prompt, and only work that was cut off gets one."""

    source: Status


Refusal = (
    SourceAtWork
    | SuccessorAtWork
    | AlreadyOpen
    | AlreadyHandedOn
    | MayCollide
    | MovedOn
    | Withdrawn
    | CannotStop
    | OwnerUnknown
    | NoFolder
    | FolderNotText
    | NoTarget
    | NoQuota
    | CannotHonour
    | NotTrusted
    | NoCheckpoint
    | NotCutOff
)
Overtaken = MovedOn | Withdrawn | AlreadyOpen | AlreadyHandedOn  # somebody was quicker


def is_of_target(refusal: Refusal) -> bool:
    """Whether another target may do. Any other refusal is of the source or its task, and holds for them all."""
    return isinstance(refusal, CannotHonour | NotTrusted | NoCheckpoint)
