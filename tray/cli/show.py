"""`show`."""

import re

import click

from converters import markdown
from converters.ir import Message
from tray import words
from tray.cli import options
from tray.cli.output import print_json, progress, tell_at_length, warn
from tray.cli.working import find, working
from watcher.handoff import conversations
from watcher.sessions import json_fields


def _turns(_context: click.Context, _option: click.Parameter, text: str | None) -> tuple[int, int] | None:
    if text is None:
        return None
    if not (match := re.fullmatch(r"(-?\d{1,9})?(:)?(-?\d{1,9})?", text)) or not text:
        raise click.BadParameter("give turns as 3, 3:5, 3: or -2: (the last two).")
    first = int(match[1] or 1)
    return first, int(match[3] or -1) if match[2] else first


@click.command()
@options.session
@click.option("--turns", metavar="A:B", callback=_turns, help="Only these turns, from 1, both ends included.")
@click.option("--grep", metavar="TEXT", help="Only the messages that hold this text, in any case.")
@click.option("--whole", is_flag=True, help="Joined to the sessions that it was handed on from.")
@click.option("--earlier", is_flag=True, help="What the agent's own compaction replaced, instead.")
@options.mask
@options.as_json
def show(
    session: str,
    *,
    turns: tuple[int, int] | None,
    grep: str | None,
    whole: bool,
    earlier: bool,
    mask: bool | None,
    as_json: bool,
) -> None:
    """Print a conversation as Markdown. Writes nothing."""
    with working(read_only=True) as core:
        status = find(core, session)
        with progress("Reading the session"):
            found = conversations.masked(core, status, conversations.read(core, status, whole=whole), mask)
        chosen = _chosen(found.earlier if earlier else found.messages, turns, grep)
        if as_json:
            print_json(core.as_json(status) | json_fields.conversation(found, chosen))
            return
        tell_at_length(f"# {words.title(status, 200)}\n")
        tell_at_length(
            f"{core.catalog.name(status.label)} · {status.glance.cwd} · {words.cause(status)} · {status.key}\n"
        )
        for paragraph in markdown.render(chosen):
            tell_at_length(paragraph + "\n")
        for text in () if turns or grep else found.pending.queued:
            tell_at_length(f"### Typed, and never delivered\n\n{text}\n")
        if not chosen:
            tell_at_length("Nothing matches.")
        warn(f"{loss.message}." for loss in found.losses)


def _chosen(
    messages: tuple[Message, ...], turns: tuple[int, int] | None, grep: str | None
) -> list[tuple[int, Message]]:
    chosen = list(markdown.numbered(messages))
    if turns and chosen:
        first, last = (number if number >= 0 else chosen[-1][0] + 1 + number for number in turns)
        chosen = [(turn, message) for turn, message in chosen if first <= turn <= last]
    if grep:
        wanted = grep.casefold()
        hits = {
            n
            for n, (_, m) in enumerate(chosen)
            if any(wanted in markdown.describe(b).casefold() for b in m.blocks)
        }
        # A call and its result make sense only together.
        hits |= {n - 1 for n in hits if chosen[n][1].role == "tool"}
        chosen = [
            pair for n, pair in enumerate(chosen) if n in hits or (n - 1 in hits and pair[1].role == "tool")
        ]
    return chosen
