"""The chat records made of those parts."""

from typing import Any

from msgspec import Struct

from converters.agents.kit import endings
from converters.agents.kit.genai.parts import (
    Content,
    Function,
    Part,
    after_calls,
    after_results,
    parts_of,
    text_of,
)
from converters.agents.records import Glance
from converters.support.times import epoch


class Thought(Struct, gc=False):
    subject: str | None = None
    description: str | None = None


class ChatCall(Struct, gc=False):
    id: str = ""
    name: str = ""
    args: Any = None
    status: str = ""
    result: Content = None
    timestamp: Any = None

    @property
    def answer(self) -> list[Part]:
        """As a response. It may be bare text, or hold the responses of the whole batch."""
        parts = parts_of(self.result)
        if not parts or any(part.function_response for part in parts):
            return parts
        response = {"error" if self.status in ("error", "cancelled") else "output": text_of(parts)}
        return [Part(function_response=Function(self.id, self.name, response=response, parts=parts))]


class ChatMessage(Struct, gc=False, rename="camel"):
    id: str | None = None
    type: str = ""
    timestamp: Any = None
    content: Content = None
    display_content: Content = None
    thoughts: list[Thought] | None = None
    tool_calls: list[ChatCall] | None = None

    @property
    def parts(self) -> list[Part]:
        return parts_of(self.content)

    @property
    def text(self) -> str:
        return text_of(self.parts)

    @property
    def is_reply(self) -> bool:
        return self.type in ("gemini", "qwen")


def after_chat_reply(message: ChatMessage) -> Glance:
    calls, at = message.tool_calls or [], epoch(message.timestamp)
    if calls and all(call.result for call in calls):
        return after_results(
            [part for call in calls for part in call.answer], epoch(calls[-1].timestamp) or at
        )
    if calls and all(call.status == "cancelled" for call in calls):
        return endings.cancelled(at)
    names = {call.name for call in calls if not call.result}
    names = names or {part.function_call.name for part in message.parts if part.function_call}
    return after_calls(names, at) if names else Glance(ending="finished", updated_at=at)
