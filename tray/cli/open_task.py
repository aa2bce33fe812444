"""`open`."""

import os
import subprocess
import sys

import click

from tray import launchers, opening
from tray.cli import options
from tray.cli.output import can_ask, say
from tray.cli.working import find, working
from tray.desktop.tmux import Pane
from tray.next_terminal import NextTerminal
from tray.words import verdicts
from watcher.handoff.carry import Carried, reopen


@click.command("open")
@options.session
def open_task(session: str) -> None:
    """Go to a task's tmux pane, or open its newest session again.

    The agent is told nothing, and waits for you.
    """
    with working() as core:
        status = opening.newest(core, find(core, session))
        if pane := opening.live_pane(core, status):
            _go_to(pane)
            return
        elsewhere = None if can_ask() else NextTerminal(core, None, from_shell=True)
        carried = reopen(core, status, opening.TERMS, elsewhere or launchers.ThisTerminal())
        if not isinstance(carried, Carried):
            raise verdicts.as_error(carried, core.catalog)
        if carried.not_started:
            raise carried.not_started
        if elsewhere:
            say(f"It is open in {elsewhere.started_in}.")


def _go_to(pane: Pane) -> None:
    pane.select()
    if not can_ask() or (
        os.environ.get("TMUX") and pane.server.ask("switch-client", "-t", pane.id) is not None
    ):
        say(f"It is in tmux pane {pane.id}, which is now selected.")
    else:
        env = {name: value for name, value in os.environ.items() if name != "TMUX"}
        sys.exit(subprocess.call(pane.attaching, env=env))
