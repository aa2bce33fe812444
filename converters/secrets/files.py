"""Files that hold secrets, and the values in their text. There a value is secret unless it is plainly not."""

import re
from collections.abc import Iterator
from functools import lru_cache

from converters.secrets import named
from converters.secrets.values import Known, is_random, is_stand_in

_SECRET_NAME = re.compile(
    r"""(?:^|/)(?:
        \.env(?:[._-][^/]*)? | \.envrc | \.flaskenv | \.dev\.vars | [._]netrc
        | \.(?:npmrc|pypirc|pgpass|htpasswd|git-credentials)
        | id_(?:rsa|dsa|ecdsa|ed25519)(?![^/]*\.pub$)[^/]* | kubeconfig
        | \.?(?:credentials?|secrets?)(?:\.(?:json|ya?ml|toml|ini|txt|xml))?
        | (?:(?:service[_-]?account|client_secret)[^/]*|oauth_creds)\.json
        | \.[^/]+/(?:agent/|share/[^/]+/)?auth\.json
        | [^/]*\.(?:env|pem|key|p12|pfx|ppk|jks|keystore|kdbx|tfvars|tfstate)
        | \.(?:ssh|aws|gnupg|kube)/.* | \.docker/config\.json
    )$""",
    re.VERBOSE | re.IGNORECASE,
)
_TEMPLATES = (".example", ".sample", ".template", ".dist")
# What agents and `grep -n` put before a line, then what a patch, a comment, a list or a shell does.
_LEAD = r"\s*+(?:\d+(?:#?\w{0,4}\||[:.-](?=\D)|[\t→]))?[\s#;+-]*(?:(?:export|set|declare -x) +|\$env:)?"
_SETTING = rf"{_LEAD}(?P<name>[A-Za-z_][\w.-]*)(?:(?P<equals> *= *)(?!=)|: +)(?P<value>\S.*)"
_JSON_FIELD = r'"([^"\n]+)" *: *"((?:[^"\\\n]|\\.)+)"'
_VALUE = r"""(["'`])(.+?)(?:(?<!\\)\1|$)|(.*?)(?:(?<! ) +#.*)?$"""
# A name that ends so is of a setting which the next agent needs, and which opens no door.
_PLAIN_NAMES = frozenset(
    """
    address algorithm branch bucket channel charset connection currency database db dir directory disk domain
    driver email encoding env environment file format from home host hostname lang language level locale logname
    mailer method mode model name namespace path port prefix profile project protocol provider pwd queue region
    schema scheme server shell stage store table target term timezone type tz user username version zone
    """.split()
)
_PLAIN_VALUE = (
    r"(?i)[\d.]{1,5}[a-z]{0,2}|\d+000|[\d.]+\.\d+(?::\d+)?|production|development|staging|debug|info|localhost(?::\d+)?"
    r"|[\w.+-]+@[\w-]+\.[a-z.]+|[\[{(|>]\W*|\(\w+\)"
)
_NAME_OR_PATH = r"[~./]*[\w*-]+(?:[./,:] ?[\w*-]+)+/?"  # also a host, a module, or a list of such
_URL = r"[a-z][\w+:]*://(?:[^/@:]*:(?P<password>.*)@)?(?P<rest>.*)"
# A password may hold any of what marks a stand-in in code, so here only a whole one counts.
_PLACEHOLDER = (
    r"(?i)\$\{.*\}|\$\(.*\)|\$[a-z_]+|\{\{.*\}\}|<.*>|[x*.]+|change.?(?:me|this|it)|your[-_ ][a-z_ -]+|[a-z]+"
    r"|[~.]*/.*"
)


@lru_cache(4096)
def has_secret_name(path: str) -> bool:
    return not path.endswith(_TEMPLATES) and _SECRET_NAME.search(path.replace("\\", "/")) is not None


def is_env(path: str) -> bool:
    return re.search(r"\.env|\.flaskenv|\.dev\.vars", path) is not None


def values_in(text: str, *, whole: bool = True, env: bool = False) -> Iterator[Known]:
    """Without `whole`, the text holds other output too. The lines of an `env` file are then known by their form."""
    lines = text.splitlines()
    for line in lines:
        setting = re.match(_SETTING, line)
        if env and not whole:
            if (
                setting
                and setting["equals"] == "="
                and (setting["name"].isupper() or not setting.start("name"))
            ):
                yield from _settings(setting["name"], _unquoted(setting["value"]))
        elif setting:
            yield from _settings(setting["name"], _unquoted(setting["value"]))
        elif fields := re.findall(_JSON_FIELD, line):
            yield from (known for name, value in fields for known in _settings(name, value))
        elif value := _alone(line, sole=len(lines) == 1):
            if (whole and not env) or (len(value) >= 16 and is_random(value)):
                yield Known(value)


def _unquoted(value: str) -> str:
    found = re.match(_VALUE, value.rstrip())
    return (found[2] or found[3]) if found else value


def _settings(name: str, value: str) -> Iterator[Known]:
    kind = "password" if re.search(r"(?i)(?:\b|_)(?:pin|salt)$", name) else named.kind_of(name)
    if url := re.fullmatch(_URL, value):
        if _has_generated_part(url["rest"]):
            yield Known(value)
        if url["password"] and not _is_placeholder(url["password"]):
            yield Known(url["password"])
    elif not _is_plain(name, kind, value):
        yield Known(value, "" if kind and len(value) >= 6 else name)
        yield from (Known(part) for part in value.split(",") if len(part) >= 12 and is_random(part))


def _is_plain(name: str, kind: named.Kind | None, value: str) -> bool:
    if kind:
        is_count = kind != "password" and value.isdecimal() and len(value) < 8
        return is_count or len(value) < 4 or _is_placeholder(value)
    last_word = re.split(r"[_.-]|(?<=[a-z])(?=[A-Z])", name)[-1].lower()
    if last_word in _PLAIN_NAMES or is_stand_in(value) or re.fullmatch(_NAME_OR_PATH, value):
        return not _has_generated_part(value)
    return re.fullmatch(_PLAIN_VALUE, value) is not None


def _is_placeholder(value: str) -> bool:
    return is_stand_in(value) and re.fullmatch(_PLACEHOLDER, value) is not None


def _has_generated_part(value: str) -> bool:
    return any(len(part) >= 12 and is_random(part) for part in re.split(r"[\s/.,?&=@:]", value))


def _alone(line: str, *, sole: bool) -> str:
    """A line that is all one value, as in a key file; and no heading, tag, remark or empty setting."""
    value = re.sub(rf"^{_LEAD}", "", line.strip()).strip("\"',")
    if " " in value and not (sole and value.islower()):
        return ""
    if re.search(r"^[<\[({]|[:{\[]$|^[A-Z_]+=$|^\d{1,3}\W?$", value) or re.search(r"#\s", line):
        return ""
    return "" if len(value) < 4 or (is_stand_in(value) and not is_random(value)) else value
