"""Keeping credentials out of packed work."""

import re

from msgspec.structs import replace

from converters.bundles.records import Change
from converters.secrets import Masker

_SECRET_NAME = re.compile(
    r"""(?:^|/)(?:
        \.env(?:[._-][^/]*)? | \.envrc | \.dev\.vars | [._]netrc | \.(?:npmrc|pypirc|pgpass|htpasswd|git-credentials)
        | id_(?:rsa|dsa|ecdsa|ed25519)(?![^/]*\.pub$)[^/]* | kubeconfig
        | \.?(?:credentials?|secrets?)(?:\.(?:json|ya?ml|toml|ini|txt|xml))?
        | (?:service[_-]?account|client_secret)[^/]*\.json
        | [^/]*\.(?:env|pem|key|p12|pfx|ppk|jks|keystore|kdbx|tfvars|tfstate)
        | \.(?:ssh|aws|gnupg|kube)/.* | \.docker/config\.json
    )$""",
    re.VERBOSE | re.IGNORECASE,
)
_TEMPLATES = (".example", ".sample", ".template", ".dist")


def has_secret_name(path: str) -> bool:
    return not path.endswith(_TEMPLATES) and _SECRET_NAME.search(path.replace("\\", "/")) is not None


def screened(change: Change, *, mask: bool) -> Change | None:
    """None if it must be left out. A new file with a secret's name always is."""
    holds_text = bool(change.content or change.hunks)
    if holds_text and has_secret_name(change.path) and (mask or not change.base):
        return None
    if not mask:
        return change
    if change.content and _masked(change.content) != change.content:
        return None
    hunks = _masked(change.hunks)
    if hunks == change.hunks:
        return change
    # The patch still applies only if nothing but added lines changed, and there are as many of them.
    before, after = change.hunks.split(b"\n"), hunks.split(b"\n")
    if len(before) == len(after) and all(a == b or a[:1] == b"+" for a, b in zip(before, after, strict=True)):
        return replace(change, hunks=hunks, masked=True)
    return None


def _masked(data: bytes) -> bytes:
    return Masker()(data.decode("latin-1")).encode("latin-1")
