"""Small transcripts."""

from converters import pipeline
from converters.agents.copilot import AGENT
from converters.support import jsonl
from converters.support.times import stamp
from tests import samples

START = 1_700_000_000


def event(kind, agent=None, /, **data):
    return {"type": kind, "data": data, **({"agentId": agent} if agent else {})}


def user(content, **data):
    return event("user.message", content=content, **data)


def reply(content, **data):
    return event("assistant.message", content=content, **data)


def call(name, given=None, call_id="c1", **extra):
    return reply("", toolRequests=[{"toolCallId": call_id, "name": name, "arguments": given or {}, **extra}])


def result(content, call_id="c1"):
    return event("tool.execution_complete", toolCallId=call_id, success=True, result={"content": content})


def session(*events, name="one", file="/events.jsonl"):
    """Its events are a second apart."""
    store = samples.store_of("copilot")
    start = event("session.start", sessionId=name, context={"cwd": "/project"})
    lines = [each | {"timestamp": stamp(START + number)} for number, each in enumerate([start, *events])]
    jsonl.publish(store.root / f"session-state/{name}{file}", lines)
    return next(iter(AGENT.sessions(store, name)), None)


def read(*events):
    return pipeline.read(session(*events), AGENT)
