"""From the file's bytes to settings. A mistake is named by key and line, and no message quotes what may be a token."""

import re
from collections.abc import Sequence
from pathlib import Path

import msgspec

from converters.agents import BUILT_IN, RESERVED
from converters.errors import SegueError
from watcher.settings.shape import FORMAT, KEYS, AgentSettings, Settings, StoreSettings
from watcher.settings.text import PROMPT_PLACEHOLDER, decoded, line_of, nearest, takes_prompt, words


class SettingsWarning(SegueError):  # noqa: N818
    """The file is in force, but some of it may do nothing. The text has one line for each doubt."""


class _MistakeError(Exception):
    def __init__(self, key: list[str], problem: str) -> None:
        self.key, self.problem = key, problem


def parse(data: bytes, path: Path, *, look_on_disk: bool = False) -> tuple[Settings, SettingsWarning | None]:
    import tomllib

    from watcher.settings.review import SINGLE_QUOTES, Doubt, Review, strings

    text, guessed = decoded(data)

    def told(line: int, key: str, problem: str) -> str:
        place = f"{path}, line {line}" + (f", at `{key}`" if key else "")
        return f"{place}: {problem}" + ("" if problem.endswith("?") else ".")

    try:
        given = tomllib.loads(text)
        review = Review(given, look_on_disk=look_on_disk)
        for key, value in strings(given):
            # Misplaced, it would be shown as the name of an agent or a folder.
            if (
                "://" in value
                and key[-1] not in ("urls", "endpoint", "command", "terminal")
                and key[-1] in KEYS
            ):
                raise _MistakeError(list(key), "a URL does not belong here")
        doubts = [
            Doubt(key, "this is not UTF-8, and may have been misread. Save the file as UTF-8", value)
            for key, value in (strings(given) if guessed else ())
            if not value.isascii() and line_of(key, text, value) in guessed
        ]
        review.run()
        settings = _checked(given)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        place = re.search(r" \(at line (\d+).*", str(error))
        line = int(place[1]) if place else text.rstrip().count("\n") + 1
        written = text.split("\n")[line - 1]
        name = written.partition("=")[0].strip()
        problem = re.sub(r" (\(.*|(?<=key )['\"].*|(?<=character )['\"].*)", "", str(error))  # what it quotes
        if "\\" in written and re.search("hex|escape", problem, re.IGNORECASE):
            problem += f". {SINGLE_QUOTES}"
        elif re.search("[“”‘’]", written):
            problem += ". Use straight quotation marks"
        elif "\xa0" in written:
            problem += ". The line holds a no-break space, so type its spaces again"
        raise SegueError(told(line, name if name in KEYS else "", problem)) from None
    except _MistakeError as mistake:
        key = review.as_written(tuple(mistake.key))
        raise SegueError(told(line_of(key, text), _shown(key), mistake.problem)) from None
    found = {(line_of(d.key, text, d.value), _shown(d.key), d.problem) for d in doubts + review.doubts}
    return settings, SettingsWarning("\n".join(told(*doubt) for doubt in sorted(found))) if found else None


def _shown(key: Sequence[str]) -> str:
    """As far as it is made of settings, their misspellings, and the names of agents and stores."""
    for depth, name in enumerate(key):
        is_label = depth == 1 and key[0] in ("agents", "stores") and "/" not in name
        if not (is_label or nearest(name, KEYS)):
            return ".".join(key[:depth])
    return ".".join(key)


def _checked(given: dict[str, object]) -> Settings:
    if isinstance(version := given.get("version"), int) and version > FORMAT:
        raise _MistakeError(["version"], "these settings are for a newer Segue, so upgrade it")
    # Named tables are converted one by one, since msgspec does not say which of them was wrong.
    for table, shape in (("agents", AgentSettings), ("stores", StoreSettings)):
        named = given.get(table)
        for name, value in named.items() if isinstance(named, dict) else ():
            _convert(value, shape, [table, name])
    settings: Settings = _convert(given, Settings, [])
    for label in settings.stores:
        if not re.fullmatch(r"[\w-]+@[\w.-]+", label):
            raise _MistakeError(["stores", label], "name a store as agent@name, for example claude@work")
    _split(settings.terminal, ["terminal"])
    _check_endpoint(settings.export.endpoint)
    for name, agent in settings.agents.items():
        command = _split(agent.command, ["agents", name, "command"])
        if not re.fullmatch(r"[a-z0-9][a-z0-9_-]*", name):
            raise _MistakeError(["agents", name], "an agent's id is made of small letters, digits and dashes")
        seeds = takes_prompt(command)
        if name in RESERVED and seeds:
            raise _MistakeError(["agents", name, "command"], "give only the program: Segue adds the prompt")
        if name not in BUILT_IN and agent.name and not seeds:
            raise _MistakeError(
                ["agents", name, "command"], f"it needs {PROMPT_PLACEHOLDER} among its arguments"
            )
    return settings


def _check_endpoint(endpoint: str) -> None:
    if endpoint:
        from watcher.settings.export_endpoint import logs_url

        try:
            logs_url(endpoint)
        except SegueError as error:
            raise _MistakeError(["export", "endpoint"], str(error).removesuffix(".")) from None


def _split(command: str | tuple[str, ...], key: list[str]) -> tuple[str, ...]:
    try:
        return words(command)
    except ValueError:
        raise _MistakeError(key, "a quotation mark is never closed") from None


def _convert(value: object, shape: type, key: list[str]) -> Settings:
    try:
        converted: Settings = msgspec.convert(value, shape)
    except msgspec.ValidationError as error:
        problem, _, place = str(error).partition(" - at `$")
        key = [*key, *re.findall(r"\.(\w+)", place)]
        if unknown := re.search(r"unknown field `(.*)`", problem):
            raise _MistakeError([*key, unknown[1]], _no_such_setting(unknown[1], key)) from None
        if re.search(r"`(?:int|float|bool)\b.*got `str`", problem):
            problem += ". Write a number, true or false with no quotation marks"
        raise _MistakeError(
            key, re.sub("(?<=enum value) .*", "", problem).replace("Object", "The table")
        ) from None
    return converted


def _no_such_setting(name: str, table: list[str]) -> str:
    if table and name in Settings.__struct_fields__:
        return "there is no such setting in this table. Move the line above the first [table]"
    if name in KEYS:
        return "there is no such setting here. It belongs under another [table]"
    close = nearest(name, KEYS)
    return f"there is no such setting. Did you mean `{close}`?" if close else "there is no such setting"
