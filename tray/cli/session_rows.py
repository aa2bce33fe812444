"""Sessions as the rows of a table."""

import re
import time
from collections import Counter
from collections.abc import Sequence
from functools import cache

from converters.text import one_line
from tray import words
from tray.cli.output import Screen, Style, table_text
from watcher.handoff.lineage import Lineage
from watcher.sessions.state import Status

_ROOMY = 120  # columns from which a row can spell everything out
_GONE = " (gone)"


def session_table(
    statuses: list[Status], lineage: Lineage, screen: Screen, passages: Sequence[str] = ()
) -> str:
    """Below a row goes its passage, if it has one, or else what the row has no room for."""
    now, names = time.time(), short_names([status.key for status in statuses])
    place = cache(_place)
    rows, remarks = [], []
    for status in statuses:
        project, worktree = place(status.cwd, 30 if screen.width >= _ROOMY else 16)
        age = words.age(now - status.updated_at).removesuffix(" ago")
        rows.append([names[status.key], words.short_cause(status), age, project, words.title(status, 200)])
        links = [f"from {_named(key, names)}" for key in [lineage.handed_from(status.key)] if key]
        links += [f"handed to {_named(key, names)}" for key in lineage.handed_to(status.key)]
        remarks.append(" · ".join(filter(None, [words.reset(status, now), worktree, *links])))
    colours: list[Style | None] = [
        "yellow" if s.state == "interrupted" and s.reason != "cancelled" else None for s in statuses
    ]
    return table_text(
        ["SESSION", "STATE", "AGE", "PROJECT", "TITLE"], rows, colours, passages or remarks, screen
    )


def _place(cwd: str | None, size: int) -> tuple[str, str]:
    """The project's name, and a remark if the folder is one of its worktrees."""
    from watcher.sessions import projects

    if cwd and not projects.exists(cwd):
        return one_line(words.folder_name(cwd), size - len(_GONE)) + _GONE, ""
    if repository := projects.repository_of_worktree(cwd):
        worktree = words.folder_name(str(projects.work_tree(cwd)))
        return one_line(words.folder_name(repository), size), f"in worktree {worktree}"
    return one_line(words.folder_name(cwd), size), ""


def _named(key: str, names: dict[str, str]) -> str:
    return names.get(key) or key.partition(":")[0]


def short_names(keys: list[str]) -> dict[str, str]:
    """Each id is cut, but stays unlike the others: those that begin with a time differ late."""
    names = dict(zip(keys, keys, strict=True))
    for least in (24, 16, 12):
        short = {key: re.sub(rf"(:.{{{least}}}[^-_]{{0,4}}).*", r"\1", key) for key in keys}
        counts = Counter(short.values())
        names |= {key: name for key, name in short.items() if counts[name] == 1}
    return names
