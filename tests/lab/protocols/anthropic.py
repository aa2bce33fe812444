"""Anthropic Messages."""

import base64
import hashlib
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
        "rate_limit_error",
        "This request would exceed your account's rate limit. Please try again later.",
    ),
    "overloaded": (529, "overloaded_error", "Overloaded"),
    "auth": (401, "authentication_error", "Invalid bearer token"),
    "context-overflow": (400, "invalid_request_error", "prompt is too long: 204310 tokens > 200000 maximum"),
}
MAGIC = {"image/png": b"\x89PNG", "image/jpeg": b"\xff\xd8\xff", "image/gif": b"GIF8", "image/webp": b"RIFF"}
FIELDS = {  # the API refuses fields that it does not know
    "text": {"text", "citations"},
    "image": {"source"},
    "thinking": {"thinking", "signature"},
    "redacted_thinking": {"data"},
    "tool_use": {"id", "name", "input", "caller"},
    "tool_result": {"tool_use_id", "content", "is_error"},
}


def matches(path: str) -> bool:
    return path.endswith("/v1/messages")


def other(path: str) -> Response | None:
    return as_json(200, {"input_tokens": 1200}) if path.endswith("/messages/count_tokens") else None


def sign(thinking: str) -> str:
    """Stands in for the provider's signature: only thinking that this model produced carries it."""
    return base64.b64encode(hashlib.sha384(f"lab:{thinking}".encode()).digest()).decode()


def blocks(content: Any) -> list[dict[str, Any]]:
    if isinstance(content, str):
        return [{"type": "text", "text": content}] if content else []
    return content or []


def image_faults(source: dict[str, Any]) -> list[str]:
    if source.get("type") != "base64":
        return []
    kind, data = source.get("media_type", ""), source.get("data", "")
    if kind not in MAGIC:
        return [f"image type {kind!r} is not supported"]
    if len(data) > 5 * 1024 * 1024:
        return ["image exceeds 5 MB"]
    try:
        return (
            []
            if base64.b64decode(data, validate=True).startswith(MAGIC[kind])
            else [f"image data is not {kind}"]
        )
    except ValueError:
        return ["image data is not base64"]


def call_faults(block: dict[str, Any]) -> list[str]:
    found = []
    if not re.fullmatch(r"[a-zA-Z0-9_-]+", block.get("id", "")):
        found.append(f"bad call id {block.get('id')!r}")
    if not 0 < len(block.get("name", "")) <= 200:
        found.append(f"tool name {block.get('name')!r} is not 1 to 200 characters")
    if not isinstance(block.get("input"), dict):
        found.append(f"input of {block.get('id')!r} is not an object")
    return found


def faults(role: str, block: dict[str, Any]) -> list[str]:
    """What is wrong with one block, taken alone."""
    kind = block.get("type", "")
    found = []
    if kind in FIELDS and (extra := set(block) - FIELDS[kind] - {"type", "cache_control"}):
        found.append(f"{kind} block has unknown fields {sorted(extra)}")
    if kind in ("tool_use", "thinking", "redacted_thinking") and role != "assistant":
        found.append(f"{kind} block in a {role} message")
    if kind in ("tool_result", "image") and role != "user":
        found.append(f"{kind} block in a message of role {role}")
    if kind == "text" and not block.get("text", "").strip():
        found.append("empty or whitespace-only text block")
    elif kind == "image":
        found += image_faults(block.get("source", {}))
    elif kind == "thinking" and block.get("signature") != sign(block.get("thinking", "")):
        found.append("thinking block with a missing or invalid signature")
    elif kind == "redacted_thinking":
        found.append("redacted_thinking block that this model did not produce")
    elif kind == "tool_use":
        found += call_faults(block)
    elif kind == "tool_result":
        inner = blocks(block.get("content"))
        if block.get("is_error") and not inner:
            found.append("error result with no content")
        if block.get("is_error") and any(part.get("type") != "text" for part in inner):
            found.append("error result with content other than text")
        if isinstance(block.get("content"), list):
            found += [fault for part in inner for fault in faults(role, part)]
    return found


def pieces(role: Any, block: dict[str, Any]) -> list[Item]:
    kind = block.get("type")
    if kind == "text":
        return [Item(role, "text", block.get("text", ""))]
    if kind == "image":
        return [Item(role, "image")]
    if kind in ("thinking", "redacted_thinking"):
        return [Item(role, "reasoning", block.get("thinking", ""))]
    if kind == "tool_use":
        return [
            Item(role, "call", id=block.get("id", ""), name=block.get("name", ""), args=block.get("input"))
        ]
    if kind == "tool_result":
        inner, call_id = blocks(block.get("content")), block.get("tool_use_id", "")
        images = [Item("tool", "image", id=call_id) for part in inner if part.get("type") == "image"]
        return [Item("tool", "result", "".join(part.get("text", "") for part in inner), call_id), *images]
    return []


