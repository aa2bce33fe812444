"""Short ways to write down one of Qwen's transcripts."""

import json
from pathlib import Path

from converters import pipeline
from converters.agents.qwen import AGENT
from converters.support.times import stamp
from tests import samples

ID = "5d0c9a52-7b1e-4c58-9a41-2f6e8d3b7c10"
CWD = "/home/dev/shop"
NOON = 1_780_000_000


def turn(role, *parts):
    return {"role": role, "parts": [{"text": part} if isinstance(part, str) else part for part in parts]}


def user(*parts, **more):
    return {"type": "user", "message": turn("user", *parts), **more}


def reply(*parts, **more):
    return {"type": "assistant", "message": turn("model", *parts), **more}


def call(key, name="run_shell_command", **args):
    return {"functionCall": {"id": key, "name": name, "args": args or {"command": "make"}}}


def result(key, output="ok", name="run_shell_command", field="output", **more):
    response = {"functionResponse": {"id": key, "name": name, "response": {field: output}}}
    return {"type": "tool_result", "message": turn("user", response), **more}


def system(subtype, **payload):
    return {"type": "system", "subtype": subtype, "systemPayload": payload}


def attempt(status=429, text="Rate limit reached", prompt=f"{ID}########0"):
    name = "qwen-code.api_response" if status == 200 else "qwen-code.api_error"
    event = {"event.name": name, "status_code": status, "error_message": text, "prompt_id": prompt}
    return system("ui_telemetry", uiEvent=event)


def listed():
    (ref,) = AGENT.sessions(samples.store_of("qwen"), "")
    return ref


def transcript(*records, folder="chats"):
    """Unless they say otherwise, the records are r0, r1 and so on, a second apart, each the child of the last."""
    path = Path.home() / ".qwen/projects/-home-dev-shop" / folder / f"{ID}.jsonl"
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w") as file:
        for n, record in enumerate(records):
            links = {"uuid": f"r{n}", "parentUuid": f"r{n - 1}" if n else None}
            print(
                json.dumps(links | {"sessionId": ID, "cwd": CWD, "timestamp": stamp(NOON + n)} | record),
                file=file,
            )
    return listed()


def settle(settings, folder=None):
    folder = (folder or Path.home()) / ".qwen"
    folder.mkdir(exist_ok=True)
    (folder / "settings.json").write_text(f"// Mine\n{json.dumps(settings)}")


def read(ref):
    return pipeline.read(ref, AGENT)


def sample(name):
    return samples.only("qwen", name)
