"""Every write, edit and patch in a session, with its outcome."""

from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from converters.agents.kit.history import UNSTORED
from converters.ir import Edit, FileChange, Hunk, Patch, Session, Shell, Status, ToolCall, Write
from converters.passes.own_words import taken_over_at
from converters.support.patches import patch_in_command
from converters.support.paths import absolute
from converters.walk import answered, steps

Outcome = Literal["applied", "failed", "refused", "unknown"]

_OUTCOMES: dict[Status, Outcome] = {
    "ok": "applied",
    "error": "failed",
    "refused": "refused",
    "unknown": "unknown",
}
_RETRY_WITHIN = 2  # prompts; an edit of the same file later than that is other work


class LedgerRow(Struct, gc=False):
    change: FileChange  # its paths as the call gave them
    path: str  # absolute; after a move, the new one
    call_id: str
    tool: str
    outcome: Outcome
    at: float | None
    moved_from: str | None = None
    correction: str | None = None  # what the person said on refusing it, or next
    retry: str | None = None  # the call that was accepted in its place
    carried_in: bool = False  # another agent made it, before a handoff
    interrupted: bool = False  # an unknown outcome may also be one that the agent does not store

    @property
    def texts(self) -> list[str]:
        """What it put in the file."""
        change = self.change
        return [change.content] if change.operation == "add" else [hunk.new for hunk in change.hunks]


def changes_of(call: ToolCall, cwd: str | None) -> tuple[FileChange, ...]:
    """Paths are relative to the project, or absolute."""
    action = call.action  # not with `match`, which is several times slower, as every call is asked
    if isinstance(action, Write):
        return (FileChange(action.path, "add", action.content),)
    if isinstance(action, Edit):
        return (FileChange(action.path, "update", hunks=(Hunk(action.old, action.new),)),)
    if isinstance(action, Patch):
        return action.changes
    if isinstance(action, Shell) and (found := patch_in_command(action.command)):
        folder = absolute(found[1], absolute(action.workdir, cwd))
        return tuple(
            replace(c, path=absolute(c.path, folder), moved_to=c.moved_to and absolute(c.moved_to, folder))
            for c in found[0].changes
        )
    return ()


def ledger(session: Session, *, inherited: bool = False) -> list[LedgerRow]:
    """Oldest first. What a fork copied belongs to its parent, and is left out unless asked for."""
    messages = session.earlier + session.messages
    handed = taken_over_at(messages)
    handshake = None if handed is None else messages[handed]
    entries: list[LedgerRow] = []
    seen: set[tuple[str, object]] = set()  # a compaction can repeat the turns that it retains
    located: dict[str, str] = {}
    refusals = _Refusals()
    for message, answers in steps(messages):
        handshake = None if message is handshake else handshake
        if message.role == "user":
            if message.is_prompt:
                refusals.prompted(message.text)
            continue
        if message.inherited and not inherited:
            continue
        for call, result in answered(message, answers):
            for change in changes_of(call, session.cwd):
                if (key := (call.id, change)) in seen:
                    continue
                seen.add(key)
                named = change.moved_to or change.path
                path = located.get(named) or located.setdefault(named, absolute(named, session.cwd))
                outcome = _OUTCOMES[result.status] if result else "unknown"
                entry = LedgerRow(
                    change,
                    path,
                    call.id,
                    call.name,
                    outcome,
                    (answers or message).at,
                    carried_in=bool(handshake),
                )
                entry.moved_from = absolute(change.path, session.cwd) if change.moved_to else None
                # An outline has lost the text that would tell.
                entry.interrupted = outcome == "unknown" and not (result and result.text in (UNSTORED, ""))
                entry.correction = (result and result.correction) or None
                entries.append(entry)
                refusals.note(entry)
    return entries


class _Refusals:
    """Links each refusal to the person's correction, and to the edit of that file that was accepted next."""

    def __init__(self) -> None:
        self._waiting: dict[str, list[LedgerRow]] = {}
        self._prompts_since: dict[str, int] = {}

    def prompted(self, text: str) -> None:
        for path, refused in list(self._waiting.items()):
            for entry in refused:
                entry.correction = entry.correction or text
            self._prompts_since[path] += 1
            if self._prompts_since[path] > _RETRY_WITHIN:
                del self._waiting[path]

    def note(self, entry: LedgerRow) -> None:
        if entry.outcome == "refused":
            self._waiting.setdefault(entry.path, []).append(entry)
            self._prompts_since[entry.path] = 0
        elif entry.outcome == "applied":
            for refused in self._waiting.pop(entry.path, ()):
                refused.retry = entry.call_id if refused.correction else None
