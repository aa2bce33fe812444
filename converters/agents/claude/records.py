"""The lines of a transcript."""

from typing import Any

from msgspec import Struct, field

SYNTHETIC = "<synthetic>"
FILLER = "No response requested."


class Source(Struct, gc=False):
    media_type: str = ""
    data: str = ""


class Part(Struct, gc=False):
    type: str = ""
    text: str = ""
    thinking: str = ""
    id: str = ""
    name: str = ""
    input: Any = None
    tool_use_id: str = ""
    content: Any = None
    is_error: bool | None = None
    source: Source | None = None


class Body(Struct, gc=False):
    content: str | list[Part] | None = None
    model: str | None = None
    stop_reason: str | None = None


class Record(Struct, gc=False, rename="camel"):
    type: str = ""
    subtype: str | None = None
    uuid: str | None = None
    session_id: str | None = None
    timestamp: Any = None
    cwd: str | None = None
    entrypoint: str | None = None
    message: Body | str | None = None
    attachment: dict[str, Any] = field(default_factory=dict)
    origin: Any = None
    is_meta: bool | None = None
    is_sidechain: bool | None = None
    is_compact_summary: bool | None = None
    forked_from: Any = None
    request_session_id: Any = None
    tool_denial_kind: str | None = None
    tool_call_ended: str | None = None
    is_api_error_message: bool | None = None
    error: Any = None
    api_error: Any = None
    api_error_status: Any = None
    api_error_is_transient: Any = None
    api_error_params: Any = None
    quota_limits: Any = None
    usage_limit_note: Any = None
    content: Any = None
    continued_in_session_id: Any = None
    pending_background_agent_count: Any = None
    custom_title: str = ""
    ai_title: str = ""
    summary: Any = None
    leaf_uuid: Any = None
    last_prompt: Any = None
    version: Any = None
    git_branch: Any = None
    relocated_cwd: Any = None
    worktree_session: Any = None
    tool_use_id: Any = None
    tool_ends_turn: Any = None
    tool_denial_ends_turn: Any = None

    @property
    def parts(self) -> list[Part]:
        content = self.message.content if isinstance(self.message, Body) else None
        return [Part("text", content)] if isinstance(content, str) else content or []

    @property
    def text(self) -> str:
        return "\n\n".join([part.text for part in self.parts if part.text])

    @property
    def has_result(self) -> bool:
        return any(part.type == "tool_result" for part in self.parts)

    @property
    def is_exit(self) -> bool:
        return self.type == "cost-state"

    @property
    def is_inherited(self) -> bool:
        """`/branch` marks all that it copies. `--fork-session` only notes which session a reply was asked in."""
        return self.forked_from is not None or self.request_session_id not in (None, self.session_id)

    @property
    def is_filler(self) -> bool:
        """An assistant record that no model wrote. A reply cut short by Esc is synthetic too, and is real."""
        synthetic = isinstance(self.message, Body) and self.message.model == SYNTHETIC
        return bool(self.is_api_error_message) or (synthetic and self.text == FILLER)
