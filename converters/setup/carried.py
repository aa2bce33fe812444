"""What of the person's set-up comes along, and what does not, with the names that let them mend it."""

from collections.abc import Iterator, Sequence

from msgspec import Struct
from msgspec.structs import replace

from converters.ir import Loss
from converters.losses import loss
from converters.setup import note
from converters.setup.differences import Lacking
from converters.text import one_line

_NAMED = 5


class Brought(Struct, frozen=True):
    text: str = ""  # the note, which precedes the handshake
    instructions: tuple[str, ...] = ()  # the files that it holds, whole or in part
    unread: tuple[str, ...] = ()  # those that the target should read for itself
    lent: tuple[str, ...] = ()
    servers: tuple[str, ...] = ()  # that stay behind
    deny_rules: tuple[str, ...] = ()  # unless the note holds them
    losses: tuple[Loss, ...] = ()


def bring(lacking: Lacking, room: int, *, carried: bool) -> Brought:
    """Unless instructions are `carried`, only the project's own files are pointed out to the target."""
    written = note.compose(lacking.instructions if carried else (), lacking.skills, lacking.deny_rules, room)
    left = [] if carried else [one.path for one in lacking.instructions]
    return Brought(
        text=written.text,
        instructions=tuple(one.path for one in note.held(written.text)),
        unread=(*written.cut, *(path for path in left if path in lacking.in_project)),
        lent=lacking.lent,
        servers=lacking.servers,
        deny_rules=() if written.holds_deny_rules else lacking.deny_rules,
        losses=(*_naming("instructions", left), *_losses(lacking, written)),
    )


def _losses(lacking: Lacking, written: note.Note) -> Iterator[Loss]:
    yield from _naming("private-file", lacking.private)
    yield from _naming("instructions-cut", written.cut)
    if written.unnamed_skills:
        yield loss("skill", written.unnamed_skills)
    advice = f"; --with-mcp would lend {_some(lacking.lendable)}" if lacking.lendable else ""
    yield from _naming("mcp-server", lacking.servers, advice)
    yield from _naming("deny-rule", lacking.deny_rules)
    yield from _naming("settings", lacking.unreadable)


def _naming(kind: str, names: Sequence[str], advice: str = "") -> Iterator[Loss]:
    if names:
        counted = loss(kind, len(names))
        yield replace(counted, message=f"{counted.message} ({_some(names)}{advice})")


def _some(names: Sequence[str]) -> str:
    named = ", ".join(one_line(name, 200) for name in names[:_NAMED])
    return f"{named} and {len(names) - _NAMED} more" if len(names) > _NAMED else named
