"""Secrets that are known by the name that they are given, in any syntax.

Code gives the same names to variables and types, so the looser the syntax, the more a value must look like a secret.
"""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import Literal

from converters.secrets.values import ALPHANUMERIC, Secret, is_random, is_stand_in

Kind = Literal["password", "secret", "token", "key"]
Syntax = Literal["setting", "quoted", "bare", "loose"]

# Every secret's name holds one of these.
SIGNS = ("pass", "pw", "secret", "token", "key", "auth", "credential", "sig", "cookie", "bearer")
# Words that may follow the one that says what a thing is, as in API_KEY_PROD.
_SUFFIXES = "v prod production live dev staging test old new value data base b hex".split()
# How a name ends, once its words are run together in small letters.
_ENDINGS: dict[Kind, tuple[str, ...]] = {
    "password": (
        "password",
        "passwd",
        "passphrase",
        "dbpass",
        "sshpass",
        "storepass",
        "keypass",
        "requirepass",
    ),
    "secret": ("secret", "secretkey", "secretaccesskey"),
    "token": (
        *(
            "token",
            "credential",
            "credentials",
            "authorization",
            "apikey",
            "accesskey",
            "accountkey",
            "authkey",
        ),
        *(
            "privatekey",
            "signingkey",
            "encryptionkey",
            "masterkey",
            "licensekey",
            "subscriptionkey",
            "clientkey",
        ),
    ),
}
# These count only as whole words.
_LAST_WORDS: dict[str, Kind] = {
    **dict.fromkeys(("pass", "pwd", "pw"), "password"),
    **dict.fromkeys(("key", "sig", "signature"), "key"),
    "auth": "token",
}
# Before "key" or "token", these name something that is no credential.
_NOT_SECRET = (
    "next page continuation pagination sync cancel idempotency cache gpg site partition sort".split()
)
_PLURALS = ("keys", "secrets", "tokens", "passwords")
# After the telling word, these name something about a secret, and not the secret.
_ABOUT = frozenset(
    """
    age alg algorithm alias arn attr attribute audience chars class code cookie count digest dir endpoint env
    error expiration expires expiry field file filename fingerprint format func function hash header help
    hint host id ids issuer label len length lifetime limit location max message method min mode msg name names
    oid param path pattern placeholder policy prefix prompt provider re ref regex region scheme scope scopes
    separator size source suffix template text timeout ttl type types uri url usage user username var version
    """.split()
)
_PUBLIC = frozenset(("public", "pub", "publishable"))
_ASSIGN = r"(?:=>|:=|\?=|=(?![=~])|:(?!:))"
_NEXT_LINE = r"(?:[|>][+-]?\r?\n[ \t]+|\r?\n\s+(?=[\"']))"  # a block of YAML, or a long string in code
_BETWEEN = "|".join(
    [
        # The name is itself a value, as in Kubernetes, or names a record, as in Terraform.
        r"[\"']?(?:,|: \{(?:\s*\"\w+\": \S+,)*)?\s{1,40}[\"']?value[\"']? ?[:=] ?",
        r"(?::\*\* |\*\*: )",  # Markdown
        rf"[\"'`]?\]?(?:: ?&?\w{{3,8}}(?= =))?[ \t]*(?P<assign>{_ASSIGN})[ \t]*{_NEXT_LINE}?",
        r"(?P<tag>>|</key>\s{0,40}<string>)(?=[^<\n]+</)",
        r"(?P<comma>[\"'], ?|[\"']?[\])]? (?:\|\||\?\?|or) )(?=[\"'])",
        r"(?P<space> is:? |[ \t]{1,24})(?=[\"']|[^\s\d]{0,40}\d|\S{8,}[ \t]*(?:$|\n| -))",
    ]
)
_NAME_END = rf"(?P<rest>[a-z\d_-]{{0,40}}+)(?:{_BETWEEN})"
_SCHEME = r"(?:(?i:bearer|basic|token|bot|apikey) +)?"
_QUOTED = (
    rf"[bru@]?(?P<quote>[\"'`]){_SCHEME}(?P<secret>(?:(?!(?P=quote))[^\n]){{4,4000}}+)(?:(?P=quote)|\Z|\n\0)"
)
_CODE = (
    r"[(\[{]|^[!*&@$]*[A-Za-z_$][\w$]*(?:(?:\??\.|->|::)#?[A-Za-z_$][\w$]*)+!?$|^[!*&@][a-z_]+$|\w<\w|^[-+=/]"
)
_TYPE = r"(?i:u?int|float|base|utf|sha|vec|bytes|[uif])(?:8|16|32|64|128|256|512)"
_TOKEN = r"[\w.~+/=:%|!@#$^&*-]+"
# A sentence, a regular expression, or a name with an abbreviation in it.
_NOT_GENERATED = r" |[\\|]{2}|\\[a-z]|\(\?|^\D*(?i:password|secret|token)\D*$"
_PROSE = r"\b(?:pass\w*|secret|the|an?|is|to|of|for|your|must|not|or|and|de|la)\b"
_QUERY = ("?", "&", "&amp;")
_CONSTANT = r"[A-Z][A-Z\d]*(?:_[A-Z\d]+)+"
_WORD_AND_NUMBER = r"[A-Za-z]{4,}\d{2,4}[!@#$%&*?]*"
_CLOSING = r"[,;)}\]]{0,9}"
_NAME_CHARACTERS = ALPHANUMERIC + "_-"
# The shortest value that counts where nothing shows that it is assigned.
_LOOSE = {"password": 8, "secret": 16, "token": 16, "key": 20}


