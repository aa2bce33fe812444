"""How a session file ends, from its tail; and its folder and title, from both ends."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from msgspec.structs import replace

from converters.agents.contract import Glance, Ref
from converters.agents.kit import authorship, endings
from converters.agents.pi.records import Body, Record, folder, header, split_prompt
from converters.support import jsonl
from converters.support.times import epoch
from converters.text import one_line

_HEAD = 2000  # entries in which to look for a name and the first prompt
_NAME_TAIL = 1 << 15  # bytes in which to look for a later name
# Seconds for which a live pi may yet get past an error.
_MARKING_A_RETRY = 2
_UNMARKED_RETRY = 120  # older releases write nothing until the next attempt ends
_COMPACTING = 180
# Tools that extensions add. pi does not store that a result ended the turn, so only these names tell.
_FINAL_TOOLS = "structured_output submit_result final_answer attempt_completion task_complete yield".split()
_CHOICES = ("model_change", "thinking_level_change")
_UNDECIDED = ("pending", "deferred")  # the provider will answer later
_QUESTIONS = ("ask", "ask_user", "ask_user_question", "question", "questionnaire")


def probe(ref: Ref) -> Glance:
    head = header(ref.path)
    glance = _ending(ref.path)
    if head.copied(glance.updated_at):  # the parent's ending, and nothing has happened here since
        glance = Glance(ending="finished", updated_at=epoch(head.timestamp))
    return replace(
        glance, cwd=folder(ref.path, head), title=_latest_name(ref.path) or opening_title(ref.path)
    )


def opening_title(path: Path) -> str:
    """A name given at the start, or else the first request."""
    fallback = ""
    for entry in islice(jsonl.records(path, Record), _HEAD):
        if entry.type == "session_info" and isinstance(entry.name, str) and entry.name.strip():
            return one_line(entry.name)
        if entry.objective:
            return one_line(authorship.goal(entry.objective))
        if entry.message and entry.message.role == "user" and entry.message.is_typed:
            texts = [split_prompt(part.text)[1] for part in entry.message.parts if part.type == "text"]
            if title := authorship.title(texts):
                return title
            if any(part.type == "image" for part in entry.message.parts):
                fallback = authorship.UNWORDED
    return fallback


def _latest_name(path: Path) -> str:
    passed = 0
    for line in jsonl.newest_lines(path):
        if b'"session_info"' in line[:40]:
            return one_line("".join(e.name for e in jsonl.decode(line, Record) if isinstance(e.name, str)))
        if (passed := passed + len(line)) > _NAME_TAIL:
            break
    return ""


def _ending(path: Path) -> Glance:
    tail, later = jsonl.newest_records(path, Record), None
    withdrawn, compacted, attended = [], False, False
    for entry in tail:
        if entry.type == "session":
            break
        if entry.type == "branch_summary" or (later and _went_back(path, later, entry)):
            # The person went back in the tree, so what stands above this in the file is abandoned.
            moved = entry if entry.type == "branch_summary" or not later else later
            return Glance(ending="finished", updated_at=epoch(moved.timestamp))
        if entry.type == "reset_boundary":  # oh-my-pi's `/clear`
            return Glance(ending="finished", updated_at=epoch(entry.timestamp))
        body, at = entry.message, epoch(entry.timestamp)
        if body and body.role == "assistant" and (failure := _failure(body, at)):
            failure = replace(failure, attended=attended)
            return _recovering(failure, body, retrying=entry.id in withdrawn, compacted=compacted)
        if (
            body
            and body.role in ("user", "assistant", "toolResult")
            and not endings.is_filler(body.role, body.text)
        ):
            return replace(_after(body, tail), updated_at=at)
        if entry.type == "context_edit" and entry.replacement is None:
            withdrawn.append(entry.target_id)
        attended |= entry.type in _CHOICES or (body is not None and body.role == "bashExecution")
        if entry.type == "compaction":
            compacted = True
        later = entry if entry.id else later
    return Glance(ending="empty")


def _went_back(path: Path, later: Record, entry: Record) -> bool:
    """A link to an entry that is not in the file is only broken."""
    if not entry.id or later.parent_id in (entry.id, None):
        return False
    return any(earlier.id == later.parent_id for earlier in jsonl.newest_records(path, Record))


def _after(body: Body, before: Iterator[Record]) -> Glance:
    if body.role == "user":
        return endings.after_prompt(body.text)
    if body.stop_reason == "aborted":  # a closed terminal writes just what Escape does
        return endings.cancelled()
    results = []
    earlier = (entry.message for entry in before if entry.message)
    while body.role == "toolResult":
        results.append(body)
        body = next(earlier, Body())
    answered = {result.tool_call_id for result in results}
    if awaited := [part.name for part in body.parts if part.type == "toolCall" and part.id not in answered]:
        asking = any(name in _QUESTIONS for name in awaited)
        return Glance(ending="waiting" if asking else "open", tool_running=True)
    goes_on = any(result.is_error or result.tool_name not in _FINAL_TOOLS for result in results)
    return Glance(ending="open" if goes_on or body.stop_reason in _UNDECIDED else "finished")


def _failure(reply: Body, at: float | None) -> Glance | None:
    settle = _UNMARKED_RETRY if reply.duration_ms is None else _MARKING_A_RETRY
    if reply.stop_reason == "error":
        return endings.failure(reply.error_message or "", at, status=reply.error_status, settle=settle)
    if reply.call_ids or reply.stop_reason in ("aborted", *_UNDECIDED):
        return None
    if reply.stop_reason in ("length", "toolUse") or not reply.text.strip():
        empty = reply.stop_reason != "length" and not reply.text.strip()
        return endings.cut_short(at, empty=empty, settle=_MARKING_A_RETRY)
    return None


def _recovering(failure: Glance, reply: Body, *, retrying: bool, compacted: bool) -> Glance:
    """pi withdraws a reply from the context just before it retries, or compacts and retries."""
    if failure.reason == "context-overflow" or reply.stop_reason == "length":
        if compacted and (retrying or reply.stop_reason == "error"):
            return replace(failure, ending="open", settle=0)
        # With nothing to compact, 1.10.0 gives up here and writes no more.
        return replace(failure, settle=_COMPACTING) if retrying else failure
    return replace(failure, ending="open", settle=0) if retrying else failure
