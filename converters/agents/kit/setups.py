"""How an agent says what it loads unasked: standing instructions, skills, MCP servers and deny rules."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from fnmatch import fnmatch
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
    own: bool = False  # the person chose it, and no project did; what it imports is the same
    scope: tuple[str, ...] = ()  # keys of its front matter, naming files whose use it waits for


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
    nested_first: bool = False  # it takes only the first of those that a subfolder has
    nested_imports: Path | None = None  # the folder within which their imports are followed
    imported: Callable[[Path, str], Path | None] = lambda file, word: (
        file.parent / word
    )  # what `@word` in a file means to it
    hops: int = 5  # how long a chain of imports it follows
    bars: Callable[[Instructions], bool] = lambda _: False  # files that it never loads as instructions
    hides_comments: bool = False  # its model never sees an HTML comment, and HTML imports nothing
    skills: Sequence[Path] = ()  # each a SKILL.md
    skills_off: Sequence[str] = ()  # the names of those that the person switched off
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


def importing(paths: Iterable[Path], reach: Path | None = None) -> list[Instructions]:
    """Files whose imports count within `reach`, or else their own repository, or else their own folder."""
    return [Instructions(path, reach or root_of(path.parent) or path.parent) for path in paths]


def in_prose(file: Path, word: str, home: Path | None = None) -> Path:
    """An import that may end a clause. Given a `home`, it may start with a tilde."""
    name = word.rstrip(".,;:)")
    return home / name[2:] if home and name.startswith("~/") else file.parent / name


def downward(names: Iterable[str]) -> tuple[str, ...]:
    """Those names from a settings file that lead out of no folder."""
    return tuple(name for name in names if not Path(name).anchor and ".." not in Path(name).parts)


def unlinked(paths: Iterable[Path]) -> list[Path]:
    return [path for path in paths if not path.is_symlink()]


def stays_in(path: Path, folder: Path) -> bool:
    """Once links are followed."""
    return Path(os.path.realpath(path)).is_relative_to(os.path.realpath(folder))


def matches(path: Path, folder: Path, glob: str) -> bool:
    """Much as in a .gitignore in that folder, but only a leading slash ties the pattern to its top."""
    glob = glob if glob.startswith("/") else "*/" + glob.removeprefix("./").removeprefix("**/")
    glob = glob.rstrip("/").replace("/**/", "/*") + "/*"
    return path.is_relative_to(folder) and fnmatch(f"/{path.relative_to(folder).as_posix()}/", glob)


def scoped(paths: Iterable[Path], *keys: str) -> list[Instructions]:
    return [Instructions(path, scope=keys) for path in paths]


def memories(*paths: Path) -> list[Instructions]:
    return [Instructions(path, memory=True) for path in paths]


def below(folder: Path, ending: str, depth: int = _DEEPEST, *, links: bool = True) -> list[Path]:
    """The files with such a name at any depth, hidden folders aside, and without `links` linked ones too."""

    def walk(current: Path, left: int) -> Iterable[Path]:
        for entry in sorted(files.entries(current), key=lambda entry: entry.name):
            yield Path(entry)
            hidden = entry.name.startswith(".") or entry.name == "node_modules"
            if left and not hidden and (links or not entry.is_symlink()):
                yield from walk(Path(entry), left - 1)

    # Links can loop, so the entries looked at are counted, and not only the files found.
    seen = islice(walk(folder, depth), 10 * _MOST_FILES)
    return [path for path in seen if path.name.endswith(ending) and files.fingerprint(path)][:_MOST_FILES]


def skills_in(folders: Iterable[Path], *names: str, grouped: bool = False) -> list[Path]:
    """Each SKILL.md under `FOLDER/NAME/skills`. If `grouped`, a skill may lie in a category's folder."""
    found = []
    for skills in [folder / name / "skills" for folder in folders for name in names or ("",)]:
        for child in _subfolders(skills):
            found += existing([child], "SKILL.md") or existing(
                _subfolders(child) if grouped else (), "SKILL.md"
            )
    return found


def _subfolders(folder: Path) -> list[Path]:
    return sorted(Path(entry) for entry in files.entries(folder) if not entry.name.startswith("."))
