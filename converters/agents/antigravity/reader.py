"""A transcript into the IR. Calls have no ids: a reply's nth call is answered by the nth step after it."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from converters.agents.antigravity.probe import heading
from converters.agents.antigravity.records import ERROR, PROMPT, REPLY, Call, Step, standing
from converters.agents.antigravity.store import SHORTENED
from converters.agents.contract import Ref
from converters.agents.kit import authorship
from converters.agents.kit.history import History
from converters.agents.kit.toolbox import Tool, Toolbox, mapped
from converters.ir import (
    Block,
    Edit,
    FileChange,
    Glob,
    Hunk,
    Patch,
    Read,
    Reasoning,
    Search,
    Session,
    Shell,
    Status,
    Text,
    ToolResult,
    Web,
    Write,
)

# A checkpoint is a summary beside the steps, which all stay in the file.
_BOOKKEEPING = ("CHECKPOINT", "CONVERSATION_HISTORY", "EPHEMERAL_MESSAGE", "KNOWLEDGE_ARTIFACTS", ERROR)
_TIMES = re.compile(r"(?:(?:Created|Completed) At: [^\n]*\n)+")
_FAILED = re.compile(
    r"\s*(?:The command (?:exited with code (?!0\b)|failed)|Encountered error in |permission check failed)"
)
_REFUSED = "user denied permission"


def _chunks(given: dict[str, Any]) -> Patch | None:
    match given:
        case {"TargetFile": str(path), "ReplacementChunks": list(chunks)}:
            hunks = tuple(
                Hunk(str(chunk.get("TargetContent", "")), str(chunk.get("ReplacementContent", "")))
                for chunk in chunks
                if isinstance(chunk, dict)
            )
            return Patch((FileChange(path, "update", hunks=hunks),))
    return None


_TOOLS = Toolbox(
    "antigravity",
    [
        mapped("run_command", Shell, {"command": "CommandLine", "workdir": "Cwd"}),
        mapped("view_file", Read, {"path": "AbsolutePath", "offset": "StartLine"}),
        mapped("write_to_file", Write, {"path": "TargetFile", "content": "CodeContent"}),
        mapped(
            "replace_file_content",
            Edit,
            {
                "path": "TargetFile",
                "old": "TargetContent",
                "new": "ReplacementContent",
                "everywhere": "AllowMultiple",
            },
        ),
        Tool("multi_replace_file_content", _chunks),
        mapped("grep_search", Search, {"pattern": "Query", "path": "SearchPath"}),
        mapped("find_by_name", Glob, {"pattern": "Pattern", "path": "SearchDirectory"}),
        Tool("list_dir", lambda given: Glob("*", str(given.get("DirectoryPath", "")))),
        mapped("search_web", Web, {"query": "query"}),
        mapped("read_url_content", Web, {"url": "Url"}),
    ],
)


def read(ref: Ref, keep: int | None) -> Session:
    history = History(keep)
    awaited: dict[int, str] = {}  # calls, by the index of the step that should answer each
    for number, step in enumerate(_in_order(standing(ref.path, history.losses))):
        if step.is_result:
            call_id = awaited.pop(step.step_index, "")
            history.result(_result(call_id or f"stray_{number}", step), step.at)
        elif step.type == REPLY:
            for call_id in awaited.values():
                history.unstored_result(call_id, step.at)
            calls = [
                _TOOLS.call(f"call_{number}_{n}", call.name, _arguments(call, ref))
                for n, call in enumerate(step.tool_calls)
            ]
            thought: list[Block] = [Reasoning(step.thinking)] if step.thinking else []
            history.assistant([*thought, Text(step.content), *calls], step.at)
            awaited = {index: call.id for index, call in enumerate(calls, step.step_index + 1)}
        elif step.is_typed:
            awaited = {}
            for blocks, origin in authorship.divide([Text(step.request)]):
                history.user(blocks, step.at, origin)
            if step.review:
                history.user([Text(step.review)], step.at, "context")
        else:
            awaited = {index + (index >= step.step_index): call_id for index, call_id in awaited.items()}
            if step.type in (PROMPT, "SYSTEM_MESSAGE"):
                history.user([Text(step.content)], step.at, "context")
            elif step.type not in _BOOKKEEPING:
                history.losses["unknown"] += 1
    return history.session(ref, *heading(ref))


def _arguments(call: Call, ref: Ref) -> object:
    """The shortened transcript holds each as JSON in a string, which it may have cut."""
    if ref.path.name != SHORTENED or not isinstance(call.args, dict):
        return call.args
    return {name: _decoded(given) for name, given in call.args.items()}


def _decoded(given: Any) -> object:
    try:
        return json.loads(given)
    except (TypeError, ValueError, RecursionError):
        return given


def _in_order(steps: Iterable[Step]) -> Iterator[Step]:
    """Sorted within each turn only, since steps are written as they end."""
    turn: dict[int, Step] = {}
    for step in steps:
        earlier = turn.get(step.step_index)
        if step.type == PROMPT or (earlier and earlier.type != step.type):
            yield from (turn[index] for index in sorted(turn))
            turn = {}
        turn[step.step_index] = step
    yield from (turn[index] for index in sorted(turn))


def _result(call_id: str, step: Step) -> ToolResult:
    times = _TIMES.match(step.content)
    text = step.content[times.end() if times else 0 :].strip() or str(step.error or "")
    status: Status = "unknown"
    if step.type == ERROR or step.status == "ERROR" or _FAILED.match(text):
        status = "refused" if _REFUSED in text.partition("\n")[0].lower() else "error"
    elif step.status in ("DONE", "RUNNING"):  # the second has gone on in the background, and says so
        status = "ok"
    return ToolResult(call_id, text, status)
