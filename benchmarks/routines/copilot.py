"""An ordinary day with Copilot CLI, in which nothing is an interruption."""

import time
from collections.abc import Iterator

from tests.lab import Call, Lab, Step, wait_until


def day(lab: Lab) -> Iterator[str]:
    lab.use("copilot")
    terminal = lab.terminal(["copilot", "--allow-tool=shell(sleep)"])
    terminal.wait_for("commands")

    def turn(prompt: str, *steps: Step) -> None:
        lab.play("copilot", steps)
        terminal.submit(prompt)

    yield "slow command"
    turn(
        "Run the slow build", Step(calls=(Call("shell", {"command": "sleep 8"}),)), Step(text="It is built.")
    )
    terminal.wait_for("It is built.")

    yield "approval prompt"
    note = Call("write", {"path": str(lab.project / "note.txt"), "content": "hello\n"})
    turn("Write the note", Step(calls=(note,)), Step(text="It is written."))
    terminal.wait_for("Do you want to")
    time.sleep(8)
    terminal.keys("Enter")
    terminal.wait_for("It is written.")

    yield "retry that succeeds"
    turn("Ask the busy server", Step(fail="overloaded"), Step(text="It answered at last."))
    terminal.wait_for("It answered at last.")

    yield "compaction"
    turn("/compact", Step(text="<overview>A build ran, and a note was written.</overview>"))
    (transcript,) = lab.home.glob(".copilot/session-state/*/events.jsonl")
    wait_until(lambda: b'"session.compaction_complete"' in transcript.read_bytes(), explain=terminal.screen)

    yield "clear"
    terminal.submit("/clear")
    wait_until(lambda: "It is built." not in terminal.screen(), explain=terminal.screen)
    turn("Start afresh", Step(text="This is a new session."))
    terminal.wait_for("This is a new session.")
    assert len(lab.sessions("copilot")) == 2

    yield "clean exit"
    terminal.submit("/exit")
    wait_until(lambda: not terminal.running(), explain=terminal.screen)