def find(text: str) -> Iterator[Secret]:
    lower = text.lower() if text.isascii() else text.encode("ascii", "replace").decode().lower()
    for sign in SIGNS:
        at = lower.find(sign)
        while at >= 0:
            after = at + len(sign)
            if between := _name_end().match(lower, after):
                yield from _named(text, at, between)
            at = lower.find(sign, after)
    if "bearer " in lower:
        for found in re.finditer(r"bearer +([\w.~+/|-]{16,}=*)", lower):
            if is_random(value := text[found.start(1) : found.end()]) and not is_stand_in(value):
                yield Secret(*found.span(1), *found.span())


@cache
def _name_end() -> re.Pattern[str]:
    return re.compile(_NAME_END)


@lru_cache(4096)
def kind_of(name: str) -> Kind | None:
    lower = name.lower()
    if name in ("PWD", "PASS") or not any(sign in lower for sign in SIGNS):
        return None
    words = _words(name)
    if not words or words[0] in ("has", "is", "use", "show", "hashed"):
        return None
    for end in range(len(words), 0, -1):
        if words[end - 1] in _ABOUT:
            return None
        if kind := _kind_ending_in(words[:end]):
            return kind
    return None


def _is_qualified(name: str) -> bool:
    """Whether other words follow the telling one, as they do in most names of code that handles secrets."""
    return _kind_ending_in(_words(name), plural=False) is None


def _words(name: str) -> list[str]:
    words = [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)]
    while words and words[-1] in _SUFFIXES:
        words.pop()
    return words


def _kind_ending_in(words: list[str], *, plural: bool = True) -> Kind | None:
    if plural and words[-1] in _PLURALS:
        words = [*words[:-1], words[-1][:-1]]
    kind = next((kind for kind, ends in _ENDINGS.items() if "".join(words).endswith(ends)), None)
    kind = kind or _LAST_WORDS.get(words[-1])
    if kind in ("key", "token") and len(words) > 1 and (words[-2] in _NOT_SECRET or _PUBLIC & {*words}):
        return None
    return kind


def is_secret_field(name: str, value: str) -> bool:
    """For a field of a tool's input, whose name and value are two strings."""
    kind = kind_of(name) if len(name) < 80 else None
    return kind is not None and "\n" not in value and _is_secret(kind, "quoted", name, value)


