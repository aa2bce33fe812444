"""A stored session into the IR."""

import re
from collections import Counter
from itertools import islice

from converters.agents.contract import Ref
from converters.agents.kit import authorship
from converters.agents.kit.history import History
from converters.agents.kit.images import from_data_url
from converters.agents.opencode import database, speakers, store
from converters.agents.opencode.folder import folder
from converters.agents.opencode.probe import is_queued
from converters.agents.opencode.records import Info, Part, Source, is_typed_command
from converters.agents.opencode.tools import typed_call
from converters.errors import SegueError
from converters.ir import Block, Image, Pending, Reasoning, Session, Status, Text, ToolResult

_BOOKKEEPING = frozenset("step-start step-finish patch snapshot agent retry compaction text subtask".split())
_INLINED = ("text/plain", "application/x-directory")  # their contents stand beside them as synthetic text
_PARTIAL = (
    "MessageAbortedError",
    "MessageOutputLengthError",
)  # errors whose replies hold good as far as they go
_CLEARED = "[Old tool result content cleared]"
_FEEDBACK = "with the following feedback: "
_FILE = r"(?s)<path>[^\n]*\n<type>\w+</type>\n<(content|entries)>\n(.*)\n</\1>"
_TASK = r'(?s)<task id="([^"]*)" state="(\w+)">(?>.*?<(task_result|task_error)>\n)(.*)\n</\3>'
_RECENT = 30
_AT_ONCE = 2000  # milliseconds


def read(ref: Ref, keep: int | None) -> Session:
    with store.opened(ref) as source:
        if source is None:
            raise SegueError(f"{ref.path} holds no session {ref.id}.", "Choose another from `segue list`.")
        messages = _not_undone(source)
        mode = next((message.agent for message in reversed(messages) if message.role == "user"), "")
        reader = _Reader(source, History(keep))
        queued = reader.take_queued(messages)
        reader.add_all(messages)
        reader.history.losses.update(source.losses)
        branch = source.branch() if isinstance(source, database.Rows) else ""
        pending = Pending(queued, None, frozenset(reader.settled), mode == "plan", branch)
        return reader.history.session(ref, folder(source), speakers.title(source), pending)


def recent(ref: Ref) -> Session:
    history = History()
    with store.opened(ref) as source:
        if source:
            reader = _Reader(source, history)
            for message in reversed(list(islice(source.messages(newest_first=True), _RECENT))):
                reader.add(message)
    return history.session(ref, None, "")


def _not_undone(source: Source) -> list[Info]:
    """`/undo` only marks a place. The next prompt deletes what follows it."""
    revert = source.header.revert
    messages: list[Info] = []
    for message in source.messages():
        message.summary = message.is_summary  # a prompt's may hold whole files
        if revert and message.id == revert.message_id:
            return [*messages, message] if revert.part_id else messages
        messages.append(message)
    return messages


