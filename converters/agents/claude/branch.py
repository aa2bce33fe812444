"""Which records of a transcript are the live conversation, found in one pass that decodes little.

The parent links are not walked for content: parallel calls fork them, and real files break them. They only
tell which prompts were rewound. Everything else counts, in the order written.
"""

from collections import Counter
from itertools import islice
from typing import Any, BinaryIO

from msgspec import UNSET, Struct, UnsetType

from converters.agents.claude.speakers import COMMAND_TAGS, RESUMED, WORDINGS, tagged
from converters.agents.claude.tools import EDITING_TOOLS, LANDMARK_TOOLS
from converters.agents.kit import authorship
from converters.agents.kit.branches import Links
from converters.ir import Goal
from converters.support import jsonl, shell
from converters.support.times import epoch

REPLY, RESULT, PROMPT, COMMAND, ASIDE, BOUNDARY, LINK = range(7)
_BOOKKEEPING = frozenset(
    "mode permission-mode ai-title custom-title last-prompt file-history-snapshot file-history-delta tag "
    "call-started declined-call queue-operation cost-state api-request api-request-blob api-request-shape "
    "summary agent-name agent-color agent-setting pr-link worktree-state relocated attribution-snapshot "
    "api-request-route tools-used atis-latch content-replacement bridge-session system progress attachment "
    "session-owner continued-in history-suppression credential_org hybrid-organization api-request-resumed "
    "frame-link artifact-autoreact-ledger artifact-comment-monitor repl-mode memory-mode fork-context-ref".split()
)
_MODE_TOOLS = {"EnterPlanMode": "plan", "ExitPlanMode": "default"}
_BEFORE_ALL = "00000000-0000-0000-0000-000000000000"  # the leaf that a rewind to the very beginning names
_NEAR = 200  # links
_ECHOES = ("<local-command-", "[Request interrupted by user")


class _Input(Struct, gc=False):
    command: Any = None


class _Part(Struct, gc=False):
    type: str = ""
    id: str = ""
    name: str = ""
    input: _Input | str | list[Any] | None = None
    tool_use_id: str = ""
    is_error: bool | None = None


class _Body(Struct, gc=False):
    content: str | list[_Part] | None = None
    stop_reason: str | None = None


class _Attachment(Struct, gc=False):
    type: str = ""
    condition: Any = None
    met: Any = None
    failed: Any = None
    segue: Any = None


class _Line(Struct, gc=False, rename="camel"):
    # A message's fields come first and in the order written, which is quicker to decode.
    parent_uuid: str | UnsetType | None = UNSET
    is_sidechain: bool | None = None
    type: str = ""
    message: _Body | str | None = None
    uuid: str | None = None
    timestamp: Any = None
    git_branch: Any = None
    subtype: str | None = None
    logical_parent_uuid: str | None = None
    is_meta: bool | None = None
    attachment: _Attachment | None = None
    compact_metadata: Any = None
    permission_mode: str | None = None
    leaf_uuid: str | None = None
    explicit: bool = False
    operation: str = ""
    content: Any = None
    origin: Any = None


class Node(Struct, gc=False):
    place: jsonl.Place
    kind: int
    parent: int  # an index, or -1
    landmark: bool  # needed even where the history is only outlined
    in_turn: (
        bool  # a call, a result or a note of progress: no prompt follows one unless it cut the turn short
    )


def _is_automatic(line: _Line) -> bool:
    """A message that Claude Code sent by itself. It links those to a leaf that may be long out of date."""
    if isinstance(line.origin, dict):
        return line.origin.get("kind") != "human"
    content = line.message.content if isinstance(line.message, _Body) else None
    if isinstance(content, str):
        return content.startswith(WORDINGS.notices) or bool(line.is_meta and content.startswith(RESUMED))
    return bool(line.is_meta)


def _runs_tests(call: _Part) -> bool:
    command = call.input.command if isinstance(call.input, _Input) else None
    return isinstance(command, str) and shell.after_tests(command) is not None


