"""The morning's report as one page, which loads nothing."""

import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import jinja2

from converters.errors import SegueError
from converters.support import files
from converters.text import printable
from tray import words
from tray.page import timeline
from tray.words import events, morning
from watcher.checkpoints.compare import Change
from watcher.core import Core
from watcher.daemon import heartbeat
from watcher.handoff import report
from watcher.handoff.report import TaskReport
from watcher.handoff.review import Review, Stretch
from watcher.home import paths

# So that a huge diff leaves the page quick. `segue diff` shows the rest.
_FILES, _LINES, _LINES_OF_A_FILE, _CHARACTERS = 200, 3000, 400, 400
_UNFOLDED = 60  # lines of a file that are shown without a click
_STYLES = {"+": "in", "-": "out", "@": "at"}


def write(core: Core, since: float, file: Path | None = None) -> Path:
    """It is masked whatever the settings say, since a page gets passed around."""
    tasks, now = report.report(core, since, mask=True), time.time()
    told = [task for task in tasks if task.is_worth_telling]
    folded = [task for task in tasks if not task.is_worth_telling]
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=lambda value: printable(value) if type(value) is str else value,
    )
    gaps = heartbeat.gaps(since, [task.status.updated_at for task in tasks])
    text = templates.get_template("report.html").render(
        summary=morning.summary(tasks, since),
        notes=[*morning.unwatched(gaps, since), *core.warnings],
        tasks=[_task(core, task, now) for task in told],
        timeline=timeline.of(told, core.catalog, since, now),
        folded=morning.untouched(folded) if folded else "",
    )
    file = file or paths.state_folder() / "report.html"
    files.publish(file, [text.encode()], overwrite=True)
    return file


def _task(core: Core, task: TaskReport, now: float) -> dict[str, Any]:
    shown: dict[str, Any] = {
        "project": words.project(task.status),
        "title": words.own_title(task.title, 120),
        "state": "needs you" if task.needs_person else words.cause(task.status),
        "flags": list(morning.flags(task, core.catalog)),
        "events": [
            (words.clock(entry.at, now), events.happening(entry, core.catalog, with_doubt=False))
            for entry in task.entries
            if entry.kind != "countdown"
        ],
        "files": morning.files(task) if task.outcome.files else "",
        "tests": task.outcome.tests,
        "answer": morning.last_words(task, 1500),
        "open": morning.command("open", task.status),
        "shared": "",
        "stretches": [],
    }
    if task.outcome.first:
        try:
            review = Review(core, task.status)
            first = review.numbered(task.outcome.first)
            shown["stretches"] = [_stretch(core, review, one) for one in review.stretches(first)]
            others = review.neighbours(first.tree.at)
            shown["shared"] = morning.shared(others, core.catalog) if others else ""
        except SegueError as error:
            shown["shared"] = str(error)
    return shown


def _stretch(core: Core, review: Review, stretch: Stretch) -> dict[str, Any]:
    number, listed = str(stretch.start.number), stretch.changes[:_FILES]
    patches = dict(review.patches(stretch, list(_within_the_room(listed)), mask=True))
    return {
        "heading": morning.stretch(stretch, core.catalog),
        "commits": review.masker(stretch.commits),
        "files": [_file(change, patches) for change in listed],
        "more": len(stretch.changes) - len(listed),
        "diff": morning.command("diff", review.status, "--since", number),
        "restore": morning.command("restore", review.status, "--to", number),
    }


def _within_the_room(changes: Sequence[Change]) -> Iterator[Change]:
    room = _LINES
    for size, _, change in sorted(((c.added or 0) + (c.removed or 0), c.path, c) for c in changes):
        room -= min(size, _LINES_OF_A_FILE)
        if room >= 0 and size <= _LINES:
            yield change


def _file(change: Change, patches: dict[Change, str | None]) -> dict[str, Any]:
    patch = patches.get(change) or ""
    lines = patch[patch.find("\n@@") + 1 :].removesuffix("\n").split("\n") if "\n@@" in patch else []
    if change not in patches or len(lines) > _LINES_OF_A_FILE:
        note = "There is more than this page shows."
    elif not patch:
        note = f"It {morning.hidden(change)}."
    else:
        note = "" if lines else "It is binary or empty, or only its mode changed."
    return {
        "change": change,
        "lines": [
            (_STYLES.get(line[:1], ""), line[:_CHARACTERS] + "…" * (len(line) > _CHARACTERS))
            for line in lines[:_LINES_OF_A_FILE]
        ],
        "note": note,
        "unfolded": len(lines) <= _UNFOLDED,
    }
