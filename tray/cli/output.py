"""Printing. Session text is never trusted with the terminal."""

import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

import click
import msgspec

from converters.text import printable

_SLOW = 0.5  # seconds before work shows that it is going on


def say(text: str = "") -> None:
    click.echo(printable(text))


def warn(warnings: Iterable[str]) -> None:
    for warning in warnings:
        click.echo(f"{click.style('Warning:', fg='yellow')} {printable(warning)}", err=True)


def print_json(value: object) -> None:
    from converters.support import jsonl

    try:
        data = jsonl.encode(value)
    except UnicodeEncodeError:  # a path that is not UTF-8
        import json

        data = json.dumps(msgspec.to_builtins(value)).encode()
    sys.stdout.buffer.write(data + b"\n")
    sys.stdout.buffer.flush()


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    from unicodedata import combining, east_asian_width

    return sum(0 if combining(character) else 1 + (east_asian_width(character) in "WF") for character in text)


def table(heading: Sequence[str], rows: Sequence[Sequence[str]], colours: Sequence[str | None] = ()) -> None:
    """On a terminal, the last column is cut to fit."""
    import shutil

    cells = [[" ".join(printable(cell).split()) for cell in row] for row in (heading, *rows)]
    widths = [max(_width(row[column]) for row in cells) + 2 for column in range(len(heading) - 1)]
    room = (
        max(shutil.get_terminal_size().columns - sum(widths) - 1, 20) if sys.stdout.isatty() else sys.maxsize
    )
    lines = []
    for number, (*fixed, last) in enumerate(cells):
        shown = last
        while _width(shown) > room:
            shown = shown[: min(room, len(shown) - 1) - 1] + "…"
        line = (
            "".join(cell + " " * (width - _width(cell)) for cell, width in zip(fixed, widths, strict=True))
            + shown
        )
        colour = colours[number - 1] if number and colours else None
        lines.append(click.style(line, fg=colour, bold=not number or None) if colour or not number else line)
    click.echo("\n".join(lines))


@contextmanager
def progress(doing: str) -> Iterator[None]:
    """On a terminal, a line that counts the seconds of slow work and then goes away."""
    if not sys.stderr.isatty():
        yield
        return
    import threading

    done, started = threading.Event(), time.monotonic()

    def count() -> None:
        if not done.wait(_SLOW):
            while not done.wait(0.1):
                click.echo(f"\r{doing}… {time.monotonic() - started:.1f} s", err=True, nl=False)
            click.echo("\r\x1b[K", err=True, nl=False)

    counter = threading.Thread(target=count, daemon=True)
    counter.start()
    try:
        yield
    finally:
        done.set()
        counter.join()
