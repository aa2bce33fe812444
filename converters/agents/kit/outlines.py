"""Letting go, while reading, of what no budget would keep, so that memory does not grow with the file."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from msgspec.structs import replace

from converters.ir import (
    Block,
    Edit,
    Image,
    Message,
    Other,
    Patch,
    Plan,
    Shell,
    Subagent,
    Text,
    ToolCall,
    ToolResult,
    Write,
)
from converters.support.patches import patch_in_command
from converters.support.shell import after_tests
from converters.support.spool import spooled
from converters.text import opening, without_middle

OLD_OUTPUT = 500  # characters that an old tool output keeps
IMAGE_NOTE = "[An image was left out here.]"
_REPLY_LINE = 200
_FRAME = 96  # what a call or a result costs beside its text
_SHORT_SHARE = 0.6  # of `keep`: shortened history is dense in tokens, so this much fills the budget


listener: ContextVar[Callable[[Message], None] | None] = ContextVar("listener", default=None)
_words_only = ContextVar("words_only", default=False)


@contextmanager
def overheard_by(hear: Callable[[Message], None] | None) -> Iterator[None]:
    """Meanwhile, readers show it each message whole, before they let any of that go."""
    token = listener.set(hear)
    try:
        yield
    finally:
        listener.reset(token)


@contextmanager
def words_only() -> Iterator[None]:
    """Meanwhile, readers keep only what was said and which files were edited."""
    token = _words_only.set(True)
    try:
        yield
    finally:
        _words_only.reset(token)


def held(message: Message) -> Message:
    """What a reader holds of a message that no budget has cut."""
    if not _words_only.get():
        return spooled(message)
    return replace(message, blocks=tuple(filter(None, map(_as_words, message.blocks))))


def _as_words(block: Block) -> Block | None:
    if isinstance(block, Image):  # without it, a prompt of no words would be no prompt
        return Image(block.media_type, "")
    if not isinstance(block, ToolCall):
        return block if type(block) is Text else None
    action = block.action
    if isinstance(action, (Write, Edit)):
        action = Edit(action.path, "", "")
    elif not (isinstance(action, Patch) or (isinstance(action, Shell) and patch_in_command(action.command))):
        return None
    return ToolCall(block.id, block.name, "", action, block.agent)


def size(message: Message) -> int:
    """In characters, and never over four a token."""
    total = 0
    for block in message.blocks:
        if type(block) is ToolResult:
            total += _FRAME + len(block.text)
            if block.images:
                total += sum(map(_image_size, block.images))
        elif type(block) is ToolCall:
            total += _FRAME
            for value in block.input.values() if type(block.input) is dict else (block.input,):
                total += len(value if type(value) is str else repr(value))
        elif type(block) is Text:
            total += len(block.text) + 1
        elif type(block) is Image:
            total += _image_size(block)
    return total


def _image_size(image: Image) -> int:
    return 4000 + len(image.data) // 50


def shorten(result: ToolResult, output: int) -> ToolResult:
    text = without_middle(result.text, output)
    return result if text is result.text else replace(result, text=text, shortened=True)


def without_images(block: Block) -> Block:
    if isinstance(block, Image):
        return Text(IMAGE_NOTE)
    if isinstance(block, ToolResult) and block.images:
        return replace(block, text="\n".join([block.text, *[IMAGE_NOTE] * len(block.images)]), images=())
    return block


class Allowance:
    """Fed messages newest first: `keep` characters stay whole, some more are shortened, the rest outlined."""

    def __init__(self, keep: int | None) -> None:
        self._keep = keep
        self._whole = self._short = 0
        self._edited: set[str] = set()
        self._awaited: set[str] = set()  # the calls of results already admitted
        self._tested = False
        self.spent = False  # from here on only outlines are kept

    def admit(self, message: Message) -> Message | None:
        if self._keep is None:
            return held(message)
        if self.spent:
            return self._outline(message)
        old = self._whole > self._keep
        spared = 0  # what shortening would take from it, and has not yet
        if message.role == "tool":
            results = [shorten(result, OLD_OUTPUT if old else self._keep) for result in message.results]
            for result in results:
                self._awaited.add(result.call_id)
                spared += max(len(result.text) - OLD_OUTPUT, 0)
                if not old:
                    spared += sum(map(_image_size, result.images))
            message = replace(message, blocks=tuple(map(without_images, results) if old else results))
        elif message.role == "user":
            message = replace(message, blocks=tuple(map(without_images, message.blocks))) if old else message
            spared = sum(map(_image_size, message.images))
        weight = size(message)
        self._whole += weight
        self._short += weight - spared
        if message.role == "assistant":
            for call in message.calls:
                self._awaited.discard(call.id)
            # Not between a call and its result, unless that call is nowhere near.
            self.spent = old and self._short > self._keep * (2 if self._awaited else _SHORT_SHARE)
        return message

    def _outline(self, message: Message) -> Message | None:
        """What the handshake, the ledger and a turn's one line need of it."""
        blocks: list[Block]
        if message.role == "tool":
            blocks = [ToolResult(r.call_id, "", r.status, (), r.correction) for r in message.results]
        elif message.role == "user":
            blocks = [] if message.origin == "context" else [without_images(b) for b in message.blocks]
        elif calls := message.calls:
            blocks = [kept for call in calls if (kept := self._landmark(call))]
        else:
            blocks = [Text(opening(message.text, _REPLY_LINE))]
        return replace(message, blocks=tuple(blocks), outline=True) if blocks else None

    def _landmark(self, call: ToolCall) -> ToolCall | None:
        action = call.action
        if isinstance(action, (Write, Edit)):
            if action.path in self._edited:  # only a file's last edit is checked against the disk
                action = Edit(action.path, "", "")
            self._edited.add(action.path)
        elif isinstance(action, Shell):
            if not self._tested and after_tests(action.command) is not None:
                self._tested = True  # only the last run is told
            elif not (action.background or patch_in_command(action.command)):
                return None
        elif not (isinstance(action, (Patch, Plan, Subagent)) or action == Other(mcp=True)):
            return None
        return ToolCall(call.id, call.name, "", action, call.agent)
