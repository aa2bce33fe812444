"""The homes that mutation starts from: every sample, and each again in its agent's other layouts.

A home is a dict of bytes by path, relative to the folder that holds the scratch `home` and `tmp`.
"""

import json
import sqlite3
from contextlib import closing
from functools import cache
from pathlib import PurePosixPath

from tests import samples

SQLITE = b"SQLite format 3\0"


@cache
def homes(agent):
    found = [_sample(folder) for folder in sorted((samples.FOLDER / agent).iterdir())]
    if agent == "qwen":  # its old chats are Gemini's
        chats = [home for home in homes("gemini") if not any(name.endswith(".jsonl") for name in home)]
        return found + [found[0] | _as_qwens(home) for home in chats[::3]]
    return found + [layout(home) for layout in _LAYOUTS.get(agent, ()) for home in found[::2]]


def _sample(folder):
    home = {}
    for file in sorted(path for path in folder.rglob("*") if path.is_file()):
        name = file.relative_to(folder).as_posix()
        name = name if name.startswith("tmp/") else f"home/{name}"
        if file.suffix == ".sql":
            with closing(sqlite3.connect(":memory:")) as db:
                db.executescript(file.read_text(encoding="utf-8"))
                home[name.removesuffix(".sql")] = db.serialize()
        else:
            home[name] = file.read_bytes()
    return home


def connect(data):
    db = sqlite3.connect(":memory:", isolation_level=None)
    db.deserialize(data)
    db.row_factory = sqlite3.Row
    return closing(db)


def _rows(home, table):
    with connect(next(data for data in home.values() if data.startswith(SQLITE))) as db:
        return [dict(row) for row in db.execute(f"SELECT * FROM {table}")]


def _line(value):
    return json.dumps(value, default=repr).encode() + b"\n"


def _transcripts(home):
    return {
        name: [*map(json.loads, data.splitlines())] for name, data in home.items() if name.endswith(".jsonl")
    }


def _codex_unpaginated(home):
    return home | {
        name: home[name].replace(b'"paginated"', b'"legacy"') for name in home if name.endswith(".jsonl")
    }


def _codex_without_envelopes(home):
    kept = ("session_meta", "response_item")
    return {
        name: b"".join(_line(record["payload"]) for record in records if record["type"] in kept)
        for name, records in _transcripts(home).items()
    }


def _copilot_flat(home):
    return {f"{PurePosixPath(name).parent}.jsonl": home[name] for name in _transcripts(home)}


def _gemini_documents(home):
    changed = dict(home)
    for name, (header, *records) in _transcripts(home).items():
        messages = {record["id"]: record for record in records if "id" in record}
        del changed[name]
        changed[name.removesuffix("l")] = _line(header | {"messages": [*messages.values()]})
    return changed


def _as_qwens(home):
    return {
        name.replace(".gemini", ".qwen"): data.replace(b'"gemini"', b'"qwen"') for name, data in home.items()
    }


def _hermes_dump(home):
    return {"home/rows.jsonl": b"".join(map(_line, _rows(home, "messages")))}


def _opencode_records(home):
    """Each session's header, and its messages with their parts."""

    def records(table, column, owner):
        return [json.loads(r["data"]) | {"id": r["id"]} for r in _rows(home, table) if r[column] == owner]

    for row in _rows(home, "session"):
        times = {"created": row["time_created"], "updated": row["time_updated"]}
        header = {key: row[key] for key in ("id", "directory", "title")} | {"time": times}
        infos = records("message", "session_id", row["id"])
        yield header, [{"info": info, "parts": records("part", "message_id", info["id"])} for info in infos]


def _opencode_exports(home):
    return {
        f"home/{header['id']}.json": _line({"info": header, "messages": messages})
        for header, messages in _opencode_records(home)
    }


def _opencode_tree(home):
    tree = {}
    for header, messages in _opencode_records(home):
        tree[f"session/global/{header['id']}"] = header
        for message in messages:
            info = message["info"]
            tree[f"message/{header['id']}/{info['id']}"] = info
            tree |= {f"part/{info['id']}/{part['id']}": part for part in message["parts"]}
    return {f"home/.local/share/opencode/storage/{name}.json": _line(value) for name, value in tree.items()}


_LAYOUTS = {
    "codex": [_codex_unpaginated, _codex_without_envelopes],
    "copilot": [_copilot_flat],
    "gemini": [_gemini_documents],
    "hermes": [_hermes_dump],
    "opencode": [_opencode_exports, _opencode_tree],
}
