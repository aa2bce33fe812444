"""How a session ends, from its last messages and its manifest."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from msgspec.structs import replace

from converters.agents.cline.records import (
    WORDINGS,
    Document,
    Manifest,
    Record,
    document,
    manifest,
    records,
    unwrapped,
)
from converters.agents.cline.results import result_of
from converters.agents.contract import Glance, Ref, Store, file_ref
from converters.agents.kit import authorship, endings
from converters.agents.kit.configs import string
from converters.agents.kit.ids import is_id
from converters.support import jsonl
from converters.support.times import epoch
from converters.text import one_line

_OPENING = 20  # messages in which to look for the first request
_BETWEEN_FILES = 3  # seconds by which the manifest may lag behind the messages
_DISCONNECTED = "The app running this task disconnected"  # the hub's words, and no error of a provider
_ROLES = ("lead", "subagent", "teammate")


def recognise(store: Store, path: Path) -> Ref | None:
    with jsonl.opened(path) as file:
        start = file.read(300)
    if not all(key in start for key in (b'"updated_at"', b'"agent"', b'"sessionId"')):
        return None
    found = document(path)
    return (
        file_ref(store, found.session_id, path) if found.agent in _ROLES and is_id(found.session_id) else None
    )


def probe(ref: Ref) -> Glance:
    found, noted = document(ref.path), manifest(ref)
    if found.agent in _ROLES[1:]:
        return Glance(ending="empty")
    glance = _ending(records(reversed(found.messages or ())))
    if glance.ending in ("open", "waiting") and noted.status in ("idle", "cancelled"):
        glance = endings.cancelled(glance.updated_at, settle=_BETWEEN_FILES)
    elif glance.detail.startswith(_DISCONNECTED):
        from converters.agents.cline import hub

        closed = hub.was_closed_at_approval(ref, glance.updated_at or 0)
        glance = replace(glance, reason="cancelled" if closed else "killed")
    return replace(glance, cwd=noted.folder, title=title(found, noted), headless=noted.interactive is False)


def title(found: Document, noted: Manifest) -> str:
    """Unless the person renames a session, its title is the start of its first prompt, tags and all."""
    opening = [r for r in islice(records(found.messages), _OPENING) if r.role == "user" and not r.is_clines]
    texts = [unwrapped(record.text) for record in opening]
    named = one_line(string(noted.metadata, "title"))
    if (
        named
        and not named.startswith("<")
        and not any(one_line(text).startswith(named[:40]) for text in texts[:1])
    ):
        return named
    return authorship.title(texts, WORDINGS)


def _ending(newest: Iterator[Record]) -> Glance:
    for record in newest:
        at = epoch(record.ts)
        if record.is_error:
            return endings.failure(record.text, at)
        if record.is_clines or endings.is_filler(record.role, record.text):
            if record.role == "user":  # it has told the model to go on
                return Glance(ending="open", updated_at=at)
        elif record.role == "assistant" or any(part.type == "tool_result" for part in record.parts):
            return replace(_in_a_step(record, newest), updated_at=at)
        elif record.role == "user":
            return endings.after_prompt(record.text, at)
    return Glance(ending="empty")


def _in_a_step(record: Record, earlier: Iterator[Record]) -> Glance:
    """Each result is a message of its own."""
    results = []
    while answers := [part for part in record.parts if part.type == "tool_result"]:
        results += answers
        record = next(earlier, Record())
    answered = {part.tool_use_id for part in results}
    if awaited := [part.name for part in record.parts if part.type == "tool_use" and part.id not in answered]:
        return Glance(ending="waiting" if "ask_question" in awaited else "open", tool_running=True)
    submitted = any(part.name == "submit_and_exit" and not result_of(part).failed for part in results)
    return Glance(ending="open" if results and not submitted else "finished")
