"""`report`."""

import time
from pathlib import Path
from typing import Any

import click
from msgspec import to_builtins

from tray import words
from tray.cli import options
from tray.cli.output import print_json, progress, say, tell
from tray.cli.working import working
from tray.words import events, morning
from watcher.core import Core
from watcher.daemon import heartbeat
from watcher.handoff import report as reports
from watcher.handoff.report import TaskReport

Gaps = list[tuple[float, float]]


@click.command()
@click.option(
    "--since",
    metavar="TIME",
    default="24h",
    callback=options.parse_moment,
    help="As 8h or an ISO time; 24h by default.",
)
@click.option(
    "--html", metavar="[FILE]", is_flag=False, flag_value="", help="Write a page. With no FILE, open it."
)
@options.as_json
def report(since: float, html: str | None, *, as_json: bool) -> None:
    """Say what became of each task while you were away."""
    if as_json and html is not None:
        raise click.UsageError("Give --html or --json, not both.")
    with working() as core:
        if html is not None:
            _write_page(core, since, html)
            return
        with progress("Reading sessions"):
            tasks = reports.report(core, since)
        gaps = heartbeat.gaps(since, [task.status.updated_at for task in tasks])
        if as_json:
            print_json([_as_json(core, task, gaps) for task in tasks])
        else:
            print_report(core, tasks, since, gaps)


def _write_page(core: Core, since: float, name: str) -> None:
    from tray import page
    from tray.desktop.clipboard_and_files import open_file
    from tray.desktop.environment import has_desktop

    with progress("Reading sessions"):
        file = page.write(core, since, Path(name).absolute() if name else None)
    say(f"The report is in {file}")
    if not name and has_desktop():
        open_file(file)


def _as_json(core: Core, task: TaskReport, gaps: Gaps) -> dict[str, Any]:
    flags, outcome = list(morning.flags(task, core.catalog)), task.outcome
    return {
        "task": task.task,
        "title": task.title or None,
        "session": core.as_json(task.status),
        "events": [e.as_json(events.sentence(e, core.catalog), with_title=True) for e in task.entries],
        "waited_seconds": round(task.waited),
        "files": [change.path for change in outcome.files],
        "last_answer": outcome.last_answer,
        "last_test": to_builtins(outcome.tests),
        "needs_you": " ".join(f"{flag.message} Run `{flag.command}`." for flag in flags) or None,
        "needs": to_builtins(flags),
        "watched": not any(start <= task.status.updated_at <= end for start, end in gaps),
    }


def print_report(core: Core, tasks: list[TaskReport], since: float, gaps: Gaps) -> None:
    say(morning.summary(tasks, since))
    for sentence in morning.unwatched(gaps, since):
        tell(sentence)
    for task in tasks:
        if task.is_worth_telling:
            _print_task(core, task)
    if folded := [task for task in tasks if not task.is_worth_telling]:
        say()
        tell(morning.untouched(folded))


def _print_task(core: Core, task: TaskReport) -> None:
    now = time.time()
    say()
    click.secho(morning.heading(task), bold=True)
    for entry in task.entries:
        if entry.kind != "countdown":
            told = events.happening(entry, core.catalog, with_doubt=False)
            tell(told, lead=f"  {words.clock(entry.at, now)}  ")
    if task.waited >= 1:
        say(f"  Time spent waiting: {words.duration(task.waited)}")
    if task.outcome.files:
        tell(morning.files(task), lead="  Files changed: ")
    if task.outcome.tests:
        tell(morning.tests(task), lead="  Last test run: ")
    if task.outcome.last_answer:
        tell(" ".join(morning.last_words(task, 300).split()), lead="  Last answer: ")
    for flag in morning.flags(task, core.catalog):
        tell(flag.message, lead="  Needs you. ")
        say(f"    {flag.command}")
    if task.outcome.first and task.outcome.files and not task.needs_person:
        say(f"    {morning.command('diff', task.status)}")
