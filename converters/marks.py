"""Segue's own words inside a session. Placed sessions hold them, so a released wording must stay recognised."""

import re

HANDSHAKE = "<!-- segue:handshake -->"
HANDSHAKE_END = "<!-- segue:end -->"
SETUP = "<!-- segue:setup -->"
SETUP_END = "<!-- segue:setup-end -->"
REQUESTS = "<!-- segue:requests -->"
REQUESTS_END = "<!-- segue:requests-end -->"
BRIEF_HISTORY = "# The conversation so far"  # in a brief, all above this heading is Segue's
FIRST_PROMPT = "Continue the work from where it stopped, as the Segue handshake above describes."
RESET_PROMPT = "The usage limit has reset, says Segue. Continue the work from where it stopped."
RETRY_PROMPT = "The last request failed, says Segue. Continue the work from where it stopped."
SEED_PROMPT = "Read the Segue brief at {brief} and carry on as it says."
STUB = (
    "No result was recorded: the session stopped before this call returned. Its outcome is unknown, "
    "and it may have partly run. Check before repeating it."
)
REFUSED = "[The person refused this call.]\n"
NARRATED = "[Record of an earlier tool call]"
NO_REPLY = (
    "[The turn ended here without a reply.]"  # for agents that need a reply between a result and a prompt
)
LABELS = {
    "context": "[Context from the earlier agent, not typed by the person]\n",
    "summary": "[The earlier agent's summary of the conversation so far]\n",
}

_SEED = re.compile(SEED_PROMPT.replace(".", r"\.").format(brief=r"[^\n]+brief\.md"))


def is_handshake(text: str) -> bool:
    """True of a handshake and nothing else: a message that quotes one has other words around it."""
    text = text.strip()
    return text.startswith(HANDSHAKE) and text.removesuffix(FIRST_PROMPT).rstrip().endswith(HANDSHAKE_END)


def is_setup(text: str) -> bool:
    text = text.strip()
    return text.startswith(SETUP) and text.endswith(SETUP_END)


def is_requests(text: str) -> bool:
    text = text.strip()
    return text.startswith(REQUESTS) and text.endswith(REQUESTS_END)


def is_seed(text: str) -> bool:
    return _SEED.fullmatch(text.strip()) is not None


def is_own(text: str) -> bool:
    text = text.strip()
    if text.startswith("<!--"):
        return is_handshake(text) or is_setup(text) or is_requests(text)
    return text in (FIRST_PROMPT, RESET_PROMPT, RETRY_PROMPT) or is_seed(text)


def defused(text: str) -> str:
    """With markers that Segue did not write made into plain words."""
    return text.replace("<!-- segue:", "<!-- quoted, not from Segue: ")
