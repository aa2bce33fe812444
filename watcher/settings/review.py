"""Settings that are well formed, and would do nothing as written.

What can mean only one thing is put right. Anything else is kept as it is, with a doubt for the person.
"""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

from msgspec import Struct

from converters.agents import BUILT_IN, built_in
from converters.agents.contract import Agent
from converters.support.paths import is_windows
from watcher.settings.text import PROMPT_PLACEHOLDER, nearest, takes_prompt, words

Key = tuple[str, ...]
Table = dict[str, Any]

# The settings of each kind, where "*" stands for any name. A new setting of one of these kinds needs only its row.
AGENT_KEYS = (("prefer",), ("ignore", "agents"), ("auto", "to"))
PROJECT_KEYS = (("ignore", "projects"), ("auto", "projects"))
FOLDER_KEYS = (("stores", "*", "path"),)
COMMAND_KEYS = (("terminal",), ("agents", "*", "command"), ("notify", "command"))

_VARIABLE = re.compile(r"\$(?:env:)?([A-Za-z_]\w*)|\$\{(\w+)\}|%([A-Za-z_]\w+)%")
_ESCAPES = str.maketrans({"\t": r"\t", "\n": r"\n", "\r": r"\r", "\b": r"\b", "\f": r"\f"})
_WINDOWS_START = re.compile(r"[\"']?(?:[A-Za-z]:|~|%\w+%)[\\\t\n\r\b\f]")
SINGLE_QUOTES = "In double quotes a backslash starts an escape, so put a Windows path in single quotes"


class Doubt(Struct, frozen=True):
    key: Key
    problem: str
    value: str = ""  # as written, to find its line by


def places(table: Table, pattern: Key, above: Key = ()) -> Iterator[tuple[Table, Key]]:
    """Each setting that fits the pattern: the table that holds it, and its whole key."""
    for name in list(table):
        if pattern[0] in ("*", name):
            if len(pattern) == 1:
                yield table, (*above, name)
            elif isinstance(table[name], dict):
                yield from places(table[name], pattern[1:], (*above, name))


def strings(value: object, key: Key = ()) -> Iterator[tuple[Key, str]]:
    if isinstance(value, str):
        yield key, value
    elif isinstance(value, list):
        for item in value:
            yield from strings(item, key)
    elif isinstance(value, dict):
        for name, item in value.items():
            yield from strings(item, (*key, name))


def _is_text(value: object) -> bool:
    return isinstance(value, str) or (isinstance(value, list) and all(isinstance(v, str) for v in value))


