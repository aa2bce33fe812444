"""Where Gemini CLI keeps sessions, and how to open one."""

from collections.abc import Mapping
from itertools import islice
from pathlib import Path

from converters.agents.contract import Ref, Store, file_ref
from converters.agents.gemini import error_reports, projects
from converters.agents.gemini.records import Line, document_lines, flattened, is_document
from converters.agents.kit import genai
from converters.agents.kit.listing import Listing
from converters.errors import SegueError
from converters.support import files, jsonl, programs
from converters.support.times import epoch

_NEAR_A_REPORT = 10  # sessions, the newest, of which a new report may tell


def stores(env: Mapping[str, str]) -> list[Store]:
    home = projects.home_of(env)
    found = [Store("gemini", home / ".gemini", env)]
    if (seatbelt := home / ".cache" / ".gemini").is_dir():  # where macOS's sandbox lets it write
        found.append(Store("gemini", seatbelt, {**env, "GEMINI_SANDBOX": "sandbox-exec"}, "sandbox"))
    return found


def sessions(store: Store, prefix: str) -> list[Ref]:
    listing = Listing(store, prefix)
    genai.list_chats(store.root, listing)
    return listing.newest(_standing)


def _standing(ref: Ref) -> tuple[bool, float, bool, bool]:
    """Gemini takes the copy that was updated last. File times say only when one was copied."""
    from converters.agents.gemini.probe import probe

    try:
        lines = (
            document_lines(ref.path)[:1] if is_document(ref.path) else jsonl.newest_records(ref.path, Line)
        )
        updated = next(filter(None, (epoch((line.set or line).last_updated) for line in lines)), 0)
        spoken = probe(ref).ending != "empty"
    except (OSError, SegueError):
        spoken, updated = False, 0
    return spoken, updated, ref.path.suffix == ".jsonl", bool(projects.marked(ref.path.parent.parent))


def watched(store: Store) -> dict[Path, bool]:
    """The temporary folder is busy, and on macOS a watch on it hears everything below it."""
    folders = {store.root / "tmp": True}
    if (store.root / "tmp").is_dir() or (store.command and programs.installed(store)):
        folders[error_reports.folder(store)] = False
    return folders


def touched(store: Store, path: Path) -> list[Ref]:
    if path.name.startswith(error_reports.PREFIX):
        return sorted(sessions(store, ""), key=lambda ref: ref.modified)[-_NEAR_A_REPORT:]
    if path.parent.name == "chats" and path.parent.parent.parent == store.root / "tmp":
        if genai.is_chat(path.name) and (session_id := genai.chat_id(path)):
            return [ref for ref in sessions(store, session_id) if ref.id == session_id]
    return []


def recognise(store: Store, path: Path) -> Ref | None:
    if not (session_id := genai.chat_id(path)):
        return None
    lines = document_lines(path) if is_document(path) else list(islice(jsonl.records(path, Line), 20))
    types = {message.type for line in lines for message in flattened(line)}
    if not ("gemini" in types or any(line.project_hash for line in lines)) or genai.is_from(
        "qwen", path, types
    ):
        return None
    return file_ref(store, session_id, path)


def remove(ref: Ref) -> None:
    files.delete(ref.path)
    projects.release(ref.path.parent.parent)
