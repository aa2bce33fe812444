"""An ordinary day with Claude Code, in which nothing is an interruption."""

import time
from collections.abc import Iterator

from tests.lab import Call, Lab, Step, wait_until
from tests.lab.drivers import claude


def day(lab: Lab) -> Iterator[str]:
    lab.use("claude")
    terminal = lab.terminal(claude.ASKING)
    terminal.wait_for("for shortcuts")

    def turn(prompt: str, *steps: Step) -> None:
        lab.play("claude", steps)
        terminal.submit(prompt)

    yield "slow command"
    build = Call("shell", {"command": "python3 -c 'import time; time.sleep(8)'"})
    turn("Run the slow build", Step(calls=(build,)), Step(text="It is built."))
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
    turn("/compact", Step(text="<summary>A build ran, and a note was written.</summary>"))
    terminal.wait_for("Compacted")

    yield "clear"
    terminal.submit("/clear")
    wait_until(lambda: len(lab.sessions("claude")) == 2, explain=terminal.screen)
    turn("Start afresh", Step(text="This is a new session."))
    terminal.wait_for("This is a new session.")

    yield "clean exit"
    terminal.submit("/exit")
    wait_until(lambda: not terminal.running(), explain=terminal.screen)