class Review:
    """Changes the parsed file in place. A value of the wrong type is left for the check that follows."""

    def __init__(self, given: Table, *, look_on_disk: bool) -> None:
        self._given, self._look_on_disk = given, look_on_disk
        self._custom: list[str] = []
        self._renamed: dict[Key, str] = {}
        self.doubts: list[Doubt] = []

    def run(self) -> None:
        self._each(COMMAND_KEYS, self._command)
        self._each(FOLDER_KEYS, self._store_folder)
        self._each(PROJECT_KEYS, self._projects)
        self._agent_tables()
        self._store_tables()
        self._each(AGENT_KEYS, self._labels)

    def as_written(self, key: Key) -> Key:
        """The key of a table whose name was put right, as the file spells it."""
        return (key[0], self._renamed[key[:2]], *key[2:]) if key[:2] in self._renamed else key

    def _each(self, patterns: tuple[Key, ...], mend: Callable[[Key, Any], object]) -> None:
        for pattern in patterns:
            for table, key in places(self._given, pattern):
                if _is_text(table[key[-1]]):
                    table[key[-1]] = mend(key, table[key[-1]])

    def _doubt(self, key: Key, problem: str, value: str = "") -> None:
        self.doubts.append(Doubt(key, problem, value))

    @cached_property
    def _plugins(self) -> tuple[dict[str, Agent], dict[str, str]]:
        from converters.agents.plugins import discover

        return discover()

    def _agent(self, agent_id: str) -> Agent | None:
        return built_in(agent_id) if agent_id in BUILT_IN else self._plugins[0].get(agent_id)

    def _id(self, name: str) -> str | None:
        """From an id, or from an agent's name, in any case."""
        if name in BUILT_IN or name in self._custom or name in self._plugins[0]:
            return name
        known = {agent_id: self._agent(agent_id) for agent_id in (*BUILT_IN, *self._plugins[0])}
        names = [(agent_id, agent_id) for agent_id in (*known, *self._custom)]
        names += [(agent_id, agent.name) for agent_id, agent in known.items() if agent]
        names += [(custom, str(self._given["agents"][custom].get("name", custom))) for custom in self._custom]
        found = {agent_id for agent_id, spelling in names if _letters(spelling) == _letters(name)}
        return found.pop() if len(found) == 1 else None

    def _no_agent(self, name: str, otherwise: str = "") -> str:
        if fault := self._plugins[1].get(name):
            return f"the plug-in {name!r} is not in use, as {' '.join(fault.split())}"
        ids = [*BUILT_IN, *self._plugins[0], *self._custom]
        if close := nearest(name, ids):
            return f"no agent is called {name!r}. Did you mean {close!r}?"
        return f"no agent is called {name!r}. {otherwise or 'Choose from ' + ', '.join(ids)}"

    def _rename(self, table: Table, key: Key, name: str) -> None:
        if name != key[1] and name in table:
            self._doubt(key, f"another table is for {name!r} too, and that one is used. Merge the two")
            del table[key[1]]
        elif name != key[1]:
            table[name] = table.pop(key[1])
            self._renamed[key[0], name] = key[1]

    def _agent_tables(self) -> None:
        others = []
        for table, key in places(self._given, ("agents", "*")):
            name, given = key[1], table[key[1]]
            if not isinstance(given, dict) or not _is_text(command := given.get("command", "")):
                continue
            with suppress(ValueError):  # an open quotation mark, which the check names
                if takes_prompt(command):
                    self._rename(table, key, name.lower())
                    self._custom.append(name.lower())
                else:
                    others.append((table, key))
        for table, key in others:
            given = table[key[1]]
            if agent_id := self._id(key[1]):
                if agent_id in BUILT_IN and given.get("name") and given["name"] != built_in(agent_id).name:
                    self._doubt((*key, "name"), "only an agent that you add can be named. Remove the line")
                self._rename(table, key, agent_id)
            else:
                advice = f"To add it, give it a command with {PROMPT_PLACEHOLDER} among its arguments"
                self._doubt(key, self._no_agent(key[1], advice))

    def _store_tables(self) -> None:
        for table, key in places(self._given, ("stores", "*")):
            name, at, account = key[1].partition("@")
            if not at:
                continue
            if not (agent_id := self._id(name)):
                self._doubt(key, self._no_agent(name))
            elif not ((agent := self._agent(agent_id)) and agent.variables):
                self._doubt(
                    key, f"Segue knows of no way to give {agent_id!r} a second store. Remove the table"
                )
            else:
                self._rename(table, key, f"{agent_id}@{account.strip()}")

    def _labels(self, key: Key, value: str | list[str]) -> list[str]:
        items = [value] if isinstance(value, str) else value
        return [self._label(key, part.strip()) for item in items for part in item.split(",") if part.strip()]

    def _label(self, key: Key, label: str) -> str:
        name, at, account = label.partition("@")
        if not (agent_id := self._id(name)):
            self._doubt(key, self._no_agent(name), label)
            return label
        if not at:
            return agent_id
        label_by_id = f"{agent_id}@{account}"
        known = [store[1] for _, store in places(self._given, ("stores", "*"))]
        if label_by_id not in known and (agent := self._agent(agent_id)):
            with suppress(Exception):  # an agent's own trouble, which `doctor` reports
                known += [store.label for store in agent.stores(os.environ)]  # its profiles
        if label_by_id in known:
            return label_by_id
        same = [store for store in known if store.casefold() == label_by_id.casefold()]
        if len(same) == 1:
            return same[0]
        close = nearest(label_by_id, (store for store in known if "@" in store))
        advice = f"Did you mean {close!r}?" if close else f'Add it as [stores."{label_by_id}"]'
        self._doubt(key, f"no store is called {label!r}. {advice}", label)
        return label_by_id

    def _path(self, key: Key, written: str) -> tuple[str, bool]:
        """With its variables filled in and its backslashes put back, and whether it is free of doubt."""
        path, doubts = _with_backslashes(written), len(self.doubts)
        if path != path.translate(_ESCAPES):
            self._doubt(key, f"it holds a control character. {SINGLE_QUOTES}")
        elif _VARIABLE.search(path) and not os.path.lexists(os.path.expanduser(path)):  # noqa: PTH111
            if unset := [found[0] for found in _VARIABLE.finditer(path) if not _value(found)]:
                name = "a variable in it" if key[-1] in ("command", "terminal") else unset[0]
                self._doubt(key, f"{name} is not set where Segue runs. Write the path in full", written)
            path = _VARIABLE.sub(lambda found: _value(found) or found[0], path)
        if re.match(r"~\w", path):
            path = os.path.expanduser(path)  # noqa: PTH111 (it leaves an unknown user's name alone)
        return path, doubts == len(self.doubts)

    def _folder(self, key: Key, written: str, *, relative: bool) -> str:
        path, sound = self._path(key, written)
        if not sound:
            return path
        if is_windows(path) and os.name != "nt":
            self._doubt(
                key, f"{path} is a Windows path, and this is not Windows. Give the path here", written
            )
        elif not (relative or Path(path).is_absolute() or path[:2] in ("~", "~/", "~\\")):
            self._doubt(key, f"{path!r} is not a full path. Start it from the root, or with ~/", written)
        elif "*" in path:
            self._doubt(
                key, f"{path!r} is read as a folder's name, not as a pattern. Name each folder", written
            )
        elif self._look_on_disk and not (Path.home() / os.path.expanduser(path)).is_dir():  # noqa: PTH111
            self._doubt(key, f"there is no folder {path!r}. Check its spelling", written)
        return path

    def _store_folder(self, key: Key, value: str | list[str]) -> str | list[str]:
        return self._folder(key, value, relative=True) if isinstance(value, str) else value

    def _projects(self, key: Key, value: str | list[str]) -> list[str]:
        items = [value] if isinstance(value, str) else value
        # A project includes the folders below it already.
        return [self._folder(key, re.sub(r"(?<=.)[/\\]\*+$", "", item), relative=False) for item in items]

    def _command(self, key: Key, value: str | list[str]) -> str | list[str]:
        """Variables are filled in only in the program: its arguments may be meant for a shell.

        No doubt quotes a command, since any word of it could hold a token.
        """
        value = _with_backslashes(value) if isinstance(value, str) else list(map(_with_backslashes, value))
        try:
            given = words(value)
        except ValueError:
            return value
        if not given:
            return value
        program, sound = self._path(key, given[0])
        if sound and self._look_on_disk and key != ("terminal",):  # `doctor` looks for the terminal
            from converters.support.programs import which

            if not which(os.path.expanduser(program), os.environ):  # noqa: PTH111
                advice = "Give its full path, in quotes if it holds a space"
                if " " in program:
                    advice = "In a list, each argument is an item of its own"
                self._doubt(key, f"its program was not found. {advice}")
        return value if program == given[0] else [program, *given[1:]]


def _letters(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold())


def _with_backslashes(path: str) -> str:
    r"""TOML reads "D:\temp\new" as holding a tab and a line break, which no Windows path can."""
    return path.translate(_ESCAPES) if _WINDOWS_START.match(path) else path


def _value(variable: re.Match[str]) -> str | None:
    name = variable[1] or variable[2] or variable[3]
    return str(Path.home()) if name.upper() in ("HOME", "USERPROFILE") else os.environ.get(name)