class Tree:
    def __init__(self, file: BinaryIO, losses: Counter[str], *, sidechain: bool = False) -> None:
        self.nodes: list[Node] = []
        self.queued: list[str] = []
        self.permission_mode = ""
        self.git_branch = ""
        self.goal: Goal | None = None
        self.has_sidechain = False
        self.ended_calls: set[str] = set()  # whose background work has ended, though no turn was told yet
        self.retries: set[jsonl.Place] = set()  # prompts that were linked wrongly, as a retried one is
        # The call and the time, of each line that only says that an edit succeeded. An outline needs no more.
        self.applied_edits: dict[jsonl.Place, tuple[str, float | None]] = {}
        self._edit_calls: set[str] = set()  # that have no result yet
        self._goals: set[str] = set()
        self._repeated: set[int] = set()  # written a second time since the last new record
        self._prompt_parents: set[int] = set()
        self._latest = self._latest_prompt = -1
        self._last_uuid = ""  # of the last node, which is nearly always the next one's parent
        self._losses = losses
        self._links = Links()
        self._landmark_calls: set[str] = set()
        self._mode_calls: dict[str, str] = {}  # the mode that each would switch to
        self._pointer: tuple[_Line, int] | None = None
        self._compactions: dict[int, Any] = {}
        self._retained_tail = self._boundary = -1
        self._rewound_to_start = False  # the pointer has said so, and the prompt is still to come
        self._parentless: list[int] = []  # prompts that were joined to what lay before them
        for place, line in jsonl.located(file, _Line, losses):
            if bool(line.is_sidechain) != sidechain:
                self.has_sidechain = True
            elif line.uuid or line.type in ("user", "assistant"):
                self._add(place, line)
            else:
                self._note(line)
        losses["gap"] += self._links.gaps + len(self._parentless)

    def _add(self, place: jsonl.Place, line: _Line) -> None:
        number = len(self.nodes)
        if (known := self._links.find(line.uuid)) >= 0:
            self._repeated.add(known)
            return
        kind, landmark = self._classify(line)
        follows = line.parent_uuid == self._last_uuid and number - 1 != self._retained_tail
        self._last_uuid = line.uuid or ""
        if landmark and kind == RESULT:
            self._note_result(place, line)
        above = number - 1 if follows and kind != BOUNDARY else self._stated_parent(line, kind)
        if kind == PROMPT and line.parent_uuid is None and self._latest_prompt >= 0:
            above = self._start if self._rewound_to_start else self._join(number)
        elif above < self._latest_prompt and not self._is_rewind(line, kind, above):
            above = self._end_of_branch()
            if kind == PROMPT:
                self.retries.add(place)
        if self._repeated:
            self._repeated.clear()
        self._links.add(line.uuid, above)
        calls = isinstance(line.message, _Body) and line.message.stop_reason == "tool_use"
        self.nodes.append(
            Node(place, kind, above, landmark, calls or kind == RESULT or line.type == "progress")
        )
        if isinstance(line.git_branch, str):
            self.git_branch = "" if line.git_branch == "HEAD" else line.git_branch
        if kind in (REPLY, RESULT):
            self._latest = number
            return
        if kind == PROMPT:
            self._latest = self._latest_prompt = number
            self._rewound_to_start = False
        if kind in (PROMPT, COMMAND) or (kind == ASIDE and line.attachment):
            self._prompt_parents.update((above, self._spoken_above(above)))
        if kind == BOUNDARY:
            self._compactions[number], self._boundary = line.compact_metadata, number
            self._retained_tail = max(self._retained(number), default=-1)

    def _join(self, prompt: int) -> int:
        """A prompt has no parent after a rewind to the start, but also where Claude Code lost the history."""
        self._parentless.append(prompt)
        return self._end_of_branch()

    @property
    def _start(self) -> int:
        """Claude Code's own start, which is the place where it last lost the history."""
        return self.nodes[self._parentless[-1]].parent if self._parentless else -1

    def _note_rewind_to_start(self) -> None:
        """2.1.358 writes the pointer on a timer: before the next prompt, or between that and its reply."""
        if self._parentless and self._parentless[-1] == self._latest:
            prompt = self._parentless.pop()
            self.nodes[prompt].parent = self._links.parents[prompt] = self._start
        else:
            self._rewound_to_start = True

    def _stated_parent(self, line: _Line, kind: int) -> int:
        previous = len(self.nodes) - 1
        parent = line.logical_parent_uuid if kind == BOUNDARY else line.parent_uuid
        if not parent:  # only a prompt starts afresh, as after a rewind to the very beginning
            return -1 if parent is None and kind == PROMPT else previous
        above = self._links.find(parent)
        if above < 0:  # a boundary may name a record that was never written
            return previous if kind == BOUNDARY else self._links.parent(parent, previous)
        return min(self._boundary + 1, previous) if above == self._retained_tail else above

    def _is_rewind(self, line: _Line, kind: int, above: int) -> bool:
        """Whether a link that goes back past a prompt is meant. Only the person rewinds, and only to a prompt."""
        if above in self._repeated or kind in (REPLY, RESULT):
            return False
        if (
            self._pointer
            and self._pointer[0].explicit
            and self._links.find(self._pointer[0].leaf_uuid) == above
        ):
            return True
        if kind == BOUNDARY:
            return not (
                isinstance(line.compact_metadata, dict) and line.compact_metadata.get("trigger") == "auto"
            )
        if _is_automatic(line):
            return False
        if kind != PROMPT or above < 0 or above in self._prompt_parents:
            return True
        spoken = self._spoken_above(above)
        in_turn = spoken >= 0 and self.nodes[spoken].in_turn
        progress = self.nodes[above].kind == LINK and self.nodes[above].in_turn
        return not (progress or (in_turn and spoken not in self._prompt_parents))

    def _spoken_above(self, number: int) -> int:
        for above in islice(self._links.upwards(number), _NEAR):
            if self.nodes[above].kind not in (LINK, ASIDE):
                return above
        return -1

    def _end_of_branch(self) -> int:
        """The record written last, unless that strayed from the latest message."""
        previous = len(self.nodes) - 1
        return previous if self._latest in islice(self._links.upwards(previous), _NEAR) else self._latest

    def _classify(self, line: _Line) -> tuple[int, bool]:
        body = line.message
        if not isinstance(body, _Body) or line.type not in ("user", "assistant"):
            if line.subtype == "compact_boundary":
                return BOUNDARY, False
            if line.attachment and line.attachment.type in ("queued_command", "file"):
                return ASIDE, line.attachment.type != "file"
            if line.attachment and line.attachment.type == "goal_status":
                goal, noted = str(line.attachment.condition), line.attachment
                self.goal = Goal(goal, "ended" if noted.met else "stuck" if noted.failed else "open")
                if goal not in self._goals:
                    self._goals.add(goal)
                    return (LINK, False) if noted.segue else (ASIDE, True)  # the history has that request
            self._losses["unknown"] += line.type not in _BOOKKEEPING
            return LINK, False
        content = body.content or ""
        if line.type == "assistant":
            has_landmark = not isinstance(content, str) and self._note_calls(content)
            return REPLY, has_landmark or body.stop_reason == "end_turn"
        if isinstance(content, str):
            if content.startswith(COMMAND_TAGS):
                return COMMAND, True
            if content.startswith(_ECHOES):
                return ASIDE, True
        elif answered := [part.tool_use_id for part in content if part.tool_use_id]:
            if self._mode_calls:
                self._note_switch(content)
            return RESULT, len(content) > len(answered) or not self._landmark_calls.isdisjoint(answered)
        self.permission_mode = line.permission_mode or self.permission_mode
        return ASIDE if line.is_meta else PROMPT, True

    def _note_calls(self, parts: list[_Part]) -> bool:
        """True if one of them is a landmark."""
        found = False
        for part in parts:
            if part.name in LANDMARK_TOOLS or part.name.startswith("mcp__") or _runs_tests(part):
                self._landmark_calls.add(part.id)
                if part.name in EDITING_TOOLS:
                    self._edit_calls.add(part.id)
                found = True
            elif part.name in _MODE_TOOLS:
                self._mode_calls[part.id] = _MODE_TOOLS[part.name]
                self._landmark_calls.add(part.id)
                found = True
        return found

    def _note_result(self, place: jsonl.Place, line: _Line) -> None:
        content = line.message.content if isinstance(line.message, _Body) else None
        if isinstance(content, list) and len(content) == 1 and not content[0].is_error:
            if (call_id := content[0].tool_use_id) in self._edit_calls:
                self._edit_calls.remove(call_id)
                self.applied_edits[place] = call_id, epoch(line.timestamp)

    def _note_switch(self, parts: list[_Part]) -> None:
        """An approved plan ends plan mode in mid-turn, and no other record need say so."""
        for part in parts:
            if (mode := self._mode_calls.pop(part.tool_use_id, None)) and not part.is_error:
                self.permission_mode = mode

    def _note(self, line: _Line) -> None:
        if line.type == "last-prompt":
            self._pointer = line, len(self.nodes)
            if line.explicit and line.leaf_uuid == _BEFORE_ALL:
                self._note_rewind_to_start()
        elif line.type == "permission-mode":
            self.permission_mode = line.permission_mode or ""
        elif line.type == "queue-operation":
            self._queue(line.operation, line.content if isinstance(line.content, str) else "")
        elif line.type not in _BOOKKEEPING:
            self._losses["unknown"] += 1

    def _queue(self, operation: str, content: str) -> None:
        if operation == "enqueue":
            self.queued.append(content)
            if content.startswith("<task-notification>"):
                self.ended_calls.add(tagged(content, "tool-use-id"))
        elif operation == "popAll":
            self.queued.clear()
        elif content and content in self.queued:
            self.queued.remove(content)
        else:
            del self.queued[:1]

    @property
    def undelivered(self) -> tuple[str, ...]:
        return tuple(typed for text in self.queued if (typed := authorship.split(text, WORDINGS).typed))

    def split(self) -> tuple[list[Node], list[Node]]:
        """The records from before the last compaction, and those that the model would now be sent."""
        standing = self._standing()
        if not self._compactions:
            return [], [self.nodes[n] for n in standing]
        boundary = next((n for n in reversed(standing) if self.nodes[n].kind == BOUNDARY), -1)
        earlier, live = [n for n in standing if n < boundary], [n for n in standing if n > boundary]
        if retained := self._retained(boundary):
            # A retained call's result may lie on a sibling branch, and so be missing from the list.
            kept = [
                n
                for n in earlier
                if n in retained or (self.nodes[n].kind == RESULT and self.nodes[n].parent in retained)
            ]
            anchor = next((at + 1 for at, n in enumerate(live) if self.nodes[n].kind == PROMPT), 0)
            live[anchor:anchor] = kept
            earlier = sorted(set(earlier).difference(kept))
        return [self.nodes[n] for n in earlier], [self.nodes[n] for n in live]

    def _retained(self, boundary: int) -> set[int]:
        match self._compactions.get(boundary):
            case {"preservedMessages": {"uuids": list(uuids)}}:
                return {self._links.find(uuid) for uuid in uuids} - {-1}
            case {"preservedSegment": {"headUuid": head, "tailUuid": tail}} if self._links.find(head) >= 0:
                return set(range(self._links.find(head), self._links.find(tail) + 1))
        return set()

    def _standing(self) -> list[int]:
        nodes = self.nodes
        spoken = (n for n in reversed(range(len(nodes))) if nodes[n].kind in (REPLY, RESULT, PROMPT))
        newest = next(spoken, len(nodes) - 1)
        rewound = self._rewound(newest)
        # The leaf pointer lags. It decides only when written last, and then only by naming another branch.
        if (
            self._pointer
            and self._pointer[1] > newest
            and (leaf := self._links.find(self._pointer[0].leaf_uuid)) >= 0
        ):
            if self._pointer[0].explicit:
                rewound = self._rewound(leaf)
            elif rewound[leaf]:
                rewound = self._rewound(self._links.last_descendant(leaf))
        return [n for n, node in enumerate(nodes) if not rewound[n] and node.kind != LINK]

    def _rewound(self, leaf: int) -> bytearray:
        """Flags each prompt that is off the way to `leaf`, and all that descends from one."""
        on_path, rewound = self._links.on_branch(leaf), bytearray(len(self.nodes) + 1)
        for number, node in enumerate(self.nodes):
            if not on_path[number]:
                rewound[number] = node.kind in (PROMPT, COMMAND, BOUNDARY) or rewound[node.parent]
        return rewound
