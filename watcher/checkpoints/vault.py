"""A repository of Segue's own, which holds a task's uncommitted contents byte for byte."""

import os
import re
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from converters.edits.git import Git
from converters.support import files

PATIENCE = 300  # seconds

# Git streams a file above this size, and calls it binary.
_SETTINGS = "[core]\nbigFileThreshold = 4m\ncompression = 1\nsplitIndex = false\nuntrackedCache = false\n"
_UNCONVERTED = "* -text -filter -ident -working-tree-encoding\n"
# Outside git, these stand in for a `.gitignore`.
_GENERATED = "node_modules .venv venv __pycache__ .pytest_cache .mypy_cache .ruff_cache .DS_Store"


def quoted(path: str | Path) -> bytes:
    """As git reads a path that may hold any character."""
    return b'"%s"' % re.sub(rb'["\\\n\r]', lambda found: b"\\%03o" % found[0][0], os.fsencode(path))


class Vault:
    def __init__(self, folder: Path, env: Mapping[str, str], *, sha256: bool = False) -> None:
        self.folder, self.env = folder / "git", env
        with files.private_folder(self.folder), files.writing_to(self.folder):
            self._git = Git(self.folder, env, PATIENCE)
            if not (self.folder / "info/exclude").exists():
                self.run(
                    "init", "--bare", "--template=", "--shared=0600", *["--object-format=sha256"] * sha256
                )
                with (self.folder / "config").open("a", encoding="ascii") as settings:
                    settings.write(_SETTINGS)
                for name, text in (("attributes", _UNCONVERTED), ("exclude", _GENERATED.replace(" ", "\n"))):
                    files.publish(self.folder / "info" / name, [text.encode()], overwrite=True)

    def run(self, *args: str, stdin: bytes = b"", env: Mapping[str, str] | None = None) -> bytes:
        return self._git.run(*args, stdin=stdin, env={"GIT_DIR": str(self.folder), **(env or {})})

    def store(self, paths: Iterable[Path]) -> list[str]:
        """Returns their ids. A link is stored as its target's name, as git does."""
        with self.scratch() as scratch:
            named = []
            for number, path in enumerate(paths):
                named.append(scratch / str(number) if path.is_symlink() else path)
                if named[-1] != path:
                    named[-1].write_bytes(os.readlink(os.fsencode(path)))  # noqa: PTH115 (a Path would tidy it)
            lines = b"".join(quoted(path) + b"\n" for path in named)
            command = ("hash-object", "-w", "--no-filters", "--stdin-paths")
            return self.run(*command, stdin=lines).decode().split() if named else []

    @contextmanager
    def scratch(self) -> Iterator[Path]:
        with tempfile.TemporaryDirectory(dir=self.folder) as folder:
            yield Path(folder)


def index_lines(entries: Iterable[tuple[str, str, str]]) -> bytes:
    """For `update-index -z --index-info`, from modes, ids and paths."""
    return b"".join(os.fsencode(f"{mode} {blob}\t{path}\0") for mode, blob, path in entries)
