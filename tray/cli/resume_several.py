"""`resume` with several sessions, or `--all`. Each is reported by itself, and one failure stops no other."""

import sys
from contextlib import nullcontext
from typing import Any

import click
from msgspec.structs import replace

from converters.errors import SegueError
from converters.text import printable
from tray import words
from tray.cli.output import print_json, progress, say, tell, warn, wrapped
from tray.cli.working import find, working
from tray.launchers import NotStartedError, command_line
from tray.next_terminal import NextTerminal
from tray.words import verdicts
from tray.words.failures import explain
from watcher.core import Core
from watcher.handoff import steps
from watcher.handoff.steps import Order, Placement, Plan
from watcher.sessions.state import Status


def resume_several(names: tuple[str, ...], order: Order, *, as_json: bool) -> None:
    """With no names, all that the latest limit stopped."""
    if order.cwd:
        raise click.UsageError("--cwd goes with one session.")
    results = []
    with working(read_only=order.dry_run) as core:
        if not names:
            names, order = _stopped_by_latest_limit(core), replace(order, stop_idle=True)
        for name in dict.fromkeys(names):
            try:
                results.append(_resume(core, find(core, name), order, as_json=as_json))
            except Exception as error:
                results.append({"source": name, "error": explain(error)})
                message = printable(f"Error: {name}: {explain(error)}")
                click.echo(wrapped(message) if sys.stderr.isatty() else message, err=True)
    if as_json:
        print_json(results)
    sys.exit(any(result["error"] for result in results))


def _stopped_by_latest_limit(core: Core) -> tuple[str, ...]:
    groups = core.stopped_by_limits()
    if not groups:
        raise SegueError("No session is waiting on a usage limit.", "`segue list` shows how each stands.")
    if others := sum(map(len, groups[1:])):
        core.warn(
            f"An earlier limit stopped {words.counted(others, 'session')} more. Run this again to resume those."
        )
    return tuple(status.key for status in groups[0])


def _resume(core: Core, source: Status, order: Order, *, as_json: bool) -> dict[str, Any]:
    source = core.latest(source) if order.latest else source
    terminal = NextTerminal(core, source, from_shell=True)
    if order.launch and terminal.takes_over and not order.worktree:
        order = replace(order, stop_idle=True)
    with progress("Handing off"), terminal.held() if order.launch and not order.dry_run else nullcontext():
        outcome = core.plan(source, order) if order.dry_run else core.hand_off(source, order)
        if not isinstance(outcome, Plan | Placement):
            raise verdicts.as_error(outcome, core.catalog)
        warnings = [verdicts.warning_with_options(caution, core.catalog) for caution in outcome.cautions]
        if isinstance(outcome, Placement) and order.launch:
            try:
                core.start(outcome.command, terminal)
            except NotStartedError as error:
                warnings.append(str(error))
    if isinstance(outcome, Placement):
        warnings += [verdicts.warning(caution, core.catalog) for caution in core.register(outcome)]
    if not as_json:
        _describe(core, source, outcome, terminal.started_in, launch=order.launch)
    warn(warnings)
    return steps.as_json(outcome, warnings) | {"error": None}


def _describe(
    core: Core, source: Status, outcome: Plan | Placement, started_in: str, *, launch: bool
) -> None:
    subject = f"“{words.title(source, 40)}” ({words.project(source)})"
    name = core.catalog.name(outcome.handoff.target.label)
    if isinstance(outcome, Plan):
        tell(f"{subject} would go to {name}.")
        return
    tell(f"Handed to {name}: {subject}" + (f", in {started_in}." if started_in else "."))
    for loss in outcome.handoff.losses:
        tell(loss.message, lead="  · ")
    if not launch:
        say(f"  {command_line(outcome.command)}")
