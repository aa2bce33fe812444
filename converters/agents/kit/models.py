"""What agents share in suiting a model: its name and its window, and the turns that its template wants."""

import re
from itertools import pairwise

from msgspec.structs import replace

from converters import marks
from converters.agents.kit.configs import Table, value
from converters.agents.records import Store
from converters.ir import Message, Session, Text

# llama.cpp, OpenAI and vLLM, Anthropic, Gemini, LM Studio, Copilot and Kimi.
_IN_ERROR = (
    r"(?:context size \(|n_ctx\W+|context (?:length|window) (?:is|of)(?: only)? |tokens > |tokens allowed \("
    r"|limit(?: of|:) )(\d[\d,]{3,12})"
)


def window(*stated: object) -> int:
    """The first that is a size, or else 0."""
    sizes = (re.fullmatch(r"([1-9]\d{0,11})(\.0)?", str(one).strip()) for one in stated)
    return next((int(size[1]) for size in sizes if size), 0)


def window_in_error(words: str) -> int:
    found = re.search(_IN_ERROR, words)
    return window(found and found[1].replace(",", ""))


def tables(given: object, *keys: str) -> list[Table]:
    found = value(given, *keys)
    return [one for one in found if isinstance(one, dict)] if isinstance(found, list) else []


def named(store: Store) -> str:
    """The model that the store's own command asks for, if any."""
    words = [part for word in store.command[1:] for part in word.split("=", 1)]
    return next((name for flag, name in pairwise(words) if flag in ("--model", "-m")), "")


def answered(session: Session) -> Session:
    """For an agent that would send the handshake and the next prompt as two messages, which Mistral refuses.

    Its probe must pass over that last line, which `endings.is_filler` tells.
    """
    at = session.messages[-1].at
    line = Message("assistant", (Text(marks.NO_REPLY),), at and at + 0.001)
    return replace(session, messages=(*session.messages, line))
