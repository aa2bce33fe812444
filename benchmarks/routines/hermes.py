"""An ordinary day at Hermes's classic prompt, in which nothing is an interruption."""

import time
from collections.abc import Iterator

from tests.lab import Call, Lab, Step, wait_until
from tests.lab.drivers.common import column


def day(lab: Lab) -> Iterator[str]:
    lab.use("hermes")
    terminal = lab.terminal(["hermes", "chat", "--cli"])
    terminal.wait_for("❯")
    database = lab.home / ".hermes/state.db"

    def ask(prompt: str, answer: str, *first: Step) -> None:
        lab.play("hermes", [*first, Step(text=answer)])
        terminal.submit(prompt)

    def await_answer(answer: str) -> None:
        terminal.wait_for(answer)
        time.sleep(2)  # anything typed before the turn has wound up would interrupt it

    yield "slow command"
    ask("Run the slow build", "It is built.", Step(calls=(Call("shell", {"command": "sleep 8"}),)))
    await_answer("It is built.")

    yield "approval prompt"
    ask("Tidy up", "It is tidy.", Step(calls=(Call("shell", {"command": "rm -rf build"}),)))
    terminal.wait_for("Allow once")
    time.sleep(8)
    terminal.keys("Enter")
    await_answer("It is tidy.")

    yield "retry that succeeds"
    ask("Ask the busy server", "It answered at last.", Step(fail="overloaded"))
    await_answer("It answered at last.")

    yield "compaction"
    terminal.submit("/compress")
    wait_until(lambda: column(database, "SELECT id FROM messages WHERE compacted"), explain=terminal.screen)
    time.sleep(2)

    yield "clear"
    terminal.submit("/new now")
    wait_until(lambda: column(database, "SELECT id FROM sessions WHERE ended_at"), explain=terminal.screen)
    ask("Start afresh", "This is another session.")
    await_answer("This is another session.")

    yield "clean exit"
    terminal.submit("/quit")
    wait_until(lambda: not terminal.running(), explain=terminal.screen)
