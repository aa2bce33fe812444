"""Where Qwen Code keeps sessions, and how to open one."""

import os
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import islice
from pathlib import Path

from converters.agents.contract import Ref, Store, file_ref
from converters.agents.kit import genai
from converters.agents.kit.ids import is_id
from converters.agents.kit.listing import Listing, is_stub, remove_file
from converters.agents.qwen import legacy, settings
from converters.agents.qwen.probe import probe
from converters.agents.qwen.records import Record
from converters.errors import PlacementError
from converters.support import jsonl, paths

_TRANSCRIPT = re.compile(r"[0-9a-fA-F][0-9a-fA-F-]{31,35}\.jsonl")
_LONGEST_NAME = 255


def stores(env: Mapping[str, str]) -> list[Store]:
    return [Store("qwen", settings.runtime_folder(env), env)]


def sessions(store: Store, prefix: str) -> list[Ref]:
    listing = Listing(store, prefix)
    genai.list_chats(settings.home(store.env), listing)
    for project in listing.entries(store.root / "projects"):
        for folder in ("chats", "chats/archive"):
            for entry in listing.entries(f"{project.path}/{folder}"):
                if _TRANSCRIPT.fullmatch(entry.name):
                    listing.add(entry.name.removesuffix(".jsonl"), entry.path)
    return listing.newest(lambda ref: (not is_stub(ref, probe), ref.path.suffix == ".jsonl", ref.modified))


def watched(store: Store) -> dict[Path, bool]:
    return {store.root / "projects": True, settings.home(store.env) / "tmp": True}


def touched(store: Store, path: Path) -> Iterator[Ref]:
    chats = path.parent.parent if path.parent.name == "archive" else path.parent
    session_id = None
    if chats.name == "chats" and chats.parent.parent == store.root / "projects":
        session_id = path.stem if _TRANSCRIPT.fullmatch(path.name) else None
    elif chats.parent.parent == settings.home(store.env) / "tmp" and genai.is_chat(path.name):
        session_id = genai.chat_id(path)
    if session_id and (ref := file_ref(store, session_id, path)):
        yield from sessions(store, session_id) if is_stub(ref, probe) else [ref]


def recognise(store: Store, path: Path) -> Ref | None:
    if legacy.is_legacy(path):
        types = {message.type for message in genai.chat_document(path, genai.ChatMessage, Counter())[1]}
        return (
            file_ref(store, genai.chat_id(path) or "", path) if genai.is_from("qwen", path, types) else None
        )
    for record in islice(jsonl.records(path, Record), 200):
        if record.is_conversation and record.uuid and record.parts and is_id(record.session_id):
            return file_ref(store, record.session_id, path)
    return None


def chats_folder(store: Store, cwd: str) -> Path:
    name = paths.dashed(cwd.lower() if os.name == "nt" else cwd)
    if len(name) > _LONGEST_NAME:
        raise PlacementError(
            f"Qwen Code keeps no sessions for a folder whose path is over {_LONGEST_NAME} characters.",
            "Move the project to a shorter path.",
        )
    if (used := settings.runtime_folder(store.env, cwd)) != settings.runtime_folder(store.env):
        raise PlacementError(
            f"Qwen Code keeps this project's sessions in {used}.", "Set QWEN_RUNTIME_DIR to that folder."
        )
    return store.root / "projects" / name / "chats"


def remove(ref: Ref) -> None:
    remove_file(ref, folders=2)
