"""Where the work stands, from the session and the work tree. Nothing here quotes a tool's output."""

import os
import re
from collections.abc import Mapping, Sequence

from msgspec import Struct

from converters import walk
from converters.agents.contract import Agent
from converters.agents.kit.servers import is_of
from converters.edits import disk, git
from converters.edits.ledger import LedgerRow, ledger
from converters.handshake.background import Fate, Fates, jobs
from converters.handshake.dialogue import Dialogue, follow
from converters.ir import Edit, Other, Patch, Plan, Read, Session, Shell, Subagent, Task, ToolCall, Write
from converters.markdown import arguments
from converters.support.files import fingerprint
from converters.support.paths import inside
from converters.testruns import LastRun, last_test_run

_FILES = 200  # the most recently edited, that are checked against the disk
_EDITS_A_FILE = 12
_LAG = 5  # seconds by which a file's time may trail the record of its edit
_PLAN_FILE = re.compile(r"[\\/]\.[\w-]+[\\/](?:.*[\\/])?(?:plans[\\/][^\\/]+|plan)\.md\Z")
MISSING = "MISSING now"


class Facts(Struct, frozen=True):
    cwd: str
    dialogue: Dialogue
    queued: tuple[str, ...]
    open_calls: list[str]
    last_call: tuple[str, bool] | None  # of the last request, and whether it failed
    tests: LastRun | None
    plan: tuple[Task, ...]  # empty once nothing on it is left to do
    plan_file: str | None  # the agent's own, if it is there to be read
    files: list[tuple[str, str]]  # each with its state now, the surprising ones first
    more_files: int
    refusals: list[tuple[str, str | None, bool]]  # a file, the person's correction, and whether it was redone
    background: list[tuple[str, Fate]]
    git: git.Status | None
    recorded_branch: str
    mcp_tools: list[str]
    read_only: bool


def gather(
    session: Session,
    target: Agent,
    env: Mapping[str, str],
    observed: disk.Observed,
    servers: Sequence[str],
    fates: Fates,
) -> Facts:
    """`servers` are the MCP servers that the target will have."""
    cwd = str(session.cwd)
    entries = ledger(session, inherited=True)
    stopped = max((message.at or 0 for message in session.messages[-3:]), default=0)
    edited = disk.by_file([e for e in reversed(entries) if e.outcome in ("applied", "unknown")])
    plans = [path for path in edited if not inside(path, cwd) and _PLAN_FILE.search(path)]
    files = [(path, own) for path, own in edited.items() if path not in plans]
    moved = {entry.moved_from for entry in entries if entry.outcome == "applied"}
    states = [
        (inside(path, cwd) or path, *_state(own[:_EDITS_A_FILE][::-1], observed, stopped))
        for path, own in files[:_FILES]
        if path not in moved or os.path.lexists(path)
    ]
    tasks = walk.plan(session)
    return Facts(
        cwd=cwd,
        dialogue=follow(session),
        queued=session.pending.queued,
        open_calls=[_named(call) for call in walk.open_calls(session)],
        last_call=_last_call(session),
        tests=last_test_run(session),
        plan=tasks if any(task.status in ("pending", "in_progress") for task in tasks) else (),
        plan_file=next(filter(fingerprint, plans[:1]), None),
        files=[(path, state) for path, state, _ in sorted(states, key=lambda found: found[2])],
        more_files=max(len(files) - _FILES, 0),
        refusals=[
            (inside(e.path, cwd) or e.path, e.correction, bool(e.retry))
            for e in entries
            if e.outcome == "refused"
        ],
        background=named_jobs(session, fates),
        git=git.status(cwd, env),
        # Outside a repository, and on a detached head, Claude Code records "HEAD".
        recorded_branch="" if session.pending.branch == "HEAD" else session.pending.branch,
        mcp_tools=_mcp_tools(session, target, servers),
        read_only=session.pending.read_only,
    )


def named_jobs(session: Session, fates: Fates) -> list[tuple[str, Fate]]:
    return [(_named(call), fate) for call, fate in jobs(session, fates)]


def _last_call(session: Session) -> tuple[str, bool] | None:
    start = max(walk.requests(session.messages), default=0)
    for call, result in list(walk.exchanges(session.messages[start:]))[-1:]:
        bookkeeping = isinstance(call.action, Plan) or call.action == Other()
        if result and result.status in ("ok", "error") and not bookkeeping:
            return _named(call), result.failed
    return None


def _mcp_tools(session: Session, target: Agent, servers: Sequence[str]) -> list[str]:
    """Those that another agent used, of servers that the target is not known to have. The newest first."""
    names = [
        call.name
        for message in session.earlier + session.messages
        for call in message.calls
        if isinstance(call.action, Other) and call.action.mcp and call.agent != target.id
    ]
    return [name for name in dict.fromkeys(reversed(names)) if not any(is_of(name, one) for one in servers)]


def joined_lines(command: str) -> str:
    """A command is shown on one line, where its own lines would run together."""
    return " ⏎ ".join(filter(str.strip, command.splitlines()))


def _named(call: ToolCall) -> str:
    match call.action:
        case Shell(command):
            return f"{call.name}: {joined_lines(command)}"
        case Subagent(prompt, description):
            return f"{call.name}: {description or prompt}"
        case Read(path) | Write(path) | Edit(path):
            return f"{call.name}: {path}"
        case Patch(changes):
            return f"{call.name}: {', '.join(change.path for change in changes)}"
    return f"{call.name}: {arguments(call)}"


def _state(entries: Sequence[LedgerRow], observed: disk.Observed, stopped: float) -> tuple[str, bool]:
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
        which, expected = ("interrupted", False) if last.entry.interrupted else ("last", last.holds_text)
        return f"the {which} edit {'landed' if last.holds_text else 'did NOT land'}", expected
    if last.on_disk == "absent":
        return MISSING, False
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
