"""What Segue needs from an agent. The records are offered here too, to all that lies above `kit/`."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

from msgspec import Struct

from converters.agents.records import (
    Allow,
    Ending,
    Glance,
    Launch,
    Owner,
    Question,
    Reason,
    Ref,
    Store,
    Usage,
    file_ref,
    placed_ref,
)
from converters.errors import SegueError
from converters.ir import Message, Session

if TYPE_CHECKING:
    from converters.agents.kit.hooks import Hooks
    from converters.agents.kit.setups import Setup
    from converters.agents.kit.steps import Steps
    from converters.agents.kit.toolbox import Toolbox
    from converters.agents.kit.unattended import Unattended

__all__ = [
    "CONTRACT",
    "PROVIDER_KEYS",
    "Agent",
    "Allow",
    "Ending",
    "Glance",
    "Launch",
    "Model",
    "Owner",
    "Question",
    "Reason",
    "Ref",
    "Store",
    "Usage",
    "file_ref",
    "placed_ref",
]

CONTRACT = 1
# The `keys` of an agent that works with any provider.
PROVIDER_KEYS = (
    "ANTHROPIC_*_TOKEN",
    *(f"{name}_API_KEY" for name in "ANTHROPIC OPENAI OPENROUTER GEMINI DEEPSEEK GROQ MISTRAL XAI".split()),
)


class Model(Struct, frozen=True):
    """The model that an agent's settings choose, as far as they describe it."""

    window: int = 0  # tokens; 0 where they state none
    images: bool = True  # False if the agent would send one to a model that may refuse it
    tools: "Toolbox | None" = None  # where it cannot take the agent's usual calls


def _only_read(*_: object) -> NoReturn:
    raise SegueError(
        "Segue only reads that agent's sessions, and cannot open, write or remove one.",
        "Do that in the agent itself, or hand the session to another agent.",
    )


