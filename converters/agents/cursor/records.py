"""The lines of a transcript. They hold no ids, no results, and no times but one inside each prompt."""

from typing import Any

from msgspec import Struct

from converters.agents.kit.authorship import Wordings

WORDINGS = Wordings(
    # Sent as a request when a background command or a subagent ends, or a subagent is forked.
    nudges=(
        "Briefly inform the user about the task result",
        "Perform any necessary follow-up actions in response to the ",
        "The beginning of the above subagent result",
        "You are the forked subagent;",
    ),
    nudge_tags=("timestamp",),
    notes=(r"<timestamp>[^<\n]{1,80}</timestamp>",),
)


class Part(Struct, gc=False):
    type: str = ""
    text: str = ""
    name: str = ""
    input: Any = None


class Body(Struct, gc=False):
    content: list[Part] = []


class Line(Struct, gc=False):
    role: str = ""
    message: Body | None = None
    type: str = ""
    status: str = ""
    error: Any = None

    @property
    def parts(self) -> list[Part]:
        return self.message.content if self.message else []

    @property
    def text(self) -> str:
        return "\n\n".join(part.text for part in self.parts if part.type == "text")
