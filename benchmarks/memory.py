"""The peak of a search of one 500 MB pi session, and the watcher after three handoffs beside a long journal.

The journal has 100,000 entries from the last hour, of 1,000 tasks. The agents are stand-ins.
"""

import json
import sqlite3
import sys
import time
from contextlib import closing

import msgspec

from converters.support.times import stamp
from tests.autopilot.panes import Panes
from tests.lab import Lab
from watcher.home.journal import Entry
from watcher.home.records import Records

from . import stores
from .measuring import MB, against, describe_machine, run, scratch_home, segue
from .watcher import resident

SIZE, ENTRIES = 500 * MB, 100_000


def pi_messages(source):
    while True:
        yield {"role": "user", "content": [{"type": "text", "text": source.prose(25)}]}
        for _ in range(source.count(6)):
            call = {"type": "toolCall", "id": source.uuid(), "name": "bash", "arguments": {"command": "make"}}
            if source.rng.random() < 0.2:
                call |= {"name": "write", "arguments": {"path": "src/queue.py", "content": source.code(50)}}
            said = [{"type": "text", "text": source.prose(15)}] * (source.rng.random() < 0.6)
            yield {"role": "assistant", "content": [*said, call], "stopReason": "toolUse"}
            output = [{"type": "text", "text": source.code(110)}]
            yield {
                "role": "toolResult",
                "toolCallId": call["id"],
                "toolName": call["name"],
                "content": output,
            }
        yield {
            "role": "assistant",
            "content": [{"type": "text", "text": source.prose(60)}],
            "stopReason": "stop",
        }


def search():
    with scratch_home() as home:
        (folder := home / ".pi/agent/sessions/--billing--").mkdir(parents=True)
        with (folder / "large.jsonl").open("wb") as file:
            source, now = stores.Transcript(file, home, 1, 0), stamp(time.time())
            source.line(
                {"type": "session", "version": 3, "id": source.id, "timestamp": now, "cwd": str(home)}
            )
            for number, message in enumerate(pi_messages(source)):
                links = {"id": f"{number:08x}", "parentId": f"{number - 1:08x}" if number else None}
                source.line({"type": "message", **links, "timestamp": now, "message": message})
                if source.size > SIZE:
                    break
        seconds, memory, printed = run([segue(), "search", "refund", "--json"], home)
        assert len(json.loads(printed)) == 1
        against(f"Searching {number:,} messages of pi, in {seconds:.0f} s", memory, 200, " MiB")


def fill_journal(path):
    now, rows = time.time(), []
    for number in range(ENTRIES):
        task, at = f"claude:{number % 1000:036}", now - 3000 + number / 40
        kind, reason = [("interrupted", "usage-limit"), ("handoff", ""), ("finished", "")][number % 3]
        about = {"task": task, "session": task, "mark": f"{task}#{at:.3f}", "title": stores.FIRST_PROMPT}
        entry = Entry(kind=kind, at=at, reason=reason, cwd="/home/dev/billing", **about)
        rows.append((f"{kind} {entry.mark}", at, task, msgspec.json.encode(entry).decode()))
    Records(path).append(*rows.pop())
    with closing(sqlite3.connect(path)) as db, db:
        db.executemany("INSERT INTO journal (name, at, task, entry) VALUES (?, ?, ?, ?)", rows)


def watcher():
    with Lab() as lab:
        (settings := lab.home / ".config/segue/settings.toml").parent.mkdir(parents=True)
        settings.write_text('[auto]\nto = ["pi"]\ngrace_seconds = 1\n')
        fill_journal(lab.home / ".local/share/segue/records.sqlite")
        panes = Panes(lab)
        panes.install("claude", "pi")
        process = panes.watch()
        for number in range(1, 4):
            (project := lab.scratch / f"project-{number}").mkdir()
            source, _ = panes.working_claude(cwd=project)
            for _ in range(100):
                source.call().result("word " * 2000)
            time.sleep(1)
            source.limit()
            panes.wait_for_start("pi", number)
        time.sleep(3)
        against("The watcher after three handoffs", resident(process), 80, " MiB")


if __name__ == "__main__":
    describe_machine()
    for name in sys.argv[1:] or ("search", "watcher"):
        {"search": search, "watcher": watcher}[name]()
