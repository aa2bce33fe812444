"""The lines of a transcript."""

import re
from typing import Any

from msgspec import Struct, field

from converters.agents.kit import authorship, genai
from converters.agents.kit.genai import Part
from converters.support import jsonl

_UNTYPED = ("notification", "cron", "goal_runtime")
EMPTY_REPLY = "(empty content)"
WORDINGS = authorship.Wordings(
    nudges=(
        "Continue working on the active Goal.",
        "This is the Qwen Code. We are setting up",
        "Here is the user's current editor context",
        "Here is the user's editor context",
        "Here is a summary of changes in the user's",
        "Output token limit hit. Resume directly",
        "The connection dropped mid-response. Resume directly",
        "System: Please continue.",
        "System: the same tool execution has failed repeatedly",
        "[Todo Stop Guard] ",
    ),
    notices=(
        genai.BANG,
        "Recently accessed file",
        "The following files were recently accessed",
        "Recent visual snapshots",
        "The session's working directory has changed from ",
        "[Message from parent agent]:",
        "[Resumed] Active worktree: ",
    ),
    nudge_tags=("system-reminder", "plan-mode-active", "qwen:user-prompt-submit-context"),
    notice_tags=("task-notification", "background-tasks", "teammate_message"),
    notes=(r"\A\s*\[User message received during tool execution\]: ", r"\APlease continue\.\Z"),
)


class Turn(Struct, gc=False):
    role: str = ""
    parts: list[Part] | None = None


class Event(Struct, gc=False):
    name: str = field(default="", name="event.name")
    prompt_id: str | None = None
    status_code: Any = None
    error_type: str | None = None
    error_message: str | None = None


class Goal(Struct, gc=False):
    objective: str = ""
    status: str = ""


class _Snapshot(Struct, gc=False):
    goal: Goal | None = None


class Payload(Struct, gc=False, rename="camel"):
    ui_event: Event | None = None
    compressed_history: list[Turn] | None = None
    custom_title: str | None = None
    display_text: str | None = None
    phase: Any = None
    raw_command: str | None = None
    sent_to_model: bool | None = None
    output_history_items: Any = None
    snapshot: _Snapshot | None = None
    cause: Any = None  # of a change to the goal
    state: Any = None  # of a turn that an editor or the daemon ran
    error: Any = None


class _Outcome(Struct, gc=False, rename="camel"):
    call_id: str = ""
    status: str = ""


class Record(Struct, gc=False, rename="camel"):
    uuid: str | None = None
    session_id: str | None = None
    type: str = ""
    subtype: str | None = None
    timestamp: Any = None
    provenance: str | None = None
    cwd: str | None = None
    git_branch: str | None = None
    is_sidechain: bool | None = None
    forked_from: Any = None
    message: Turn | None = None
    system_payload: Payload | None = None
    tool_call_result: _Outcome | None = None

    @property
    def payload(self) -> Payload:
        return self.system_payload or Payload()

    @property
    def parts(self) -> list[Part]:
        return (self.message and self.message.parts) or []

    @property
    def text(self) -> str:
        return genai.text_of(self.parts)

    @property
    def is_conversation(self) -> bool:
        spoken = self.type in ("user", "assistant", "tool_result")
        return spoken and self.message is not None and self.subtype != "realtime_message"

    @property
    def is_untyped(self) -> bool:
        """Of a user record: Qwen Code marks it as its own."""
        return self.subtype in _UNTYPED or self.provenance not in (None, "real_user")

    @property
    def goal(self) -> Goal | None:
        """As it stood here. Each of a goal's turns restates it, so it outlasts the loss of its first record."""
        if self.subtype == "goal_state":
            return (self.payload.snapshot or _Snapshot()).goal
        if self.subtype == "goal_runtime" and (data := re.search("<goal_runtime_data>\n(.*)", self.text)):
            return next(iter(jsonl.decode(data[1], Goal)), None)
        return None

    @property
    def command(self) -> str | None:
        """The slash command whose expansion the next user record holds."""
        sent = (
            self.subtype == "slash_command"
            and self.payload.phase == "invocation"
            and self.payload.sent_to_model
        )
        return self.payload.raw_command if sent else None

    @property
    def answered_locally(self) -> str | None:
        """The slash command that this record answers in the model's place."""
        if self.subtype != "slash_command":
            return None
        payload = self.payload
        local = payload.phase == "result" and not payload.sent_to_model and payload.output_history_items
        return payload.raw_command if local else None
