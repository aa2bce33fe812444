"""What `list` and `search` do."""

import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

from tray.cli.output import Screen, own_screen, print_json, progress, write
from tray.cli.working import working
from watcher.core import Core
from watcher.sessions.listing import Filter

if TYPE_CHECKING:
    from watcher.search.finding import Hit

_SLOW = 0.3  # seconds before reading shows that it is going on
_NONE = (
    "No sessions found. `segue list --all` looks further back, and `segue doctor`\nshows where Segue looks.\n"
)


def show_recent(wanted: Filter, *, as_json: bool) -> None:
    with working() as core:
        with progress("Reading sessions"):
            shown = recent(core, wanted, None if as_json else own_screen())
        _show(shown)


def show_matches(words: Sequence[str], wanted: Filter, *, as_json: bool) -> None:
    with working() as core:
        if wanted.agent:
            core.catalog.agent(wanted.agent)  # a misspelt name is refused before any reading
        with indexing() as counting, core.searching(counting) as found:
            hits = found.find(" ".join(words), wanted)
        _show(matches(core, hits, None if as_json else own_screen()))


def _show(shown: str | list[object]) -> None:
    if isinstance(shown, str):
        write(shown, sys.stdout)
    else:
        print_json(shown)


def recent(core: Core, wanted: Filter, screen: Screen | None) -> str | list[object]:
    """Text for the screen, or with none the values for JSON."""
    statuses = core.sessions(wanted, by_task=not (screen is None or wanted.everything))
    if screen is None:
        return [core.as_json(status) for status in statuses]
    if not statuses:
        return _NONE
    from tray.cli.session_rows import session_table

    return session_table(statuses, core.lineage, screen)


def matches(core: Core, hits: "list[Hit]", screen: Screen | None) -> str | list[object]:
    if screen is None:
        return [core.as_json(hit.status) | {"snippet": hit.passage.text} for hit in hits]
    if not hits:
        return "No session holds all of those words. Try fewer words, or only their starts.\n"
    from tray.cli.session_rows import session_table

    return session_table(
        [hit.status for hit in hits], core.lineage, screen, [hit.passage.text for hit in hits]
    )


@contextmanager
def indexing() -> Iterator[Callable[[int, int], None]]:
    """On a terminal, a line that counts the sessions read and then goes away. Elsewhere, one line."""
    started, shown = time.monotonic(), False

    def show(done: int, total: int) -> None:
        nonlocal shown
        if time.monotonic() - started < _SLOW:
            return
        if sys.stderr.isatty():
            write(f"\rIndexing sessions for search… {done:,} of {total:,}", sys.stderr)
        elif not shown and done < total:
            write(f"Indexing {total:,} sessions for search…\n", sys.stderr)
        shown = True

    try:
        yield show
    finally:
        if shown and sys.stderr.isatty():
            write("\r\x1b[K", sys.stderr)
