"""One module per provider API. Each offers:

matches(path) -> bool                  is this a generation request of mine?
hear(body) -> Heard                    the history, and what the real provider would reject
reply(step, path, body) -> Response    content or a failure, streamed if the request asks
other(path) -> Response | None         side routes such as token counts
"""

import json
from typing import Any

from ..script import Response


def as_json(status: int, payload: Any, headers: dict[str, str] | None = None) -> Response:
    return Response(
        status, json.dumps(payload).encode(), {"content-type": "application/json", **(headers or {})}
    )


def as_events(events: list[tuple[str | None, Any]]) -> Response:
    """Server-sent events from (event name or None, payload) pairs; a str payload goes out as is."""
    lines = [
        (f"event: {name}\n" if name else "")
        + f"data: {data if isinstance(data, str) else json.dumps(data)}\n\n"
        for name, data in events
    ]
    return Response(200, "".join(lines).encode(), {"content-type": "text/event-stream"})
