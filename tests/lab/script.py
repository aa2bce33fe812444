"""What the scripted model says, and what it heard, in terms that no provider owns."""

from typing import Any, Literal

from msgspec import Struct

Failure = Literal["usage-limit", "overloaded", "auth", "context-overflow"]


class Call(Struct, frozen=True):
    """A tool call. Drivers translate shell, read, write and edit; other names pass as they are."""

    name: str
    args: dict[str, Any]


class Step(Struct, frozen=True):
    """One model reply: content, an HTTP failure, or silence."""

    text: str = ""
    thinking: str = ""
    calls: tuple[Call, ...] = ()
    fail: Failure | None = None
    hang: bool = False
    resets_at: int | None = None  # of a usage limit
    # In the Anthropic protocol: the limit that is reached, and a reply that the grace allowance pays for.
    limit: Literal["five_hour", "seven_day", "seven_day_opus"] = "five_hour"
    in_grace: bool = False


class Item(Struct, frozen=True):
    """One piece of the history that an agent sent to the model."""

    role: Literal["system", "user", "assistant", "tool"]
    kind: Literal["text", "reasoning", "call", "result", "image"]
    text: str = ""
    id: str = ""
    name: str = ""
    args: Any = None


class Heard(Struct, frozen=True):
    """One request: its history, the tools it offered, and the provider rules it broke."""

    items: list[Item]
    tools: list[str]
    violations: list[str]
    body: dict[str, Any]
    agent: str = ""

    def of(self, kind: str, role: str | None = None) -> list[Item]:
        return [item for item in self.items if item.kind == kind and role in (None, item.role)]

    @property
    def text(self) -> str:
        """Every word of the conversation, results included, without the system prompt."""
        return "\n".join(item.text for item in self.items if item.role != "system")


class Response(Struct, frozen=True):
    status: int
    body: bytes
    headers: dict[str, str]
