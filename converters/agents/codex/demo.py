"""A turn that goes badly, for `segue demo`."""

import time
from pathlib import Path

from converters.agents.contract import Ref
from converters.support import jsonl
from converters.support.times import stamp


def go_on(ref: Ref, project: Path) -> None:
    (project / "notes.txt").unlink()
    test = 'from greet import greet\n\nassert greet("Ada") == "Hello, Ada!"\n'
    (project / "test_greet.py").write_text(test, encoding="utf-8")
    said = [{"type": "output_text", "text": "I added the test, and tidied the folder."}]
    turn = [
        ("event_msg", {"type": "task_started"}),
        ("response_item", {"type": "message", "role": "assistant", "content": said}),
        ("event_msg", {"type": "task_complete"}),
    ]
    with ref.path.open("ab") as rollout:
        for kind, payload in turn:
            rollout.write(
                jsonl.encode({"timestamp": stamp(time.time()), "type": kind, "payload": payload}) + b"\n"
            )
