"""Session ids."""

import re
from typing import TypeGuard
from uuid import uuid4

_ID = re.compile(r"\w[\w-]{0,127}", re.ASCII)


def is_id(text: object) -> TypeGuard[str]:
    """Whether it is safe in a path and on a command line."""
    return isinstance(text, str) and _ID.fullmatch(text) is not None


def made_safe(text: str) -> str:
    """For an agent that is not resumed by id, and so lets an id be any text."""
    return re.sub(r"^[-.]|\.\.|[^\w.-]", "_", text[:128])


def new_uuid() -> str:
    """Of version 4: Qwen Code takes one of version 7 for a title."""
    return str(uuid4())
