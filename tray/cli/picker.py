"""The picker's screen: words above, sessions or targets on the left, and the handshake on the right."""

import gc
import re
import time
from collections.abc import Callable
from functools import lru_cache, partial
from queue import SimpleQueue

from prompt_toolkit import Application
from prompt_toolkit.buffer import Buffer
from prompt_toolkit.filters import Condition
from prompt_toolkit.formatted_text import StyleAndTextTuples
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.layout import BufferControl, FormattedTextControl, HSplit, Layout, VSplit, Window
from prompt_toolkit.layout.processors import BeforeInput

from converters.errors import SegueError
from converters.text import printable
from tray import words
from tray.cli.output import cut, fitting, padded, progress, width_of
from tray.cli.picker_model import Choice, Picker
from tray.cli.session_lists import indexing
from tray.cli.working import working
from tray.words import figures
from watcher.core import Core
from watcher.handoff.steps import Terms
from watcher.handoff.targets import Target
from watcher.search.finding import Hit
from watcher.search.search_words import Passage

Line = StyleAndTextTuples

_DIM = "fg:ansibrightblack"
_WIDEST_LIST = 64  # columns
_FRAME = 4  # rows that are neither list nor handshake
_DIVIDER = 2  # columns


def pick(terms: Terms) -> Choice | None:
    """None if the person leaves without choosing."""
    gc.enable()
    with working() as core:
        if terms.to:
            core.catalog.store(terms.to)  # a misspelt name is refused before any reading
        with indexing() as counted, core.searching(counted), progress("Reading sessions"):
            screen = _Screen(core, terms)
        if not screen.picker.hits:
            raise SegueError("There is no session to resume.", "`segue doctor` shows where Segue looks.")
    return screen.application.run()


