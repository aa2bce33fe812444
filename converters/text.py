"""Shortening text, and making it safe to show. No cut leaves a part of a secret that masking would miss."""

import re
from typing import TYPE_CHECKING

from converters.support.lazy_imports import LazyModule

if TYPE_CHECKING:
    from converters.secrets import search as _secrets
else:
    _secrets = LazyModule("converters.secrets", "search")  # a listing cuts nothing, and so needs no rule

_ESCAPES = r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)?)"
_CONTROLS = "[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]"
_LOOK_AHEAD = 1000  # characters past a line's end that may show a secret to be one
_WORD = 400  # a cut moves this far at most to miss a word


def printable(text: str) -> str:
    """Without terminal escapes, control characters or direction overrides. Line breaks and tabs stay."""
    if text.replace("\n", "").isprintable():  # as nearly all is
        return text
    return re.sub(_CONTROLS, "", re.sub(_ESCAPES, "", text))


def is_plain_word(text: str) -> bool:
    """Safe as it stands in a shell, a sentence or a command line."""
    return re.fullmatch(r"[\w/][\w@:./-]{0,200}", text, re.ASCII) is not None


def opening(text: str, size: int) -> str:
    """At most `size` characters from the start, ending between words where there are words."""
    if len(text) <= size:
        return text
    floor = max(size - _WORD, 0)
    gap = max(text.rfind(" ", floor, size + 1), text.rfind("\n", floor, size + 1))
    return text[: _secrets.safe_cut(text, gap if gap > 0 else size, keep_start=True)]


def closing(text: str, size: int) -> str:
    """At most `size` characters from the end, starting between words where there are words."""
    if len(text) <= size:
        return text
    start = len(text) - size
    gaps = [at for gap in " \n" if (at := text.find(gap, start - 1, min(start + _WORD, len(text) - 1))) >= 0]
    return text[_secrets.safe_cut(text, min(gaps) + 1 if gaps else start, keep_start=False) :]


def one_line(text: str, size: int = 80) -> str:
    """A secret stays whole and recognisable, for masking to find later, or else it is masked here."""
    line = _shortened_line(text, size)
    if line == text:
        return line
    start = text.lstrip()[: size * 8 + _LOOK_AHEAD]
    if secrets := _secrets.find(start):
        from converters.secrets import Masker

        shown = Masker()(line)
        if line in ("", "…") or any(start[secret.start : secret.end][:8] in shown for secret in secrets):
            return _shortened_line(Masker()(start), size)
    return line


def _shortened_line(text: str, size: int) -> str:
    line = " ".join(printable(opening(text.lstrip(), size * 8)).split())
    return line if len(line) <= size else opening(line, size - 1) + "…"


def without_middle(text: str, size: int) -> str:
    """About `size` characters: the start, the end, and a note of what lay between."""
    if len(text) <= size + 60:
        return text
    head, tail = opening(text, size * 3 // 5), closing(text, size * 2 // 5)
    return f"{head}\n[… middle left out by Segue …]\n{tail}"


def fenced(text: str) -> str:
    """A code fence that nothing inside can close."""
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence}\n{text}\n{fence}"
