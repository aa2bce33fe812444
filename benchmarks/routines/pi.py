"""An ordinary day with pi, in which nothing is an interruption. pi has no approval prompts."""

import json
from collections.abc import Iterator

from tests.lab import Call, Lab, Step, wait_until
from tests.lab.drivers.common import write_json


def day(lab: Lab) -> Iterator[str]:
    lab.use("pi")
    settings = lab.home / ".pi/agent/settings.json"
    # pi's own wait before a retry, and a session this short is worth compacting.
    changes = {"retry": {"baseDelayMs": 2000}, "compaction": {"keepRecentTokens": 10}}
    write_json(settings, json.loads(settings.read_text(encoding="utf-8")) | changes)
    terminal = lab.interface("pi")

    def turn(prompt: str, answer: str, *first: Step) -> None:
        lab.play("pi", [*first, Step(text=answer)])
        terminal.submit(prompt)
        terminal.wait_for(answer)

    yield "slow command"
    turn("Run the slow build", "It is built.", Step(calls=(Call("shell", {"command": "sleep 8"}),)))

    yield "retry that succeeds"
    turn("Ask the busy server", "It answered at last.", *[Step(fail="overloaded")] * 2)

    yield "compaction"
    terminal.submit("/compact")
    terminal.wait_for("Compacted from")

    yield "clear"
    terminal.submit("/new")
    terminal.wait_for("New session started")
    turn("Start afresh", "This is another session.")

    yield "clean exit"
    terminal.submit("/quit")
    wait_until(lambda: not terminal.running(), explain=terminal.screen)
