"""Small sessions, put into a database with OpenCode's own schema."""

import itertools
import json
import sqlite3
from contextlib import closing

from converters import pipeline
from converters.agents.opencode import AGENT
from tests import samples

START = 1_700_000_000_000
_numbers = itertools.count(1)


def text(words, **extra):
    return {"type": "text", "text": words, **extra}


def tool(name, status="completed", given=None, **state):
    state = {"status": status, "input": given or {}, **state}
    return {"type": "tool", "tool": name, "callID": f"call_{next(_numbers)}", "state": state}


def user(*parts, **info):
    return {"role": "user", **info}, [text(part) if isinstance(part, str) else part for part in parts]


def reply(*parts, finish="stop", took=1, **info):
    """`took` is in milliseconds, and None for a reply that was never completed."""
    steps = [{"type": "step-start"}] * bool(parts)
    return {"role": "assistant", "finish": finish, "took": took, **info}, steps + user(*parts)[1]


def hanging(*parts):
    return reply(*parts, finish=None, took=None)


def timed(messages):
    """A second apart, and each with its id."""
    for number, (given, parts) in enumerate(messages):
        info = {"id": f"msg_{next(_numbers):06}", "time": {"created": START + number * 1000}, **given}
        if (took := info.pop("took", None)) is not None:
            info["time"]["completed"] = info["time"]["created"] + took
        yield info, [{"id": f"prt_{next(_numbers):06}", **part} for part in parts]


def execute(statement, *values):
    path = samples.store_of("opencode").root / "opencode.db"
    if not path.exists():
        samples.install("opencode", "usage-limit-waiting")
        execute("DELETE FROM session")
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("PRAGMA synchronous = OFF")
        db.execute(statement, values)


def session(*messages, name="ses_one", **columns):
    row = {"id": name, "project_id": "global", "slug": "one", "directory": "/project", "title": "One"}
    row |= {"version": "1.19.5", "time_created": START, "time_updated": START} | columns
    execute(f"INSERT INTO session ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})", *row.values())
    for info, parts in timed(messages):
        at = info["time"]["created"]
        execute("INSERT INTO message VALUES (?, ?, ?, ?, ?)", info["id"], name, at, at, json.dumps(info))
        for part in parts:
            values = part["id"], info["id"], name, at, at, json.dumps(part)
            execute("INSERT INTO part VALUES (?, ?, ?, ?, ?, ?)", *values)
    return next(iter(AGENT.sessions(samples.store_of("opencode"), name)), None)


def read(*messages, **columns):
    return pipeline.read(session(*messages, **columns), AGENT)
