"""Keeping credentials out of packed work."""

import re

from msgspec.structs import replace

from converters.bundles.records import Change, LeftOut, Work
from converters.secrets import MASK
from converters.secrets.files import has_secret_name
from converters.secrets.search import find

_READABLE = rb"[\t\r\n -~]{16,}"


def why_left_out(change: Change, *, mask: bool) -> str | None:
    """A file is never masked, since the placeholder would end up in the receiver's work tree."""
    if (change.content or change.hunks) and has_secret_name(change.path) and (mask or not change.base):
        return "secret"
    if _adds_placeholder(change):
        return "placeholder"
    if mask and find(_text_of(change.content) if change.content else _without_signs(change.hunks)):
        return "secret"
    return None


def without_placeholders(work: Work) -> Work:
    """The first release packed changes with their secrets masked. Those are left out as the bundle is read."""
    spoilt = [change.path for change in work.changes if change.masked or _adds_placeholder(change)]
    return replace(
        work,
        changes=tuple(change for change in work.changes if change.path not in spoilt),
        left_out=(*work.left_out, *(LeftOut(path, "placeholder") for path in spoilt)),
    )


def _adds_placeholder(change: Change) -> bool:
    mask = MASK.encode()
    added = (line for line in change.hunks.split(b"\n") if line.startswith(b"+"))
    return mask in (change.content or b"") or any(mask in line for line in added)


def _text_of(content: bytes) -> str:
    """Of a binary file only what is readable, since enough random bytes match any rule."""
    return (b"\n".join(re.findall(_READABLE, content)) if b"\0" in content else content).decode("latin-1")


def _without_signs(hunks: bytes) -> str:
    return "\n".join(line[1:] for line in hunks.decode("latin-1").split("\n"))
