"""OpenAI Responses, as a stateless client uses it (the whole history in every request)."""

import base64
import json
import re
import time
import uuid
from contextlib import suppress
from typing import Any

from ..script import Heard, Item, Response, Step
from . import as_events, as_json

RESET_S = 2 * 3600  # how far off the five-hour window's reset is
ACCOUNT = "lab-account"
SEAL = "gAAAAAlab"  # starts every encrypted_content that this model issued
FREEFORM = "input"  # a Call whose only argument has this name goes to a custom tool as raw text
CALLS = {"function_call": "function_call_output", "custom_tool_call": "custom_tool_call_output"}
ID_PREFIXES = {"message": "msg", "reasoning": "rs", "function_call": "fc", "custom_tool_call": "ctc"}


def matches(path: str) -> bool:
    return path.endswith("/responses")


def other(path: str) -> Response | None:
    if matches(path):  # no body, so a WebSocket handshake: this status sends clients straight to HTTP
        return as_json(426, {"error": {"message": "WebSockets are not served here."}})
    if "/accounts/check" in path:
        free = dict.fromkeys(("workspace_backend_origin", "account_routing_override"), "NO_CONSTRAINT")
        account = {"id": ACCOUNT, "plan_type": "plus", "structure": "personal", **free}
        return as_json(
            200, {"accounts": [account], "account_ordering": [ACCOUNT], "default_account_id": ACCOUNT}
        )
    return None


def parts_of(content: Any) -> list[dict[str, Any]]:
    return [{"type": "", "text": content}] if isinstance(content, str) else content or []


def tool_names(tools: list[dict[str, Any]]) -> list[str]:
    names = []
    for tool in tools:
        if tool.get("type") == "namespace":
            names += [f"{tool['name']}.{name}" for name in tool_names(tool.get("tools", []))]
        else:
            names.append(tool.get("name") or tool.get("type", ""))
    return names


def faults(entry: dict[str, Any], kind: str, stored: bool) -> list[str]:
    """What is wrong with one input item taken alone."""
    found = []
    if (item_id := entry.get("id")) is not None:
        if not re.fullmatch(r"[a-zA-Z0-9_-]{1,64}", item_id):
            found.append(f"id {item_id!r} is not 1 to 64 letters, digits, underscores or dashes")
        elif not item_id.startswith(ID_PREFIXES.get(kind, "")):
            found.append(f"id {item_id!r} does not begin with {ID_PREFIXES[kind]!r}")
    if (kind in CALLS or kind in CALLS.values()) and not 0 < len(entry.get("call_id") or "") <= 64:
        found.append(f"call id {entry.get('call_id')!r} is not 1 to 64 characters")
    if kind in CALLS and not re.fullmatch(r"[a-zA-Z0-9_-]{1,128}", entry.get("name", "")):
        found.append(f"bad tool name {entry.get('name')!r}")
    if kind == "function_call" and not isinstance(entry.get("arguments"), str):
        found.append("arguments are not a string")
    if kind in ("reasoning", "compaction"):
        sealed = entry.get("encrypted_content")
        if sealed is not None and not sealed.startswith(SEAL):
            found.append("encrypted content could not be verified")
        if sealed is None and item_id and not stored:
            found.append(f"item {item_id!r} not found: nothing is kept when store is false")
        if entry.get("content"):
            found.append("reasoning content must be empty")
    return found + content_faults(entry, kind)


def content_faults(entry: dict[str, Any], kind: str) -> list[str]:
    found = []
    assistant = entry.get("role") == "assistant"
    allowed = (
        ("output_text", "refusal")
        if assistant
        else ("input_text", "input_image", "input_file", "input_audio", "encrypted_content")
    )
    if kind == "message" and entry.get("role") not in ("user", "assistant", "system", "developer"):
        found.append(f"bad role {entry.get('role')!r}")
    if kind == "message" or kind in CALLS.values():
        for part in parts_of(entry.get("content" if kind == "message" else "output")):
            if part.get("type") and part["type"] not in allowed:
                found.append(f"content type {part['type']!r} is not one of {allowed}")
            if part.get("image_url") and not re.match(
                r"https?://|data:image/[\w.+-]+;base64,.", part["image_url"]
            ):
                found.append("image_url is neither a URL nor a base64 image")
    return found


