"""How an agent says what it loads unasked: standing instructions, skills, MCP servers and deny rules."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import islice
from pathlib import Path

from msgspec import Struct

from converters.agents.kit.configs import text_of
from converters.agents.kit.servers import Server
from converters.edits.git import root_of
from converters.support import files

_DEEPEST = 5
_MOST_FILES = 500


class Instructions(Struct, frozen=True):
    """A file of standing instructions, which need not exist."""

    path: Path
    imports: Path | None = None  # the folder within which its `@path` imports are followed
    memory: bool = False  # the agent wrote it, not the person
    text: str | None = None  # where the path is a settings file, and this is one value from it
    omitted: str = ""  # the lines that the agent leaves out, where it cuts a long file short


class Loan(Struct, frozen=True):
    """What gives an agent more MCP servers for one launch. Only `content` may hold their settings."""

    file: Path
    content: bytes
    args: tuple[str, ...] = ()  # straight after the program
    env: Mapping[str, str] = {}


class Lending(Struct, frozen=True):
    takes: Callable[[Server], bool]
    # The second argument is the private folder in which the file will lie.
    loan: Callable[[Sequence[Server], Path], Loan]
    expands: bool = True  # whether the agent itself fills in the variables that the file names


class Setup(Struct, frozen=True, kw_only=True):
    """Of one store, in one project folder."""

    instructions: Sequence[Instructions] = ()
    nested: tuple[str, ...] = ()  # the files that it loads from a subfolder once it works there
    hides_comments: bool = False  # its model never sees an HTML comment in those files
    skills: Sequence[Path] = ()  # each a SKILL.md
    servers: Sequence[Server] = ()  # of two with one name, the later holds
    deny_rules: Sequence[str] = ()
    lending: Lending | None = None


def from_top(folder: Path) -> list[Path]:
    """From the root of the file system down to the folder."""
    return [*reversed(folder.parents), folder]


def main_checkout(folder: Path) -> Path:
    """A repository's worktrees share its memory and its approvals."""
    root = root_of(folder) or folder
    linked = (root / text_of(root / ".git").removeprefix("gitdir:").strip().replace("\0", "")).parent
    return linked.parent.parent if linked.parts[-2:] == (".git", "worktrees") else root


def from_root(folder: Path) -> list[Path]:
    """From the repository's root down to the folder. Outside a repository, the folder alone."""
    root = root_of(folder) or folder
    return [above for above in from_top(folder) if above.is_relative_to(root)]


def existing(folders: Iterable[Path], *names: str) -> list[Path]:
    return [folder / name for folder in folders for name in names if files.fingerprint(folder / name)]


def first_in_each(folders: Iterable[Path], *names: str) -> list[Path]:
    return [path for folder in folders for path in existing([folder], *names)[:1]]


def plain(paths: Iterable[Path]) -> list[Instructions]:
    return [Instructions(path) for path in paths]


def importing(paths: Iterable[Path]) -> list[Instructions]:
    """Files whose imports count within their own repository, or failing that their own folder."""
    return [Instructions(path, root_of(path.parent) or path.parent) for path in paths]


def memories(*paths: Path) -> list[Instructions]:
    return [Instructions(path, memory=True) for path in paths]


def below(folder: Path, ending: str, depth: int = _DEEPEST) -> list[Path]:
    """The files with such a name at any depth, hidden folders aside. Links are followed."""

    def walk(current: Path, left: int) -> Iterable[Path]:
        for entry in sorted(files.entries(current), key=lambda entry: entry.name):
            yield Path(entry)
            if left and not entry.name.startswith(".") and entry.name != "node_modules":
                yield from walk(Path(entry), left - 1)

    # Links can loop, so the entries looked at are counted, and not only the files found.
    seen = islice(walk(folder, depth), 10 * _MOST_FILES)
    return [path for path in seen if path.name.endswith(ending) and files.fingerprint(path)][:_MOST_FILES]


def skills_in(folders: Iterable[Path], *names: str) -> list[Path]:
    """Each SKILL.md under `FOLDER/NAME/skills`, where a skill may lie in a category's folder."""
    found = []
    for skills in [folder / name / "skills" for folder in folders for name in names or ("",)]:
        for child in _subfolders(skills):
            found += existing([child], "SKILL.md") or existing(_subfolders(child), "SKILL.md")
    return found


def _subfolders(folder: Path) -> list[Path]:
    return sorted(Path(entry) for entry in files.entries(folder) if not entry.name.startswith("."))
