"""`connect` and `disconnect`."""

import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import click

from converters.errors import SegueError
from converters.support import paths, programs
from tray import words
from tray.cli import options
from tray.cli.output import can_ask, print_json, say, table, tell, warn
from tray.cli.working import working
from watcher.hooks import connections

if TYPE_CHECKING:
    from watcher.core import Core
    from watcher.hooks.connections import Connection

_agents = click.argument("agents", nargs=-1, metavar="[AGENT]...", shell_complete=options.complete_agent)
_STANDING = {"connected": "connected", "pending": "one step left", "disconnected": "not connected"}


@click.command()
@_agents
@click.option("--yes", "-y", is_flag=True, help="Ask nothing.")
@click.option("--dry-run", is_flag=True, help="Show how each agent stands, and change nothing.")
@click.option("--wait", is_flag=True, hidden=True)  # keeps the tray's window on screen
@options.as_json
def connect(agents: tuple[str, ...], *, yes: bool, dry_run: bool, wait: bool, as_json: bool) -> None:
    """Install a hook in each agent, so that it reports to Segue.

    With no AGENT, in every one that is installed. An agent's name stands for all of its accounts.
    """
    try:
        with working(read_only=dry_run) as core:
            found, failures = _connectable(core, agents), []
            if as_json:
                warn(_notices(found))
            else:
                _show(found)
            if not dry_run:
                wanted = _agreed(core, found) if can_ask() and not (yes or as_json) else found
                failures = _each(
                    lambda label: connections.connect(*core.catalog.account(label)),
                    [connection.label for connection in wanted],
                )
                done = {connection.label for connection in wanted}
                before, found = found, connections.available(core.catalog, agents)
                if not as_json:
                    _show_outcome(
                        core, before, [connection for connection in found if connection.label in done]
                    )
            if as_json:
                print_json([_as_json(connection) for connection in found])
            _fail(failures)
    except SegueError as error:
        if not wait:
            raise
        tell(str(error))
    if wait:
        click.pause()


@click.command()
@_agents
@options.as_json
def disconnect(agents: tuple[str, ...], *, as_json: bool) -> None:
    """Remove Segue's hook, and leave each file as it was.

    With no AGENT, from every one. Changes that you made to a file since are kept.
    """
    removals: list[connections.Removal] = []
    with working() as core:
        labels = [store.label for store in connections.chosen_stores(core.catalog, agents)]
        failures = _each(
            lambda label: removals.append(connections.disconnect(*core.catalog.account(label))), labels
        )
        if as_json:
            print_json([{"agent": r.label, "removed": r.removed, "notes": r.notes} for r in removals])
        else:
            for removal in removals:
                if removal.removed:
                    tell(" ".join([f"Disconnected {core.catalog.name(removal.label)}.", *removal.notes]))
            if not failures and not any(removal.removed for removal in removals):
                say("Nothing was connected.")
        _fail(failures)


def _connectable(core: "Core", names: tuple[str, ...]) -> "list[Connection]":
    found = connections.available(core.catalog, names)
    if not found:
        raise SegueError(
            "No agent that Segue can connect is installed here.",
            "The hooks do not run on Windows."
            if sys.platform == "win32"
            else "`segue doctor` shows what it finds.",
        )
    for connection in found:
        store = core.catalog.store(connection.label)
        if connection.state == "unsupported":
            raise SegueError(connection.todo, "Segue watches its sessions all the same.")
        if connection.state == "disconnected" and not store.root.exists():
            programs.command(store)  # which says what to do if it is not installed
    return found


def _notices(found: "list[Connection]") -> list[str]:
    return list(dict.fromkeys(c.notice for c in found if c.notice and c.state == "disconnected"))


def _show(found: "list[Connection]") -> None:
    if any(connection.state == "disconnected" for connection in found):
        tell(words.WHY_CONNECT)
        say()
    table(["AGENT", "STATE", "HOOK"], [[c.label, _STANDING[c.state], _short(c.place)] for c in found])
    for text in [*_notices(found), *dict.fromkeys(c.todo for c in found if c.todo)]:
        say()
        tell(text)


def _short(path: Path | None) -> str:
    home = paths.home(os.environ)
    return f"~/{path.relative_to(home)}" if path and path.is_relative_to(home) else str(path)


def _agreed(core: "Core", found: "list[Connection]") -> "list[Connection]":
    """One question for the agents that need only a file, and one for each that has a cost."""
    agreed = [connection for connection in found if connection.state != "disconnected"]
    groups: dict[str, list[Connection]] = {}
    for connection in sorted(found, key=lambda connection: bool(connection.notice)):
        if connection.state == "disconnected":
            groups.setdefault(connection.notice, []).append(connection)
    if groups:
        say()
    for notice, group in groups.items():
        if click.confirm(f"Connect {_names(core, group)}?", default=not notice):
            agreed += group
    return agreed


def _show_outcome(core: "Core", before: "list[Connection]", after: "list[Connection]") -> None:
    changed = [connection for connection in after if connection not in before]
    if connected := [connection for connection in changed if connection.state == "connected"]:
        say()
        tell(f"Connected {_names(core, connected)}. {words.AFTER_CONNECTING}")
    for connection in changed:
        if connection.todo:
            say()
            tell(f"One step is left for {core.catalog.name(connection.label)}. {connection.todo}")


def _names(core: "Core", connections: "list[Connection]") -> str:
    *others, last = (core.catalog.name(connection.label) for connection in connections)
    return f"{', '.join(others)} and {last}" if others else last


def _as_json(connection: "Connection") -> dict[str, str | None]:
    return {
        "agent": connection.label,
        "state": connection.state,
        "path": str(connection.place),
        "notice": connection.notice or None,
        "todo": connection.todo or None,
    }


def _each(action: Callable[[str], object], labels: list[str]) -> list[SegueError]:
    """One agent's trouble does not hold the others up."""
    failures = []
    for label in labels:
        try:
            action(label)
        except SegueError as error:
            failures.append(error)
    return failures


def _fail(failures: list[SegueError]) -> None:
    if failures:
        raise SegueError(" ".join(dict.fromkeys(map(str, failures))))
