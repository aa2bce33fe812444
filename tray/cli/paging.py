"""Colour and a pager, as the person has set them for git."""

import os
import subprocess
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from converters.edits.git import Git
from converters.errors import SegueError
from converters.support.programs import which
from converters.text import printable

_COLOURS = {"#": "33", "+++ ": "1", "--- ": "1", "diff ": "1", "@@": "36", "+": "32", "-": "31"}


def _setting(folder: Path, *args: str) -> str:
    with suppress(SegueError):
        return Git(folder, os.environ).run("config", *args).decode(errors="replace").strip()
    return ""


def _pager(root: Path) -> str:
    """Never the project's own choice, which an agent may have written."""
    own, usual = (_setting(root, "--global", "--includes", name) for name in ("pager.diff", "core.pager"))
    chosen = own if own not in ("", "true") else os.environ.get("GIT_PAGER", usual or os.environ.get("PAGER"))
    if chosen is None:
        return "less" if which("less", os.environ) else ""
    return "" if chosen in ("false", "cat") else chosen


def _coloured(line: str) -> str:
    code = next((code for start, code in _COLOURS.items() if line.startswith(start)), None)
    return f"\x1b[{code}m{line}\x1b[m" if code else line


def show(texts: Iterable[str], root: Path) -> None:
    """In a pipe, the bytes are the files' own."""
    on_terminal = sys.stdout.isatty()
    may_colour = str(on_terminal and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb")
    colours = _setting(root, "--get-colorbool", "color.diff", may_colour) == "true"

    def encoded(text: str) -> bytes:
        text = printable(text) if on_terminal else text
        return os.fsencode("\n".join(map(_coloured, text.split("\n"))) if colours else text)

    if not (on_terminal and (pager := _pager(root))):
        sys.stdout.buffer.writelines(map(encoded, texts))
        sys.stdout.buffer.flush()
        return
    env = {"LESS": "FRX", "LV": "-c", **os.environ}
    with (
        suppress(BrokenPipeError),
        subprocess.Popen(pager, shell=True, stdin=subprocess.PIPE, env=env) as paging,
    ):
        assert paging.stdin
        paging.stdin.writelines(map(encoded, texts))
