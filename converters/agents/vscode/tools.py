"""Copilot Chat's tools, and what they return."""

from collections.abc import Iterator
from typing import Any

from converters.agents.kit.toolbox import Tool, Toolbox, mapped, parse_plan
from converters.agents.vscode.records import listed
from converters.ir import (
    Edit,
    FileChange,
    Glob,
    Hunk,
    Patch,
    Plan,
    Read,
    Search,
    Shell,
    Status,
    Subagent,
    ToolResult,
    Write,
)
from converters.support.patches import parse_patch

# A result has no flag, so its outcome is told from how its text opens.
_OUTCOMES: dict[str, Status] = {
    "ERROR": "error",
    "String replacement failed": "error",
    "Applying patch failed": "error",
    "The user chose to skip": "refused",
    "The user cancelled": "unknown",
}


def _replacements(given: dict[str, Any]) -> Patch | None:
    hunks: dict[str, list[Hunk]] = {}
    for one in listed(given.get("replacements")):
        match one:
            case {"filePath": str(path), "oldString": str(old), "newString": str(new)}:
                hunks.setdefault(path, []).append(Hunk(old, new))
    changes = tuple(FileChange(path, "update", hunks=tuple(found)) for path, found in hunks.items())
    return Patch(changes) if changes else None


def _todos(given: dict[str, Any]) -> Plan | None:
    items = [item for item in listed(given.get("todoList")) if isinstance(item, dict)]
    spelled = [item | {"status": str(item.get("status")).replace("-", "_")} for item in items]
    return parse_plan(spelled or None, "title")


TOOLS = Toolbox(
    "vscode",
    [
        mapped("run_in_terminal", Shell, {"command": "command", "background": "isBackground"}),
        mapped("read_file", Read, {"path": "filePath", "offset": "startLine"}),
        mapped("create_file", Write, {"path": "filePath", "content": "content"}),
        mapped("replace_string_in_file", Edit, {"path": "filePath", "old": "oldString", "new": "newString"}),
        Tool("multi_replace_string_in_file", _replacements),
        Tool("apply_patch", lambda given: parse_patch(str(given.get("input")))),
        mapped("grep_search", Search, {"pattern": "query", "glob": "includePattern"}),
        mapped("file_search", Glob, {"pattern": "query"}),
        Tool("list_dir", lambda given: Glob("*", str(given.get("path", "")))),
        Tool("manage_todo_list", _todos),
        mapped("runSubagent", Subagent, {"prompt": "prompt", "description": "description"}),
    ],
)


def result(call_id: str, stored: object) -> ToolResult:
    pieces: list[str] = []
    for piece, starts_line in _texts(stored):
        if starts_line and pieces and not pieces[-1].endswith("\n"):
            pieces.append("\n")
        if piece:
            pieces.append(piece)
    text = "".join(pieces).strip("\n")
    start = text[:200].lstrip()
    status: Status = next(
        (status for opening, status in _OUTCOMES.items() if start.startswith(opening)), "ok"
    )
    return ToolResult(call_id, text, status)


def _texts(value: object) -> Iterator[tuple[str, bool]]:
    """A result's parts are strings, or trees with text at their leaves. Each says if it must start a line."""
    match value:
        case str():
            yield value, False
        case {"text": str(text)}:
            yield text, isinstance(value, dict) and bool(value.get("lineBreakBefore"))
        case {"content": list(parts)} | {"children": list(parts)}:
            for part in parts:
                yield from _texts(part)
        case {"value": inner} | {"node": inner}:
            yield from _texts(inner)
