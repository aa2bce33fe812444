"""What a run needs from whoever has the terminal, and what it tells them."""

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Literal, Protocol, cast

from msgspec import Struct

if TYPE_CHECKING:
    from watcher.handoff.refusals import Refusal
    from watcher.sessions.state import Status
    from watcher.tasks.engine import Told

Kind = Literal[
    "started", "interrupted", "countdown", "failed", "deferred", "handoff", "resumed", "finished", "gave-up"
]


class Event(Struct, frozen=True, kw_only=True):
    """The kinds are the journal's, and `started`."""

    kind: Kind
    label: str  # the agent that has, or last had, the task
    status: "Status | None" = None
    to: str = ""
    reason: str = ""  # one word
    detail: str = ""  # a sentence
    until: float | None = None
    answer: str = ""
    denied: tuple[str, ...] = ()
    told: "Told | None" = None  # where the engine did it

    @classmethod
    def of(cls, told: "Told", denied: tuple[str, ...]) -> "Event":
        entry = told.entry
        return cls(
            kind=cast("Kind", entry.kind),
            label=entry.agent,
            status=told.source,
            to=entry.to,
            reason=entry.reason,
            detail=entry.detail,
            until=entry.until,
            denied=denied,
            told=told,
        )


class Process(Protocol):
    pid: int
    started: float

    def wait(self, seconds: float | None) -> int | None:
        """Its exit status, negative for a signal; None if it still runs."""

    def end(self, pids: Sequence[int]) -> None:
        """Returns once it and these processes below it are gone, and the terminal is as it was."""


class Front(Protocol):
    @property
    def told_to_end(self) -> bool:
        """Whether the person, or whatever started the run, has asked it to end."""

    def start(self, argv: Sequence[str], cwd: str | None, env: Mapping[str, str | None]) -> Process:
        """Raises a SegueError if nothing was started."""

    def count_down(self, until: float, is_called_off: Callable[[], bool]) -> bool:
        """False if it was cancelled."""

    def tell(self, event: Event) -> None: ...

    def problem(self, refusal: "Refusal") -> str: ...
