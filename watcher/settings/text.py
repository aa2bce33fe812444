"""The settings file as text: its encoding, the line of a key, changing a value, and the words of a command."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

PROMPT_PLACEHOLDER = "{prompt}"


def decoded(data: bytes) -> tuple[str, set[int]]:
    """The text, and the numbers of the lines whose encoding is a guess. No guess touches another line."""
    import json

    encoding = json.detect_encoding(data)
    text = data.decode(encoding, "surrogateescape" if encoding.startswith("utf-8") else "replace")
    lines = [line + "\n" for line in re.split("(?:\r\n?|\n)\ufeff?", text.rstrip("\r\n"))]
    guessed = {number for number, line in enumerate(lines, 1) if re.search("[\udc80-\udcff]", line)}
    for number in guessed:
        from ftfy import guess_bytes  # slow to import

        # After a space, no stray bytes pass for a byte order mark.
        lines[number - 1] = guess_bytes(f" {lines[number - 1]}".encode(errors="surrogateescape"))[0][1:]
    return "".join(lines), guessed


def line_of(key: Sequence[str], text: str, value: str = "") -> int:
    """The line that shares most of the key's path. In a list over several lines, the one that holds `value`."""
    table: list[str] = []
    best = (0, -1)
    lines = text.split("\n")
    for number, line in enumerate(lines, 1):
        name = line.strip().partition("#")[0].partition("=")[0]
        parts = [quoted or bare for quoted, bare in re.findall(r"[\"']([^\"']*)[\"']|([\w-]+)", name)]
        if name.startswith("["):
            table, parts = parts, []
        path = table + parts
        shared = min(len(path), len(key))
        if name and path[:shared] == list(key[:shared]):
            best = max(best, (shared, -number))
    first = -best[1]
    if value:
        for number, line in enumerate(lines[first - 1 :], first):
            if number > first and re.match(r"\s*(\[|[\w.-]+\s*=)", line):
                break
            if value in line and not line.lstrip().startswith("#"):
                return number
    return first


def with_values(text: str, before: Mapping[str, Any], after: Mapping[str, Any]) -> str:
    """Only the settings that differ are written. All the rest stays as the person typed it."""
    import tomlkit

    document = tomlkit.parse(text.removeprefix("\ufeff"))
    for name in (name for name in after if after[name] != before[name]):
        for key, new in after[name].items():
            if (old := before[name][key]) == new:
                continue
            table = document.setdefault(name, tomlkit.table())
            if name == "ignore" and isinstance(written := table.get(key), list) and len(written) == len(old):
                for index in reversed(range(len(old))):
                    if old[index] not in new:
                        del written[index]
                written.extend(item for item in new if item not in old)
            elif new is None:
                del table[key]
            else:
                table[key] = new
    return tomlkit.dumps(document)


def words(command: str | Sequence[str]) -> tuple[str, ...]:
    """A command given as one string is split as a shell would, with backslashes kept for Windows."""
    if not isinstance(command, str):
        return tuple(command)
    import shlex

    lexer = shlex.shlex(command, posix=True)
    lexer.whitespace_split, lexer.commenters, lexer.escape = True, "", ""
    return tuple(lexer)


def takes_prompt(command: str | Sequence[str]) -> bool:
    return any(PROMPT_PLACEHOLDER in word for word in words(command)[1:])


def nearest(word: str, known: Iterable[str]) -> str | None:
    from difflib import get_close_matches

    return next(iter(get_close_matches(word.casefold(), list(known), 1)), None)
