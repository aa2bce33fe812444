"""The masker: it remembers each secret that it is shown, and masks it wherever that stands."""

import re
from collections.abc import Iterable, Iterator
from typing import Any, TypeVar

from msgspec import Struct
from msgspec.structs import astuple

from converters.ir import Action, Image, Message, Session, Text, ToolCall, ToolResult
from converters.secrets import named, origins
from converters.secrets.search import find_in_each, merged
from converters.secrets.values import MASK, Known, Secret, is_random
from converters.walk import rewritten

T = TypeVar("T")

_REMEMBERED = 50_000  # secrets
_LONGEST = 8000  # characters of one
_UNPAIRED = 200  # calls or results that are held until the other comes
_UNSEARCHED = 1 << 18  # characters that are gathered, since many short texts are quicker to search as one
_CUT = r"\n\[… [^\n]{0,40} …\]\n|…"
_REMNANT, _REACH = 6, 200  # the fewest characters that may be left, and the most


class Masker:
    """One for a task. `hear` all of its messages, and it masks a secret far from the place that named it."""

    def __init__(self) -> None:
        self._known: dict[Known, None] = {}
        self._masked: set[str] = set()
        self._calls: dict[str, Action] = {}
        self._results: dict[str, ToolResult] = {}
        self._note = ""
        self._unsearched: list[object] = []
        self._size = 0
        self._folder = ""

    @property
    def count(self) -> int:
        """Of different secrets, however often each appeared."""
        return len(self._masked)

    def hear(self, message: Message) -> None:
        """The messages may come oldest first or newest first. None of them is kept for long."""
        self._note_origins(message)
        for block in message.blocks:
            said = block.input if type(block) is ToolCall else getattr(block, "text", "")
            self._unsearched.append(said)
            self._size += len(said if type(said) is str else repr(said))
        if self._size > _UNSEARCHED:
            self._catch_up()

    def _catch_up(self) -> None:
        texts: dict[str, bool] = {}
        self._collect(self._unsearched, texts)
        self._unsearched, self._size = [], 0
        self._search(texts)

    def _note_origins(self, message: Message) -> None:
        for block in message.blocks:
            if type(block) is ToolCall:
                self._remember(origins.in_call(block.action))
                self._calls[block.id] = block.action
                self._pair(block.id)
            elif type(block) is ToolResult:
                self._results[block.call_id] = block
                self._pair(block.call_id)
            elif type(block) is Text and message.origin == "context":
                self._remember(origins.in_note(block.text, self._note))
                self._note = block.text

    def _pair(self, call_id: str) -> None:
        if call_id in self._calls and call_id in self._results:
            self._remember(origins.in_result(self._calls.pop(call_id), self._results.pop(call_id)))
        for waiting in (self._calls, self._results):
            if len(waiting) > _UNPAIRED:
                del waiting[next(iter(waiting))]

    def _remember(self, found: Iterable[Known]) -> None:
        for known in found:
            if (
                len(self._known) < _REMEMBERED
                and len(known.value) <= _LONGEST
                and MASK[:7] not in known.value
            ):
                self._known[known] = None

    def _search(self, texts: dict[str, bool]) -> dict[str, list[Secret]]:
        found = find_in_each(list(texts))
        found |= {text: [Secret(0, len(text), 0, len(text))] for text, is_named in texts.items() if is_named}
        values = (text[secret.start : secret.end] for text, secrets in found.items() for secret in secrets)
        self._remember(Known(value) for value in values if len(value) >= 6)
        return found

    def __call__(self, value: T) -> T:
        """Mask a string, or every string in IR records or JSON."""
        self._catch_up()
        texts: dict[str, bool] = {}
        self._collect([value], texts)
        found = self._search(texts)
        if self._known:
            everything = "\0".join(texts)
            # A password that is also the project's name is no secret, and paths must stay whole.
            present = [
                one for one in self._known if one.value in everything and one.value not in self._folder
            ]
            ends: dict[str, list[str]] = {}
            for secret, _ in self._known if "…" in everything else ():
                if len(secret) >= 12 and is_random(secret):
                    for end in (secret[:_REMNANT], secret[-_REMNANT:]):
                        ends.setdefault(end, []).append(secret)
            for text in texts:
                if more := [*_appearances(present, text), *_remnants(ends, text)]:
                    found.setdefault(text, []).extend(more)
        self._masked.update(text[one.start : one.end] for text in found for one in merged(found[text]))
        masked = {text: _masked(text, secrets) for text, secrets in found.items()}
        return rewritten(value, lambda text: masked.get(text, text)) if masked else value

    def _collect(self, values: Iterable[Any], texts: dict[str, bool]) -> None:
        """Each distinct string, and whether it is the value of a field that is named like a secret."""
        for value in values:
            if not value:  # as most fields are
                continue
            if isinstance(value, str):
                texts.setdefault(value, False)
            elif type(value) is Message:  # of its own fields, only the blocks hold free text
                self._note_origins(value)
                self._collect(value.blocks, texts)
            elif isinstance(value, Struct):
                if type(value) is Session:
                    self._folder = value.cwd or ""
                if type(value) is not Image:
                    self._collect(astuple(value), texts)
            elif isinstance(value, (tuple, list)):
                self._collect(value, texts)
            elif isinstance(value, dict):
                self._collect([*value, *value.values()], texts)
                for name, item in value.items():
                    if isinstance(item, str) and named.is_secret_field(name, item):
                        texts[item] = True


def _appearances(known: Iterable[Known], text: str) -> Iterator[Secret]:
    for value, name in known:
        if value in text:
            for found in re.finditer(_pattern(value, name), text):
                yield Secret(found.end() - len(value), found.end(), *found.span())


def _pattern(value: str, name: str) -> str:
    """The more a value could be something else as well, the less of the text around it may be anything."""
    if len(value) >= 12 and is_random(value):
        return re.escape(value)
    wordlike = re.fullmatch(r"[A-Za-z ._]+(?:-[A-Za-z]+)?|\d+", value) is not None
    if name and (wordlike or len(value) < 8):
        return rf"{re.escape(name)}\W{{1,8}}{re.escape(value)}(?!\w)"
    if len(value) < 6:
        return rf"(?m)(?:^|[=:\t] ?[\"']?){re.escape(value)}(?=[\"']?\r?$)"
    if wordlike:  # but not as a part of a path or a name
        return rf"(?<![\w/.-]){re.escape(value)}(?![\w/-]|\.\w)"
    return rf"(?:(?<![^\W_])|(?<=-p)|(?<=\\n)){re.escape(value)}(?![^\W_])"


def _remnants(ends: dict[str, list[str]], text: str) -> Iterator[Secret]:
    """What is left of a secret where a text was cut in the middle of a word, before the secret was known."""
    for cut in re.finditer(_CUT, text) if ends and "…" in text else ():
        for start in range(max(cut.start() - _REACH, 0), cut.start()):
            for secret in ends.get(text[start : start + _REMNANT], ()):
                if secret.startswith(text[start : cut.start()]):
                    yield Secret(start, cut.start(), start, cut.start())
        for end in range(cut.end() + _REMNANT, min(cut.end() + _REACH, len(text) + 1)):
            for secret in ends.get(text[end - _REMNANT : end], ()):
                if secret.endswith(text[cut.end() : end]):
                    yield Secret(cut.end(), end, cut.end(), end)


def _masked(text: str, secrets: list[Secret]) -> str:
    pieces, end = [], 0
    for secret in merged(secrets):
        pieces += [text[end : secret.start], MASK]
        end = secret.end
    return "".join(pieces) + text[end:]
