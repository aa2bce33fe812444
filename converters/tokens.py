"""How many tokens something will take, erring high, with no tokenizer."""

import string

from converters.ir import Block, Image, Message, ToolCall, ToolResult
from converters.support import jsonl

# Tokens a byte. Capitals and digits weigh most, which is what keeps base64 and hashes from being underrated.
_WEIGHTS = {
    string.ascii_lowercase: 0.28,
    string.ascii_uppercase: 1.25,
    string.digits + "\n": 1.0,
    " ": 0.15,
}
_PUNCTUATION = 0.8
_NOT_ASCII = 0.7  # so a CJK character counts as two
_KINDS = [*_WEIGHTS.values(), _PUNCTUATION, _NOT_ASCII]
_KIND_OF_BYTE = bytes(
    next(
        (kind for kind, members in enumerate(_WEIGHTS) if chr(byte) in members), len(_WEIGHTS) + (byte > 127)
    )
    for byte in range(256)
)
_MESSAGE, _TOOL_BLOCK = 24, 24  # framing, and room for the labels that later passes add


def of_text(text: str) -> int:
    kinds = text.encode(errors="replace").translate(_KIND_OF_BYTE)
    weighed = sum([kinds.count(kind) * weight for kind, weight in enumerate(_KINDS)])
    return int(max(weighed, len(kinds) / 4)) + 1


def of_message(message: Message) -> int:
    return _MESSAGE + sum(map(_of_block, message.blocks))


def _of_block(block: Block) -> int:
    if isinstance(block, ToolResult):
        return _TOOL_BLOCK + of_text(block.text) + sum(map(_of_block, block.images))
    if isinstance(block, ToolCall):
        return _TOOL_BLOCK + of_text(block.name + jsonl.encode(block.input).decode())
    if isinstance(block, Image):  # its bytes count too, since a request has a size limit as well
        return max(1100, block.pixels // 700) + len(block.data) // 200
    return of_text(block.text)
