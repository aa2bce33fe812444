"""A whole plug-in, for an imaginary agent that keeps each session as `~/.jotter/ID.jsonl`."""

import json
import uuid
from pathlib import Path

import segue

TOOLS = segue.Toolbox("jotter", [segue.mapped("run", segue.Shell, {"command": "line"})])


def stores(env):
    return [segue.Store("jotter", Path(env.get("JOTTER_HOME") or Path(env["HOME"], ".jotter")), env)]


def touched(store, path):
    ref = path.suffix == ".jsonl" and segue.file_ref(store, path.stem, path)
    return [ref] if ref else []


def sessions(store, prefix):
    return [
        ref for path in store.root.glob("*") if path.name.startswith(prefix) for ref in touched(store, path)
    ]


def lines(ref):
    return [json.loads(line) for line in ref.path.read_bytes().splitlines()]


def probe(ref):
    header, *_, last = lines(ref)
    ending = (
        "ready" if segue.is_handshake(last.get("user", "")) else "finished" if "reply" in last else "open"
    )
    return segue.Glance(ending=ending, cwd=header["cwd"], title=header["title"])


def read(ref, keep):
    header, *records = lines(ref)
    history = segue.History(keep)
    for record in records:
        if "user" in record:
            history.user([segue.Text(record["user"])], None)
        elif "reply" in record:
            history.assistant([segue.Text(record["reply"])], None)
        elif "tool" in record:
            history.assistant([TOOLS.call(record["id"], record["tool"], record["input"])], None)
        else:
            history.result(segue.ToolResult(record["id"], record["output"], record["status"]), None)
    return history.session(ref, header["cwd"], header["title"])


def place(store, session):
    records = [{"cwd": session.cwd, "title": session.title}]
    for message in session.messages:
        if message.text:
            records.append({"user" if message.role == "user" else "reply": message.text})
        records += [{"id": call.id, "tool": call.name, "input": call.input} for call in message.calls]
        records += [{"id": r.call_id, "output": r.text, "status": r.status} for r in message.results]
    path = store.root / f"{uuid.uuid4()}.jsonl"
    segue.publish(path, [json.dumps(record).encode() + b"\n" for record in records])
    return segue.file_ref(store, path.stem, path)


AGENT = segue.Agent(
    contract=1,
    id="jotter",
    name="Jotter",
    program="jotter",
    tested_version="1.0",
    window=128_000,
    variables=("JOTTER_HOME",),
    instruction_files=("AGENTS.md",),
    tools=TOOLS,
    stores=stores,
    sessions=sessions,
    watched=lambda store: {store.root: False},
    touched=touched,
    recognise=lambda store, path: None,
    probe=probe,
    owner=lambda ref, glance: None,
    read=read,
    place=place,
    remove=lambda ref: ref.path.unlink(),
    resume=lambda ref, prompt: segue.Launch(("--open", ref.id, *filter(None, [prompt])), bool(prompt)),
    start=lambda store, prompt, folder: segue.Launch((prompt,), True),
)
