"""A session of OpenCode 2 into the IR."""

from collections.abc import Iterable
from itertools import islice

from converters.agents.contract import Ref
from converters.agents.kit import authorship
from converters.agents.kit.history import History
from converters.agents.kit.toolbox import Toolbox, mapped
from converters.agents.opencode.speakers import WORDINGS
from converters.agents.opencode.tools import TOOLS
from converters.agents.opencode2 import database
from converters.agents.opencode2.database import Message, Part, ToolState
from converters.ir import (
    Block,
    Edit,
    Image,
    Other,
    Pending,
    Read,
    Reasoning,
    Session,
    Shell,
    Status,
    Subagent,
    Text,
    ToolCall,
    ToolResult,
    Write,
)

_RECENT = 40  # messages
_BOOKKEEPING = ("idle", "system", "agent-switched", "model-switched", "location-switched", "compaction")
_STATUSES: dict[str, Status] = {"permission.rejected": "refused", "aborted": "unknown"}
# Those that differ from 1.x. Their calls bear another agent's name, so that 1.x is never given one as its own.
_CHANGED = Toolbox(
    "opencode2",
    [
        mapped("shell", Shell, {"command": "command", "workdir": "workdir", "background": "background"}),
        mapped("read", Read, {"path": "path", "offset": "offset", "limit": "limit"}),
        mapped("write", Write, {"path": "path", "content": "content"}),
        mapped(
            "edit", Edit, {"path": "path", "old": "oldString", "new": "newString", "everywhere": "replaceAll"}
        ),
        mapped(
            "subagent",
            Subagent,
            {"prompt": "prompt", "description": "description", "background": "background"},
        ),
    ],
)


def read(ref: Ref, keep: int | None = None) -> Session:
    history = History(keep)
    with database.opened(ref) as rows:
        if rows is None:
            return history.session(ref, None, "")
        agent = _add_all(rows.messages(), history) or rows.agent
        history.losses.update(rows.losses)
        return history.session(ref, rows.cwd, rows.title, Pending(rows.queued(), read_only=agent == "plan"))


def recent(ref: Ref) -> Session:
    history = History()
    with database.opened(ref) as rows:
        newest = list(islice(rows.messages(newest_first=True), _RECENT)) if rows else []
    _add_all((message for message in reversed(newest) if message.type != "compaction"), history)
    return history.session(ref, None, "")


def _add_all(messages: Iterable[Message], history: History) -> str:
    """Returns the mode that the session was last in."""
    agent = ""
    for message in messages:
        agent = message.agent or agent
        if message.type == "user":
            _add_prompt(message, history)
        elif message.type == "assistant":
            _add_reply(message, history)
        elif message.type == "compaction" and message.status == "completed" and message.summary:
            history.compact()
            history.user([Text(message.summary)], message.at, "summary")
        elif message.type == "shell":
            history.user(
                [Text(f"$ {message.command}\n{message.output.get('output', '')}")], message.at, "context"
            )
        elif message.type in ("synthetic", "skill"):
            history.user([Text(message.text)], message.at, "context")
        elif message.type not in _BOOKKEEPING:
            history.losses["unknown"] += 1
    return agent


def _add_prompt(message: Message, history: History) -> None:
    blocks: list[Block] = [Text(message.typed)]
    for file in message.files:
        match file:
            case {"mime": str(kind), "data": str(data)} if kind.startswith("image/"):
                blocks.append(Image(kind, data))
            case _:
                history.losses["attachment"] += 1
    for part, origin in authorship.divide(blocks, WORDINGS):
        history.user(part, message.at, origin)


def _add_reply(message: Message, history: History) -> None:
    blocks: list[Block] = []
    results = []
    for part in message.content:
        if part.type in ("text", "reasoning"):
            blocks.append(Text(part.text) if part.type == "text" else Reasoning(part.text))
        elif part.type != "tool" or part.state is None:
            history.losses["unknown"] += 1
        elif part.state.status != "streaming":  # a call whose arguments never arrived was never made
            blocks.append(_call(part, part.state))
            if part.state.status in ("completed", "error"):
                results.append(_result(part.id, part.state, history))
    history.assistant(blocks, message.at)
    for result in results:
        history.result(result, message.at)


def _call(part: Part, state: ToolState) -> ToolCall:
    changed, kept = (tools.call(part.id, part.name, state.input) for tools in (_CHANGED, TOOLS))
    return kept if isinstance(changed.action, Other) and not isinstance(kept.action, Other) else changed


def _result(call_id: str, state: ToolState, history: History) -> ToolResult:
    texts = [str(item.get("text", "")) for item in state.content if item.get("type") == "text"]
    history.losses["attachment"] += len(state.content) - len(texts)
    status: Status = "error" if state.metadata.get("exit") else "ok"
    if state.error:
        texts.append(state.error.message)
        status = _STATUSES.get(state.error.type, "error")
    return ToolResult(call_id, "\n".join(texts), status)
