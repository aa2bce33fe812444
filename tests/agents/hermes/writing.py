"""Small databases and logs, written by hand into the real schema."""

import json
import sqlite3
from contextlib import closing
from datetime import UTC, datetime

from converters.agents.hermes import AGENT
from tests import samples

ID = "20260105_100000_a1b2c3"
START = 1_767_607_200


def execute(script, store=None):
    with closing(sqlite3.connect((store or samples.store_of("hermes")).root / "state.db")) as db:
        db.executescript(script)


def rows(query):
    with closing(sqlite3.connect(samples.store_of("hermes").root / "state.db")) as db:
        return db.execute(query).fetchall()


def empty_store():
    store = samples.store_of("hermes")
    if not (store.root / "state.db").exists():
        samples.install("hermes", "tui")
        execute("DELETE FROM messages; DELETE FROM sessions")
    return store


def user(content, **columns):
    return {"role": "user", "content": content, **columns}


def reply(content, **columns):
    return {"role": "assistant", "content": content, "finish_reason": "stop", **columns}


def calling(*ids, name="terminal", **arguments):
    function = {"name": name, "arguments": json.dumps(arguments or {"command": "make"})}
    return reply("", tool_calls=json.dumps([{"id": each, "function": function} for each in ids]))


def result(call_id, content):
    return {
        "role": "tool",
        "tool_call_id": call_id,
        "content": content if isinstance(content, str) else json.dumps(content),
    }


def written(*messages, **columns):
    """Adds a session whose rows are ten seconds apart, and returns it if it is listed."""
    store = empty_store()
    session = {"id": ID, "source": "cli", "started_at": START, "cwd": "/project"} | columns
    timed = [
        {"session_id": session["id"], "timestamp": START + 10 * n} | m for n, m in enumerate(messages, 1)
    ]
    with closing(sqlite3.connect(store.root / "state.db")) as db, db:
        for table, given in [("sessions", session), *(("messages", message) for message in timed)]:
            row = {name: value for name, value in given.items() if value is not None}
            db.execute(
                f"INSERT INTO {table}({','.join(row)}) VALUES({','.join('?' * len(row))})", [*row.values()]
            )
    return next(iter(AGENT.sessions(store, session["id"])), None)


def log(seconds, words, session_id=ID, name="agent.log"):
    path = samples.store_of("hermes").root / "logs" / name
    path.parent.mkdir(exist_ok=True)
    moment = datetime.fromtimestamp(START + seconds, UTC).strftime("%Y-%m-%d %H:%M:%S,000")
    with path.open("a", encoding="utf-8") as file:
        file.write(f"{moment} ERROR [{session_id}] agent.conversation_loop: {words}\n")
    return path