def _named(text: str, at: int, between: re.Match[str]) -> Iterator[Secret]:
    head = text[max(at - 60, 0) : at]
    since = at - len(head) + len(head.rstrip(_NAME_CHARACTERS))
    name, start = text[since : between.end("rest")], between.end()
    if name.lower().endswith("cookie") and between["assign"] == ":":
        yield from _cookies(text, since, start)
    if not (kind := kind_of(name)):
        return
    before = text[max(since - 8, 0) : since]
    if kind == "key" and before.endswith(_QUERY):
        kind = "token"
    elif kind == "key" and not name.isupper():
        return
    syntax: Syntax
    if found := re.compile(_QUOTED).match(text, start):
        syntax = "quoted"
        if (between["comma"] or between["space"]) and not (name.isupper() or name.startswith("--")):
            syntax = "loose"
        elif between["comma"] and not re.search(r"\d", found["secret"]):
            return  # the next name in a list
        elif between[0].endswith("=") and name.isupper() and " " not in between[0]:
            syntax = "setting"
    else:
        syntax, pattern = _bare_syntax(name, before, between)
        if not (found := re.compile(pattern).match(text, start)):
            return
        if syntax == "loose" and found["secret"].isalpha() and len(found["secret"]) < 28:
            return
        if _is_code(found["secret"]):
            return
        # A plain word with more after it on the line is prose.
        is_word = found["secret"].isalpha() and not is_random(found["secret"])
        if syntax == "bare" and is_word and not _ends_value(text, found.end(), between):
            return
    if _is_secret(kind, syntax, name, found["secret"]):
        lead = next((len(mark) for mark in (*_QUERY, "ENV ") if before.endswith(mark)), 0)
        yield Secret(*found.span("secret"), since - lead, found.end())


def _bare_syntax(name: str, before: str, between: re.Match[str]) -> tuple[Syntax, str]:
    """How sure the syntax is that a literal follows, and the pattern of a value with no quotation marks."""
    if between["tag"]:
        return "quoted", r"(?P<secret>[^<\n]{4,4000}+)</"
    if between["space"]:
        return ("bare" if name.startswith("--") or before.endswith("ENV ") else "loose"), _word()
    if between[0] != between["rest"] + "=":
        return "bare", _SCHEME + _word()
    if before.endswith(_QUERY):
        return "setting", _word(r"&#<>\\")
    if re.search(r"\w; ?$", before) or name in ("Password", "Pwd", "AccountKey", "SharedAccessKey"):
        return "setting", r"(?:\{(?=[^}]{0,99}[A-Z\d]))?" + _word(";")  # a connection string
    return ("setting", _word()) if name.isupper() or name.startswith("-") else ("bare", _word("&"))


def _word(stops: str = "") -> str:
    """Without closing punctuation. Only an encoded value may be long, so that minified code is passed quickly."""
    ends = rf"\s\"'`{stops}"
    return rf"(?P<secret>[\w.~+/%-]{{200,8000}}+=*|[^{ends}]{{4,200}}?(?={_CLOSING}(?:[{ends}]|\Z)|,[\w.]+=))"


def _ends_value(text: str, at: int, between: re.Match[str]) -> bool:
    if between["space"] or between[0] == between["rest"] + "=":
        return text[at : at + 1] not in (",", ")", ";")
    return re.compile(r"[ \t]*(?:[\r\n\"'#]|\Z)").match(text, at) is not None


def _is_code(value: str) -> bool:
    if re.search(r"^[(\[{]|[,;][\w$.]+[:=(]", value):
        return True
    # A generated secret may hold dots and brackets too.
    longest = max(re.split(r"[^A-Za-z\d+/]", value), key=len)
    generated = len(longest) >= 10 and is_random(longest) and (len(longest) >= 20 or not longest.isalpha())
    return not generated and re.search(_CODE, value) is not None


