"""Recovering the complete records on a line that a strict decoder refused."""

import json
import re
from typing import Any

_DECODER = json.JSONDecoder(strict=False, parse_constant=lambda _: None)
_SURROGATE = re.compile("[\ud800-\udfff]")
_ATTEMPTS = 200  # each failed one may cost a pass over the line


def salvage(line: bytes) -> tuple[list[bytes], bool]:
    """Each record as clean JSON, and whether anything else on the line was damaged."""
    pieces = re.split(b"\0+", line)
    if damaged := len(pieces) > 1:  # stray UTF-16 makes a piece of every letter
        pieces = [piece for piece in pieces if b"{" in piece]
    found: list[bytes] = []
    for piece in pieces:
        records, whole = _records(piece.decode(errors="replace").strip().lstrip("\ufeff"))
        found += [_SURROGATE.sub("\ufffd", json.dumps(r, ensure_ascii=False)).encode() for r in records]
        damaged |= not whole
    return found, damaged


def _records(text: str) -> tuple[list[Any], bool]:
    """The objects that open the text, and after a torn one those that run on to its end."""
    opening, position = _run(text, 0)
    if position == len(text):
        return opening, True
    failures = 0
    while failures < _ATTEMPTS and (start := text.find('{"', position + 1)) >= 0:
        closing, end = _run(text, start)
        # Where a value was due, it may be only the last part of the torn record.
        nested = text[start - 2 : start].rstrip().endswith((":", ",", "["))
        if end == len(text) and (not nested or {"type", "timestamp"} <= closing[0].keys()):
            return opening + closing, False
        failures += not closing
        position = max(start, end - 1)
    return opening, False


def _run(text: str, position: int) -> tuple[list[Any], int]:
    found = []
    while text.startswith("{", position):
        try:
            record, position = _DECODER.raw_decode(text, position)
        except ValueError:
            break
        found.append(record)
        while text.startswith((" ", "\t", "\r", "\n", "\ufeff"), position):
            position += 1
    return found, position
