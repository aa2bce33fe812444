"""What happened in a session while one process had it."""

import re

from msgspec import Struct

from converters import pipeline
from converters.agents.contract import Agent
from converters.ir import Message
from watcher.sessions.state import Status


class Turns(Struct, frozen=True):
    model_replied: bool
    answer: str  # the last reply's text
    denied: tuple[str, ...]  # the tool of each call that was denied


def since(moment: float, status: Status, agent: Agent, *, whole: bool = False) -> Turns:
    """Without `whole`, long texts may be cut."""
    messages = pipeline.read(status.ref, agent, None if whole else pipeline.keep_for(0)).messages
    first = next((at for at, m in enumerate(messages) if m.at and m.at >= moment), len(messages))
    new = messages[first:]
    replies = [message for message in new if message.role == "assistant"]
    return Turns(
        model_replied=bool(replies),
        answer=next((reply.text for reply in reversed(replies) if reply.text.strip()), ""),
        denied=_denied(new, agent),
    )


def _denied(messages: tuple[Message, ...], agent: Agent) -> tuple[str, ...]:
    wording = agent.unattended().denial if agent.unattended else ""
    names = {call.id: call.name for message in messages for call in message.calls}
    return tuple(
        names.get(result.call_id, "a tool")
        for message in messages
        for result in message.results
        if result.status == "refused" or (wording and re.match(wording, result.text[:2000]))
    )
