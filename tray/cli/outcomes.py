"""Carrying out a plan at the command line: asking, telling what was placed, and starting it."""

import os
import sys
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from converters.text import one_line
from tray import launchers, words
from tray.cli.output import print_json, progress, say, tell, tell_at_length, warn
from tray.words import verdicts
from watcher.core import Core
from watcher.handoff import steps
from watcher.handoff.carry import Carried, carry
from watcher.handoff.cautions import Caution
from watcher.handoff.refusals import Refusal
from watcher.handoff.steps import Host, Placement, Plan, Witness
from watcher.handoff.stop import StillRunningError, end_by_force

if TYPE_CHECKING:
    from tray.next_terminal import NextTerminal


def preview(core: Core, planned: Plan, *, as_json: bool) -> None:
    warnings = _worded(core, planned.cautions)
    if as_json:
        print_json(steps.as_json(planned, warnings))
    else:
        if planned.terms.worktree:
            say("This is for the present folder: a dry run makes no worktree.")
        tokens = planned.rendering.tokens if planned.rendering else None
        size = _size(planned.handoff.fidelity, tokens, planned.draft.request.budget)
        if planned.rendering and planned.rendering.setup.text:
            tell_at_length(f"{planned.rendering.setup.text}\n")
        tell_at_length(f"{planned.handoff.handshake}\n")
        tell(f"{_subject(planned)} would go to {core.catalog.name(planned.handoff.target.label)} ({size}).")
        _list_changes(planned)
        say("Nothing was written.")
    warn(warnings)


def carry_out(core: Core, planned: Plan, terminal: "NextTerminal | None", telling: "Telling") -> None:
    """With no `terminal`, the target starts in this one."""
    here = launchers.ThisTerminal()
    host = (terminal or here) if planned.terms.start.wanted else None
    telling.ask_first(in_this_terminal=host is here)
    try:
        carried = telling.carry(host)
    except StillRunningError as stubborn:
        if not (telling.asking and click.confirm(f"{stubborn.problem} {words.BY_FORCE}\nEnd it by force?")):
            raise
        end_by_force(stubborn)
        carried = telling.carry(host)
    if not isinstance(carried, Carried):
        raise verdicts.as_error(carried, core.catalog)
    if isinstance(carried.not_started, launchers.NotStartedError):
        warn([str(carried.not_started)])
    elif carried.not_started:
        raise carried.not_started
    elif terminal and terminal.started_in and telling.fields is None:
        say(f"It has started in {terminal.started_in}.")
    warn(_worded(core, carried.later))
    if here.status not in (0, 130, -2):  # success, or Ctrl-C
        name = core.catalog.name(planned.handoff.target.label)
        raise click.ClickException(f"{name} ended with status {here.status}. The session is kept.")


class Telling(Witness):
    """Tells what was placed, before the target takes the screen. With `fields`, as JSON with those added."""

    def __init__(self, core: Core, planned: Plan, *, asking: bool, fields: dict[str, Any] | None) -> None:
        self._core, self._planned, self.asking, self.fields = core, planned, asking, fields
        self._progress = ExitStack()
        self._seen: tuple[Caution, ...] = ()
        self._takes_screen = False

    def ask_first(self, *, in_this_terminal: bool) -> None:
        """A warning would vanish behind the target's screen, so on a terminal the person is asked."""
        core, planned, self._takes_screen = self._core, self._planned, in_this_terminal
        if self.asking and planned.terms.start.wanted and (planned.cautions or core.warnings):
            warn([*core.warnings, *(verdicts.warning(caution, core.catalog) for caution in planned.cautions)])
            core.warnings.clear()
            self._seen = planned.cautions
            target = core.catalog.name(planned.handoff.target.label)
            if not click.confirm(f"Continue {_subject(planned)} in {target}?"):
                sys.exit("Nothing was handed off.")

    def carry(self, host: Host | None) -> Carried | Refusal:
        with self._progress:
            self._progress.enter_context(progress("Handing off"))
            return carry(self._core, self._planned, host, self)

    def reasons_to_wait(self, _placement: Placement, /) -> list[Caution]:
        return []

    def introduce(self, placement: Placement) -> None:
        if self._planned.terms.worktree:
            say(f"The new worktree is {placement.handoff.cwd}")

    def starting(self, placement: Placement | None) -> bool:
        assert placement
        self._progress.close()
        core, holds = self._core, self.reasons_to_wait(placement)
        warnings = _worded(core, (one for one in (*placement.cautions, *holds) if one not in self._seen))
        if self.fields is None:
            self.introduce(placement)
            _describe(core, self._planned, placement)
        else:
            print_json(steps.as_json(placement, warnings) | self.fields)
        news = [*core.warnings, *warnings]
        core.warnings.clear()
        warn(news)
        starts = self._planned.terms.start.wanted and not holds
        if starts and self.asking and news and self._takes_screen:
            starts = _confirm_start(core, placement)
        if not starts and self.fields is None:
            say(f"Open it with:\n  {launchers.command_line(placement.command)}")
        return starts


def _confirm_start(core: Core, placement: Placement) -> bool:
    try:
        return click.confirm(f"Start {core.catalog.name(placement.handoff.target.label)}?", default=True)
    except click.Abort:
        say()
        return False


def _worded(core: Core, cautions: Iterable[Caution]) -> list[str]:
    return [verdicts.warning_with_options(caution, core.catalog) for caution in cautions]


def _subject(planned: Plan) -> str:
    # A bundle has no source here, so its title is the placed one without its "From AGENT: ".
    packed = planned.handoff.title.partition(": ")[2]
    title = words.title(planned.source, 40) if planned.source else one_line(packed, 40)
    return f"“{title}” ({words.project_in(planned.handoff.cwd)})"


def _size(fidelity: str, tokens: int | None, budget: int | None) -> str:
    return f"{fidelity}, about {tokens or 0:,} of {budget or 0:,} tokens"


def _describe(core: Core, planned: Plan, placement: Placement) -> None:
    handoff = placement.handoff
    name = core.catalog.name(handoff.target.label)
    if placement.reopened:
        tell(
            f"{_subject(planned)} was handed to {name} before, so that session is reopened. --force makes a new one."
        )
    else:
        tell(f"Handed to {name}: {_subject(planned)}.")
        say(f"  · {_size(handoff.fidelity, placement.tokens, placement.budget)}")
    _list_changes(placement)
    if not placement.reopened:
        say(f"To take it back: segue undo {handoff.id}")


def _list_changes(outcome: Plan | Placement) -> None:
    lines = []
    if setup := steps.brought(outcome):
        if setup.instructions:
            lines.append(f"instructions carried from {', '.join(setup.instructions)}")
        if setup.lent:
            lines.append(f"MCP servers lent for this launch: {', '.join(setup.lent)}")
    for line in [*lines, *(loss.message for loss in outcome.handoff.losses)]:
        tell(f"  · {line.replace(f'{Path.home()}{os.sep}', f'~{os.sep}')}")
