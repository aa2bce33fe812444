"""Say each call in the target's own tools. A model imitates its history, and must not learn a tool it lacks."""

import shlex
from collections.abc import Iterator

from msgspec.structs import replace

from converters.agents.kit.toolbox import Toolbox
from converters.ir import (
    Action,
    Block,
    Edit,
    FileChange,
    Glob,
    Hunk,
    Message,
    Other,
    Patch,
    Pending,
    Plan,
    Read,
    Search,
    Session,
    Shell,
    Task,
    ToolCall,
    ToolResult,
    Write,
)
from converters.walk import plan, plan_after, steps

_SHARED_RESULT = "Part of one change with the next call, whose result covers both."


def translate(session: Session, target: str | None, tools: Toolbox) -> Session:
    """Needs every call closed. One that cannot be said is left with no `agent`, for `narrate` to take."""
    tasks: tuple[Task, ...] = plan(replace(session, messages=(), pending=Pending()))
    messages: list[Message] = []
    for message, answers in steps(session.messages):
        if answers is None:
            messages.append(message)
            continue
        if message.outline and not any(isinstance(call.action, Plan) for call in message.calls):
            messages += [message, answers]
            continue
        blocks: list[Block] = []
        results: list[ToolResult] = []
        remaining = iter(answers.results)
        for block in message.blocks:
            if not isinstance(block, ToolCall):
                blocks.append(block)
                continue
            result, action = next(remaining), block.action
            if isinstance(action, Plan):
                action = Plan(plan_after(tasks, action))
                tasks = tasks if result.failed else action.tasks
            calls = [block] if message.outline else _native(block, action, target, tools)
            blocks += calls
            results += [*(_shared(result, call.id) for call in calls[:-1]), result]
        messages += [replace(message, blocks=tuple(blocks)), replace(answers, blocks=tuple(results))]
    return replace(session, messages=tuple(messages))


def _shared(result: ToolResult, call_id: str) -> ToolResult:
    return ToolResult(call_id, result.text if result.status == "unknown" else _SHARED_RESULT, result.status)


def _native(call: ToolCall, action: Action, target: str | None, tools: Toolbox) -> list[ToolCall]:
    """One call, or for a patch perhaps several; the last keeps the id."""
    if isinstance(action, Other) and call.agent == target:
        return [call]
    if native := tools.native(call.id, action):
        return [native]
    simpler = list(_simpler(action))
    ids = [*(f"{call.id}_part{number}" for number in range(1, len(simpler))), call.id]
    calls = [native for pair in zip(ids, simpler, strict=False) if (native := tools.native(*pair))]
    return calls if simpler and len(calls) == len(simpler) else [replace(call, agent="")]


def _simpler(action: Action) -> Iterator[Action]:
    match action:
        case Write(path, content):
            yield Patch((FileChange(path, "add", content),))
        case Edit(path, old, new):
            yield Patch((FileChange(path, "update", hunks=(Hunk(old, new),)),))
        case Patch(changes):
            for change in changes:
                yield from _single_edits(change)
        case Read(path, offset, limit) if offset or limit:
            first = max(offset, 1)
            yield Shell(shlex.join(["sed", "-n", f"{first},{first + limit - 1 if limit else '$'}p", path]))
        case Read(path):
            yield Shell(shlex.join(["cat", path]))
        case Search(pattern, path, glob):
            only = [f"--include={glob}"] if glob else []
            yield Shell(shlex.join(["grep", "-rnE", *only, "--", pattern, path or "."]))
        case Glob(pattern, path):
            yield Shell(
                shlex.join(["find", path or ".", "-path", "*" + pattern.replace("**/", "*").lstrip("*")])
            )


def _single_edits(change: FileChange) -> Iterator[Action]:
    if change.operation == "add":
        yield Write(change.path, change.content)
    elif change.operation == "delete":
        yield Shell(shlex.join(["rm", "--", change.path]))
    for hunk in change.hunks:
        yield Edit(change.path, hunk.old, hunk.new)
    if change.moved_to:
        yield Shell(shlex.join(["mv", "--", change.path, change.moved_to]))
