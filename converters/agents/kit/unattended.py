"""How to start an agent with nobody at the keyboard, and how to tell which session the process then has."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from importlib import import_module
from pathlib import Path

import msgspec
from msgspec import Struct

from converters.agents.records import Allow, Glance, Guard, Launch, Level, Options, Powers, Ref, Store
from converters.support import files

# Names a folder. An agent that can be given a plug-in for one launch notes its session there, under its pid.
NOTES = "SEGUE_RUN_NOTES"
OUTPUT = "stderr"  # the file, in that folder, that takes a headless agent's own messages


class Opening(Struct, frozen=True, kw_only=True):
    """How a session is to be opened. A headless one always has a prompt."""

    store: Store
    cwd: Path
    ref: Ref | None = None  # None for a new session
    prompt: str | None = None
    brief: Path | None = None  # the folder of a file that the prompt points at
    allow: Allow = "own"
    guards: tuple[Guard, ...] = ()  # to enforce, of those that its `Restraints` say that it holds
    headless: bool = False
    unattended: bool = False  # Segue may have to find this process again, and end it
    arguments: tuple[str, ...] = ()  # the person's own, for the agent
    new_id: str | None = None  # for a new session, if the agent takes one


class Restraints(Struct, frozen=True, kw_only=True):
    """How an agent is limited: by its person, and for one launch by Segue."""

    # Its model and permission options. Each is its spellings, joined by `|`, and then `=` if it takes a value,
    # or `*` if it takes several. A `$` marks a variable. None of them may hold a secret.
    options: str
    # Given those options. With a `ref` it is the session as it ran, and otherwise a launch that is yet to be made.
    found: Callable[[Opening, Options], Powers]
    levels: Collection[Level] = ("read", "edit", "all")
    asks_for_commands: bool = False  # at `edit`, where the others have a sandbox or no shell
    # For the values of `Opening.allow` in each key, a pattern for the `KIND PATTERN` of each guard that such a
    # launch keeps to: because it enforces `Opening.guards`, or because it has no tool that could break them.
    holds: Mapping[str, str] = {}
    # An option's value with whatever may be secret taken out; None to drop the option.
    plain: Callable[[str, str], str | None] = lambda _name, value: value

    def among(self, arguments: Sequence[str]) -> Options:
        """Each by its first spelling."""
        known = {
            spelling: (entry.rstrip("=*").partition("|")[0], entry[-1])
            for entry in self.options.split()
            for spelling in entry.rstrip("=*").split("|")
        }
        found: list[tuple[str, ...]] = []
        name, takes, attached = "", "", ""
        for word in arguments[: arguments.index("--")] if "--" in arguments else arguments:
            if word.startswith(("-", "$")):
                spelling, attached, word = word.partition("=")  # noqa: PLW2901
                name, takes = known.get(spelling, ("", ""))
                if name and takes not in "=*" and word != "false":
                    found.append((name,))
                if not attached:
                    continue
            if name and takes in "=*":
                found += [] if (kept := self.plain(name, word)) is None else [(name, kept)]
                name = name if takes == "*" and not attached else ""  # a prompt may follow `--tools=Read`
        return tuple(found)


class Unattended(Struct, frozen=True, kw_only=True):
    launch: Callable[[Opening], Launch]
    # Whether it would ask to trust a folder, or has been told not to. It reads the agent's own records.
    would_ask_trust: Callable[[Store, Path], bool] = lambda _store, _folder: False
    # Why it cannot be opened so, as a sentence; empty if it can.
    obstacle: Callable[[Opening], str] = lambda _: ""
    level_options: frozenset[str] = frozenset()  # its own options that would contend with a level
    # Without this, Segue cannot tell what it may do, and holds it to no other agent's guards.
    restraints: Callable[[], Restraints] | None = None

    # The subcommands and options with which it holds no conversation in this terminal.
    errands: frozenset[str] = frozenset()
    # The ids of the sessions that a process is proven to have open, given the `NOTES` folder.
    held: Callable[[Store, int, Path], Iterable[str]] | None = None
    # The variables that have it report into that folder, given the project's.
    reporting: Callable[[Store, Path, Path], Mapping[str, str]] = lambda _store, _folder, _notes: {}
    # A session's ending, with what a process has reported of it there and not in its store.
    amended: Callable[[Glance, str, int, Path], Glance] = lambda glance, _id, _pid, _notes: glance
    announces: str = ""  # a pattern for the line of a headless run's stderr that gives its session's id
    by_elimination: bool = False  # it may leave no proof, so that only the lack of a rival can tell
    resume_options: frozenset[str] = frozenset()  # those by which a rival may open an existing session
    denial: str = ""  # a pattern for the start of the result of a call that was denied with nobody to ask


def restraints_of(agent: str) -> Callable[[], Restraints]:
    """Those in a built-in agent's `powers.py`, which the start of `segue run` must not wait for."""
    return lambda: import_module(f"converters.agents.{agent}.powers").RESTRAINTS


def as_rules(guards: Iterable[Guard]) -> list[str]:
    """As Claude Code and Qwen Code write them."""
    whole = {
        "command": "Bash",
        "sandbox": "Bash",
        "read": "Read Grep",
        "write": "Edit Write NotebookEdit",
        "web": "WebFetch WebSearch",
    }
    rules = []
    for guard in guards:
        tools, pattern = whole.get(guard.kind, "").split(), guard.pattern
        if guard.kind != "command":
            pattern = f"/{pattern}" if pattern[0] == "/" else f"./{pattern}"
        rules += tools if guard.pattern == "*" else [f"{tool}({pattern})" for tool in tools[:1]]
    return list(dict.fromkeys(rules))


def for_plugin(guards: Sequence[Guard]) -> dict[str, str]:
    """The variable that `unattended_guards.js` is given."""
    listed = [(guard.kind, guard.pattern, guard.name) for guard in guards]
    return {"SEGUE_GUARDS": msgspec.json.encode(listed).decode()} if listed else {}


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def among(arguments: Sequence[str], wanted: frozenset[str]) -> str | None:
    """The first that is wanted, with or without a value. What follows two dashes is a prompt."""
    for argument in arguments:
        if argument == "--":
            break
        if (name := argument.partition("=")[0]) in wanted:
            return name
    return None


def option(name: str, value: object) -> tuple[str, ...]:
    """Nothing if there is no value."""
    return (f"{name}={value}",) if value else ()


def after_dashes(prompt: str | None) -> tuple[str, ...]:
    return ("--", prompt) if prompt else ()


def noted(_store: Store, pid: int, notes: Path) -> list[str]:
    return (files.read_small(notes / str(pid)) or b"").decode(errors="replace").split()


def nearest_is_trusted(answers: Mapping[str, object], folder: Path) -> bool:
    """From a `trustedFolders.json`, in which the nearest answer holds."""
    by_folder = {
        Path(path).parent if answer == "TRUST_PARENT" else Path(path): answer
        for path, answer in answers.items()
    }
    nearest = next((by_folder[above] for above in (folder, *folder.parents) if above in by_folder), None)
    return nearest in ("TRUST_FOLDER", "TRUST_PARENT")
