"""Skills, by what each one's front matter says of it."""

from collections.abc import Iterable
from itertools import filterfalse
from pathlib import Path

from msgspec import Struct

from converters.setup.instructions import field, is_secret
from converters.support import files


class Skill(Struct, frozen=True):
    name: str
    description: str
    path: str


def read(paths: Iterable[Path]) -> list[Skill]:
    """Without those that only the person may start, which the source's model was not told of either."""
    found = []
    for path in filterfalse(is_secret, paths):
        text = (files.read_small(path, 1 << 20) or b"").decode("utf-8-sig", errors="replace")
        if text and field(text, "disable-model-invocation") != "true":
            found.append(
                Skill(field(text, "name") or path.parent.name, field(text, "description"), str(path))
            )
    return found
