"""Small sessions that end just now, in whichever way a test needs."""

import json
import time
from uuid import uuid4

from converters.support.paths import dashed
from converters.support.times import stamp
from tests.transcripts import ARMED

CODEX_RESETS_AT = int(time.time()) + 5400


def _append(path, records):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a", encoding="utf-8") as file:
        file.write("".join(json.dumps(record) + "\n" for record in records))


class Claude:
    """Each method adds one turn, with one write."""

    def __init__(self, root, cwd, prompt="Fix the parser"):
        self.id, self.root, self.cwd, self._prompt, self._last = str(uuid4()), root, cwd, prompt, None
        self.path = root / "projects" / dashed(str(cwd)) / f"{self.id}.jsonl"
        (root / "sessions").mkdir(parents=True, exist_ok=True)

    def _turn(self, *replies):
        records = []
        for record in ({"type": "user", "message": {"role": "user", "content": self._prompt}}, *replies):
            links = {"parentUuid": self._last, "uuid": str(uuid4()), "timestamp": stamp(time.time())}
            records.append(record | links | {"sessionId": self.id, "cwd": str(self.cwd), "entrypoint": "cli"})
            self._last = links["uuid"]
        _append(self.path, records)
        return self

    def _failure(self, text, *notes, **fields):
        message = {"role": "assistant", "model": "<synthetic>", "content": [{"type": "text", "text": text}]}
        return self._turn(
            {"type": "assistant", "message": message, "isApiErrorMessage": True} | fields, *notes
        )

    def hit_limit(self, resets_in=7200):
        self.resets_at = int(time.time()) + resets_in
        limits = {"status": "rejected", "resetsAt": self.resets_at}
        armed = {"type": "system", "subtype": "informational", "content": ARMED}
        return self._failure(
            "You've hit your limit", armed, apiError="usage_limit_reached", quotaLimits=limits
        )

    def overload(self):
        return self._failure("API Error: 529 Overloaded", apiErrorStatus=529)

    def finish(self):
        content = [{"type": "text", "text": "Done."}]
        message = {"role": "assistant", "content": content, "stop_reason": "end_turn"}
        return self._turn({"type": "assistant", "message": message})

    def ask(self):
        """A prompt with no reply yet."""
        return self._turn()

    def keep_open(self, lab):
        """Start a process, and note it as the session's owner as Claude Code does."""
        process = lab.spawn(["sleep", "600"])
        started = lab.run(["cat", f"/proc/{process.pid}/stat"], check=True).stdout.split()[21]
        note = {"pid": process.pid, "sessionId": self.id, "procStart": started, "status": "busy"}
        (self.root / "sessions" / f"{process.pid}.json").write_text(json.dumps(note), encoding="utf-8")
        return process


def codex_turn(path, prompt, *, used=10, error=None):
    """Add a turn, after which `used` per cent of a window is gone."""
    window = {"used_percent": used, "resets_at": CODEX_RESETS_AT}

    def said(role, kind, text):
        return "response_item", {"type": "message", "role": role, "content": [{"type": kind, "text": text}]}

    end = {"error": {"message": "It failed.", "codex_error_info": error}} if error else {}
    _append_to_rollout(
        path,
        ("event_msg", {"type": "task_started"}),
        said("user", "input_text", prompt),
        said("assistant", "output_text", "On it."),
        ("event_msg", {"type": "token_count", "rate_limits": {"primary": window}}),
        ("event_msg", {"type": "task_complete", "last_agent_message": "On it."} | end),
    )


def codex(root, cwd, **ending):
    """A session of one turn."""
    session_id = str(uuid4())
    path = root / f"sessions/2026/01/01/rollout-2026-01-01T10-00-00-{session_id}.jsonl"
    _append_to_rollout(path, ("session_meta", {"id": session_id, "cwd": str(cwd), "source": "cli"}))
    codex_turn(path, "Tidy the tests", **ending)


def _append_to_rollout(path, *records):
    _append(
        path, [{"timestamp": stamp(time.time()), "type": kind, "payload": body} for kind, body in records]
    )
