"""The steps of a transcript."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from msgspec import Struct

from converters.support import jsonl
from converters.support.times import epoch

PROMPT, REPLY, ERROR = "USER_INPUT", "PLANNER_RESPONSE", "ERROR_MESSAGE"
_OPENS, _CLOSES = "<USER_REQUEST>", "</USER_REQUEST>"
_COMMENT = r'(?ms)^Comment: "(.*?)"$'


class Call(Struct, gc=False):
    name: str = ""
    args: Any = None


class Step(Struct, gc=False):
    step_index: int = 0
    source: str = ""
    type: str = ""
    status: str = ""
    created_at: Any = None
    content: str = ""
    thinking: str = ""
    tool_calls: list[Call] = []
    error: Any = None
    error_code: Any = None

    @property
    def at(self) -> float | None:
        return epoch(self.created_at)

    @property
    def is_typed(self) -> bool:
        return self.type == PROMPT and self.source == "USER_EXPLICIT"

    @property
    def request(self) -> str:
        """A prompt without the time and the settings that the agent adds to it. Comments on a plan may be all."""
        if _OPENS in self.content and _CLOSES in self.content:
            typed = self.content.partition(_OPENS)[2].rpartition(_CLOSES)[0].strip()
            return typed or "\n\n".join(re.findall(_COMMENT, self.review))
        return self.content

    @property
    def review(self) -> str:
        """What stands before a prompt: the approval of a plan, or comments on parts of it."""
        return self.content.partition(_OPENS)[0].strip() if _OPENS in self.content else ""

    @property
    def is_result(self) -> bool:
        """Its type is its tool's, or GENERIC. A call that could not be made is answered by an error."""
        if self.type == ERROR:
            return "invalid tool call" in f"{self.error} {self.content}"
        return self.source == "MODEL" and self.type != REPLY


def standing(path: Path, losses: Counter[str] | None = None) -> Iterator[Step]:
    """`/rewind` leaves what it undid in the file, and the next prompt takes up the index from before that."""
    prompts: dict[int, int] = {}  # the index of each that stands, by its place in the file
    for place, step in enumerate(jsonl.records(path, Step)):
        if step.type == PROMPT:
            while prompts and next(reversed(prompts.values())) >= step.step_index:
                prompts.popitem()
            prompts[place] = step.step_index
    stands = True
    for place, step in enumerate(jsonl.records(path, Step, losses)):
        stands = place in prompts if step.type == PROMPT else stands
        if stands:
            yield step