class Agent(Struct, frozen=True, kw_only=True):
    """Failures are a SegueError, or an OSError from reading; odd content is a counted loss, never a crash."""

    id: str
    name: str
    program: str  # empty if it has none, and so cannot be a target
    tested_version: str  # empty if it was never run
    window: int  # tokens, of its usual model
    variables: tuple[str, ...]  # all that move its store; the first gives a second account a store of its own
    instruction_files: tuple[str, ...]  # that it loads from a project unasked
    tools: "Toolbox"
    seeded_only: bool = False  # it has no store that Segue knows, and can only be started on a brief
    marks_scripted_runs: bool = True  # whether its store tells a headless run from a person's
    imports: bool = False  # whether placing a session runs the agent's own program
    one_database: bool = False  # `touched` gives the same sessions for each file for which it gives any
    result_images: bool = True  # whether a placed tool result can hold an image
    own_prompt: int = 0  # tokens that its instructions and tools take in an empty session
    # It may reach Mistral's models, which want a reply before each prompt. So a line follows the handshake too.
    alternates: bool = False
    # The model on which a session in a project folder would go on.
    model: Callable[[Store, Path], Model] = lambda _store, _folder: Model()

    # Every store under an environment. The first has no name, and is where a plain launch looks.
    stores: Callable[[Mapping[str, str]], list[Store]]
    # The sessions whose id starts with a prefix, once each. Cheap: it runs over thousands.
    sessions: Callable[[Store, str], Iterable[Ref]]
    # The folders to watch, each with whether its subfolders matter.
    watched: Callable[[Store], Mapping[Path, bool]]
    # The sessions that a change to this file may concern, as they are now. For a database or log, the newest.
    touched: Callable[[Store, Path], Iterable[Ref]]
    # The session in a file that lies anywhere, if its content is this agent's and no other's.
    recognise: Callable[[Store, Path], Ref | None]

    probe: Callable[[Ref], Glance]
    owner: Callable[[Ref, Glance], Owner | None]
    # An open turn's ending, given the text on the agent's screen. For a stop that it shows nowhere else.
    on_screen: Callable[[Glance, str], Glance] | None = None
    # The pid of the interface in front of an owner, where that would start the owner again if it alone ended.
    interface_of: Callable[[int], int | None] | None = None
    # The second argument is for `History`.
    read: Callable[[Ref, int | None], Session]
    # Only the last few dozen records, from the tail, in the order written. It shows the watcher new edits,
    # and may leave out what is none.
    recent: Callable[[Ref], Session] | None = None
    # Spares the watcher a probe for each line that a working session appends.
    steps: Callable[[], "Steps"] | None = None
    # A quicker `read` for search. It has every prompt, reply and edited path, and may lack all else.
    skim: Callable[[Ref], Session] | None = None
    # A quicker `read` for masking. It shows the function every message that `read` would, and keeps none.
    recite: Callable[[Ref, Callable[[Message], None]], None] | None = None

    # An unused id, so that Segue can record a placement before making it. Without this, `place` chooses one.
    new_id: Callable[[], str] | None = None
    # Stores a session under its `id`, whole or not at all, and never over another. Should a part be left
    # all the same, `sessions` finds it and `remove` removes it. It gets `cwd`, `title`, and messages that are
    # ready to write: times rise and lie in the past, each reply's calls are the agent's own and are answered
    # in order by the next (`tool`) message, ids are portable, nothing is blank, and the handshake is last.
    # A PlacementError means that a plainer rendering may still work.
    place: Callable[[Store, Session], Ref] = _only_read
    remove: Callable[[Ref], None] = _only_read
    # Tells the agent's picker of a placed session and its title. It runs beside the launch, and may fail.
    register: Callable[[Ref, str], None] | None = None
    # The next two are for an agent without `unattended`, or a store that is only read.
    # Opens a session interactively, with a first prompt if one is given and can be sent safely.
    resume: Callable[[Ref, str | None], Launch] = _only_read
    # Opens a new session on a prompt. The prompt points at a file in the given folder.
    start: Callable[[Store, str, Path], Launch] = _only_read
    # What it loads unasked in a project folder. Without this, only its `instruction_files` are known.
    setup: "Callable[[Store, Path], Setup] | None" = None

    # What `segue connect` installs for a store.
    hooks: Callable[[Store], "Hooks"] | None = None
    usage_from_hook: bool = False  # its usage windows are known only once it is connected
    # Every launch, with levels and trust. Without this it is opened only in a terminal, with its own settings.
    unattended: Callable[[], "Unattended"] | None = None

    # What it would ask on opening in a project folder, other than for trust.
    question: Callable[[Store, Path], Question | None] = lambda _store, _folder: None

    wakes: bool = False  # at a usage limit it usually sets itself to go on at the reset
    # Has a session that is about to be opened work towards a goal, turn after turn. With no objective, its own.
    keep_goal: Callable[[Ref, str | None], None] | None = None
    # Patterns for variables: those that tie a process to one of its sessions, and those that sign it in.
    session_marks: tuple[str, ...] = ()
    keys: tuple[str, ...] = ()
    routes: tuple[str, ...] = ()  # and those that say where its sign-in is sent
    # A pattern for the file that takes a background command's output, if the command outlives a kill of the agent.
    job_output: str = ""
    # The options that keep a launch out of a daemon, whose commands would get the daemon's environment.
    without_daemon: Callable[[Store, tuple[str, ...]], tuple[str, ...]] = lambda _store, _argv: ()

    # Where editors and applications keep a copy of the program, as patterns for `support.bundled_programs`.
    bundled: tuple[str, ...] = ()

    # It is watched and read, never written to or stopped, and as a target it is started on a brief. It needs
    # no `place`, `remove` or `resume`. A function, where that is so only of the stores of some releases.
    source_only: bool | Callable[[Store], bool] = False
    # Other releases that were run. Within a major version, those between two tested ones count as tested.
    also_tested: tuple[str, ...] = ()

    contract: int = CONTRACT

    def is_source_only(self, store: Store) -> bool:
        return self.source_only(store) if callable(self.source_only) else self.source_only
