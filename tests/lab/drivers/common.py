"""What a driver is, and what drivers share."""

import json
import os
import sqlite3
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from msgspec import Struct

from ..script import Call, Heard, Step

INSTALLED = Path(os.environ.get("SEGUE_LAB") or Path.home() / ".cache/segue-lab")
NPM = INSTALLED / "node_modules/.bin"
MODEL = "lab-model"
TITLE = "Lab session"
EMAIL = "lab@example.invalid"
YEAR = 365 * 86400  # seconds for which a made-up token holds


class Setup(Struct, frozen=True):
    home: Path
    project: Path
    runtime: Path
    url: str
    model: str  # empty for the driver's usual one
    with_key: bool  # not signed in, where the driver can sign in
    authority: Callable[[], Path]  # turns HTTPS on, and gives the certificate that proves it


def title_when_toolless(heard):
    return None if heard.tools else Step(text=TITLE)


class Driver(Struct, frozen=True):
    program: Path
    # Writes the configuration, first-run answers included, and returns the variables that the agent needs.
    configure: Callable[[Setup], dict[str, str]]
    # Headless commands that ask nothing: for a prompt, and for a session id and a prompt.
    start: Callable[[str], list[str]]
    resume: Callable[[str, str], list[str]]
    # The interactive command, the word that precedes a session id, and text that shows once it takes input.
    interactive: list[str]
    resume_word: str
    ready: str
    # The agent's own form of shell(command), read(path), write(path, content) and edit(path, old, new).
    native: Callable[[Setup, Call], Call]
    sessions: Callable[[Path], list[str]]
    # The answer to a request outside the conversation, as for a title.
    side_reply: Callable[[Heard], Step | None] = title_when_toolless
    interpreter: Path | None = None  # that the program looks for on PATH, if it is not Node
    slow: bool = False  # to start, so that its longer tests are left to --full
    needs_a_person: bool = False  # it cannot be given a prompt for a stored session, except by typing


def write(file, text):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text, encoding="utf-8")


def write_json(file, value):
    write(file, json.dumps(value))


def renamed(call, tools, arguments):
    if call.name not in tools:
        return call
    return Call(tools[call.name], {arguments.get(name, name): value for name, value in call.args.items()})


def column(database, query):
    if not database.exists():
        return []
    with closing(sqlite3.connect(f"{database.as_uri()}?mode=ro", uri=True)) as db:
        return [value for (value,) in db.execute(query)]
