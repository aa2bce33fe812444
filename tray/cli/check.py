"""`auto check`."""

from collections.abc import Iterator
from typing import Any

import click
from msgspec import Struct, to_builtins

from tray import words
from tray.cli.output import progress, say, tell
from tray.desktop import awake
from tray.next_terminal import NextTerminal
from tray.words import evening
from tray.words.evening import Problem
from watcher.core import Core
from watcher.daemon import heartbeat
from watcher.home import runs
from watcher.sessions.state import Status
from watcher.settings import standing_order
from watcher.tasks import forecast
from watcher.tasks.forecast import Forecast


class Row(Struct, frozen=True):
    forecast: Forecast
    outcome: str
    problems: list[Problem]

    @property
    def goes_on(self) -> bool:
        return self.forecast.to is not None and evening.NO_WATCHER not in self.problems

    def as_json(self) -> dict[str, Any]:
        found = self.forecast
        fields = {"session": found.status.key, "to": found.to, "allow": found.allow, "cwd": found.status.cwd}
        return fields | {"outcome": self.outcome, "problems": to_builtins(self.problems)}


def of_the_machine(core: Core) -> Iterator[Problem]:
    if heartbeat.of_live_watcher() is None:
        yield evening.NO_WATCHER
    if why := awake.obstacle(wanted=core.settings.auto.keep_awake):
        yield Problem("sleep", f"The machine may go to sleep: {why.problem}", why.advice)


def row(core: Core, status: Status, shared: list[Problem], *, as_if_taken_up: bool = False) -> Row:
    terminal = NextTerminal(core, status, unattended=True)
    found = forecast.of(core, status, headless=terminal.headless, as_if_taken_up=as_if_taken_up)
    is_run = runs.is_supervised(found.status)
    where = "with no terminal" if found.headless else "in its own terminal" if is_run else terminal.where
    problems = [evening.problem(finding, found, core.catalog) for finding in found.findings]
    problems += [problem for problem in shared if not (is_run and problem == evening.NO_WATCHER)]
    return Row(found, evening.outcome(found, where, core.catalog), problems)


def rows(core: Core, *, as_if_taken_up: bool = False) -> list[Row]:
    with progress("Checking"):
        shared = list(of_the_machine(core))
        return [row(core, status, shared, as_if_taken_up=as_if_taken_up) for status in forecast.tasks(core)]


def show(core: Core, found: list[Row]) -> None:
    """What holds for every task is said once, at the end."""
    shared = list(of_the_machine(core))
    for row in found:
        status = row.forecast.status
        heading = f"{words.project(status)} · {words.title(status, 32)} · {core.catalog.name(status.label)}"
        click.secho(heading, bold=True, fg=None if row.forecast.to else "red")
        tell(f"It {row.outcome}.", lead="  ")
        for problem in (problem for problem in row.problems if problem not in shared):
            tell(f"{problem.message} {problem.advice}", lead="  ! ")
        say()
    for problem in shared:
        if any(problem in row.problems for row in found) or not found:
            tell(f"{problem.message} {problem.advice}", lead="! ")
    if found:
        say(f"{sum(row.goes_on for row in found)} of {words.counted(len(found), 'task')} would go on.")
    else:
        off = "" if standing_order.is_on(core.settings.auto) else ", and the autopilot is off"
        say(f"No task is open or stopped{off}.")
