"""An ordinary day with Gemini CLI, in which nothing is an interruption."""

import json
import time
from collections.abc import Iterator

from tests.lab import Call, Lab, Step, wait_until
from tests.lab.drivers.common import write_json
from tests.lab.drivers.gemini import DRIVER


def day(lab: Lab) -> Iterator[str]:
    lab.use("gemini")
    file = lab.home / ".gemini/settings.json"
    settings = json.loads(file.read_text(encoding="utf-8"))
    del settings["general"]["maxAttempts"]  # the lab turns retries off
    write_json(file, settings)
    terminal = lab.terminal(["gemini", "--allowed-tools=run_shell_command(sleep)"])
    terminal.wait_for(DRIVER.ready)

    def ask(prompt: str, *steps: Step) -> None:
        lab.play("gemini", steps)
        terminal.submit(prompt)

    yield "slow command"
    # Gemini keeps the old history unless the summary is shorter.
    report = " ".join(f"step{number * number}" for number in range(400))
    ask(
        "Wait for the build",
        Step(calls=(Call("shell", {"command": "sleep 8"}),)),
        Step(text=f"{report} Built."),
    )
    terminal.wait_for("Built.")

    yield "approval prompt"
    note = Call("write", {"path": str(lab.project / "note.txt"), "content": "hello\n"})
    ask("Leave a note", Step(calls=(note,)), Step(text="Noted."))
    terminal.wait_for("Allow once")
    time.sleep(8)
    terminal.keys("Enter")
    terminal.wait_for("Noted.")

    yield "retry that succeeds"
    ask("Try the busy server", Step(fail="overloaded"), Step(text="Through at last."))
    terminal.wait_for("Through at last.")

    yield "compaction"
    ask("/compress")
    terminal.wait_for("Chat history compressed")

    yield "clear"
    ask("/clear")
    wait_until(lambda: len(lab.sessions("gemini")) == 2, explain=terminal.screen)
    time.sleep(3)  # the new session's file appears before the interface is drawn again
    ask("Begin again", Step(text="A clean slate."))
    terminal.wait_for("A clean slate.")

    yield "clean exit"
    ask("/quit")
    wait_until(lambda: not terminal.running(), explain=terminal.screen)
