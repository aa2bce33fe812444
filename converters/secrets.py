"""Credentials that can be told by their form alone. Hashes, ids and ordinary code have no such form."""

import re
from collections.abc import Callable
from typing import TypeVar

import msgspec

from converters.walk import rewritten

T = TypeVar("T")

MASK = "[secret masked by Segue]"
_KEY_LINE = r"(?:\\[rn]|\s)+(?:[\d\s|+→:-]{1,12})?[A-Za-z0-9+/=]{16,}"  # as read, numbered, diffed or in JSON
_SHAPE = bytes(ord("w") if chr(byte).isalnum() or byte in b"_-./+" else ord(" ") for byte in range(256))
_SHORTEST_TOKEN = b"w" * 20
_PLACEHOLDER = re.compile(r"[$<{%*\[].*|(?:pass(?:word|wd)?|pwd|secret|token|x+|\.+)", re.IGNORECASE)

# A token's fixed opening, and the pattern of the rest.
_TOKENS = {
    "sk-": r"(?:ant-[a-z]+\d*-|proj-|svcacct-|admin-|or-v1-)[\w-]{20,}|(?=[A-Za-z]*\d)[A-Za-z0-9]{32,}",
    **dict.fromkeys(["ghp_", "gho_", "ghu_", "ghs_", "ghr_"], r"[A-Za-z0-9]{30,}"),
    "github_pat_": r"\w{40,}",
    "glpat-": r"[\w-]{20,}",
    **dict.fromkeys(["AKIA", "ASIA"], r"[A-Z0-9]{16}(?![A-Za-z0-9+/])"),
    "AIza": r"[\w-]{35}(?![\w+/-])",
    "ya29.": r"[\w.-]{30,}",
    "GOCSPX-": r"[\w-]{24,}",
    "xox": r"[abeprs]-\d[\w-]{15,}",
    "xapp-": r"\d-[\w-]{20,}",
    "hooks.slack.com/services/": r"T\w+/B\w+/\w{20,}",
    **dict.fromkeys(["sk_live_", "rk_live_", "sk_test_", "whsec_"], r"[A-Za-z0-9]{20,}"),
    "npm_": r"[A-Za-z0-9]{36}\b",
    "pypi-AgE": r"[\w-]{40,}",
    "hf_": r"[A-Za-z0-9]{34,}\b",
    "gsk_": r"[A-Za-z0-9]{48,}",
    "xai-": r"[A-Za-z0-9]{60,}",
    "SG.": r"[\w-]{22}\.[\w-]{43}",
    "dop_v1_": r"[0-9a-f]{64}",
    "shpat_": r"[0-9a-fA-F]{32}",
    "AGE-SECRET-KEY-1": r"[A-Z0-9]{58}",
    "eyJ": r"[\w-]{10,2000}\.eyJ[\w-]{10,}\.[\w-]{20,}",
}


def _token(opening: str, rest: str) -> str:
    # The opening comes first, so that the search is a quick one; what precedes it is checked afterwards.
    start = re.escape(opening)
    return rf"({start}(?:(?<![A-Za-z0-9]{start})|(?<=\\[nrt]{start}))(?:{rest}))"


# What a text must contain for a pattern to be worth running. The pattern's first group is the secret.
_PATTERNS = [
    (
        "PRIVATE KEY",
        (
            r"(-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----(?:(?:\\[rn]|\s)+[\w-]+: [^\n\\]{1,100})*"
            rf"(?:{_KEY_LINE})+(?:[^-]{{0,80}}-----END [A-Z ]{{0,30}}-----)?)"
        ),
    ),
    # The end of a key whose start was cut off.
    (
        "PRIVATE KEY",
        rf"(?<=…\])((?:{_KEY_LINE})+[^-]{{0,80}}-----END [A-Z ]{{0,20}}PRIVATE KEY[A-Z ]{{0,6}}-----)",
    ),
    ("://", r"://[^\s:/@\"'<>]{0,200}:([^\s/\"'<>]{1,200})@(?=[\w\[])"),
    *(
        (name, rf"{name}[\"']?\s*[=:]\s*[\"']?([A-Za-z0-9+/]{{40}})")
        for name in ("secret_access_key", "SECRET_ACCESS_KEY")
    ),
    *((opening, _token(opening, rest)) for opening, rest in _TOKENS.items()),
]


def _long_words(data: bytes) -> bytes:
    """The stretches of a text that are long enough to hold a token: a small part, so quick to search."""
    shape = data.translate(_SHAPE) + b" "
    found, end = [], 0
    while (start := shape.find(_SHORTEST_TOKEN, end)) >= 0:
        end = shape.index(b" ", start)
        found.append(data[max(start - 1, 0) : end])
    return b" ".join(found)


def _may_match(sign: str, pattern: str, whole: bytes) -> bool:
    if sign.encode() not in whole:
        return False
    # Tokens and URLs look the same inside JSON, so one search can spare a walk over every string.
    return not (sign in _TOKENS or sign == "://") or re.search(pattern.encode(), whole) is not None


class Masker:
    """Counts each secret once, however often it appears."""

    def __init__(self) -> None:
        self._seen: set[str] = set()

    @property
    def count(self) -> int:
        return len(self._seen)

    def __call__(self, value: T) -> T:
        """Mask a string, or every string in IR records or JSON."""
        whole = value.encode(errors="replace") if isinstance(value, str) else msgspec.json.encode(value)
        words = _long_words(whole)
        likely = [
            (sign, pattern)
            for sign, pattern in _PATTERNS
            if _may_match(sign, pattern, words if sign in _TOKENS else whole)
        ]
        return rewritten(value, self._masking(likely)) if likely else value

    def _masking(self, patterns: list[tuple[str, str]]) -> Callable[[str], str]:
        def mask(text: str) -> str:
            for sign, pattern in patterns:
                if sign in text:
                    text = re.sub(pattern, self._hide, text, flags=re.ASCII)
            return text

        return mask

    def _hide(self, match: re.Match[str]) -> str:
        if _PLACEHOLDER.fullmatch(match[1]):
            return match[0]
        self._seen.add(match[1])
        return match.string[match.start() : match.start(1)] + MASK + match.string[match.end(1) : match.end()]
