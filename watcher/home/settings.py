"""The settings file. A mistake in it is named by key and line, and the last good settings stay in force.

No message quotes a line, a URL or a command, since these hold tokens.
A new setting that names agents, folders or a command also gets a row in settings_review.py.
"""

import os
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Annotated, ClassVar, Literal

import msgspec
from msgspec import Meta, Struct, field
from msgspec.structs import asdict, replace

from converters.agents import BUILT_IN, RESERVED
from converters.errors import SegueError
from converters.support import files
from watcher.home import choices, locks, paths, wakeup
from watcher.home.settings_text import PROMPT_PLACEHOLDER as PROMPT_PLACEHOLDER
from watcher.home.settings_text import decoded, line_of, nearest, takes_prompt, with_values
from watcher.home.settings_text import words as words

FORMAT = 1
_LAST_GOOD = (
    "Until that is mended, the last good settings stay in force, and the autopilot, notify and export wait."
)

Budget = Annotated[int, Meta(ge=500)]


class _Table(Struct, frozen=True, forbid_unknown_fields=True):
    pass


class AgentSettings(_Table, frozen=True):
    name: str = ""
    command: str | tuple[str, ...] = ()
    budget: Budget | None = None


class StoreSettings(_Table, frozen=True):
    path: Annotated[str, Meta(min_length=1)]


class Notifications(_Table, frozen=True):
    headless: bool = False
    stall_minutes: Annotated[float, Meta(gt=0)] = 10
    waiting_minutes: Annotated[float, Meta(ge=0)] = 2


class Ignore(_Table, frozen=True):
    projects: tuple[str, ...] = ()
    agents: tuple[str, ...] = ()


class Export(_Table, frozen=True):
    endpoint: str = ""


class Auto(_Table, frozen=True):
    enabled: bool = True
    to: tuple[str, ...] = ()
    at_reset: bool = False
    reasons: tuple[
        Literal["usage-limit", "overloaded", "api-error", "auth", "context-overflow", "killed"], ...
    ] = ("usage-limit",)
    projects: tuple[str, ...] = ()
    wait_minutes: Annotated[float, Meta(ge=0, le=1e6)] = 10
    grace_seconds: Annotated[float, Meta(ge=0, le=1e6)] = 10
    allow: Literal["own", "read", "edit", "all"] = "own"
    max_handoffs: Annotated[int, Meta(ge=0)] = 6


class Notify(_Table, frozen=True):
    command: str | tuple[str, ...] = ()
    urls: tuple[str, ...] = ()
    titles: bool = False


class Settings(_Table, frozen=True):
    suspended: ClassVar[bool] = False
    version: Annotated[int, Meta(ge=1, le=FORMAT)] = FORMAT
    prefer: tuple[str, ...] = ()
    terminal: str | tuple[str, ...] = ()
    first_prompt: bool = True
    mask_secrets: bool = True
    carry_instructions: bool = True
    with_mcp: bool = False
    budget: Budget | None = None
    notifications: Notifications = Notifications()
    ignore: Ignore = Ignore()
    agents: dict[str, AgentSettings] = field(default_factory=dict)
    stores: dict[str, StoreSettings] = field(default_factory=dict)
    export: Export = Export()
    auto: Auto = Auto()
    notify: Notify = Notify()


class _Suspended(Settings, frozen=True):
    """In force while the file cannot be used. It may have switched anything off, so nothing acts by itself."""

    suspended: ClassVar[bool] = True


_KEYS = {key for shape in _Table.__subclasses__() for key in shape.__struct_fields__}


class SettingsWarning(SegueError):  # noqa: N818
    """The file is in force, but some of it may do nothing. The text has one line for each doubt."""


class _MistakeError(Exception):
    def __init__(self, key: list[str], problem: str) -> None:
        self.key, self.problem = key, problem


def parse(data: bytes, path: Path, *, look_on_disk: bool = False) -> tuple[Settings, SettingsWarning | None]:
    import tomllib

    from watcher.home.settings_review import SINGLE_QUOTES, Doubt, Review, strings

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
                and key[-1] in _KEYS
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
        raise SegueError(told(line, name if name in _KEYS else "", problem)) from None
    except _MistakeError as mistake:
        key = review.as_written(tuple(mistake.key))
        raise SegueError(told(line_of(key, text), _shown(key), mistake.problem)) from None
    found = {(line_of(d.key, text, d.value), _shown(d.key), d.problem) for d in doubts + review.doubts}
    return settings, SettingsWarning("\n".join(told(*doubt) for doubt in sorted(found))) if found else None


def _shown(key: Sequence[str]) -> str:
    """As far as it is made of settings, their misspellings, and the names of agents and stores."""
    for depth, name in enumerate(key):
        is_label = depth == 1 and key[0] in ("agents", "stores") and "/" not in name
        if not (is_label or nearest(name, _KEYS)):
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
        from watcher.home.export_endpoint import logs_url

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
    if name in _KEYS:
        return "there is no such setting here. It belongs under another [table]"
    close = nearest(name, _KEYS)
    return f"there is no such setting. Did you mean `{close}`?" if close else "there is no such setting"


