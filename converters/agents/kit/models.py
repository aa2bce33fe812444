"""A model's window, as settings and error messages state it."""

import re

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
