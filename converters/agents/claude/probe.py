"""A transcript at a glance: its ending from its tail, and its folder and title from both ends."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice

from msgspec.structs import replace

from converters.agents.claude.ending import Tail, ending
from converters.agents.claude.folder import folder
from converters.agents.claude.records import Record
from converters.agents.claude.speakers import WORDINGS, request, speaker
from converters.agents.contract import Glance, Ref
from converters.agents.kit import authorship
from converters.support import jsonl
from converters.text import one_line

_HEAD = 60  # records in which to look for the folder
_FIRST_PROMPT = 1000  # records in which to look for the first prompt, when nothing else gives a title
_TITLE_TAIL = 30  # records before the ending in which to look for a title, which is appended again and again


def probe(ref: Ref) -> Glance:
    onwards = jsonl.records(ref.path, Record)
    head = _head(onwards)
    sidechain = next((bool(r.is_sidechain) for r in head if r.type in ("user", "assistant")), False)
    if sidechain and ref.path.parent.parent == ref.store.root / "projects":
        return Glance(ending="empty")
    tail = Tail(jsonl.newest_records(ref.path, Record), sidechain=sidechain)
    glance = ending(tail)
    # What matters is who drove the last turn: a scripted session can be resumed by hand.
    headless = next((record.entrypoint for record in tail.passed if record.entrypoint), "").startswith("sdk-")
    first = next((record.cwd for record in head + tail.passed if record.cwd), None)
    return replace(
        glance,
        cwd=folder(ref, first, tail.passed),
        title=_given_title(tail, head)
        or _made_title(chain(head, islice(onwards, _FIRST_PROMPT)), tail.passed),
        headless=headless,
    )


def _head(records: Iterator[Record]) -> list[Record]:
    """Up to the first message."""
    head = []
    for record in islice(records, _HEAD):
        head.append(record)
        if record.type in ("user", "assistant") and record.cwd:
            break
    return head


def _given_title(tail: Tail, head: list[Record]) -> str:
    records = list(tail.passed)
    if not any(record.custom_title or record.ai_title for record in records):
        records += islice(tail, _TITLE_TAIL)
    records += reversed(head)
    # The model that makes up a title sometimes echoes a wrapper's tag.
    made_up = [record.ai_title for record in records if not record.ai_title.startswith("<")]
    return one_line(next(filter(None, [*(record.custom_title for record in records), *made_up]), ""))


def _made_title(oldest: Iterable[Record], newest: list[Record]) -> str:
    """From the first prompt. A file can open with the summaries of other conversations."""
    summaries: dict[str, str] = {}
    fallback = ""
    for record in chain(oldest, reversed(newest)):
        if record.type == "user" and not record.has_result:
            if title := authorship.title([request(record)]):
                return title
            if not record.text and speaker(record) == "person":
                fallback = fallback or authorship.UNWORDED
        elif record.attachment.get("type") == "goal_status":
            return one_line(authorship.goal(str(record.attachment.get("condition"))))
        elif isinstance(record.summary, str):
            summaries[str(record.leaf_uuid)] = record.summary
        elif isinstance(record.last_prompt, str):
            fallback = authorship.title([record.last_prompt], WORDINGS) or fallback
        fallback = fallback or one_line(summaries.get(record.uuid or "", ""))
    return fallback
