"""What passes between the steps of a handoff: its terms, a plan, a placement, and the command that a host starts."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack
from typing import Any, Protocol

from msgspec import Struct, to_builtins
from msgspec.structs import replace

from converters.agents.contract import Agent, Ref
from converters.agents.kit.unattended import Opening
from converters.agents.records import Wanted
from converters.ir import Session
from converters.pipeline import Fidelity, Rendering, Request
from converters.setup.carried import Brought
from watcher.handoff.cautions import Caution, NotHeld
from watcher.home.records import Handoff
from watcher.sessions.state import Status


class Content(Struct, frozen=True, kw_only=True):
    """What is carried. None follows the settings."""

    fidelity: Fidelity | None = None
    budget: int | None = None
    mask: bool | None = None
    with_mcp: bool | None = None


class Consent(Struct, frozen=True, kw_only=True):
    """What may be done to the source, and which risks may be taken."""

    force: bool = False
    stop_source: bool = False
    stop_idle: bool = False  # stop the source if it has no turn open, and its process can be proven
    unattended: bool = False  # nobody will read a caution, so any risk of two agents is refused
    unchanged: bool = False  # refuse if the source has moved on since the caller looked at it
    # Why the source stopped, where the caller has since ended its process, and knows that it had no other.
    ended: str | None = None


class Start(Struct, frozen=True, kw_only=True):
    """How the target is started."""

    wanted: bool = True  # the caller will start it, so it must be installed
    allow: Wanted = "own"  # a task in plan mode gets no more than `read`
    headless: bool = False  # it does one turn with no interface, and ends
    waits: bool = False  # it is only opened, and told nothing


class Terms(Struct, frozen=True, kw_only=True):
    to: str | None = None
    cwd: str | None = None
    worktree: bool = False
    latest: bool = False  # take the session in which the source's work went on last
    dry_run: bool = False  # the plan will only be shown, so an agent at work is a caution and no refusal
    content: Content = Content()
    consent: Consent = Consent()
    start: Start = Start()

    @property
    def must_start(self) -> bool:
        """Whether nobody will be there to tell the target to go on."""
        return self.consent.unattended or self.start.headless

    def with_consent(self, **changes: bool | str | None) -> "Terms":
        return replace(self, consent=replace(self.consent, **changes))


class Draft(Struct, frozen=True):
    """A session in the folder where it is to go on, and how to render it."""

    session: Session
    request: Request
    cautions: tuple[Caution, ...] = ()


class Plan(Struct, frozen=True, kw_only=True):
    terms: Terms  # its `to` is settled
    source: Status | None  # None for a bundle
    draft: Draft
    handoff: Handoff  # as it would be recorded, with no id yet; or the earlier one that is repeated
    cautions: tuple[Caution, ...]
    opening: Opening | None = None  # None opens the target in the ordinary way
    planning: bool = False  # the task is in plan mode
    rendering: Rendering | None = None  # None where an earlier placement is opened again
    plainer: Iterator[Rendering] | None = None  # the tiers below `rendering`, made only if it fails
    # Readies the folder, leaving on the stack how to go back. Its draft replaces the one above.
    prepare: Callable[[ExitStack], Draft] | None = None


class Command(Struct, frozen=True, kw_only=True):
    argv: tuple[str, ...]
    cwd: str
    env: dict[str, str | None]  # those that choose the store, and the launch's own; None must be unset
    inherited: dict[str, str] | None = None  # the source's environment, under `env`. Never to be shown
    program: str | None = None  # the full path of argv[0], where Segue found it
    name: str | None = None  # under which the launch is noted, so that it is not made twice


class Placement(Struct, frozen=True, kw_only=True):
    handoff: Handoff
    agent: Agent
    ref: Ref | None  # None for a seeded target, which will make its own session
    command: Command
    cautions: tuple[Caution, ...]
    tokens: int | None = None
    budget: int | None = None
    reopened: bool = False
    setup: Brought | None = None  # None where an earlier placement is opened again


class Host(Protocol):
    """Where the next agent will run. It is found before the source is stopped, which hides its pane."""

    @property
    def headless(self) -> bool: ...

    def held(self) -> AbstractContextManager[None]:
        """Keeps it from closing with the source."""

    def start(self, command: Command) -> None:
        """Raises a SegueError if nothing was started."""


class Witness:
    """Whoever asked for a handoff, who is asked and told between its steps."""

    def still_wants(self) -> bool:
        """Once the session is placed, and before anything is done that cannot be taken back."""
        return True

    def stopping(self) -> None:
        """The source's agent is about to be signalled."""

    def stopped(self, source: Status | None) -> None:
        """With the source as that left it; None if the agent did not stop."""

    def cautioned(self, caution: NotHeld) -> None:
        """The source itself is about to go on, with no placement to carry this."""

    def starting(self, placement: Placement | None) -> bool:
        """Whether to start the target. There is no placement where the source itself goes on."""
        return True


NOBODY = Witness()


def brought(outcome: Plan | Placement) -> Brought | None:
    if isinstance(outcome, Plan):
        return outcome.rendering.setup if outcome.rendering else None
    return outcome.setup


def as_json(outcome: Plan | Placement, warnings: list[str]) -> dict[str, Any]:
    """The fields that `resume` promises. A plan is a dry run."""
    handoff, setup = outcome.handoff, brought(outcome)
    fields = {
        "handoff": handoff.id or None,
        "agent": handoff.target.label,
        "id": handoff.target.id,
        "path": handoff.target.path,
        "cwd": handoff.cwd,
        "source": handoff.source.key if handoff.source.path else None,
        "fidelity": handoff.fidelity,
        "handshake": handoff.handshake,
        "setup": setup and setup.text,
        "instructions": setup and list(setup.instructions),
        "lent": setup and list(setup.lent),
        "losses": to_builtins(handoff.losses),
        "warnings": warnings,
    }
    if isinstance(outcome, Plan):
        size = {
            "tokens": outcome.rendering and outcome.rendering.tokens,
            "budget": outcome.draft.request.budget,
        }
        return fields | size | {"argv": None, "env": None, "reopened": False}
    return fields | {
        "tokens": outcome.tokens,
        "budget": outcome.budget,
        "argv": list(outcome.command.argv),
        "env": {name: value for name, value in outcome.command.env.items() if value},
        "reopened": outcome.reopened,
    }
