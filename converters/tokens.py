"""How many tokens something will take, erring high, with no tokenizer."""

from zlib import adler32

from msgspec.json import encode

from converters.ir import Block, Image, Message, ToolCall, ToolResult

# Units a character, by its first byte in UTF-8. Each script has the weight that the least thrifty of the
# Qwen, Llama 3 and Gemma vocabularies needs. Capitals and digits keep base64 and hashes from being underrated.
_UNIT = 0.15  # tokens
_LETTERS = b"abcdefghijklmnopqrstuvwxyz"
_WEIGHTS = {
    bytes(range(0x80, 0xC0)): 0,  # a character's later bytes
    b" ": 1,
    _LETTERS + b"\xd1": 2,  # and the end of the Russian alphabet
    b"\xd0\xd8\xd9": 3,  # the rest of it, and Arabic
    bytes(range(0xE4, 0xF0)): 6,  # Chinese characters and Hangul
    b"\n\xce\xcf\xe2": 7,  # Greek, and symbols
    b"0123456789\xe0" + bytes(range(0xD2, 0xE0)): 8,  # Hebrew, Thai, and the scripts of India
    _LETTERS.upper(): 9,
    bytes(range(0xF0, 0x100)): 20,  # emoji
}
_OTHER = 5  # punctuation, accented letters and kana
_UNITS = bytes(next((units for first, units in _WEIGHTS.items() if b in first), _OTHER) for b in range(256))
_RUN = 7000  # bytes whose units cannot add up past Adler-32's modulus
_MESSAGE, _TOOL_BLOCK = 24, 24  # framing, and room for the labels that later passes add


def of_text(text: str) -> int:
    weights = text.encode("utf-8", "replace").translate(_UNITS)
    # The low half of Adler-32 is the sum of the bytes, at a tenth of the cost of `sum`.
    if len(weights) <= _RUN:
        units = adler32(weights, 0) & 0xFFFF
    else:
        units = sum(adler32(weights[at : at + _RUN], 0) & 0xFFFF for at in range(0, len(weights), _RUN))
    return max(int(units * _UNIT), len(text) >> 2) + 1


def of_message(message: Message) -> int:
    return _MESSAGE + sum(map(_of_block, message.blocks))


def _of_block(block: Block) -> int:
    if isinstance(block, ToolResult):
        return _TOOL_BLOCK + of_text(block.text) + sum(map(_of_block, block.images))
    if isinstance(block, ToolCall):
        return _TOOL_BLOCK + len(block.name) // 2 + of_text(encode(block.input).decode())
    if isinstance(block, Image):  # its bytes count too, since a request has a size limit as well
        return max(1100, block.pixels // 700) + len(block.data) // 200
    return of_text(block.text)
