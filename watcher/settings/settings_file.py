"""The settings in force, and changing their file. While it has a mistake, the last good ones stay."""

import os
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec.structs import asdict, replace

from converters.errors import SegueError
from converters.support import files
from watcher.home import locks, paths, wakeup
from watcher.settings import choices
from watcher.settings.parsing import SettingsWarning, parse
from watcher.settings.shape import (
    Auto,
    Ignore,
    Notify,
    Settings,
    Suspended,
)
from watcher.settings.text import (
    decoded,
    with_values,
)

_LAST_GOOD = (
    "Until that is mended, the last good settings stay in force, and the autopilot, notify and export wait."
)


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


def saved_at(now: float) -> float:
    """From when what the file newly asks for counts, however late a watcher reads it."""
    saved = files.fingerprint(paths.settings_file())
    return min(saved[1], now) if saved else now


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
        checkpoints=good.checkpoints or now.checkpoints,
        notify=Notify(),
    )
    return _with_choices(Suspended(**asdict(stricter)), [choices.AUTO_OFF, *ignores(now)])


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
    return Path(__file__).with_name("template.toml").read_text(encoding="utf-8")


def ensure_file() -> Path:
    """The settings file, made with every setting commented out if there is none. What was ignored stays so."""
    path = paths.settings_file()
    if not os.path.lexists(path) or files.read_small(path) == b"":
        for choice in ignores(load(remember=False)[0]):
            choices.hold(choice)
        files.rewrite(path, lambda text: text or _template())
    return path
