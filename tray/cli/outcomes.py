"""Carrying out a plan at the command line: asking, telling what was placed, and starting it."""

import os
from collections.abc import Iterable
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from converters.text import one_line
from tray import launchers, words
from tray.cli.output import print_json, progress, say, tell, warn
from tray.words import verdicts
from watcher.core import Core
from watcher.handoff import steps
from watcher.handoff.cautions import Caution
from watcher.handoff.steps import Placement, Plan
from watcher.handoff.stop import StillRunningError, end_by_force

if TYPE_CHECKING:
    from tray.next_terminal import NextTerminal


def preview(core: Core, planned: Plan, *, as_json: bool) -> None:
    warnings = _worded(core, planned.cautions)
    if as_json:
        print_json(steps.as_json(planned, warnings))
    else:
        if planned.order.worktree:
            say("This is for the present folder: a dry run makes no worktree.")
        tokens = planned.rendering.tokens if planned.rendering else None
        size = _size(planned.handoff.fidelity, tokens, planned.draft.request.budget)
        if planned.rendering and planned.rendering.setup.text:
            say(f"{planned.rendering.setup.text}\n")
        say(f"{planned.handoff.handshake}\n")
        tell(f"{_subject(planned)} would go to {core.catalog.name(planned.handoff.target.label)} ({size}).")
        _list_changes(planned)
        say("Nothing was written.")
    warn(warnings)


def carry_out(
    core: Core, planned: Plan, terminal: "NextTerminal | None", *, asking: bool, as_json: bool
) -> None:
    """With no `terminal`, the target starts in this one."""
    with terminal.held() if terminal else nullcontext():
        placement = place(core, planned, asking=asking)
        if planned.order.worktree and not as_json:
            say(f"The new worktree is {placement.handoff.cwd}")
        fields: dict[str, Any] | None = {} if as_json else None
        conclude(
            core, planned, placement, terminal, launch=planned.order.launch, asking=asking, fields=fields
        )


def place(core: Core, planned: Plan, *, asking: bool) -> Placement:
    """A warning would vanish behind the target's screen, so on a terminal the person is asked first."""
    if asking and planned.order.launch and (planned.cautions or core.warnings):
        warn([*core.warnings, *(verdicts.warning(caution, core.catalog) for caution in planned.cautions)])
        core.warnings.clear()
        target = core.catalog.name(planned.handoff.target.label)
        if not click.confirm(f"Continue {_subject(planned)} in {target}?"):
            raise click.ClickException("Nothing was handed off.")
    try:
        with progress("Handing off"):
            placement = core.apply(planned)
    except StillRunningError as stubborn:
        if not (asking and click.confirm(f"{stubborn.problem} {words.BY_FORCE}\nEnd it by force?")):
            raise
        with progress("Handing off"):
            end_by_force(stubborn)
            placement = core.apply(planned)
    if not isinstance(placement, Placement):
        raise verdicts.as_error(placement, core.catalog)
    return placement


def conclude(
    core: Core,
    planned: Plan,
    placement: Placement,
    terminal: "NextTerminal | None",
    *,
    launch: bool,
    asking: bool,
    fields: dict[str, Any] | None,
) -> None:
    """Tell what was placed, and start it. With `fields`, tell it as JSON and add those."""
    cautions = [*placement.cautions, *([] if launch else core.register(placement))]
    if asking and planned.order.launch:
        cautions = [
            caution for caution in cautions if caution not in planned.cautions
        ]  # the person has seen those
    warnings = _worded(core, cautions)
    if fields is None:
        _describe(core, planned, placement)
    else:
        print_json(steps.as_json(placement, warnings) | fields)
    news = [*core.warnings, *warnings]
    core.warnings.clear()
    warn(news)
    if launch and asking and news and not terminal and not _confirm_start(core, placement):
        launch = False
        warn(_worded(core, core.register(placement)))
    if not launch:
        if planned.order.launch:
            core.abandon(placement.command)
        if fields is None:
            say(f"Open it with:\n  {launchers.command_line(placement.command)}")
    elif terminal is None:
        _start_here(core, placement)
    else:
        try:
            core.start(placement.command, terminal)
            if fields is None:
                say(f"It has started in {terminal.started_in}.")
        except launchers.NotStartedError as error:
            warn([str(error)])
        warn(_worded(core, core.register(placement)))


def _confirm_start(core: Core, placement: Placement) -> bool:
    try:
        return click.confirm(f"Start {core.catalog.name(placement.handoff.target.label)}?", default=True)
    except click.Abort:
        say()
        return False


def _start_here(core: Core, placement: Placement) -> None:
    from concurrent.futures import ThreadPoolExecutor

    terminal = launchers.ThisTerminal()
    with ThreadPoolExecutor(1) as beside:
        registration = beside.submit(core.register, placement)
        core.start(placement.command, terminal)
    warn(_worded(core, registration.result()))
    if terminal.status not in (0, 130, -2):  # success, or Ctrl-C
        raise click.ClickException(
            f"{placement.agent.name} ended with status {terminal.status}. The session is kept."
        )


def _worded(core: Core, cautions: Iterable[Caution]) -> list[str]:
    return [verdicts.warning_with_options(caution, core.catalog) for caution in cautions]


def _subject(planned: Plan) -> str:
    # A bundle has no source here, so its title is the placed one without its "From AGENT: ".
    packed = planned.handoff.title.partition(": ")[2]
    title = words.title(planned.source, 40) if planned.source else one_line(packed, 40)
    return f"“{title}” ({words.folder_name(planned.handoff.cwd)})"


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
