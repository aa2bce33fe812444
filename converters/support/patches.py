"""The `*** Begin Patch` format that several agents share, and unified diffs."""

import re
from collections.abc import Iterable

from converters.ir import FileChange, Hunk, Patch

_BEGIN, _END = "*** Begin Patch", "*** End Patch"
_HEADER = re.compile(r"^\*\*\* (Add|Update|Delete) File: (.+?)\r?$", re.MULTILINE)
_MOVE = "*** Move to: "
_APPLY_PATCH = re.compile(r"\s*(?:cd\s+(\"[^\"]*\"|'[^']*'|\S+)\s*&&\s*)?apply_?patch\s")


def parse_patch(text: str) -> Patch | None:
    if _BEGIN not in text:
        return None
    pieces = _HEADER.split(text.partition(_BEGIN)[2].partition("\n" + _END)[0])
    changes = tuple(map(_change, pieces[1::3], pieces[2::3], pieces[3::3]))
    return Patch(changes) if changes else None


def _change(operation: str, path: str, body: str) -> FileChange:
    lines = body.removesuffix("\n").split("\n")[1:]
    if operation == "Delete":
        return FileChange(path, "delete")
    if operation == "Add":
        return FileChange(path, "add", "".join(line[1:] + "\n" for line in lines if line.startswith("+")))
    moved_to = lines.pop(0).removeprefix(_MOVE).strip() if lines and lines[0].startswith(_MOVE) else ""
    return FileChange(path, "update", hunks=_hunks(lines), moved_to=moved_to)


def diff_hunks(diff: str) -> tuple[Hunk, ...]:
    """Of a unified diff of one file."""
    lines = diff.removesuffix("\n").split("\n")
    return _hunks(lines[next((n for n, line in enumerate(lines) if line.startswith("@@")), 0) :])


def _hunks(lines: Iterable[str]) -> tuple[Hunk, ...]:
    sides: list[tuple[list[str], list[str]]] = [([], [])]
    for line in lines:
        if line.startswith("@@"):
            sides.append(([], []))
        if line[:1] in ("-", " ", ""):
            sides[-1][0].append(line[1:])
        if line[:1] in ("+", " ", ""):
            sides[-1][1].append(line[1:])
    return tuple(Hunk("\n".join(old), "\n".join(new)) for old, new in sides if old != new)


def patch_in_command(command: str) -> tuple[Patch, str] | None:
    """A patch given to `apply_patch` through a shell, and the folder that the command moved to first."""
    if _BEGIN in command and (match := _APPLY_PATCH.match(command)) and (patch := parse_patch(command)):
        return patch, (match[1] or "").strip("\"'")
    return None


def format_patch(patch: Patch) -> str:
    lines = [_BEGIN]
    for change in patch.changes:
        lines.append(f"*** {change.operation.title()} File: {change.path}")
        if change.moved_to:
            lines.append(_MOVE + change.moved_to)
        lines += _marked("+", change.content.removesuffix("\n"))
        for hunk in change.hunks:
            lines += ["@@", *_marked("-", hunk.old), *_marked("+", hunk.new)]
    return "\n".join([*lines, _END])


def _marked(mark: str, text: str) -> list[str]:
    return [mark + line for line in text.split("\n")] if text else []
