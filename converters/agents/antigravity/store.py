"""Where Antigravity CLI keeps its transcripts: one under `brain/ID/` for each conversation."""

from collections.abc import Mapping
from pathlib import Path

from converters.agents.contract import Launch, Ref, Store, file_ref
from converters.agents.kit import source_only
from converters.agents.kit.ids import is_id, made_safe
from converters.agents.kit.listing import Listing
from converters.support import files, jsonl, paths

_LOGS = ".system_generated/logs"
_SUBAGENTS = ".system_generated/subagents"
_TRANSCRIPT = f"{_LOGS}/transcript_full.jsonl"
SHORTENED = "transcript.jsonl"  # beside it, or alone


def stores(env: Mapping[str, str]) -> list[Store]:
    return [Store("antigravity", paths.home(env) / ".gemini/antigravity-cli", env)]


def sessions(store: Store, prefix: str) -> list[Ref]:
    listing = Listing(store, prefix)
    subagents: set[str] = set()  # each has a conversation of its own, which is found only by its whole id
    for entry in listing.entries(store.root / "brain"):
        if is_id(entry.name):
            if not listing.add(entry.name, f"{entry.path}/{_TRANSCRIPT}"):
                listing.add(entry.name, f"{entry.path}/{_LOGS}/{SHORTENED}")
            subagents.update(file.name for file in files.entries(f"{entry.path}/{_SUBAGENTS}"))
    return [ref for ref in listing.newest() if ref.id == prefix or f"{ref.id}.json" not in subagents]


def watched(store: Store) -> dict[Path, bool]:
    """Not the whole tree, which has a folder for every step."""
    brain = store.root / "brain"
    recent = source_only.most_recent((entry.path for entry in files.entries(brain)), _TRANSCRIPT)
    return dict.fromkeys([brain, *(folder / _LOGS for folder in recent)], False)


def _id_of(path: Path) -> str | None:
    return (
        path.parents[2].name
        if path.match(f"*/{_LOGS}/transcript*.jsonl") and is_id(path.parents[2].name)
        else None
    )


def touched(store: Store, path: Path) -> list[Ref]:
    session_id = _id_of(path) if path.is_relative_to(store.root / "brain") else None
    return [ref for ref in sessions(store, "") if ref.id == session_id] if session_id else []


def recognise(store: Store, path: Path) -> Ref | None:
    match next(jsonl.records(path, dict), None):
        case {"step_index": int(), "source": str(), "type": str()}:
            return file_ref(store, _id_of(path) or made_safe(path.stem), path)
    return None


def resume(ref: Ref, _prompt: str | None) -> Launch:
    return Launch(("--conversation", ref.id), False)


def start(_store: Store, prompt: str, _folder: Path) -> Launch:
    return Launch(("-i", prompt), True)
