"""The usual forms of `list`, `search` and `status`. They need no parser, and beside a watcher no other import."""

import os
import sys

from watcher.home import questions


def columns() -> int:
    """As `shutil` tells it, which would bring three compression libraries."""
    if (given := os.environ.get("COLUMNS", "")).isdecimal() and int(given):
        return int(given)
    try:
        return os.get_terminal_size(1).columns or 80
    except OSError:
        return 80


def split(given: list[str]) -> tuple[list[str], set[str]]:
    """Into words and flags."""
    flags = {word for word in given if word.startswith("-")}
    return [word for word in given if word not in flags], flags


def show_if_plain(command: str, given: list[str]) -> None:
    """Returns for any other form."""
    words, flags = split(given)
    forms = {
        "list": not words and flags <= {"--json", "--all"},
        "search": words and flags <= {"--json"},
        "status": given == ["--line"],
    }
    if not forms[command]:
        return
    try:
        if "--all" in flags or not _show_watchers_answer(command, given):
            if command == "status":
                return
            from tray.cli import session_lists
            from watcher.sessions.listing import Filter

            if words:
                session_lists.show_matches(words, Filter(), as_json="--json" in flags)
            else:
                session_lists.show_recent(Filter(everything="--all" in flags), as_json="--json" in flags)
    except KeyboardInterrupt:
        sys.exit("\nAborted!")
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python complains again as it ends
        sys.exit(1)
    except Exception as error:
        from tray.cli.output import error_text

        sys.exit(f"Error: {error_text(error)}")
    sys.exit(0)


def _show_watchers_answer(command: str, given: list[str]) -> bool:
    answer = questions.ask([str(columns()), "styled" * sys.stdout.isatty(), command, *given])
    if answer is None:
        return False
    if "--json" in given:
        sys.stdout.buffer.write(answer)
    else:
        sys.stdout.write(answer.decode())
    sys.stdout.flush()
    return True