def hear(body: dict[str, Any]) -> Heard:
    items = [Item("system", "text", body["instructions"])] if body.get("instructions") else []
    tools = tool_names(body.get("tools") or [])
    broken: list[str] = []
    waiting: dict[str, str] = {}
    called: set[tuple[str, str]] = set()
    ids: set[str] = set()
    entries = body.get("input") or []
    for at, entry in enumerate(
        [{"role": "user", "content": entries}] if isinstance(entries, str) else entries
    ):
        kind, call_id = entry.get("type", "message"), entry.get("call_id") or ""
        broken += [f"input {at}: {fault}" for fault in faults(entry, kind, body.get("store", True))]
        if entry.get("id"):
            if entry["id"] in ids:
                broken.append(f"input {at}: duplicate item id {entry['id']!r}")
            ids.add(entry["id"])
        if kind == "additional_tools":
            tools += tool_names(entry.get("tools", []))
        elif kind == "message":
            role = {"developer": "system"}.get(entry.get("role"), entry.get("role"))
            items += [
                Item(role, "image")
                if part.get("type") == "input_image"
                else Item(role, "text", part.get("text", ""))
                for part in parts_of(entry.get("content"))
            ]
        elif kind == "agent_message":
            text = "".join(part.get("text", "") for part in parts_of(entry.get("content")))
            items.append(Item("user", "text", text, name=entry.get("author", "")))
        elif kind in ("reasoning", "compaction"):
            items.append(
                Item(
                    "assistant",
                    "reasoning",
                    "".join(part.get("text", "") for part in entry.get("summary") or []),
                    name=kind,
                )
            )
        elif kind in CALLS:
            args = entry.get("arguments", {FREEFORM: entry.get("input")})
            with suppress(TypeError, ValueError):  # the API does not parse the arguments of past calls
                args = json.loads(args)
            waiting[call_id] = CALLS[kind]
            called.add((call_id, CALLS[kind]))
            items.append(Item("assistant", "call", id=call_id, name=entry.get("name", ""), args=args))
        elif kind in CALLS.values():
            if (call_id, kind) in called:
                waiting.pop(call_id, None)
            elif not body.get("previous_response_id"):
                broken.append(f"input {at}: {kind} {call_id!r} answers no earlier call of its kind")
            parts = parts_of(entry.get("output"))
            items.append(Item("tool", "result", "".join(part.get("text", "") for part in parts), call_id))
            items += [
                Item("tool", "image", id=call_id) for part in parts if part.get("type") == "input_image"
            ]
    if waiting:
        broken.append(f"end: calls {list(waiting)} have no output")
    return Heard(items, tools, broken, body)


def usage_headers(percent: float, resets_at: int | None = None) -> dict[str, str]:
    """The two subscription windows, which come with successes and failures alike."""
    now = int(time.time())
    windows = {
        "primary": (percent, 300, resets_at or now + RESET_S),
        "secondary": (31.0, 10080, now + 4 * 86400),
    }
    return {
        f"x-codex-{window}-{name}": str(value)
        for window, values in windows.items()
        for name, value in zip(("used-percent", "window-minutes", "reset-at"), values, strict=True)
    }


def stream(events: list[dict[str, Any]]) -> Response:
    sent = as_events([(event["type"], {**event, "sequence_number": at}) for at, event in enumerate(events)])
    return Response(sent.status, sent.body, sent.headers | usage_headers(42.0))


