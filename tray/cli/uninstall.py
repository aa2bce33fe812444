"""`uninstall`."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

import click
import msgspec
from msgspec import Struct

from converters.errors import SegueError
from converters.support import files
from tray.cli import options
from tray.cli.output import print_json, say, tell, warn
from tray.cli.working import working
from watcher.home import paths

if TYPE_CHECKING:
    from watcher.core import Core


class _Outcome(Struct):
    removed: list[str] = []
    notes: list[str] = []
    kept: list[str] = []


@click.command()
@options.as_json
def uninstall(*, as_json: bool) -> None:
    """Remove what Segue installed, and leave every session.

    That is its start at login, its desktop entry and its hooks. Its settings and records stay.
    """
    outcome, failures = _Outcome(), []
    with working() as core:
        steps: list[Callable[[_Outcome], None]] = [_remove_login_start, _remove_desktop_entry]
        steps += [partial(_remove_hook, core, store.label) for store in core.catalog.stores()]
        for step in steps:
            try:
                step(outcome)
            except SegueError as error:  # one trouble does not hold the rest up
                failures.append(str(error))
    if not failures and files.entries(paths.hooks_folder()):
        outcome.notes.append(
            "A hook is left in a store that neither the settings nor this shell's variables name now. "
            "Name that store again, then repeat this."
        )
    _note_running_watcher(outcome)
    outcome.kept = [str(folder) for folder in paths.own_folders() if folder.exists()]
    if as_json:
        print_json(msgspec.to_builtins(outcome))
    else:
        _show(outcome, complete=not failures)
    if failures:
        raise SegueError(" ".join(dict.fromkeys(failures)))


def _remove_login_start(outcome: _Outcome) -> None:
    from tray.desktop import autostart

    before, after = autostart.status(), autostart.disable()
    if before.kind and not after.kind:
        outcome.removed.append("the start at login")
    if after.problem:
        outcome.notes.append(after.problem)


def _remove_desktop_entry(outcome: _Outcome) -> None:
    from tray.desktop import desktop_entry

    if desktop_entry.remove():
        outcome.removed.append("the desktop entry")


def _remove_hook(core: "Core", label: str, outcome: _Outcome) -> None:
    from watcher.hooks import connections

    removal = connections.disconnect(*core.catalog.account(label))
    if removal.removed:
        outcome.removed.append(f"the hook in {core.catalog.name(label)}")
    outcome.notes += removal.notes


def _note_running_watcher(outcome: _Outcome) -> None:
    from watcher.daemon import heartbeat

    if running := heartbeat.of_live_watcher():
        outcome.notes.append(f"Segue is still running, as process {running.pid}. Quit it.")


def _show(outcome: _Outcome, *, complete: bool) -> None:
    for thing in outcome.removed:
        say(f"Removed {thing}.")
    if complete and not outcome.removed:
        say("There was nothing to remove.")
    warn(outcome.notes)
    if not complete:
        return
    say()
    tell(
        "Every session stays in its agent's store. "
        "To remove the program, use the tool that installed it, as in `pipx uninstall segue`."
    )
    if outcome.kept:
        say()
        tell("Segue's settings, records, checkpoints and saved patches stay too. Delete them if you wish:")
        for folder in outcome.kept:
            say(f"  {folder}")
