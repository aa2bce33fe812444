"""The ledger as OTLP/JSON. Every field that leaves the machine is named here, and none is the person's words."""

import hashlib
import os
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache, partial
from typing import Any

import msgspec
from msgspec import Struct

from converters.agents.contract import Ref
from converters.edits import disk
from converters.edits.ledger import LedgerRow
from converters.secrets import Masker
from converters.secrets.files import has_secret_name
from converters.support.files import fingerprint

FORMAT = 1
MAX_TEXT = 256 << 10  # bytes
MAX_BATCH, MAX_RECORDS = 1 << 20, 200
APPLIED, REFUSED, RETRIED = "segue.edit.applied", "segue.edit.refused", "segue.edit.retried"
_INFO = 9
_OPENING = (
    b'{"resourceLogs":[{"resource":{"attributes":[{"key":"service.name","value":{"stringValue":"segue"}}]},'
    b'"scopeLogs":[{"scope":{"name":"segue.edits","version":"%d"},"logRecords":[' % FORMAT
)
_CLOSING = b"]}]}]}"


class Event(Struct, frozen=True):
    id: str  # the same whenever it is exported
    name: str
    checked: disk.Checked


class Record(Struct, frozen=True):
    json: bytes
    dropped: int  # texts


class _Dropped(Struct, frozen=True):
    why: str


def events(ref: Ref, ledger: Sequence[disk.Checked]) -> Iterator[Event]:
    """An edit that was carried in belongs to the session that made it."""
    seen: Counter[str] = Counter()
    for checked in ledger:
        entry = checked.entry
        names = {"applied": [APPLIED], "refused": [REFUSED, RETRIED] if entry.retry else [REFUSED]}
        for name in () if entry.carried_in else names.get(entry.outcome, ()):
            key = repr((ref.store.agent, ref.id, name, entry.call_id, entry.path))
            seen[key] += 1
            yield Event(hashlib.sha256(f"{key}{seen[key]}".encode()).hexdigest()[:32], name, checked)


def records(ref: Ref, found: Iterable[Event], masker: Masker) -> Iterator[Record]:
    file_text = lru_cache(16)(partial(_file_text, masker))
    for event in found:
        entry = event.checked.entry
        attributes = {
            "log.record.uid": event.id,
            "session.id": _masked(masker, ref.id),
            "segue.agent": ref.store.agent,
            "gen_ai.tool.call.id": _masked(masker, entry.call_id),
            "gen_ai.tool.name": _masked(masker, entry.tool),
            "file.path": _masked(masker, entry.path),
            **_particulars(masker, event, file_text),
        }
        dropped = {
            f"{key}.dropped": value.why for key, value in attributes.items() if isinstance(value, _Dropped)
        }
        kept = {key: value for key, value in attributes.items() if isinstance(value, str | int)}
        record = {
            "timeUnixNano": str(min(round((entry.at or 0) * 1000) * 10**6, 2**63)),
            "observedTimeUnixNano": str(time.time_ns()),
            "severityNumber": _INFO,
            "eventName": event.name,
            "body": _value(event.name),
            "attributes": [{"key": key, "value": _value(value)} for key, value in (kept | dropped).items()],
            "droppedAttributesCount": len(dropped),
        }
        yield Record(msgspec.json.encode(record), len(dropped))


def _particulars(
    masker: Masker, event: Event, file_text: Callable[[str], str | _Dropped | None]
) -> dict[str, object]:
    entry, outside = event.checked.entry, event.checked.outside
    if event.name == RETRIED:
        return {"segue.retry.call.id": _masked(masker, str(entry.retry))}
    edit = {"segue.edit.operation": entry.change.operation, "segue.edit.text": _edit_text(masker, entry)}
    if event.name == REFUSED:
        return {**edit}
    return {
        **edit,
        "segue.edit.moved_from": entry.moved_from and _masked(masker, entry.moved_from),
        "segue.edit.on_disk": event.checked.on_disk,
        "segue.file.text": file_text(entry.path),
        "segue.outside.lines_added": outside and outside.added,
        "segue.outside.lines_removed": outside and outside.removed,
    }


def _value(value: str | int) -> dict[str, Any]:
    return {"stringValue": value} if isinstance(value, str) else {"intValue": str(value)}


def _masked(masker: Masker, text: str) -> str | _Dropped:
    data = text.encode(errors="replace")
    if len(data) <= MAX_TEXT and len((masked := masker(data.decode())).encode()) <= MAX_TEXT:
        return masked
    return _Dropped("size")


def _is_secret(path: str) -> bool:
    """By its name, or by that of the file that it links to."""
    return has_secret_name(path) or bool(fingerprint(path) and has_secret_name(os.path.realpath(path)))


def _edit_text(masker: Masker, entry: LedgerRow) -> str | _Dropped:
    return _Dropped("secret") if _is_secret(entry.path) else _masked(masker, "\n".join(entry.texts))


def _file_text(masker: Masker, path: str) -> str | _Dropped | None:
    text = disk.text_of(path)
    if text is None:
        return _Dropped("size") if fingerprint(path) and os.path.getsize(path) > MAX_TEXT else None  # noqa: PTH202
    if _is_secret(path):
        return _Dropped("secret")
    return _Dropped("binary") if "\0" in text else _masked(masker, text)


def document(found: Iterable[Record]) -> Iterator[bytes]:
    """One request, in pieces."""
    yield _OPENING
    for number, record in enumerate(found):
        yield b"," * (number > 0) + record.json
    yield _CLOSING


def batches(found: Iterable[Record]) -> Iterator[list[Record]]:
    """A record that is too large for any batch goes alone."""
    batch: list[Record] = []
    room = empty = MAX_BATCH - len(_OPENING + _CLOSING)
    for record in found:
        if batch and (len(record.json) >= room or len(batch) == MAX_RECORDS):
            yield batch
            batch, room = [], empty
        batch.append(record)
        room -= len(record.json) + 1
    if batch:
        yield batch
