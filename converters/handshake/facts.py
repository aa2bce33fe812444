"""Where the work stands, from the session and the work tree. Nothing here comes from a tool's output."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from msgspec import Struct

from converters import walk
from converters.agents.contract import Agent
from converters.edits import disk, git
from converters.edits.ledger import Entry, ledger
from converters.ir import Edit, Other, Patch, Read, Session, Shell, Subagent, Task, ToolCall, Write
from converters.markdown import arguments
from converters.support.files import fingerprint
from converters.support.paths import inside

_FILES = 200  # the most recently edited, that are checked against the disk
_EDITS_A_FILE = 12
_BACKGROUND_TURNS = 10  # what was started longer ago has most likely ended
_LAG = 5  # seconds by which a file's time may trail the record of its edit


class Facts(Struct, frozen=True):
    cwd: str
    goal: str | None
    last_request: str | None
    queued: tuple[str, ...]
    open_calls: list[str]
    plan: tuple[Task, ...]
    files: list[tuple[str, str]]  # each with its state now, the surprising ones first
    more_files: int
    refusals: list[tuple[str, str | None, bool]]  # a file, the person's correction, and whether it was redone
    background: list[str]
    git: git.Status | None
    instructions: list[str]
    mcp_tools: list[str]
    read_only: bool


def gather(
    session: Session, source: Agent, target: Agent, env: Mapping[str, str], observed: disk.Observed
) -> Facts:
    cwd = str(session.cwd)
    entries = ledger(session, inherited=True)
    stopped = max((message.at or 0 for message in session.messages[-3:]), default=0)
    files = list(disk.by_file([e for e in reversed(entries) if e.outcome in ("applied", "unknown")]).items())
    moved = {entry.moved_from for entry in entries if entry.outcome == "applied"}
    states = [
        (inside(path, cwd) or path, *_state(own[:_EDITS_A_FILE][::-1], observed, stopped))
        for path, own in files[:_FILES]
        if path not in moved or os.path.lexists(path)
    ]
    calls = [call for message in session.earlier + session.messages for call in message.calls]
    mcp = [
        call.name
        for call in calls
        if isinstance(call.action, Other) and call.action.mcp and call.agent != target.id
    ]
    return Facts(
        cwd=cwd,
        goal=session.first_prompt,
        last_request=session.last_prompt,
        queued=session.pending.queued,
        open_calls=[_named(call) for call in walk.open_calls(session)],
        plan=walk.plan(session),
        files=[(path, state) for path, state, _ in sorted(states, key=lambda found: found[2])],
        more_files=max(len(files) - _FILES, 0),
        refusals=[
            (inside(e.path, cwd) or e.path, e.correction, bool(e.retry))
            for e in entries
            if e.outcome == "refused"
        ],
        background=_background(session),
        git=git.status(cwd, env),
        instructions=_instructions(cwd, source, target),
        mcp_tools=list(dict.fromkeys(reversed(mcp))),
        read_only=session.pending.read_only,
    )


def _named(call: ToolCall) -> str:
    match call.action:
        case Subagent(prompt, description):
            return f"{call.name}: {description or prompt}"
        case Read(path) | Write(path) | Edit(path):
            return f"{call.name}: {path}"
        case Patch(changes):
            return f"{call.name}: {', '.join(change.path for change in changes)}"
    return f"{call.name}: {arguments(call)}"


def _state(entries: Sequence[Entry], observed: disk.Observed, stopped: float) -> tuple[str, bool]:
    """A file's state in words, and whether that is what the history would lead one to expect."""
    text = disk.text_of(entries[-1].path)
    (last,) = disk.check_file(entries[-1:], text, observed)
    if last.entry.change.operation == "delete":
        return (
            ("deleted", True) if last.on_disk == "absent" else ("should have been deleted, but exists", False)
        )
    if last.holds_text is None:
        return "could not be checked", False
    if last.entry.outcome == "unknown":
        return f"the interrupted edit {'landed' if last.holds_text else 'did NOT land'}", False
    if last.on_disk == "absent":
        return "MISSING now", False
    if last.outside and (last.outside.added or last.outside.removed):
        return f"CHANGED since by something else (+{last.outside.added} -{last.outside.removed} lines)", False
    if not last.holds_text or any(one.on_disk == "changed" for one in disk.check_file(entries, text)):
        return "CHANGED since by something else", False
    change = last.entry.change
    rewritten = change.operation == "add" and (text or "").split() != change.content.split()
    modified = fingerprint(last.entry.path)
    if not last.outside and (rewritten or (stopped and modified and modified[1] > stopped + _LAG)):
        return "holds the last edit, but was modified afterwards", False
    return "holds the last edit", True


def _background(session: Session) -> list[str]:
    prompts = [at for at, message in enumerate(session.messages) if message.is_prompt]
    lately = session.messages[prompts[-_BACKGROUND_TURNS:][0] if prompts else 0 :]
    return [
        _named(call)
        for call, result in walk.exchanges(lately)
        if isinstance(call.action, Shell | Subagent) and call.action.background
        if result and not result.failed and call.id not in session.pending.settled
    ]


def _instructions(cwd: str, source: Agent, target: Agent) -> list[str]:
    """In the project, and above it as far as its repository's root."""
    root = git.root_of(cwd) or Path(cwd)
    folders = [folder for folder in (Path(cwd), *Path(cwd).parents) if folder.is_relative_to(root)]

    def found(agent: Agent) -> dict[str, Path]:
        paths = [folder / name for folder in folders for name in agent.instruction_files]
        return {os.path.realpath(path): path for path in paths if fingerprint(path)}

    loaded = found(target)
    return [os.path.relpath(path, cwd) for real, path in found(source).items() if real not in loaded]