class _Reader:
    def __init__(self, source: Source, history: History) -> None:
        self.history = history
        self.settled: set[str] = set()
        self._source = source
        self._delegated: dict[str, str] = {}  # a subagent's session, and the call that started it
        self._previous: Info | None = None  # the latest reply
        self._request: list[str] = []  # the latest that the model still gets

    def take_queued(self, messages: list[Info]) -> tuple[str, ...]:
        """Removes from the end the prompts that were typed during the last reply, and never sent."""
        last = next((n for n in reversed(range(len(messages))) if messages[n].role == "assistant"), None)
        if last is None or not all(is_queued(prompt, messages[last]) for prompt in messages[last + 1 :]):
            return ()
        waiting = {prompt.id: self._source.parts(prompt) for prompt in messages[last + 1 :]}
        typed = {name: "\n\n".join(speakers.divide(parts)[0]) for name, parts in waiting.items()}
        messages[last + 1 :] = [prompt for prompt in messages[last + 1 :] if not typed[prompt.id]]
        files = [
            part for name, parts in waiting.items() for part in parts if typed[name] and part.type == "file"
        ]
        self.history.losses["attachment"] += len(files)
        return tuple(filter(None, typed.values()))

    def add_all(self, messages: list[Info]) -> None:
        summary = next((message for message in reversed(messages) if self._summary(message)), None)
        first_kept = summary and self._first_kept(messages, summary)
        for message in messages:
            if summary and message is first_kept:
                self.history.compact()
                self.history.user(self._summary(summary), summary.at, "summary")
                self._request = []
            self.add(message)

    def _summary(self, message: Info) -> list[Text]:
        """Nothing for one that failed or is blank, which must not replace the history."""
        if not (message.is_summary and message.finish) or message.error:
            return []
        return [Text(p.text) for p in self._source.parts(message) if p.type == "text" and p.text.strip()]

    def _first_kept(self, messages: list[Info], summary: Info) -> Info:
        """A compaction may spare the last few turns before it."""
        by_id = {message.id: message for message in messages}
        request = by_id.get(summary.parent_id, summary)
        starts = [part.tail_start_id for part in self._source.parts(request) if part.tail_start_id]
        if starts and starts[0] not in by_id:
            self.history.losses["gap"] += 1
        return by_id.get(starts[0], request) if starts else request

    def add(self, message: Info) -> None:
        if message.is_summary:
            self._previous = message
            return
        header, parts = self._source.header, self._source.parts(message)
        if header.revert and header.revert.part_id and message.id == header.revert.message_id:
            parts = [part for part in parts if part.id < header.revert.part_id]
        self.history.inherited = message.time.created < header.time.created
        if message.role == "user":
            self._prompt(message, parts)
        elif message.role != "assistant":
            self.history.losses["unknown"] += 1
        elif is_typed_command(message, parts):
            given, result = parts[0].state.input, _result(parts[0], self.history.losses)
            command = given.get("command", "") if isinstance(given, dict) else ""
            self.history.user([Text(f"The person ran: {command}\n{result.text}")], message.at, "context")
        # OpenCode forgets a failed reply, but what its calls did has happened all the same.
        elif not message.error or message.error.name in _PARTIAL or any(part.tool for part in parts):
            self._reply(message, parts)
        else:
            self.history.losses["failed-reply"] += any(part.type == "text" and part.text for part in parts)
        if message.role == "assistant":
            self._previous = message

    def _prompt(self, message: Info, parts: list[Part]) -> None:
        typed, context = speakers.divide(parts)
        if self._is_repeat(message, parts, typed):
            return
        said: list[Block] = [Text(text) for text in typed]
        for part in parts:
            if part.mime not in _INLINED:
                said += self._other(part)
        if said:
            reply = self._previous
            aside = bool(reply and reply.finish == "tool-calls" and is_queued(message, reply))
            self.history.user(said, message.at, aside=aside)
            self._request = typed
        if context:
            self.history.user([Text(self._answer(text)) for text in context], message.at, "context")

    def _is_repeat(self, message: Info, parts: list[Part], typed: list[str]) -> bool:
        if not (typed and self._request):
            return False
        if any(map(speakers.goal, parts)):
            return typed == [authorship.goal(self._request[0].removeprefix("/goal "))]
        # Once it has compacted after an overflow, OpenCode stores the prompt again.
        summary = self._previous
        if not (summary and summary.is_summary and typed[0] == self._request[0]):
            return False
        again = message.time.created - (summary.time.completed or 0) < _AT_ONCE
        self.history.losses["doubled"] += again
        return again

    def _answer(self, text: str) -> str:
        """A background subagent's, without its wrapper. Other text is left as it is."""
        if not (task := re.match(_TASK, text)):
            return text
        self.settled.add(self._delegated.get(task[1], task[1]))
        return task[4]

    def _reply(self, message: Info, parts: list[Part]) -> None:
        blocks: list[Block] = []
        results: list[ToolResult] = []
        for part in parts:
            if part.type == "step-start" and results:  # early releases kept a whole turn in one message
                self._step(message, blocks, results)
                blocks, results = [], []
            elif part.type in ("text", "reasoning"):
                blocks.append(Text(part.text) if part.type == "text" else Reasoning(part.text))
            elif part.type == "tool":
                blocks.append(typed_call(part))
                if isinstance(part.metadata.session_id, str):
                    self._delegated[part.metadata.session_id] = part.call_id
                if not part.is_running:
                    results.append(_result(part, self.history.losses))
            else:
                blocks += self._other(part)
        self._step(message, blocks, results)

    def _step(self, message: Info, blocks: list[Block], results: list[ToolResult]) -> None:
        if blocks:
            self.history.assistant(blocks, message.at)
        for result in results:
            self.history.result(result, message.at)

    def _other(self, part: Part) -> list[Image]:
        if part.type == "file":
            return _images([part.url], self.history.losses)
        self.history.losses["unknown"] += part.type not in _BOOKKEEPING
        return []


def _images(urls: list[str], losses: Counter[str]) -> list[Image]:
    images = [image for url in urls if (image := from_data_url(url))]
    losses["attachment"] += len(urls) - len(images)
    return images


def _result(part: Part, losses: Counter[str]) -> ToolResult:
    state, metadata = part.state, part.metadata
    if state.status == "completed":
        text, status = _output(part)
        if state.time.compacted:
            return ToolResult(part.call_id, _CLEARED, status)
        images = _images([attachment.url for attachment in state.attachments or ()], losses)
        return ToolResult(part.call_id, text, status, tuple(images))
    if part.is_refused:
        return ToolResult(part.call_id, state.error, "refused", (), state.error.partition(_FEEDBACK)[2])
    cut_short = metadata.interrupted is True or state.error == "Tool execution aborted"
    if cut_short or state.status != "error":
        partial = metadata.output if isinstance(metadata.output, str) else ""
        return ToolResult(part.call_id, partial or state.error, "unknown")
    return ToolResult(part.call_id, state.error, "error")


def _output(part: Part) -> tuple[str, Status]:
    """Only what has a tool's own metadata is unwrapped, so a placed result reads back as it was written."""
    text, metadata = part.state.output, part.metadata
    if part.tool == "bash" and metadata.exit is None:  # stopped, by the person or by its time limit
        return text.replace("<shell_metadata>\n", "").removesuffix("\n</shell_metadata>"), "unknown"
    if part.tool == "bash" and metadata.exit:
        return f"{text.rstrip()}\nExit code {metadata.exit}", "error"
    if part.tool == "read" and metadata.preview is not None and (file := re.match(_FILE, text)):
        return file[2], "ok"
    if part.tool == "task" and metadata.session_id and (task := re.match(_TASK, text)):
        return task[4], "error" if task[2] == "error" else "ok"
    # A call with bad arguments, or to no such tool, is stored as one to `invalid` that went well.
    return text, "error" if metadata.failed is True or part.tool == "invalid" else "ok"