def failure(kind: str, head: dict[str, Any], streamed: bool, resets_at: int | None) -> Response:
    if kind == "usage-limit":
        resets_at = resets_at or int(time.time()) + RESET_S
        error = {
            "type": "usage_limit_reached",
            "message": "The usage limit has been reached",
            "plan_type": "plus",
            "resets_at": resets_at,
            "resets_in_seconds": resets_at - int(time.time()),
        }
        return as_json(429, {"error": error}, usage_headers(100.0, resets_at))
    status, family, code, text = {
        "overloaded": (
            503,
            "service_unavailable_error",
            "server_is_overloaded",
            "Our servers are currently overloaded. Please try again later.",
        ),
        "auth": (401, "invalid_request_error", "invalid_api_key", "Incorrect API key provided."),
        "context-overflow": (
            400,
            "invalid_request_error",
            "context_length_exceeded",
            "Your input exceeds the context window of this model. Please adjust your input and try again.",
        ),
    }[kind]
    if kind == "context-overflow" and streamed:  # the stream opens first, then fails
        return stream(
            [
                {"type": "response.created", "response": head},
                {
                    "type": "response.failed",
                    "response": {**head, "status": "failed", "error": {"code": code, "message": text}},
                },
            ]
        )
    return as_json(status, {"error": {"message": text, "type": family, "code": code, "param": None}})


def new_id(prefix: str) -> str:
    return f"{prefix}_{uuid.uuid4().hex}"


def seal() -> str:
    return SEAL + base64.urlsafe_b64encode(uuid.uuid4().bytes * 3).decode()


def output_of(step: Step) -> list[dict[str, Any]]:
    output: list[dict[str, Any]] = []
    if step.thinking:
        output.append(
            {
                "type": "reasoning",
                "id": new_id("rs"),
                "encrypted_content": seal(),
                "summary": [{"type": "summary_text", "text": step.thinking}],
            }
        )
    if step.text:
        output.append(
            {
                "type": "message",
                "id": new_id("msg"),
                "role": "assistant",
                "status": "completed",
                "phase": "commentary" if step.calls else "final_answer",
                "content": [{"type": "output_text", "text": step.text, "annotations": []}],
            }
        )
    for call in step.calls:
        namespace, _, name = call.name.rpartition(".")
        common = {"call_id": f"call_{uuid.uuid4().hex[:24]}", "name": name, "status": "completed"}
        if namespace:
            common["namespace"] = namespace
        if list(call.args) == [FREEFORM]:
            output.append(
                {"type": "custom_tool_call", "id": new_id("ctc"), "input": call.args[FREEFORM], **common}
            )
        else:
            output.append(
                {"type": "function_call", "id": new_id("fc"), "arguments": json.dumps(call.args), **common}
            )
    return output


def reply(step: Step, path: str, body: dict[str, Any]) -> Response:
    head = {
        "id": new_id("resp"),
        "object": "response",
        "created_at": int(time.time()),
        "model": body.get("model"),
        "status": "in_progress",
        "output": [],
    }
    if step.fail:
        return failure(step.fail, head, bool(body.get("stream")), step.resets_at)
    output = output_of(step)
    if any(
        isinstance(entry, dict) and entry.get("type") == "compaction_trigger"
        for entry in body.get("input") or []
    ):
        output = [{"type": "compaction", "id": new_id("cmp"), "encrypted_content": seal()}]
    usage = {
        "input_tokens": 1200,
        "input_tokens_details": {"cached_tokens": 0},
        "output_tokens": 40,
        "output_tokens_details": {"reasoning_tokens": 0},
        "total_tokens": 1240,
    }
    whole = {**head, "status": "completed", "output": output, "usage": usage}
    if not body.get("stream"):
        return as_json(200, whole)
    events = [{"type": "response.created", "response": head}]
    for at, item in enumerate(output):
        where = {"output_index": at, "item_id": item["id"]}
        empty = {
            key: type(item[key])() for key in ("content", "summary", "arguments", "input") if key in item
        }
        events.append({"type": "response.output_item.added", "output_index": at, "item": item | empty})
        if item["type"] == "message":
            part = item["content"][0]
            events += [
                {
                    "type": "response.content_part.added",
                    **where,
                    "content_index": 0,
                    "part": {**part, "text": ""},
                },
                {"type": "response.output_text.delta", **where, "content_index": 0, "delta": part["text"]},
            ]
        elif item["type"] == "function_call":
            events.append(
                {"type": "response.function_call_arguments.delta", **where, "delta": item["arguments"]}
            )
        events.append({"type": "response.output_item.done", "output_index": at, "item": item})
    return stream([*events, {"type": "response.completed", "response": whole}])