def load(*, remember: bool = True, look_on_disk: bool = False) -> tuple[Settings, SegueError | None]:
    """The settings in force, and what is wrong with the file. Without `remember`, nothing is written.

    `look_on_disk` also checks that the folders and programs exist, which can block on a dead mount.
    """
    if (waiting := choices.waiting()) and remember:
        with suppress(SegueError):
            _settle()
        waiting = choices.waiting()
    data = None
    try:
        data = files.read_whole(paths.settings_file())
        loaded, problem = _parse_in_force(data, look_on_disk=look_on_disk)
    except SegueError as error:
        return _with_choices(_suspended(data or b""), waiting), SegueError(f"{error} {_LAST_GOOD}")
    if remember and data:
        with suppress(SegueError):
            _remember(data)
    return _with_choices(loaded, waiting), problem


def revision() -> object:
    """Changes whenever what `load` answers may have."""
    path = paths.settings_file()
    return files.fingerprint(path), os.access(path, os.R_OK), choices.waiting_files()


def _last_good_file() -> Path:
    return paths.state_folder() / "last-good-settings.toml"


def _remember(data: bytes) -> None:
    if data != files.read_small(_last_good_file()):
        files.publish(_last_good_file(), [data], overwrite=True)


def _parse_in_force(
    data: bytes | None, *, look_on_disk: bool = False
) -> tuple[Settings, SettingsWarning | None]:
    """Editors and dotfile managers take a file away, or empty it, for a moment. That resets nothing."""
    path = paths.settings_file()
    if data:
        return parse(data, path, look_on_disk=look_on_disk)
    if files.read_small(_last_good_file()) or (data is None and path.is_symlink()):
        raise SegueError(
            f"{path} is missing or empty.", "Put it back, or run `segue settings` to start afresh."
        )
    return Settings(), None


def _suspended(broken: bytes) -> Settings:
    """The last good copy may be stale, so what can still be read of the file may only make it stricter."""
    path, good, now, kept = paths.settings_file(), Settings(), Settings(), ""
    with suppress(SegueError):
        good = parse(files.read_small(_last_good_file()) or b"", path)[0]
    for statement in re.split(r"(?m)^(?=[ \t]*(?:\[|[\w.]+[ \t]*=))", decoded(broken)[0]):
        with suppress(SegueError):
            now = parse((kept + statement).encode(), path)[0]
            kept += statement
    stricter = replace(
        good,
        first_prompt=good.first_prompt and now.first_prompt,
        carry_instructions=good.carry_instructions and now.carry_instructions,
        with_mcp=good.with_mcp and now.with_mcp,
        mask_secrets=good.mask_secrets or now.mask_secrets,
        notify=Notify(),
    )
    return _with_choices(_Suspended(**asdict(stricter)), [choices.AUTO_OFF, *ignores(now)])


def ignores(settings: Settings) -> list[str]:
    """As choices."""
    projects, agents = settings.ignore.projects, settings.ignore.agents
    return [*(choices.PROJECT + path for path in projects), *(choices.AGENT + label for label in agents)]


def _with_choices(settings: Settings, made: Sequence[str], withdrawn: Sequence[str] = ()) -> Settings:
    known = ignores(settings)
    kept = [choice for choice in (*known, *(c for c in made if c not in known)) if choice not in withdrawn]
    projects, agents = (
        tuple(choice.removeprefix(kind) for choice in kept if choice.startswith(kind))
        for kind in (choices.PROJECT, choices.AGENT)
    )
    auto = replace(settings.auto, enabled=False) if choices.AUTO_OFF in kept else settings.auto
    return replace(settings, ignore=Ignore(projects, agents), auto=auto)


def choose(choice: str) -> None:
    """It is in force from now on, whether or not the file can take it."""
    try:
        _settle(choice)
    except SegueError:
        choices.hold(choice)
    wakeup.poke()


def withdraw(withdrawn: Sequence[str], auto: Callable[[Auto], Auto] = lambda order: order) -> None:
    """Take choices back, and change the order along with that. If it fails, they all stay in force."""
    with locks.exclusively("settings"):
        _edit(lambda old: _with_choices(replace(old, auto=auto(old.auto)), (), withdrawn))
        choices.release(withdrawn)
    load()
    wakeup.poke()


def _settle(*made: str) -> None:
    """Move the waiting choices into the file, and into its last good copy."""
    with locks.exclusively("settings", seconds=5):
        waiting = choices.waiting()
        for choice in waiting:  # out of the records, even if the file is read-only
            with suppress(SegueError):
                choices.hold(choice)
        _edit(lambda old: _with_choices(old, sorted({*waiting, *made})))
        _remember(files.read_whole(paths.settings_file()) or b"")
        choices.release(waiting)


def _edit(change: Callable[[Settings], Settings]) -> None:
    path = paths.settings_file()

    def edited(text: str | None) -> str | None:
        before = _parse_in_force(text.encode(errors="surrogateescape") if text else None)[0]
        if (after := change(before)) == before:
            return text
        with suppress(Exception):  # tomlkit has errors of many kinds, and they quote the file
            new = with_values(text or _template(), msgspec.to_builtins(before), msgspec.to_builtins(after))
            if parse(new.encode(errors="surrogateescape"), path)[0] == after:
                return new
        raise SegueError(f"Segue cannot safely change {path}.", "Change it yourself.")

    files.rewrite(path, edited)


def _template() -> str:
    return Path(__file__).with_suffix(".toml").read_text(encoding="utf-8")


def ensure_file() -> Path:
    """The settings file, made with every setting commented out if there is none. What was ignored stays so."""
    path = paths.settings_file()
    if not os.path.lexists(path) or files.read_small(path) == b"":
        for choice in ignores(load(remember=False)[0]):
            choices.hold(choice)
        files.rewrite(path, lambda text: text or _template())
    return path