def _is_secret(kind: Kind, syntax: Syntax, name: str, value: str) -> bool:
    if len(value) < (_LOOSE[kind] if syntax == "loose" else 4) or is_stand_in(value):
        return False
    generated = value.isascii() and is_random(value) and not re.search(_NOT_GENERATED, value)
    if _is_qualified(name) and not (syntax == "setting" and name.isupper() and kind != "key"):
        if not (generated and len(value) >= 16 and re.search(r"[A-Za-z]\d+[A-Za-z]", value)):
            return syntax != "loose" and kind == "password" and name.isupper() and _is_made_up(value)
    if kind == "key":  # most keys are a table's
        named_for_a_service = name.isupper() and "_" in name.strip("_")
        return generated and named_for_a_service and len(value) >= 20 and bool(re.search(r"\d", value))
    if syntax == "loose":
        if kind == "password" and re.fullmatch(_WORD_AND_NUMBER, value) and not re.match(_TYPE, value):
            return True
        return generated and bool(re.search(r"[A-Za-z]\d+[A-Za-z]|^[A-Za-z\d]{28,}$", value))
    if kind == "token":
        return _is_token(syntax, name, value, generated=generated)
    return generated or _is_chosen(kind, syntax, name, value)


def _is_made_up(value: str) -> bool:
    return (
        len(value) >= 8
        and re.fullmatch(r"\S*[a-z]\S*\d\S*|\S*\d\S*[a-z]\S*", value) is not None
        and "\\" not in value
    )


def _is_token(syntax: Syntax, name: str, value: str, *, generated: bool) -> bool:
    """A parser's tokens and a model's are words, so a word counts only as an environment variable's value."""
    if len(value) < 8 or not re.fullmatch(_TOKEN, value) or re.fullmatch(_CONSTANT, value):
        return False
    if syntax == "setting" and name.isupper():
        return not re.fullmatch(r"[\w-]*[-_](?:token|key|x+)|[\d.]+|[A-Z-]+\d?", value)
    if not re.search(r"\d", value):
        return generated and len(value) >= 20
    numbered = syntax != "bare" or value.islower()
    return len(value) >= 12 and (generated or (numbered and bool(re.search(r"[A-Za-z][\w-]*\d{3}", value))))


def _is_chosen(kind: Kind, syntax: Syntax, name: str, value: str) -> bool:
    """Whether it could be a password that a person made up."""
    if re.fullmatch(rf"{_CONSTANT}|[\d.]{{1,5}}|0x\w+", value) or re.match(_TYPE, value):
        return False
    if " " in value:
        phrase = re.fullmatch(r"[a-z\d]+(?: [a-z\d]+){2,}", value) and not re.search(_PROSE, value)
        return bool(phrase) and (syntax == "setting" or (syntax == "quoted" and kind == "password"))
    if syntax == "setting":
        return not re.fullmatch(r"[a-z_]*_(?:pass\w*|secret\w*)", value)
    if name.lower() in ("pass", "pw", "pwd") and (len(value) < 8 or value.replace("-", "").isalpha()):
        return False
    if re.search(r"[A-Za-z].*\d|\d.*[A-Za-z]|[A-Za-z](?:[!@#%^&*+]|\$.)", value):
        return len(value) >= 6 and not (syntax == "bare" and re.fullmatch(r"[a-z_]+[A-Z_]\w*[a-z]\d", value))
    # Only letters are left, as in a variable's name or a label.
    if (
        syntax == "quoted"
        and len(value) >= 10
        and len(re.findall(r"[a-z][A-Z]{2}|[A-Z][a-z][A-Z]", value)) > 1
    ):
        return True
    if re.search(r"(?i)pass|secret|pwd|key|token", value) or not re.fullmatch(
        r"[a-z]+(?:-[a-z]+)*|\d{6,}", value
    ):
        return False
    return len(value) >= 8 and (kind == "password" or value.count("-") > 1)


def _cookies(text: str, since: int, start: int) -> Iterator[Secret]:
    line = re.compile(r"[\"']?[^\n\"']{0,4000}").match(text, start)
    for found in re.compile(r"=([\w.%+/:-]{16,}=*)").finditer(text, start, line.end() if line else start):
        if is_random(found[1]):
            yield Secret(*found.span(1), since, found.end())
