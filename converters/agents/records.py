"""The records that pass between Segue and an agent. `kit/` builds on them, and `contract.py` on both."""

from collections.abc import Mapping
from pathlib import Path
from typing import Literal

from msgspec import Struct

from converters.errors import PlacementError
from converters.support.files import fingerprint

Reason = Literal["usage-limit", "overloaded", "auth", "context-overflow", "api-error", "killed", "cancelled"]
# How a store ends, which is not yet a state: an `open` turn is working or killed, as its owner lives or not.
# `empty` holds no conversation of a person's: a header alone, or a subagent's session.
Ending = Literal["empty", "ready", "finished", "open", "waiting", "stopped"]
# What an agent may do unasked, from the least. At `ask` it only reads, and asks for the rest. At `auto` it
# also runs the commands that its own judge lets through.
Level = Literal["read", "ask", "edit", "auto", "all"]
Allow = Literal["own", Level]  # of one launch. `own` leaves it to the agent's settings
Wanted = Literal["least", "same", "own", "read", "edit", "all"]  # as the person names it
# What a guard refuses. `outside` is a write outside the project, and `sandbox` a command outside a sandbox.
# `outer` is whatever a sandbox around the whole agent refuses.
Kind = Literal["command", "read", "write", "web", "outside", "sandbox", "outer"]
Options = tuple[tuple[str, ...], ...]  # each a name, and its value if it takes one


def level_of(wanted: Wanted | None) -> Allow:
    """Where there is no stopped agent to match."""
    return "own" if wanted is None or wanted == "least" or wanted == "same" else wanted


class Guard(Struct, frozen=True):
    """One thing that an agent is kept from, whatever its level."""

    kind: Kind
    pattern: str  # a glob for the command or the path. Empty where only the agent can tell, as of a hook
    name: str  # as its person would know it
    digest: int = 0  # of a hook's command, which may hold a secret

    @property
    def key(self) -> tuple[str, object]:
        return self.kind, self.pattern or self.digest or self.name


class Powers(Struct, frozen=True, omit_defaults=True):
    """What an agent may do."""

    level: Level
    guards: tuple[Guard, ...] = ()
    grants: tuple[Guard, ...] = ()  # those that its allow rules lift
    options: Options = ()  # for its model and its permissions
    recorded: bool = False  # its transcript shows the level

    @property
    def is_known(self) -> bool:
        return self.recorded or bool(self.options) or self.level == "read"


class Store(Struct, frozen=True):
    """One place where an agent keeps sessions. It need not exist yet."""

    agent: str
    root: Path
    env: Mapping[str, str]  # under which the agent uses this store
    name: str = ""  # of a profile or a second account
    command: tuple[str, ...] = ()  # the agent's program; Segue fills this in
    bundled: tuple[str, ...] = ()  # the agent's own, unless the settings name the program

    @property
    def label(self) -> str:
        return f"{self.agent}@{self.name}" if self.name else self.agent

    def __repr__(self) -> str:
        return f"Store({self.label}, {self.root})"  # the environment holds keys


class Ref(Struct, frozen=True):
    """A session, unread."""

    store: Store
    id: str
    location: str  # `path` as text: thousands are listed, and a Path costs more than the rest
    revision: str  # changes whenever the session does
    modified: float

    @property
    def path(self) -> Path:
        """Its transcript, or the database that holds it."""
        return Path(self.location)

    @property
    def key(self) -> str:
        store = self.store  # not through its label, as this is asked thousands of times
        return f"{store.agent}@{store.name}:{self.id}" if store.name else f"{store.agent}:{self.id}"


def file_ref(store: Store, session_id: str, path: Path | str) -> Ref | None:
    """For a session that is one file; None unless that is a regular file."""
    found = fingerprint(path)
    return found and Ref(store, session_id, str(path), *found)


def placed_ref(store: Store, session_id: str, path: Path) -> Ref:
    if ref := file_ref(store, session_id, path):
        return ref
    raise PlacementError(f"{path} is not there after placing it.")


class Usage(Struct, frozen=True):
    """How much of one of an account's usage windows is spent."""

    percent: float
    resets_at: float | None
    name: str = ""  # of the limit, where an account has several: its plan's, or one model's
    minutes: int | None = None  # the window's length
    observed_at: float | None = None


class Glance(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """What the two ends of a session say, without reading its middle."""

    ending: Ending
    cwd: str | None = None
    title: str = ""
    updated_at: float | None = None  # of the record that the ending rests on, never of bookkeeping
    # Of a `stopped` turn. On an `open` one, the failure being retried: the cause, should the owner go.
    reason: Reason | None = None
    detail: str = ""  # the agent's own words for the failure
    resets_at: float | None = None
    settle: float = 0  # seconds for which a live owner may yet take this ending back, as by retrying
    tool_running: bool = False  # an open turn awaits a call, not the model
    orderly_exit: bool = False  # the agent recorded its own exit after this ending
    attended: bool = False  # the person has given a command since, or cancelled its going on
    headless: bool = False  # a scripted run, with nobody at the keyboard
    wakes: bool = False  # while its owner lives, it resumes by itself when the limit resets
    one_model: bool = False  # the limit leaves the account's other models usable
    continued_in: str = (
        ""  # the id under which the agent itself took the conversation on, leaving this behind
    )
    usage: Usage | None = None  # the fullest of the windows
    windows: tuple[Usage, ...] = ()
    restarts: bool = False  # if its owner dies, the agent takes this turn up again when it is next started


class Owner(Struct, frozen=True):
    """A live process that has, or may have, a session open."""

    pid: int
    identity: str  # from `processes.identity`
    sole: bool = False  # proven to own this session and no other, and so safe to stop
    activity: Literal["busy", "waiting", "idle"] | None = None  # where the agent tells
    unknown: bool = False  # there may be one that cannot be checked, as in a container. It has no pid
    host: str = ""  # the editor or application that runs it, as a person would name that
    # Arguments with which the agent's program stops it, where a supervisor would undo a signal.
    stop_with: tuple[str, ...] = ()


class Question(Struct, frozen=True):
    """One at which an agent's interface would stop before it took up a prompt."""

    words: str
    skippable: bool  # headless, it does not ask, and gains nothing by that


class Launch(Struct, frozen=True):
    args: tuple[str, ...]  # after the program; never any of the session's text
    submits: bool  # whether they send the prompt
    env: Mapping[str, str] = {}  # variables for this launch alone
    before: tuple[str, ...] = ()  # the arguments of a headless run that must succeed first; not on Windows
