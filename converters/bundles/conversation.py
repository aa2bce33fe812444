"""Between the IR and a bundle's records."""

from collections.abc import Iterable, Iterator, Mapping

from msgspec.structs import replace

from converters import ir, marks, walk
from converters.agents.kit.toolbox import Toolbox
from converters.bundles import records
from converters.losses import KINDS, with_losses
from converters.passes import own_words
from converters.passes.repair import repair
from converters.support.paths import is_windows
from converters.support.times import epoch


def packed(session: ir.Session) -> records.Conversation:
    """Without reasoning, and without Segue's own earlier words."""
    reasoning = sum(isinstance(block, ir.Reasoning) for m in session.messages for block in m.blocks)
    handed = any(message.origin == "segue" for message in session.earlier + session.messages)
    session = own_words.strip(own_words.recall(session))
    title = session.title
    return records.Conversation(
        agent=session.agent,
        id=session.id,
        cwd=session.cwd,
        title=title.partition(": ")[2] if handed and title.startswith("From ") else title,
        messages=tuple(_packed_messages(session.messages)),
        earlier=tuple(_packed_messages(session.earlier)),
        queued=session.pending.queued,
        plan=tuple(records.Task(task.text, task.status) for task in walk.plan(session)),
        settled=tuple(sorted(session.pending.settled)),
        read_only=session.pending.read_only,
        losses={loss.kind: loss.count for loss in with_losses(session, {"reasoning": reasoning}).losses},
        branch=session.pending.branch,
    )


def _packed_messages(messages: Iterable[ir.Message]) -> Iterator[records.Message]:
    for message in messages:
        blocks = [block for block in map(_packed_block, message.blocks) if block]
        if message.role == "tool":
            yield records.Results(tuple(map(_packed_result, message.results)), message.at)
        elif message.role == "assistant":
            yield records.Reply(tuple(blocks), message.at)
        elif message.origin != "segue":
            said = tuple(block for block in blocks if not isinstance(block, records.Call))
            yield records.Said(said, message.origin, message.at, message.aside)


def _packed_block(block: ir.Block) -> records.Text | records.Image | records.Call | None:
    match block:
        case ir.Text(text):
            return records.Text(text)
        case ir.Image(media_type, data):
            return records.Image(media_type, data)
        case ir.ToolCall(call_id, name, given, action, agent):
            return records.Call(
                call_id,
                agent,
                name,
                given,
                background=isinstance(action, ir.Shell | ir.Subagent) and action.background,
                mcp=isinstance(action, ir.Other) and action.mcp,
                task_ids=tuple(task.id for task in action.tasks) if isinstance(action, ir.Plan) else (),
            )
    return None


def _packed_result(result: ir.ToolResult) -> records.Result:
    images = tuple(records.Image(image.media_type, image.data) for image in result.images)
    return records.Result(result.call_id, result.text, result.status, images, result.correction)


def unpacked(given: records.Conversation, toolboxes: Mapping[str, Toolbox]) -> ir.Session:
    """The calls of an agent that is not in `toolboxes` have no known meaning, and will be placed as text."""
    tasks = tuple(ir.Task(task.text, task.status) for task in given.plan)
    cwd = given.cwd or ""
    session = ir.Session(
        agent=given.agent,
        id=given.id,
        cwd=cwd if cwd.startswith("/") or is_windows(cwd) else None,  # it will be searched for and replaced
        title=given.title,
        messages=tuple(_message(message, toolboxes) for message in given.messages),
        earlier=tuple(_message(message, toolboxes) for message in given.earlier),
        pending=ir.Pending(given.queued, tasks, frozenset(given.settled), given.read_only, given.branch),
    )
    # A loss's kind is worded in the handshake, unfenced.
    losses = {kind: count for kind, count in given.losses.items() if kind in KINDS}
    return repair(with_losses(walk.rewritten(session, marks.defused), losses))


def _message(given: records.Message, toolboxes: Mapping[str, Toolbox]) -> ir.Message:
    at = epoch(given.at)
    if isinstance(given, records.Results):
        return ir.Message("tool", tuple(map(_result, given.results)), at)
    blocks = tuple(_block(block, toolboxes) for block in given.blocks)
    if isinstance(given, records.Reply):
        return ir.Message("assistant", blocks, at)
    posing = any(isinstance(block, ir.Text) and marks.is_own(block.text) for block in blocks)
    return ir.Message("user", blocks, at, "context" if posing else given.origin, aside=given.aside)


def _block(given: records.Text | records.Image | records.Call, toolboxes: Mapping[str, Toolbox]) -> ir.Block:
    if isinstance(given, records.Text):
        return ir.Text(given.text)
    if isinstance(given, records.Image):
        return ir.Image(given.media_type, given.data)
    tools = toolboxes.get(given.agent) or Toolbox("", ())
    call = tools.call(given.id, given.name, given.input)
    action = call.action
    if given.mcp:
        action = ir.Other(mcp=True)
    elif isinstance(action, ir.Shell | ir.Subagent) and given.background:
        action = replace(action, background=True)
    elif isinstance(action, ir.Plan) and len(action.tasks) == len(given.task_ids):
        tasks = zip(action.tasks, given.task_ids, strict=True)
        action = replace(action, tasks=tuple(replace(task, id=task_id) for task, task_id in tasks))
    return replace(call, action=action)


def _result(given: records.Result) -> ir.ToolResult:
    images = tuple(ir.Image(image.media_type, image.data) for image in given.images)
    return ir.ToolResult(given.call_id, given.text, given.status, images, given.correction)


def agents_of(given: records.Conversation) -> set[str]:
    replies = [message for message in given.earlier + given.messages if isinstance(message, records.Reply)]
    calls = [block for reply in replies for block in reply.blocks if isinstance(block, records.Call)]
    return {given.agent, *(call.agent for call in calls)}
