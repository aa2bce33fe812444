"""`resume` with several sessions, or `--all`. Each is reported by itself, and one failure stops no other."""

import sys
import time
from typing import Any

import click

from converters.errors import SegueError
from converters.text import printable
from tray import words
from tray.cli.output import print_json, progress, say, tell, warn, wrapped
from tray.cli.working import find, working
from tray.launchers import command_line
from tray.next_terminal import NextTerminal
from tray.words import verdicts
from tray.words.failures import explain
from watcher.core import Core
from watcher.handoff import chain, steps
from watcher.handoff.carry import Carried, hand_off
from watcher.handoff.plan import plan
from watcher.handoff.steps import Placement, Plan, Terms
from watcher.handoff.together import stopped_by_limits
from watcher.sessions.state import Status


def resume_several(names: tuple[str, ...], terms: Terms, *, as_json: bool) -> None:
    """With no names, all that the latest limit stopped."""
    if terms.cwd:
        raise click.UsageError("--cwd goes with one session.")
    results = []
    with working(read_only=terms.dry_run) as core:
        if not names:
            names, terms = _stopped_by_latest_limit(core), terms.with_consent(stop_idle=True)
        for name in dict.fromkeys(names):
            try:
                results.append(_resume(core, find(core, name), terms, as_json=as_json))
            except Exception as error:
                results.append({"source": name, "error": explain(error)})
                message = printable(f"Error: {name}: {explain(error)}")
                click.echo(wrapped(message) if sys.stderr.isatty() else message, err=True)
    if as_json:
        print_json(results)
    sys.exit(any(result["error"] for result in results))


def _stopped_by_latest_limit(core: Core) -> tuple[str, ...]:
    groups = stopped_by_limits(core.recent, core.lineage, core.mutes(), time.time())
    if not groups:
        raise SegueError("No session is waiting on a usage limit.", "`segue list` shows how each stands.")
    if others := sum(map(len, groups[1:])):
        core.warn(
            f"An earlier limit stopped {words.counted(others, 'session')} more. Run this again to resume those."
        )
    return tuple(status.key for status in groups[0])


def _resume(core: Core, source: Status, terms: Terms, *, as_json: bool) -> dict[str, Any]:
    source = chain.latest(core, source) if terms.latest else source
    terminal = NextTerminal(core, source, from_shell=True)
    if terms.start.wanted and terminal.takes_over and not terms.worktree:
        terms = terms.with_consent(stop_idle=True)
    with progress("Handing off"):
        host = terminal if terms.start.wanted else None
        result = plan(core, source, terms) if terms.dry_run else hand_off(core, source, terms, host)
    if not isinstance(result, Plan | Carried):
        raise verdicts.as_error(result, core.catalog)
    outcome = result if isinstance(result, Plan) else result.placement
    assert outcome
    warnings = [verdicts.warning_with_options(caution, core.catalog) for caution in result.cautions]
    if isinstance(result, Carried) and result.not_started:
        warnings.append(str(result.not_started))
    if not as_json:
        _describe(core, source, outcome, terminal.started_in, launch=terms.start.wanted)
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
