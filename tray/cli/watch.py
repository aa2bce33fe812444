"""`watch`, and `segue` by itself."""

import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import click

from converters.errors import SegueError
from converters.text import printable
from tray import listeners, words
from tray.cli import options
from tray.cli.output import print_json, say, tell, warn
from tray.desktop.upgrade import Upgrade
from tray.words import events
from watcher.core import Core
from watcher.daemon.listener import Listener, View
from watcher.daemon.service import Service
from watcher.handoff.lineage import Lineage
from watcher.home import locks, logs
from watcher.home.journal import Entry
from watcher.hooks import connections
from watcher.sessions.state import Status
from watcher.settings import settings_file
from watcher.settings.catalog import Catalog

if TYPE_CHECKING:
    from watcher.tasks.engine import Told
from watcher.settings.export_endpoint import TOKEN_VARIABLE

_OWN_VARIABLES = ("XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME", "XDG_CACHE_HOME")


class _Lines(Listener):
    _trouble = ""

    def ready(self) -> None:
        say("Watching. Press Ctrl-C to stop.")

    def changed(self, status: Status, lineage: Lineage) -> None:
        now = time.time()
        told = ", ".join(filter(None, [words.cause(status), words.reset(status, now)]))
        key = " ".join(status.key.split())
        tell(f"{words.project(status)}  {key}  {told}", lead=f"{words.clock(now, now)}  ")

    def happened(self, entries: Sequence[Entry], view: View) -> None:
        for entry in entries:
            if entry.kind == "interrupted":  # that is a change of state, and has its line
                continue
            lead, text = f"{words.clock(entry.at, view.now)}  ", events.sentence(entry, view.catalog)
            if (
                entry.kind == "countdown"
            ):  # on a terminal, the command has a line of its own to be copied from
                gap = "\n" + " " * len(lead) if sys.stdout.isatty() else " "
                text += f" To cancel:{gap}segue dismiss {entry.session}"
            tell(text, lead=lead)

    def problem(self, error: SegueError | None) -> None:
        warn([str(error)] if error else [])

    def review(self, view: View) -> None:
        before, self._trouble = self._trouble, str(view.trouble or "")
        if self._trouble and self._trouble != before:
            warn([f"{self._trouble} Segue goes on watching, from memory."])


class _JsonLines(_Lines):
    def ready(self) -> None:
        print_json({"event": "ready"})

    def indexed(self) -> None:
        print_json({"event": "indexed"})

    def changed(self, status: Status, lineage: Lineage) -> None:
        session = status.as_json(lineage.handed_to(status.key), lineage.handed_from(status.key))
        print_json({"event": "state", "session": session})

    def happened(self, entries: Sequence[Entry], view: View) -> None:
        for entry in entries:
            print_json(entry.as_json(events.sentence(entry, view.catalog), with_title=True))


@click.command()
@options.as_json
def watch(*, as_json: bool) -> None:
    """Watch without an icon, and print each change."""
    upgrade = Upgrade()
    if "INVOCATION_ID" in os.environ and not os.environ.get("TERM"):  # started by systemd
        _take_login_variables()
    _watch(_JsonLines() if as_json else _Lines(), upgrade)
    upgrade.restart()


def _watch(listener: _Lines, upgrade: Upgrade) -> None:
    logs.start()
    env = dict(os.environ)
    others = listeners.standard(env, listener.happened, _tell_of_turn_end, lambda problem: warn([problem]))
    service = Service(env, listener, *others)
    stop_on_signals(upgrade.call_off, service.stop)
    service.run(until=upgrade.has_begun)


def _tell_of_turn_end(outcome: "Told", catalog: Catalog) -> None:
    """One that was asked for in the tray, which has quit since."""
    from tray.words import turn_ends

    click.echo(printable(". ".join(turn_ends.told(outcome, catalog))), err=True)


def stop_on_signals(*steps: Callable[[], None]) -> None:
    def stop() -> None:
        for step in steps:
            step()

    for number in (signal.SIGINT, signal.SIGTERM):
        # On another thread, since the interrupted one may hold a lock that `stop` needs.
        signal.signal(number, lambda *_: threading.Thread(target=stop).start())


def _take_login_variables() -> None:
    """Started at login, Segue lacks what the shell sets, and would look where the agents do not."""
    from tray.desktop.environment import login_environment

    catalog = Catalog(os.environ, settings_file.load(remember=False)[0])
    names = [name for agent_id in catalog.ids for name in catalog.agent(agent_id).variables]
    os.environ.update(login_environment([*names, *_OWN_VARIABLES, TOKEN_VARIABLE]))


def _offer_hooks() -> None:
    with Core(dict(os.environ), read_only=True) as core:
        if {found.state for found in connections.available(core.catalog)} == {"disconnected"}:
            click.echo("To see when an agent awaits your approval, run `segue connect`.", err=True)


def run_in_tray() -> None:
    from tray.desktop.environment import has_desktop

    upgrade = Upgrade()
    if has_desktop():
        _take_login_variables()
    try:
        only_instance = locks.exclusively("instance", 0)
    except locks.BusyError:
        return
    with only_instance:
        if has_desktop():
            from tray.ui.app import App

            logs.start()
            app = App(dict(os.environ), upgrade=upgrade)
            stop_on_signals(app.quit)
            app.run()
        else:
            click.echo("There is no desktop here, so Segue runs as `segue watch`, without an icon.", err=True)
            _offer_hooks()
            _watch(_Lines(), upgrade)
    upgrade.restart()
