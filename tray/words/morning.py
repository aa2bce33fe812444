"""The words of the morning's report, for the terminal, the page and the tray alike."""

import shlex
import time
from collections.abc import Iterator, Sequence

from msgspec import Struct

from converters.text import closing, is_plain_word, one_line, printable
from tray import words
from watcher.checkpoints.capture import LARGEST_FILE, LARGEST_TREE
from watcher.checkpoints.compare import Change
from watcher.checkpoints.stored import Checkpoint
from watcher.handoff.report import Need, TaskReport
from watcher.handoff.review import Stretch
from watcher.sessions.state import Status
from watcher.settings.catalog import Catalog

_NAMED = 8  # files in one sentence
LEFT_OUT = {
    "size": f"it is over {LARGEST_FILE >> 20} MiB, or did not fit in {LARGEST_TREE >> 30} GiB",
    "unreadable": "it cannot be read",
    "worktree": "it is a worktree of its own",
    "store": "it is an agent's folder, or Segue's",
    "ignored": "git ignores it, and the conversation had not touched it before",
    "filter": "git holds it through a filter, which Segue does not run. Use `git restore --source`",
}
_OUTCOMES = {"passed": "passed", "failed": "FAILED", "unknown": "has no known outcome"}


class Flag(Struct, frozen=True):
    """Why a task needs the person, and the command with which to act on it."""

    kind: Need
    message: str
    command: str


def command(name: str, status: Status, *more: str) -> str:
    key = status.key if is_plain_word(status.key) else shlex.quote(printable(status.key))
    return " ".join(["segue", name, key, *(shlex.quote(printable(word)) for word in more)])


def _paths(paths: Sequence[str]) -> list[str]:
    return [f"./{path}" if path.startswith("-") else path for path in paths]


def some(paths: Sequence[str]) -> str:
    more = [f"{len(paths) - _NAMED:,} more"] if len(paths) > _NAMED else []
    return words.listed([*(one_line(path, 60) for path in paths[:_NAMED]), *more])


def flags(task: TaskReport, catalog: Catalog) -> Iterator[Flag]:
    status, outcome, name = task.status, task.outcome, catalog.name(task.status.label)
    plain = {
        "waiting": f"{name} is waiting for an approval or an answer.",
        "not-started": f"It was handed to {name}, which has not started.",
        "stalled": f"{name} has shown no sign of life for a while.",
        "tests-failed": "Its last test run failed.",
        "goal-unmet": f"Its goal is not known to be met: {one_line(outcome.goal or '', 120)}"
        + ("" if catalog.agent(status.label).keep_goal else f" ({name} has no goals, so it took one turn.)"),
        "question": f"{name} ended on a question.",
    }
    for need in task.needs:
        if need == "lost-work":
            for number, paths in outcome.lost.items():
                told = f"Work that was uncommitted at the handoff is gone from {some(paths)}."
                named = _paths(paths) if len(paths) <= _NAMED else []
                yield Flag(need, told, command("restore", status, "--to", str(number), *named))
        elif need == "placeholder":
            told = f"Segue's placeholder for a secret was written into {some(outcome.placeholders)}."
            yield Flag(need, told, command("diff" if outcome.first else "edits", status))
        elif need == "stopped":
            yield Flag(need, "It is still stopped.", command("resume", status))
        else:
            yield Flag(need, plain[need], command("open", status))


def heading(task: TaskReport) -> str:
    state = words.short_cause(task.status)
    state += ", needs you" * (task.needs_person and task.status.state == "finished")
    return f"{words.project(task.status)} · {words.own_title(task.title, 40)} · {state}"


def summary(tasks: Sequence[TaskReport], since: float) -> str:
    needing = sum(task.needs_person for task in tasks)
    done = sum(task.status.state == "finished" for task in tasks)
    counts = f"{words.counted(len(tasks), 'task')}, {done} finished, {needing} waiting for you"
    return f"Since {words.clock(since, time.time())}: {counts if tasks else 'no task has changed'}."


def unwatched(gaps: Sequence[tuple[float, float]], since: float) -> Iterator[str]:
    now = time.time()
    for start, end in gaps[-3:]:
        began = f" from {words.clock(start, now)}" if start > since else ""
        ended = f" until {words.clock(end, now)}" if now - end > 5 else ", nor is one now"
        yield f"No watcher was running{began}{ended}."


def untouched(tasks: Sequence[TaskReport]) -> str:
    projects = some(list(dict.fromkeys(words.project(task.status) for task in tasks)))
    return f"Segue had no part in {words.counted(len(tasks), 'task')}, in {projects}."


def lines(changes: Sequence[Change]) -> str:
    return f"+{sum(c.added or 0 for c in changes):,} -{sum(c.removed or 0 for c in changes):,}"


def files(task: TaskReport) -> str:
    changes = task.outcome.files
    named = some([change.path + " (deleted)" * (change.kind == "deleted") for change in changes])
    return f"{named}; {lines(changes)} lines" if task.outcome.first else named


def tests(task: TaskReport) -> str:
    run = task.outcome.tests
    since = ", and files were edited after it" if run and run.edited_since else ""
    return f"`{one_line(run.command, 100)}` {_OUTCOMES[run.outcome]}{since}." if run else ""


def last_words(task: TaskReport, size: int) -> str:
    """Their end, where a question stands."""
    answer = printable(task.outcome.last_answer or "").strip()
    return "…" * (len(answer) > size) + closing(answer, size)


def checkpoint(one: Checkpoint, catalog: Catalog) -> str:
    name = catalog.name(one.agent) if one.agent else ""
    return {
        "handoff": f"handed to {name}",
        "resumed": f"{name} was told to go on",
        "turn-end": f"{name}'s turn ended",
        "restore": "before you restored",
    }[one.why]


def stretch(one: Stretch, catalog: Catalog) -> str:
    start, now = one.start, time.time()
    if start.why == "restore":
        who = "Your restore, and all since"
    else:
        who = catalog.name(start.agent) if start.starts_work else f"You, or {catalog.name(start.agent)} later"
    end = f"{one.end_number} ({words.clock(one.end.at, now)})" if one.end_number else "now"
    return f"{who}: checkpoint {start.number} ({words.clock(start.tree.at, now)}) to {end}"


def hidden(change: Change) -> str:
    """Of a file that has no patch."""
    if change.kind == "unheld":
        return "has changed, and the checkpoints do not hold both versions"
    return f"was {change.kind}. It holds secrets, so it is not shown"


def gone(paths: Sequence[str]) -> str:
    return f"Segue cannot bring back what git ignored, or held in a commit that is lost: {some(paths)}."


def shared(others: Sequence[Status], catalog: Catalog) -> str:
    named = some([f"“{words.title(other, 30)}” in {catalog.name(other.label)}" for other in others])
    return f"This folder was shared with another task, so some changes may be from {named}."
