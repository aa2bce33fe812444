"""Whether an agent's last words wait for an answer."""

import re

_END = 1500  # characters that are looked at
_ASKS = r"""[?？؟][\s*_"')”]*"""
_CHOICES = r"(?:\n\s*(?:[-*•]|\(?\w[.)]) [^\n]*)*"
_INVITES = r"(?:\(?(?:If|Let me know|Otherwise|Or|Say|Just|Reply|Tell me|Once|I can|I will|I['’]ll)\b[^\n]*)?"
_COURTESY = r"(?i)(?:anything else|(?:what|how) (?:else )?(?:can|may) I (?:help|assist|do))[^?\n]*\?\W*$"


def ends_on_question(text: str) -> bool:
    end = text.strip()[-_END:]
    asks = re.search(rf"{_ASKS}{_CHOICES}\s*{_INVITES}$", end)
    return asks is not None and not re.search(_COURTESY, end)
