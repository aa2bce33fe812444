"""A chat into the IR. A turn's calls are stored whole only once it ends; until then there is what was shown."""

import re
from typing import Any

from converters.agents.contract import Ref
from converters.agents.kit import authorship
from converters.agents.kit.history import History
from converters.agents.vscode import records, tools
from converters.agents.vscode.records import Metadata, Request, listed, local_path
from converters.ir import FileChange, Hunk, Patch, Pending, Reasoning, Session, Text, ToolCall, ToolResult
from converters.support.times import epoch

_SCREEN_ONLY = frozenset(
    "clearToPreviousToolInvocation codeblockUri command confirmation disabledClaudeHooks elicitation "
    "elicitationSerialized extensions hook mcpServersStarting multiDiffData prepareToolInvocation "
    "progressMessage progressTask progressTaskSerialized pullRequest questionCarousel treeData undoStop "
    "warning".split()
)
_REFUSALS = (False, {"type": 0}, {"type": 5})  # as older releases store one; denied; skipped
_TERMINAL_CODES = r"\x1b\[[0-9;?]*[A-Za-z]|\r"


def read(ref: Ref, keep: int | None) -> Session:
    history = History(keep)
    chat = records.chat(ref.path, history.losses)
    for number, request in enumerate(chat.requests):
        _add_prompt(request, history)
        metadata = request.result and request.result.metadata
        if metadata and any(one.tool_calls for one in metadata.tool_call_rounds):
            _add_rounds(metadata, request.ended_at, history)
        else:
            _add_shown(request, f"call_{number}", history)
    mode = chat.requests[-1].mode_info if chat.requests else None
    pending = Pending(
        queued=tuple(request.text for request in chat.queued if request.is_typed),
        read_only=isinstance(mode, dict) and str(mode.get("modeName")).lower() == "plan",
    )
    return history.session(ref, records.folder(ref), chat.title, pending)


def _add_prompt(request: Request, history: History) -> None:
    at = epoch(request.timestamp)
    if not request.is_typed:
        history.user([Text(request.text)], at, "context")
        return
    for blocks, origin in authorship.divide([Text(request.text)]):
        history.user(blocks, at, origin)
    attached = request.variable_data.get("variables") if isinstance(request.variable_data, dict) else None
    for variable in listed(attached):
        match variable:
            case {"kind": "file", "value": {"path": str(path)} | {"uri": {"path": str(path)}}}:
                history.user([Text(f"Attached file: {local_path(path)}")], at, "context")
            case {"kind": "image" | "paste"}:
                history.losses["attachment"] += 1


def _add_rounds(metadata: Metadata, ended_at: float | None, history: History) -> None:
    for one in metadata.tool_call_rounds:
        at = epoch(one.timestamp) or ended_at
        calls = [tools.TOOLS.call(call.id, call.name, call.arguments) for call in one.tool_calls]
        history.assistant([Text(one.response), *calls], at)
        for call in calls:
            if call.id in metadata.tool_call_results:
                history.result(tools.result(call.id, metadata.tool_call_results[call.id]), at)
            elif one is not metadata.tool_call_rounds[-1]:
                history.unstored_result(call.id, at)


def _add_shown(request: Request, stem: str, history: History) -> None:
    at, text = request.ended_at, ""
    for number, part in enumerate(request.response or ()):
        match part:
            case {"kind": "toolInvocationSerialized", "subAgentInvocationId": str()}:
                continue  # a subagent's call, shown under the one that started it
            case {"kind": "toolInvocationSerialized" | "textEditGroup"}:
                history.assistant([Text(text)], at)
                text = ""
                _add_shown_call(part, f"{stem}_{number}", at, history)
            case {"kind": "thinking", "value": thought}:
                history.assistant([Reasoning(str(thought))] if thought else [], at)
            case {
                "kind": "inlineReference",
                "inlineReference": {"path": str(name)} | {"name": str(name)} | {"uri": {"path": str(name)}},
            }:
                text += f"`{local_path(name)}`"
            case {"kind": "markdownContent" | "markdownVuln", "content": {"value": str(words)}}:
                text += words
            case {"kind": str(kind)}:
                history.losses["unknown"] += kind not in _SCREEN_ONLY
            case {"value": str(words)}:
                text += words
            case _:
                history.losses["unknown"] += 1
    history.assistant([Text(text)], at)


def _add_shown_call(part: dict[str, Any], call_id: str, at: float | None, history: History) -> None:
    refused = part.get("isConfirmed") in _REFUSALS
    match part:
        case {"kind": "textEditGroup", "uri": {"path": str(path)}, "edits": list(groups)}:
            edits = [edit for group in groups for edit in listed(group) if isinstance(edit, dict)]
            hunks = tuple(Hunk("", str(edit.get("text", ""))) for edit in edits)
            action = Patch((FileChange(local_path(path), "update", hunks=hunks),))
            given: dict[str, Any] = {"filePath": local_path(path), "newText": [hunk.new for hunk in hunks]}
            history.assistant([ToolCall(call_id, "edit_file", given, action, "vscode")], at)
            if part.get("done"):
                history.result(ToolResult(call_id, "The editor applied the edit."), at)
        case {"toolSpecificData": {"commandLine": {"original": str(command)}, **terminal}}:
            history.assistant([tools.TOOLS.call(call_id, "run_in_terminal", {"command": command})], at)
            match terminal:
                case {
                    "terminalCommandState": {"exitCode": int(code)},
                    "terminalCommandOutput": {"text": str(output)},
                } if not refused:
                    output = re.sub(_TERMINAL_CODES, "", output)
                    history.result(ToolResult(call_id, output, "error" if code else "ok"), at)
        case _:
            shown = part.get("invocationMessage")
            given = {"shown": shown.get("value") if isinstance(shown, dict) else shown}
            history.assistant([tools.TOOLS.call(call_id, str(part.get("toolId") or "tool"), given)], at)
            if part.get("pastTenseMessage") and not refused:
                history.unstored_result(call_id, at)
    if refused:
        history.result(ToolResult(call_id, "The person did not allow this call.", "refused"), at)
