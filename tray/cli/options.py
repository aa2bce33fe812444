"""Arguments and options that several commands share."""

import os
import re
import time
from typing import TYPE_CHECKING, Any

import click
from msgspec import Struct

if TYPE_CHECKING:
    from watcher.handoff.steps import Terms

_UNITS = {"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 604800}


def duration(text: str) -> float | None:
    match = re.fullmatch(r"(\d{1,6}(?:\.\d+)?) ?([smhdw])[a-z]*", text)
    return float(match[1]) * _UNITS[match[2]] if match else None


def parse_duration(_context: click.Context, _option: click.Parameter, text: str | None) -> float | None:
    if text is not None and duration(text) is None:
        raise click.BadParameter("give a length of time, such as 30m, 2h or 1d.")
    return None if text is None else duration(text)


def parse_moment(_context: click.Context, _option: click.Parameter, text: str | None) -> float | None:
    from converters.support.times import epoch

    if text is None:
        return None
    if (ago := duration(text)) is not None:
        return time.time() - ago
    if moment := epoch(text):
        return moment
    raise click.BadParameter(
        "give an age such as 2h or 3d, or a time such as 2026-01-31 or 2026-01-31T09:00."
    )


def _sessions(_context: click.Context, _argument: click.Parameter, start: str) -> list[Any]:
    from click.shell_completion import CompletionItem

    from converters.text import is_plain_word
    from tray import words
    from watcher.core import Core
    from watcher.sessions.listing import Filter

    with Core(dict(os.environ)) as core:
        named = {s.key: words.title(s) for s in core.sessions(Filter(limit=50)) if is_plain_word(s.key)}
    found = [
        CompletionItem(key, help=title)
        for key, title in ({"last": ""} | named).items()
        if key.startswith(start)
    ]
    return found or [CompletionItem(start, type="file")]


def complete_agent(_context: click.Context, _option: click.Parameter, start: str) -> list[str]:
    from watcher.core import Core

    with Core(dict(os.environ), read_only=True) as core:
        return [store.label for store in core.catalog.stores() if store.label.startswith(start)]


session = click.argument("session", shell_complete=_sessions)
sessions = click.argument("sessions", metavar="[SESSION]...", nargs=-1, shell_complete=_sessions)
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON, and nothing else.")
mask = click.option(
    "--mask/--no-mask", default=None, help="Mask credentials. On, unless the settings say no."
)
to = click.option(
    "--to",
    metavar="AGENT",
    shell_complete=complete_agent,
    help="The target. By default, the best that has quota.",
)
fidelity = click.option(
    "--fidelity",
    type=click.Choice(["full", "native", "replayed", "seeded"]),
    help="The tier to try first. By default, the best that there can be.",
)
budget = click.option(
    "--budget", type=click.IntRange(min=500), metavar="TOKENS", help="The most history to carry."
)
no_launch = click.option(
    "--no-launch", is_flag=True, help="Place the session, and only print how to open it."
)
yes = click.option("--yes", "-y", is_flag=True, help="Ask nothing, and start the target past any warning.")


def terms(given: dict[str, Any], *, launch: bool) -> "Terms":
    """From a command's options, which are named as the fields are."""
    from watcher.handoff.steps import Consent, Content, Start, Terms

    def among(kind: type[Struct]) -> dict[str, Any]:
        return {name: given[name] for name in kind.__struct_fields__ if name in given}

    content, consent = Content(**among(Content)), Consent(**among(Consent))
    return Terms(**among(Terms), content=content, consent=consent, start=Start(wanted=launch))
