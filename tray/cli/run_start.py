"""Starting `segue run`. It stands behind an alias, so the agent starts before anything that can wait is imported."""

import gc
import os
import sys
import time
from collections.abc import Sequence
from typing import NoReturn

from converters.agents.records import level_of
from tray.cli.run_console import Console
from tray.desktop import foreground
from watcher.home import runs
from watcher.run import first
from watcher.run.first import Asked
from watcher.settings import settings_file
from watcher.settings.catalog import Catalog

_TO_READ = 3  # seconds, before the agent's screen hides a warning
_HEAD_START = 0.3  # seconds in which the agent has the processor to itself


class MisuseError(Exception):
    """The options cannot go together."""


def start_if_plain(words: Sequence[str]) -> None:
    """`AGENT -- ARGUMENTS`, as an alias gives it, needs no parser. Importing that is a quarter of the start."""
    if words and not words[0].startswith("-") and list(words[1:2]) in ([], ["--"]):
        try:
            start(Asked(agent=words[0], arguments=tuple(words[2:])))
        except Exception as error:
            from converters.text import printable
            from tray.cli.output import wrapped
            from tray.words.failures import explain

            message = f"Error: {printable(explain(error))}"
            sys.exit(wrapped(message) if sys.stderr.isatty() else message)


def start(asked: Asked, *, as_json: bool = False) -> NoReturn:
    loaded, problem = settings_file.load(remember=False)
    catalog = Catalog(dict(os.environ), loaded)
    if _is_left_alone(catalog, asked):
        plain = first.untouched(catalog, asked)
        foreground.become(plain.argv, plain.env)
    if problem:
        from tray.cli.output import warn

        warn([str(problem)])
    foreground.leave_as(_supervise(catalog, asked, as_json=as_json))


def _is_left_alone(catalog: Catalog, asked: Asked) -> bool:
    """A subcommand, or a script's own use of the agent, is none of Segue's business."""
    errand = first.errand(catalog, asked)
    asks_more = asked.prompt is not None or level_of(asked.allow) != "own"
    if errand and asks_more:
        raise MisuseError(
            f"{errand} would take the agent out of Segue's hands, so --prompt and --allow cannot go with it."
        )
    if errand or asked.headless or (os.isatty(0) and os.isatty(1)):
        return bool(errand)
    if asks_more:
        raise MisuseError("There is no terminal here. For a script, use --headless with --prompt.")
    return True


def _warn_of_targets(catalog: Catalog, asked: Asked, opening: first.First) -> None:
    order = catalog.settings.auto
    named = asked.then if asked.then is not None else order.to if order.enabled else ()
    if others := tuple(label for label in named if label != opening.store.label):
        from tray.cli.output import warn
        from tray.cli.run_warnings import passed_over

        warn(told := list(passed_over(catalog, asked, opening, others)))
        if told and not asked.headless:
            time.sleep(_TO_READ)


def _supervise(catalog: Catalog, asked: Asked, *, as_json: bool) -> int:
    with runs.own_folder() as folder:
        opening = first.supervised(catalog, asked, folder)
        console = Console(catalog, folder, headless=asked.headless, as_json=as_json)
        _warn_of_targets(catalog, asked, opening)
        child = console.start(opening.argv, None, opening.env)
        console.started(opening.store.label)
        if not asked.headless and (status := child.wait(_HEAD_START)) is not None:
            return status
        gc.enable()
        try:
            from watcher.run.supervisor import Supervisor

            return Supervisor(catalog, asked, console, folder).run(opening, child)
        finally:
            console.close()  # after a fault of Segue's too, the agent keeps the terminal until it ends
            sys.stdout.flush()
