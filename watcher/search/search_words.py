"""What counts as a word: in stored text, in a query, and in the passage that is shown."""

import re
import unicodedata
from typing import NamedTuple

from msgspec import Struct

MATCH_START, MATCH_END = "\x02", "\x03"  # stored text holds no control characters

# SQLite divides text only at spaces and punctuation. In scripts that are written without spaces, or that join
# particles to words, an invisible space makes each character a word, and a query is then a run of them.
_GAP = "\u200b"
_UNSPACED = (
    "([\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005-\u3007\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
    "\uf900-\ufaff\uff66-\uff9f\U00020000-\U000323af])"
)
_MARKED = f"{MATCH_START}([^{MATCH_END}]*){MATCH_END}"
_MOST_WORDS = 32
_PASSAGE = 160  # characters
_LEAD = 24  # of them before the first match


class Document(NamedTuple):
    title: str
    prompts: str
    replies: str
    paths: str


class Passage(Struct, frozen=True):
    text: str = ""
    matches: tuple[str, ...] = ()  # as they are spelt in it


def divided(text: str) -> str:
    return text if text.isascii() else _GAP.join(re.split(_UNSPACED, text))


def phrases(query: str) -> list[str]:
    """Each word, quoted for SQLite. Punctuation only separates, so `app.py` is `app` and then `py`."""
    query = unicodedata.normalize("NFC", query.encode(errors="replace").decode())
    words = [re.sub(r'["\x00-\x1f]', " ", word) for word in dict.fromkeys(query.split())]
    return [f'"{divided(word)}"' for word in words if any(map(str.isalnum, word))][:_MOST_WORDS]


def best_passage(marked: Document) -> Passage:
    """The line with the most different matches. A title is shown anyway, so it comes last."""
    texts = (marked.prompts, marked.replies, marked.paths, marked.title)
    lines = [line for text in texts for line in text.split("\n") if MATCH_START in line]
    if not lines:
        return Passage()
    line = max(lines, key=_variety).replace(_GAP, "")
    starts = [found.start() for found in re.finditer(MATCH_START, line)][:200]
    first = max(starts, key=lambda at: _variety(line[at : at + _PASSAGE - _LEAD]))
    start = max(first - _LEAD, 0)
    if start:
        start = line.find(" ", start, first) + 1 or start
    end = start + _PASSAGE
    if end < len(line) and (space := line.rfind(" ", first + _PASSAGE // 2, end)) > 0:
        end = space
    shown = " ".join(line[start:end].split())
    text = shown.replace(MATCH_START, "").replace(MATCH_END, "")
    if start:
        text = f"…{text}"
    if end < len(line):
        text += "…"
    return Passage(text, tuple(dict.fromkeys(re.findall(_MARKED, shown))))


def _variety(text: str) -> int:
    return len({match.casefold() for match in re.findall(_MARKED, text)})
