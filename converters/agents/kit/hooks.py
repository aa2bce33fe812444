"""What Segue installs in an agent so that it reports on itself, and the parts that agents' hooks share."""

import json
import re
import shlex
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

from msgspec import Struct

from converters.agents.records import Ref

# What a hook reports. `loaded` is of a process; the others are of one session in it.
Event = Literal["loaded", "opened", "working", "asked", "failed", "idle", "closed"]

RECORDER = "record.sh"
ABOUT = "Tells Segue how each session stands. `segue disconnect` removes it."
MANIFEST = {"name": "segue", "version": "1.0.0", "description": ABOUT}
_RECORDER_PATH = re.compile(rf"/hooks/\w+-[0-9a-f]{{8}}/{re.escape(RECORDER)}")


class Insertion(Struct, frozen=True):
    """Segue's part of a file that is the person's. The functions take its text, which is empty if it is absent.

    They raise ValueError for text that they cannot change safely.
    """

    path: Path
    present: Callable[[str], bool]
    add: Callable[[str, Path], str]  # given the recorder too
    remove: Callable[[str], str]
    by_hand: str = ""  # what the person can do instead, where `add` fails
    after_change: str = ""  # what to know once the entry is taken out of a file that has changed since


class Hooks(Struct, frozen=True, kw_only=True):
    """One store's hook. Stores with the same `place` share it."""

    place: Path  # the file or folder that the agent loads it from
    # Files that are wholly Segue's, with their text, given the recorder's path.
    drop_ins: Callable[[Path], Mapping[Path, str]] = lambda _: {}
    entry: Insertion | None = None
    made_by_agent: tuple[Path, ...] = ()  # folders that it makes for the hook, which go too if empty
    notice: str = ""  # what the person must know before it is installed
    # What the person has still to do before the agent runs it; empty if nothing.
    pending: Callable[[], str] = lambda: ""
    # Whether a process with this command line serves only the sessions that it reported.
    # None where the agent's own files prove the owner, so that a report need not.
    stoppable: Callable[[Sequence[str]], bool] | None = None
    helper: str = ""  # a word on the command line of a process that runs no turn, and can outlive its own
    tells_approvals: bool = False  # its own files show an approval and its answer, and are believed first
    # Where nothing tells that an approval was given: a variable, and its value, in a session's commands.
    command_mark: Callable[[str], tuple[str, str]] | None = None
    # Where a closed terminal ends it before it can report: the tools whose approval shows at once.
    watched_approvals: tuple[str, ...] = ()
    session_ids: Callable[[Ref], Sequence[str]] = lambda ref: (ref.id,)  # all that a session is reported by


def is_segues(text: str) -> bool:
    """Whether a file or a command is one that Segue wrote, on this machine or another."""
    return ABOUT in text or _RECORDER_PATH.search(text) is not None


def command(recorder: Path, event: Event, only_if: str = "") -> str:
    """For any shell. With `exec`, the recorder's parent is the agent. `only_if` is a payload's `field:value`."""
    path = shlex.quote(str(recorder))
    return f"test -r {path} && exec /bin/sh {path} {f'{event} {only_if}'.strip()}; exit 0"


def handlers(commands: Mapping[str, str], timeout: int) -> dict[str, list[dict[str, Any]]]:
    """By the agent's name for each event, in the shape that Claude Code began and others took up."""
    return {
        name: [{"hooks": [{"type": "command", "command": line, "timeout": timeout}]}]
        for name, line in commands.items()
    }


def as_json(value: object) -> str:
    return json.dumps(value, indent=2, ensure_ascii=False) + "\n"


def source(package: str, name: str) -> str:
    from importlib.resources import files as package_files

    return package_files(package).joinpath(name).read_text(encoding="utf-8")


def recorder_script() -> str:
    return source("converters.agents.kit", "hooks_record.sh")


def javascript(recorder: Path, plugin: str) -> str:
    """A plug-in that runs inside its agent, after the `report` function that it calls."""
    head = f"// {ABOUT}\nconst RECORDER = {json.dumps(str(recorder))}\n"
    return f"{head}{source('converters.agents.kit', 'hooks_record.js')}\n{plugin}"


def runs(argv: Sequence[str], program: str, unless: Iterable[str] = ()) -> bool:
    """Whether a command line is an agent's own program, with none of the words that make it a server."""
    words = {word.partition("=")[0] for word in argv}
    names = [word for word in argv if not word.startswith("-")][:2]  # an interpreter may come first
    return any(program in name for name in names) and words.isdisjoint(unless)
