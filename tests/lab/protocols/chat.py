"""OpenAI Chat Completions."""

import json
import re
import time
import uuid
from typing import Any

from ..script import Heard, Item, Response, Step
from . import as_events, as_json

FAILURES = {
    "usage-limit": (
        429,
        "insufficient_quota",
        "You exceeded your current quota, please check your plan and billing details.",
    ),
    "overloaded": (503, "server_error", "The server is overloaded. Please try again later."),
    "auth": (401, "invalid_api_key", "Incorrect API key provided."),
    "context-overflow": (
        400,
        "context_length_exceeded",
        "This model's maximum context length is 128000 tokens. However, your messages resulted in 131000 tokens.",
    ),
}


def matches(path: str) -> bool:
    return path.endswith("/chat/completions")


def other(path: str) -> Response | None:
    if path.endswith("/models"):
        return as_json(
            200,
            {"object": "list", "data": [{"id": "lab-model", "object": "model", "context_length": 200000}]},
        )
    return None


def faults(message: dict[str, Any], parts: list[dict[str, Any]]) -> list[str]:
    """What is wrong with one message, taken alone."""
    found = []
    if message["role"] != "user" and any(part.get("type") == "image_url" for part in parts):
        found.append("an image outside a user message")
    if message.get("content") is None and not message.get("tool_calls"):
        found.append("neither content nor tool_calls")
    if message.get("tool_calls") == []:
        found.append("empty tool_calls")
    return found


def hear(body: dict[str, Any]) -> Heard:
    items: list[Item] = []
    broken: list[str] = []
    waiting: list[str] = []
    for at, message in enumerate(body.get("messages", [])):
        role = {"developer": "system"}.get(message["role"], message["role"])
        content = message.get("content") or ""
        parts = [{"type": "text", "text": content}] if isinstance(content, str) else content
        broken += [f"message {at}: {fault}" for fault in faults(message, parts)]
        if role == "tool":
            call_id = message.get("tool_call_id", "")
            if call_id in waiting:
                waiting.remove(call_id)
            else:
                broken.append(f"message {at}: result {call_id!r} answers no call just before it")
            items.append(Item("tool", "result", "".join(p.get("text", "") for p in parts), call_id))
            continue
        if waiting:
            broken.append(f"message {at}: calls {waiting} have no result")
            waiting = []
        if thought := message.get("reasoning_content") or message.get("reasoning"):
            items.append(Item(role, "reasoning", str(thought)))
        for part in parts:
            if part.get("type") == "image_url":
                items.append(Item(role, "image"))
            elif part.get("text"):
                items.append(Item(role, "text", part["text"]))
        for call in message.get("tool_calls") or []:
            call_id, name, args = call.get("id", ""), call["function"]["name"], call["function"]["arguments"]
            if not 0 < len(call_id) <= 40:
                broken.append(f"message {at}: call id {call_id!r} is not 1 to 40 characters")
            if not re.fullmatch(r"[a-zA-Z0-9_-]{1,64}", name):
                broken.append(f"message {at}: bad tool name {name!r}")
            try:
                args = json.loads(args)
            except (TypeError, ValueError):
                broken.append(f"message {at}: arguments of {call_id!r} are not a JSON string")
            waiting.append(call_id)
            items.append(Item("assistant", "call", id=call_id, name=name, args=args))
    if waiting:
        broken.append(f"end: calls {waiting} have no result")
    tools = [tool.get("function", tool.get("custom", {})).get("name", "") for tool in body.get("tools") or []]
    return Heard(items, tools, broken, body)


def reply(step: Step, path: str, body: dict[str, Any]) -> Response:
    if step.fail:
        status, code, text = FAILURES[step.fail]
        return as_json(status, {"error": {"message": text, "type": code, "code": code, "param": None}})
    message: dict[str, Any] = {"role": "assistant", "content": step.text or None}
    if step.thinking:
        message["reasoning_content"] = step.thinking
    if step.calls:
        message["tool_calls"] = [
            {
                "index": at,
                "id": f"call_{uuid.uuid4().hex[:24]}",
                "type": "function",
                "function": {"name": call.name, "arguments": json.dumps(call.args)},
            }
            for at, call in enumerate(step.calls)
        ]
    finish = "tool_calls" if step.calls else "stop"
    usage = {"prompt_tokens": 1200, "completion_tokens": 40, "total_tokens": 1240}
    head = {
        "id": f"chatcmpl-{uuid.uuid4().hex[:24]}",
        "created": int(time.time()),
        "model": body.get("model"),
    }
    if not body.get("stream"):
        choice = {"index": 0, "message": message, "finish_reason": finish}
        return as_json(200, {**head, "object": "chat.completion", "choices": [choice], "usage": usage})
    chunk = {**head, "object": "chat.completion.chunk"}
    return as_events(
        [
            (None, {**chunk, "choices": [{"index": 0, "delta": message, "finish_reason": None}]}),
            (
                None,
                {**chunk, "choices": [{"index": 0, "delta": {}, "finish_reason": finish}], "usage": usage},
            ),
            (None, "[DONE]"),
        ]
    )
