"""Printing. Session text is never trusted with the terminal. It needs no click, so that listings start quickly."""

import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Literal, TextIO

import msgspec

from converters.text import printable
from tray.cli.plain import columns as columns

_UNBROKEN = "\0"  # stands for a space within a quoted command while lines are broken
_SLOW = 0.5  # seconds before work shows that it is going on


Style = Literal["bold", "dim", "red", "green", "yellow"]
_CODES = {"bold": 1, "dim": 2, "red": 31, "green": 32, "yellow": 33}


class Screen(msgspec.Struct, frozen=True):
    """Where a table will be shown, which need not be this process's own output."""

    width: int
    styled: bool


def own_screen() -> Screen:
    return Screen(columns(), sys.stdout.isatty())


def write(text: str, stream: TextIO) -> None:
    if sys.platform == "win32" and "\x1b" in text:  # an old console needs escapes translated
        import click

        click.echo(text, stream, nl=False)
    else:
        stream.write(text)
        stream.flush()


def _styled(text: str, style: Style | None, styled: bool) -> str:
    return f"\x1b[{_CODES[style]}m{text}\x1b[0m" if style and styled else text


def say(text: str = "") -> None:
    write(printable(text) + "\n", sys.stdout)


def tell(sentences: str, lead: str = "") -> None:
    """As `say`, and on a terminal broken between words. Later lines are indented as far as `lead`."""
    text = printable(sentences)
    if sys.stdout.isatty():
        text = wrapped(text, len(lead), hanging=True)
    write(f"{lead}{text}\n", sys.stdout)


def tell_at_length(text: str) -> None:
    """As `say`, and on a terminal each long line is broken between words, under its own indentation."""
    if sys.stdout.isatty():
        import textwrap

        def broken(line: str) -> str:
            indent = " " * min(len(line) - len(line.lstrip()), 20)
            return textwrap.fill(
                line, width, subsequent_indent=indent, break_long_words=False, break_on_hyphens=False
            )

        width = max(columns() - 1, 40)
        text = "\n".join(broken(line) if len(line) > width else line for line in printable(text).split("\n"))
    say(text)


def warn(warnings: Iterable[str]) -> None:
    for warning in warnings:
        text = f"Warning: {printable(warning)}"
        text = wrapped(text) if sys.stderr.isatty() else text
        label = _styled("Warning:", "yellow", sys.stderr.isatty())
        write(label + text.removeprefix("Warning:") + "\n", sys.stderr)


def error_text(error: Exception) -> str:
    """What follows `Error: `."""
    from tray.words.failures import explain

    message = printable(explain(error))
    return wrapped(message, len("Error: ")) if sys.stderr.isatty() else message


def wrapped(text: str, less: int = 0, *, hanging: bool = False) -> str:
    """Only its first line: those after it are commands, which must stay whole to be pasted."""
    import re
    import textwrap

    first, newline, rest = text.partition("\n")
    first = re.sub("`[^`]{1,32}`", lambda quoted: quoted[0].replace(" ", _UNBROKEN), first)
    width = max(columns() - 1, 40)
    filled = textwrap.fill(
        first,
        width,
        initial_indent=" " * less,
        subsequent_indent=" " * less if hanging else "",
        break_long_words=False,
        break_on_hyphens=False,
    )
    return filled[less:].replace(_UNBROKEN, " ") + newline + rest


def can_ask() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


def encoded(value: object) -> bytes:
    """As a line of JSON."""
    from converters.support import jsonl

    try:
        return jsonl.encode(value) + b"\n"
    except UnicodeEncodeError:  # a path that is not UTF-8
        import json

        return json.dumps(msgspec.to_builtins(value)).encode() + b"\n"


def print_json(value: object) -> None:
    sys.stdout.buffer.write(encoded(value))
    sys.stdout.buffer.flush()


def width_of(text: str) -> int:
    """In a terminal's columns. Importing wcwidth would add about 40 ms to a listing."""
    if text.isascii():
        return len(text)
    from unicodedata import category, east_asian_width

    return sum(1 + (east_asian_width(one) in "WF") for one in text if category(one) not in ("Mn", "Me", "Cf"))


def fitting(text: str, width: int) -> int:
    """How many of its characters fit, and at least one."""
    count = min(len(text), width)
    while count > 1 and width_of(text[:count]) > width:
        count -= 1
    return max(count, 1)


def cut(text: str, width: int) -> str:
    text = printable(text)
    return text if width_of(text) <= width else text[: fitting(text, width - 1)] + "…"


def padded(text: str, width: int) -> str:
    text = cut(text, width)
    return text + " " * (width - width_of(text))


def table(
    heading: Sequence[str],
    rows: Sequence[Sequence[str]],
    colours: Sequence[Style | None] = (),
    *,
    remarks: Sequence[str] = (),
) -> None:
    """Only a terminal limits its width."""
    screen = own_screen() if sys.stdout.isatty() else Screen(sys.maxsize, styled=False)
    write(table_text(heading, rows, colours, remarks, screen), sys.stdout)


def table_text(
    heading: Sequence[str],
    rows: Sequence[Sequence[str]],
    colours: Sequence[Style | None],
    remarks: Sequence[str],
    screen: Screen,
) -> str:
    """The last column is cut to fit. A row's remark goes on a line below it."""
    width, styled = screen.width, screen.styled
    cells = [[" ".join(printable(cell).split()) for cell in row] for row in (heading, *rows)]
    widths = [max(width_of(row[column]) for row in cells) + 2 for column in range(len(heading) - 1)]
    lines = []
    for number, (*fixed, last) in enumerate(cells):
        line = ("".join(map(padded, fixed, widths)) + cut(last, max(width - sum(widths) - 1, 5))).rstrip()
        if number == 0:
            lines.append(_styled(line, "bold", styled))
            continue
        colour = colours[number - 1] if colours else None
        lines.append(_styled(line, colour, styled))
        if remarks and remarks[number - 1]:
            remark = cut(remarks[number - 1], width - 5)
            lines.append(_styled(f"  └ {remark}", "dim", styled))
    return "\n".join(lines) + "\n"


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
                write(f"\r{doing}… {time.monotonic() - started:.1f} s", sys.stderr)
            write("\r\x1b[K", sys.stderr)

    counter = threading.Thread(target=count, daemon=True)
    counter.start()
    try:
        yield
    finally:
        done.set()
        counter.join()
