"""What a watcher answers to the forms in `plain`. It is made by the functions that the commands use."""

from tray.cli import plain, session_lists, status
from tray.cli.output import Screen, encoded
from watcher.core import Core
from watcher.home import paths
from watcher.sessions.listing import Filter

_MOST_TO_READ = 10_000_000  # bytes of changed sessions. More would hold the watcher up


def answer(core: Core, question: list[str]) -> bytes:
    """Empty for what is left to the command."""
    width, styled, command, *given = question
    words, flags = plain.split(given)
    screen = None if "--json" in flags else Screen(int(width), bool(styled))
    if command == "status":
        shown: str | list[object] = status.status_line(core, core.accounts()) + "\n"
    elif command == "list":
        shown = session_lists.recent(core, Filter(), screen)
    elif paths.search_file().exists():
        with core.searching(most_to_read=_MOST_TO_READ) as found:
            shown = session_lists.matches(core, found.find(" ".join(words), Filter()), screen)
    else:
        return b""
    return shown.encode() if isinstance(shown, str) else encoded(shown)
