"""A conversation, in terms that no agent owns."""

from typing import Any, Literal

from msgspec import Struct

Role = Literal["user", "assistant", "tool"]
# `context` is a user-role message that nobody typed, yet is worth keeping: a subagent's answer, a `!command`.
# `segue` is a handshake or a first prompt from an earlier handoff; readers leave finding those to a pass.
Origin = Literal["human", "context", "summary", "segue"]
# `refused` is the person's doing. `unknown` is a call that was cut short, and may have partly run.
Status = Literal["ok", "error", "refused", "unknown"]
TaskStatus = Literal["pending", "in_progress", "completed", "cancelled"]
ToolInput = dict[str, Any] | str


class _Action(Struct, frozen=True, gc=False, tag_field="kind", tag=str.lower):
    """What a tool call does, whatever its agent calls the tool."""


class Shell(_Action, frozen=True):
    command: str
    workdir: str = ""
    background: bool = False


class Read(_Action, frozen=True):
    path: str
    offset: int = 0  # the first line, counted from 1; 0 for the top
    limit: int = 0


class Write(_Action, frozen=True):
    path: str
    content: str


class Edit(_Action, frozen=True):
    path: str
    old: str
    new: str
    everywhere: bool = False


class Hunk(Struct, frozen=True, gc=False):
    old: str
    new: str


class FileChange(Struct, frozen=True, gc=False):
    path: str
    operation: Literal["add", "update", "delete"]
    content: str = ""  # of an added file
    hunks: tuple[Hunk, ...] = ()
    moved_to: str = ""


class Patch(_Action, frozen=True):
    """Several changes in one call: to many files, or to many places in one."""

    changes: tuple[FileChange, ...]


class Search(_Action, frozen=True):
    pattern: str
    path: str = ""
    glob: str = ""


class Glob(_Action, frozen=True):
    pattern: str
    path: str = ""


class Task(Struct, frozen=True, gc=False):
    text: str
    status: TaskStatus = "pending"
    id: str = ""


class Plan(_Action, frozen=True):
    """The whole list; or with `merge`, tasks to add or, matched by id, to update."""

    tasks: tuple[Task, ...]
    merge: bool = False


class Web(_Action, frozen=True):
    url: str = ""
    query: str = ""  # a search, or with a URL what to look for there


class Subagent(_Action, frozen=True):
    prompt: str
    description: str = ""
    background: bool = False


class Other(_Action, frozen=True):
    """A tool with no counterpart elsewhere."""

    mcp: bool = False


Action = Shell | Read | Write | Edit | Patch | Search | Glob | Plan | Web | Subagent | Other


class Text(Struct, frozen=True, gc=False, tag="text"):
    text: str


class Reasoning(Struct, frozen=True, gc=False, tag="reasoning"):
    """Shown to the person, never placed. It holds no signature, and may hold no text."""

    text: str


class Image(Struct, frozen=True, gc=False, tag="image"):
    media_type: str
    data: str  # base64
    pixels: int = 0  # once measured


class ToolCall(Struct, frozen=True, gc=False, tag="tool_call"):
    id: str
    name: str
    input: ToolInput
    action: Action
    agent: str = ""  # whose tool `name` and `input` describe


class ToolResult(Struct, frozen=True, gc=False, tag="tool_result"):
    call_id: str
    text: str
    status: Status = "ok"
    images: tuple[Image, ...] = ()
    correction: str = ""  # what the person said while refusing
    shortened: bool = False

    @property
    def failed(self) -> bool:
        return self.status != "ok"


Block = Text | Reasoning | Image | ToolCall | ToolResult


class Message(Struct, frozen=True, gc=False):
    role: Role
    blocks: tuple[Block, ...]
    at: float | None = None  # epoch seconds
    origin: Origin = "human"  # of a user message
    inherited: bool = False  # copied from the session that this one was forked from
    outline: bool = False  # read only in outline, being far beyond the budget
    aside: bool = False  # the person typed it while a turn was running, so it adds to that turn's request

    @property
    def is_prompt(self) -> bool:
        return self.role == "user" and self.origin == "human"

    @property
    def text(self) -> str:
        return "\n\n".join([block.text for block in self.blocks if type(block) is Text])

    @property
    def images(self) -> list[Image]:
        return [block for block in self.blocks if type(block) is Image]

    @property
    def calls(self) -> list[ToolCall]:
        return [block for block in self.blocks if type(block) is ToolCall]

    @property
    def results(self) -> list[ToolResult]:
        return [block for block in self.blocks if type(block) is ToolResult]


class Goal(Struct, frozen=True):
    """What an agent was to work towards, turn after turn. A `stuck` one is unmet, and only the person can go on."""

    objective: str
    state: Literal["open", "stuck", "ended"] = "open"


class Pending(Struct, frozen=True):
    """What was in hand when the session stopped, and shows in none of its messages."""

    queued: tuple[str, ...] = ()  # typed, never delivered
    plan: tuple[Task, ...] | None = None  # only where the store knows better than the Plan calls
    settled: frozenset[str] = frozenset()  # ids of the background calls that are known to have ended
    read_only: bool = False  # plan mode was on; a sandbox is not that
    branch: str = ""  # the git branch that the session last recorded
    goal: Goal | None = None


class Loss(Struct, frozen=True):
    kind: str
    count: int
    message: str


class Session(Struct, frozen=True):
    agent: str
    id: str
    cwd: str | None
    title: str
    messages: tuple[Message, ...]  # what the agent would send to its model
    earlier: tuple[Message, ...] = ()  # what its own compaction replaced
    pending: Pending = Pending()
    losses: tuple[Loss, ...] = ()

    @property
    def first_prompt(self) -> str | None:
        return next((m.text for m in self.earlier + self.messages if m.is_prompt), None)

    @property
    def last_prompt(self) -> str | None:
        prompts = [m for m in self.messages if m.is_prompt] or [m for m in self.earlier if m.is_prompt]
        return prompts[-1].text if prompts else None