class _Screen:
    def __init__(self, core: Core, terms: Terms) -> None:
        self._posted: SimpleQueue[Callable[[], None]] = SimpleQueue()
        self._top = 0  # the first row of the list that is shown
        typed = Buffer(
            multiline=False,
            read_only=Condition(lambda: self.picker.choosing_target),
            on_text_changed=lambda buffer: self.picker.search(buffer.text),
        )
        left = Window(FormattedTextControl(self._left), width=self._left_width)
        divider = [Window(width=1, char="│", style=_DIM), Window(width=1)]
        rows = [
            Window(BufferControl(typed, [BeforeInput("Find a session: ", "bold")]), height=1),
            Window(height=1, char="─", style=_DIM),
            VSplit([left, *divider, Window(FormattedTextControl(self._right))], height=self._height),
            Window(height=1, char="─", style=_DIM),
            Window(FormattedTextControl(self._help), height=1),
        ]
        self.application: Application[Choice | None] = Application(
            Layout(HSplit(rows)), key_bindings=self._keys(), full_screen=True, before_render=self._take_posted
        )
        self.application.ttimeoutlen = 0.05  # so that Esc is not long taken for the start of a sequence
        self.picker = Picker(core, terms, self._post)

    def _post(self, change: Callable[[], None]) -> None:
        self._posted.put(change)
        self.application.invalidate()

    def _take_posted(self, _application: object) -> None:
        while not self._posted.empty():
            self._posted.get()()

    def _keys(self) -> KeyBindings:
        keys = KeyBindings()
        for name, rows in {"up": -1, "c-p": -1, "down": 1, "c-n": 1}.items():
            keys.add(name)(partial(self._move, rows))
        for name, pages in {"pageup": -1, "pagedown": 1}.items():
            keys.add(name)(partial(self._scroll, pages))

        @keys.add("enter")
        def enter(event: KeyPressEvent) -> None:
            if choice := self.picker.enter():
                event.app.exit(result=choice)

        @keys.add("escape", eager=True)
        def back(event: KeyPressEvent) -> None:
            if self.picker.choosing_target:
                self.picker.back()
            else:
                event.app.exit()

        @keys.add("c-c")
        def leave(event: KeyPressEvent) -> None:
            event.app.exit()

        return keys

    def _move(self, rows: int, _event: KeyPressEvent) -> None:
        self.picker.move(rows)

    def _scroll(self, pages: int, _event: KeyPressEvent) -> None:
        self.picker.scroll = max(self.picker.scroll + pages * (self._height() - 2), 0)

    def _height(self) -> int:
        return max(self.application.output.get_size().rows - _FRAME, 3)

    def _left_width(self) -> int:
        return min(self.application.output.get_size().columns // 2, _WIDEST_LIST)

    def _left(self) -> Line:
        picker, width = self.picker, self._left_width() - 3
        heading: list[Line] = []
        if not picker.hits:
            why = picker.problem or "No session holds all of those words."
            return _joined([[("", line)] for line in _wrapped(why, width)])
        if picker.choosing_target:
            heading = [
                *self._session_lines(picker.hits[picker.row], width),
                [],
                [("bold", "Continue it in:")],
            ]
            count, chosen, size = len(picker.targets), picker.target_row, 1
        else:
            count, chosen = len(picker.hits), picker.row
            size = len(self._session_lines(picker.hits[0], width))
        room = max((self._height() - len(heading)) // size, 1)
        self._top = max(min(self._top, chosen, count - room), chosen - room + 1, 0)
        lines = heading
        for row in range(self._top, min(self._top + room, count)):
            if picker.choosing_target:
                entry = [self._target_line(picker.targets[row], width)]
            else:
                entry = self._session_lines(picker.hits[row], width)
            if row == chosen:
                lines.append(
                    [("bold", "> "), *((f"{style} reverse", text) for style, text, *_ in entry.pop(0))]
                )
            lines += [[("", "  "), *line] for line in entry]
        return _joined(lines)

    def _session_lines(self, hit: Hit, width: int) -> list[Line]:
        status = hit.status
        age = words.last_change(status).removesuffix(" ago")
        title = padded(words.title(status, 200), width - len(age) - 1)
        standing = f" · {status.label} · {words.short_cause(status)}"
        project = cut(words.project(status), max(width - width_of(standing), 6))
        colour = "fg:ansiyellow" if status.state == "interrupted" and status.reason != "cancelled" else _DIM
        lines: list[Line] = [[("bold", title), ("", f" {age}")], [(colour, cut(project + standing, width))]]
        if hit.passage.text:
            lines.append(_highlighted(hit.passage, width))
        return lines

    def _target_line(self, target: Target, width: int) -> Line:
        quota = _quota(target)
        name = padded(self.picker.name(target.label), max(width - len(quota) - 1, 6))
        return [("", name), ("fg:ansiyellow" if target.limit else "", f" {quota}")]

    def _right(self) -> Line:
        picker = self.picker
        width = self.application.output.get_size().columns - self._left_width() - _DIVIDER
        if picker.session is None:
            return []
        if not picker.targets:
            why = "No agent is installed to resume in. `segue doctor` shows what Segue found."
            return _joined([[("", line)] for line in _wrapped(why, width)])
        target = picker.targets[picker.target_row]
        heading = cut(f"To {picker.name(target.label)} ({_quota(target)})", width)
        lines = _wrapped(picker.handshake or "Writing the handshake…", width)
        room = self._height() - 1
        picker.scroll = min(picker.scroll, max(len(lines) - room, 0))
        shown: list[Line] = [[("", line)] for line in lines[picker.scroll : picker.scroll + room]]
        return _joined([[("bold", heading)], *shown])

    def _help(self) -> str:
        picker = self.picker
        if picker.choosing_target:
            return "↑↓ agent · Enter hand off · PgUp PgDn scroll · Esc back"
        standing = (
            "Searching…"
            if picker.searching
            else f"{min(picker.row + 1, len(picker.hits)):,} of {len(picker.hits):,}"
        )
        return f"↑↓ session · Enter choose an agent · PgUp PgDn scroll · Esc quit · {standing}"


def _quota(target: Target) -> str:
    if target.limit:
        return words.limited(target.limit, time.time())
    return "no usage figure" if target.left is None else figures.left(target.left)


def _highlighted(passage: Passage, width: int) -> Line:
    """From just before its first match, if that would otherwise be cut off."""
    pattern = "|".join(map(re.escape, sorted(passage.matches, key=len, reverse=True)))
    text = passage.text
    if not pattern:
        return [("", cut(text, width))]
    if (first := re.search(pattern, text)) and width_of(text[: first.end()]) >= width:
        text = "…" + text[first.start() :]
    pieces = re.split(f"({pattern})", cut(text, width))
    return [("underline" if number % 2 else "", piece) for number, piece in enumerate(pieces)]


def _joined(lines: list[Line]) -> Line:
    return [fragment for line in lines for fragment in (*line, ("", "\n"))][:-1]


@lru_cache(8)
def _wrapped(text: str, width: int) -> list[str]:
    """Between words where it can be. `textwrap` counts characters, not columns."""
    lines = []
    for paragraph in printable(text).expandtabs(4).split("\n"):
        rest = paragraph
        while len(rest) > (end := fitting(rest, width)):
            space = rest.rfind(" ", 1, end + 1)
            lines.append(rest[: space if space > 0 else end])
            rest = rest[len(lines[-1]) :].lstrip()
        lines.append(rest)
    return lines
