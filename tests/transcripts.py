"""A Claude Code transcript that a test writes record by record, as the agent would."""

import json
import os
import time
from pathlib import Path
from uuid import uuid4

from converters import pipeline
from converters.agents import built_in
from converters.agents.contract import file_ref
from converters.support import processes
from converters.support.paths import dashed
from converters.support.times import stamp

from .samples import store_of

LAST = object()
ARMED = "Usage limit reached · set to continue automatically at 1:02pm"
REFUSAL = "The user doesn't want to proceed with this tool use. The tool use was rejected."


class Transcript:
    def __init__(self, cwd="/project", *, root=None, clock=time.time, session_id=None, **envelope):
        self.cwd, self.id, self.last, self.clock = str(cwd), session_id or str(uuid4()), None, clock
        self.key, self.root = f"claude:{self.id}", Path(root or store_of("claude").root)
        self.path = self.root / "projects" / dashed(self.cwd) / f"{self.id}.jsonl"
        self.envelope = {"sessionId": self.id, "cwd": self.cwd, "entrypoint": "cli"} | envelope
        self._at = 0

    def raw(self, data):
        self.path.parent.mkdir(parents=True, exist_ok=True)
        (self.root / "sessions").mkdir(exist_ok=True)
        with self.path.open("ab") as file:
            file.write(data)
        os.utime(self.path, (self.clock(),) * 2)
        return self

    def line(self, **record):
        return self.raw(json.dumps(record).encode() + b"\n")

    def node(self, kind, parent=LAST, **fields):
        self._at = max(self.clock(), self._at + 0.002)
        links = {"parentUuid": self.last if parent is LAST else parent, "uuid": str(uuid4())}
        record = {"type": kind, "timestamp": stamp(self._at)} | links | self.envelope | fields
        self.last = record["uuid"]
        return self.line(**record)

    def prompt(self, content="Fix the build.", **fields):
        return self.node("user", message={"role": "user", "content": content}, **fields)

    def reply(self, content="Done.", stop="end_turn", model="claude", **fields):
        blocks = [{"type": "text", "text": content}] if isinstance(content, str) else content
        return self.node(
            "assistant", message={"content": blocks, "stop_reason": stop, "model": model}, **fields
        )

    def call(self, name="Bash", call_id=None, parent=LAST, **arguments):
        self.call_id = call_id or f"toolu_{uuid4().hex[:12]}"
        block = {
            "type": "tool_use",
            "id": self.call_id,
            "name": name,
            "input": arguments or {"command": "make"},
        }
        return self.reply([block], "tool_use", parent=parent)

    def result(self, content="ok", call_id=None, *, error=False, **fields):
        block = {
            "type": "tool_result",
            "tool_use_id": call_id or self.call_id,
            "content": content,
            "is_error": error,
        }
        return self.prompt([block], **fields)

    def write(self, path, content):
        """The call, its effect and its result."""
        self.call("Write", file_path=str(path), content=content)
        Path(path).write_text(content, encoding="utf-8")
        return self.result()

    def failure(self, text, **fields):
        return self.reply(text, "stop_sequence", "<synthetic>", isApiErrorMessage=True, **fields)

    def limit(self, resets_in=3600, *, armed=True, **fields):
        limits = {"status": "rejected", "resetsAt": int(self.clock() + resets_in)}
        self.failure("You've hit your limit", apiError="usage_limit_reached", quotaLimits=limits, **fields)
        return self.notice(ARMED) if armed and self.envelope["entrypoint"] == "cli" else self

    def notice(self, text):
        return self.node("system", subtype="informational", content=text)

    def wrap_up(self):
        return self.prompt("[Finish this step.]", isMeta=True, usageLimitNote="wrap_up")

    def owned_by(self, pid, status="busy", start=None):
        note = {"pid": pid, "sessionId": self.id, "status": status, "startedAt": time.time() * 1000}
        note["procStart"] = start or processes.identity(pid)
        (self.root / "sessions" / f"{pid}.json").write_text(json.dumps(note))
        return self

    @property
    def ref(self):
        return file_ref(store_of("claude"), self.id, self.path)

    def read(self, keep=None):
        return pipeline.read(self.ref, built_in("claude"), keep)

    def probe(self):
        return built_in("claude").probe(self.ref)
