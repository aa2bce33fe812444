"""Telling a secret from what stands in for one: a variable, a template, a placeholder or a word."""

import re
from typing import NamedTuple

MASK = "[secret masked by Segue]"
ALPHANUMERIC = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789"  # importing `string` is slow

_PIECES = r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+"
# Anywhere in a value, these show that it is filled in later, or was blanked out.
_TEMPLATE = (
    r"\$\{|\$\([a-z]|\{\{|#\{|%\(\w+\)|<%|\\\(|\{[\w.\[\]()!:]*\}|^\{[a-z_]+[.\[(]|^<.*>$|^<[a-z_]+$|^\[\D*\]$"
    r"|^%\w+%$|^%[-\d.]*[a-z]$|%s\b|^@\w+@$|^__\w+__$|^\$\d$|^\\\d$"
    r"|\*\*\*|\.\.\.|…|•|(?i:xxxx|^your|[-_]your[-_]|[-_]here$|change[-_]?(?:me|this|it)|replace[-_]?(?:me|with))"
    r"|(?i:placeholder|redacted)"
)
_VARIABLE = r"\$(?:env:)?(?:[A-Z_][A-Z_]+[A-Z\d_]*|[a-z_]+\d?|[a-z]+(?:[A-Z][a-z]+)+)"
# Paths, and addresses such as a password manager's.
_LOCATION = (
    r"(?:~|\.\.?|\$\w+)?(?:/[a-z.][\w.@-]*)+/?|"
    r"[A-Za-z]:\\.*|[a-z][a-z\d+]*://.*|(?:arn|env|vault|file|urn):.*"
)
# What documentation and tests write for a password, and what a schema or a form says of one.
_STAND_INS = frozenset(
    """
    a abc access admin an and any api app auth bad bar baz bearer bool boolean bytes client confirm credential
    credentials current db default demo dev disabled dummy empty enabled env example expected fake false foo
    function guest hidden id input invalid is key local masked missing mock my mysql name needed new nil no none not
    null number of off old on optional or pass passphrase passwd password placeholder postgres proxy pw pwd
    qux refresh required root sample secret secrets set some str string test testing text the token true
    undefined unknown unset user username value wrong x yes
    """.split()
)


class Secret(NamedTuple):
    """Where one lies in a text. From `since` to `until` is all that it takes to recognise it."""

    start: int
    end: int
    since: int
    until: int


class Known(NamedTuple):
    """A value that is secret wherever it stands. One that could be an ordinary word is so only after its name."""

    value: str
    name: str = ""  # unless the name itself says that it is a secret


def is_stand_in(value: str) -> bool:
    """A reference to a secret, or a placeholder for one."""
    if len(set(value)) < 3 or MASK[:7] in value or re.search(_TEMPLATE, value):
        return True
    if re.fullmatch(rf"{_VARIABLE}(?:[^A-Za-z\d]{_VARIABLE})*", value):
        return True
    if re.fullmatch(_LOCATION, value) and not is_random(value.rpartition("/")[2]):
        return True
    # A single digit may follow, as a bundler adds one to a variable's name.
    if not re.fullmatch(r"[A-Za-z_. -]+\d?", value):
        return False
    return all(piece.lower() in _STAND_INS or piece.isdigit() for piece in re.findall(_PIECES, value))


def is_random(value: str) -> bool:
    """Generated, as far as can be told: not words joined into a name."""
    pieces = re.findall(_PIECES, value)
    letters = sum(map(len, pieces))
    if letters < 8:
        return False
    if re.fullmatch(r"[0-9a-fA-F-]{16,}", value):
        return True
    numbers = sum(map(str.isdigit, pieces))
    in_words = sum(len(piece) for piece in pieces if _is_word(piece))
    if len(pieces) >= 8 and letters < 3 * len(pieces) and numbers < len(pieces):
        return True
    return numbers < len(pieces) and in_words < letters * (0.75 if numbers > 1 else 0.55)


def _is_word(piece: str) -> bool:
    piece = piece.lower()
    if len(piece) < 3 or not piece.isalpha():
        return False
    return len(piece) <= 16 and bool(re.search("[aeiouy]", piece)) and not re.search("[^aeiouy]{5}", piece)