def hear(body: dict[str, Any]) -> Heard:
    items = [Item("system", "text", block.get("text", "")) for block in blocks(body.get("system"))]
    broken: list[str] = []
    waiting: list[str] = []
    seen: set[str] = set()
    messages = body.get("messages") or []
    if not messages:
        broken.append("no messages")
    for at, message in enumerate(messages):
        role, content = message.get("role"), blocks(message.get("content"))
        found = []
        if role not in ("user", "assistant", "system"):  # current models take system turns mid-conversation
            found.append(f"unknown role {role!r}")
        settings_only = role == "system" and "output_config" in message
        if not content and not settings_only and not (role == "assistant" and at == len(messages) - 1):
            found.append("empty content")
        # Neighbours of one role count as one turn, and a turn's results come before anything else in it.
        same_turn = at > 0 and messages[at - 1].get("role") == role
        if waiting and role == "assistant" and not same_turn:
            found.append(f"calls {waiting} have no result")
            waiting = []
        for block in content:
            found += faults(role, block)
            items += pieces(role, block)
            if block.get("type") == "tool_use":
                call_id = block.get("id", "")
                if call_id in seen:
                    found.append(f"call id {call_id!r} is used twice")
                seen.add(call_id)
                waiting.append(call_id)
            elif block.get("type") == "tool_result":
                if block.get("tool_use_id") in waiting:
                    waiting.remove(block["tool_use_id"])
                else:
                    found.append(f"result {block.get('tool_use_id')!r} answers no call just before it")
            elif waiting and role != "assistant":
                found.append(f"calls {waiting} have no result at the start of the next turn")
                waiting = []
        if role == "assistant" and content and content[-1].get("type") == "thinking":
            found.append("an assistant message ends with thinking")
        broken += [f"message {at}: {fault}" for fault in found]
    if waiting:
        broken.append(f"end: calls {waiting} have no result")
    return Heard(items, [tool.get("name", "") for tool in body.get("tools") or []], broken, body)


def quota(step: Step) -> dict[str, str]:
    """The headers in which a subscription's five-hour and weekly windows are reported."""
    hour = int(time.time()) // 3600 * 3600
    resets = {"5h": hour + 3 * 3600, "7d": hour + 4 * 86400}
    window = {"five_hour": "5h", "seven_day": "7d"}.get(step.limit)
    reset = step.resets_at or resets[window or "7d"]
    refused = step.fail == "usage-limit"
    values = {
        "status": "rejected" if refused else "allowed_warning" if step.in_grace else "allowed",
        "reset": reset,
        "representative-claim": step.limit,
        "overage-status": "rejected",
        "overage-disabled-reason": "org_level_disabled",
    }
    for name, used in (("5h", 0.42), ("7d", 0.31)):
        spent = name == window and (refused or step.in_grace)
        values[f"{name}-status"] = "rejected" if spent else "allowed"
        values[f"{name}-utilization"] = 1.0 if spent else used
        values[f"{name}-reset"] = reset if name == window else resets[name]
    if step.in_grace:
        values |= {"grace-status": "allowed", "grace-5h-utilization": 0.1, "grace-7d-utilization": 0}
    headers = {f"anthropic-ratelimit-unified-{name}": str(value) for name, value in values.items()}
    return headers | ({"retry-after": str(reset - int(time.time()))} if refused else {})


def reply(step: Step, path: str, body: dict[str, Any]) -> Response:
    request_id = f"req_{uuid.uuid4().hex[:24]}"
    headers = {"request-id": request_id}
    if step.fail:
        status, kind, text = FAILURES[step.fail]
        if step.fail == "usage-limit":
            headers |= quota(step)
        return as_json(
            status,
            {"type": "error", "error": {"type": kind, "message": text}, "request_id": request_id},
            headers,
        )
    headers |= quota(step)
    content: list[dict[str, Any]] = []
    if step.thinking:
        content.append({"type": "thinking", "thinking": step.thinking, "signature": sign(step.thinking)})
    if step.text:
        content.append({"type": "text", "text": step.text})
    content += [
        {"type": "tool_use", "id": f"toolu_{uuid.uuid4().hex[:24]}", "name": call.name, "input": call.args}
        for call in step.calls
    ]
    ending = {"stop_reason": "tool_use" if step.calls else "end_turn", "stop_sequence": None}
    usage = {
        "input_tokens": 1200,
        "cache_creation_input_tokens": 0,
        "cache_read_input_tokens": 0,
        "output_tokens": 40,
    }
    head = {
        "id": f"msg_{uuid.uuid4().hex[:24]}",
        "type": "message",
        "role": "assistant",
        "model": body.get("model"),
    }
    if not body.get("stream"):
        return as_json(200, {**head, "content": content, **ending, "usage": usage}, headers)
    opening = {
        **head,
        "content": [],
        "stop_reason": None,
        "stop_sequence": None,
        "usage": {**usage, "output_tokens": 1},
    }
    events: list[dict[str, Any]] = [{"type": "message_start", "message": opening}]
    for index, block in enumerate(content):
        if block["type"] == "tool_use":
            empty, deltas = (
                {"input": {}},
                [{"type": "input_json_delta", "partial_json": json.dumps(block["input"])}],
            )
        else:
            names = [name for name in block if name != "type"]
            empty, deltas = (
                dict.fromkeys(names, ""),
                [{"type": f"{name}_delta", name: block[name]} for name in names],
            )
        events.append({"type": "content_block_start", "index": index, "content_block": block | empty})
        events += [{"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas]
        events.append({"type": "content_block_stop", "index": index})
    events += [{"type": "message_delta", "delta": ending, "usage": usage}, {"type": "message_stop"}]
    stream = as_events([(event["type"], event) for event in events])
    return Response(stream.status, stream.body, stream.headers | headers)
