"""Secrets that are known by where they came from: a secret file, or a command that prints a credential."""

import re
from collections.abc import Iterator

from converters.ir import Action, Edit, Patch, Read, Search, Shell, ToolResult, Write
from converters.secrets import files, named
from converters.secrets.files import has_secret_name, is_env
from converters.secrets.values import Known, is_random
from converters.support import shell
from converters.support.patches import patch_in_command

_OPENING = 400  # characters of a note in which it says what it holds
_PATH = r"""[^\s"'`=<>|;&(),@*:]+"""
_VARIABLE = r"(?:\$(?:env:|\{)?|%|\bprintenv +|environ\W+(?:get\W+)?|getenv\W+|process\.env\.)([A-Za-z_]\w*)"
_PRINTS = r"\b(?:echo|printf|printenv|print|puts|console\.log|node -p|Write-(?:Host|Output))\b|^\$env:"
_PRINTS_ALL = r"(?:^|[;&|(] *|\bexec \S+ (?:-- )?)(?:env|printenv|set|export -p) *(?:$|[;&|)])"
_FETCHES = (
    r"\b(?:gh auth token|(?:print|get)-(?:access|identity|session)-token|get-login-password|get-secret-value"
    r"|get-parameters?\b.*--with-decryption|configure (?:get \S*(?:key|token)|export-credentials)"
    r"|secrets? (?:show|get|versions access|download)|get secrets?\b.* -o|create token|config:get"
    r"|op (?:read|item get)|(?:go)?pass (?:show|\S+/)|bw get|vault (?:kv get|read)|find-(?:generic|internet)-password"
    r"|secret-tool lookup|keyring get|credential fill|credentials:show|(?:sops|gpg) (?:-d|--decrypt)|vault view)"
)
_SHOWS = (
    r"\s*(?:sudo )?(?:cat|head|tail|less|more|bat|nl|sed|awk|e?grep|rg|cut|tr|sort|strings|type|Get-Content|jq|yq"
    r"|base64|xargs|git show)\b"
)
_PATTERN = r"""\b((?:e?grep|rg|sed|awk|jq|yq)(?: +(?:-\S+|\d+))*) +(?:'[^']*'|"[^"]*"|\S+)"""
_WRITES = rf"(?:>|\btee(?: -\w+)*|\b(?:Set|Add)-Content|\bsed -i.* ) *[\"']?({_PATH})"
_WRITTEN = r"""(?s)<<-? *["']?(\w+)["']?[^\n]*\n(.*?)(?:\n\s*\1\b|\Z)|'([^']*)'|"([^"]*)"|(\S+)"""
# `grep` and `git diff` say which file each line is from.
_FOUND_IN = r"(?m)^([^\s:]+):(?:\d+:)?(.*)"
_DIFFERENCE = r"(?ms)^\+\+\+ (\S+)[^\n]*\n(.*?)(?=^diff |\Z)"


def in_call(action: Action) -> Iterator[Known]:
    """What it writes to a secret file."""
    if type(action) is Shell and _secret_files(action.command):
        patch = patch_in_command(action.command)
        yield from in_call(patch[0]) if patch else _in_command(action.command)
    elif type(action) is Patch:
        for change in action.changes:
            if has_secret_name(change.path):
                texts = [change.content, *(text for hunk in change.hunks for text in (hunk.old, hunk.new))]
                yield from files.values_in("\n".join(texts))
    elif isinstance(action, Write | Edit) and has_secret_name(action.path):
        yield from files.values_in(
            action.content if isinstance(action, Write) else f"{action.old}\n{action.new}"
        )


def _in_command(command: str) -> Iterator[Known]:
    targets = [path for path in re.findall(_WRITES, command) if has_secret_name(path)]
    for _, document, *words in re.findall(_WRITTEN, command) if targets else ():
        word = "".join(words).replace("\\n", "\n")
        if replaced := re.fullmatch(r"s([/|#,]).*?\1(.*)\1g?", word):
            word = replaced[2]
        yield from files.values_in(document)
        yield from files.values_in(word, whole=False, env=all(map(is_env, targets)))


def in_result(action: Action, result: ToolResult) -> Iterator[Known]:
    text = result.text
    if type(action) is Shell:
        yield from _in_output(action.command, text, apart=not result.failed, words=action.command)
    elif isinstance(action, Read | Write | Edit | Search) and has_secret_name(action.path):
        yield from files.values_in(
            text, whole=type(action) is Read and not result.failed, env=is_env(action.path)
        )
    if type(action) is Search or (
        type(action) is Shell and re.search(r"grep\b|\b(?:rg|diff|show|log)\b", action.command)
    ):
        for path, lines in re.findall(_FOUND_IN, text) + re.findall(_DIFFERENCE, text):
            if has_secret_name(path):
                yield from files.values_in(lines, whole=False, env=is_env(path))


def _in_output(command: str, output: str, *, apart: bool, words: str) -> Iterator[Known]:
    """`apart` is whether the output can be the command's alone. Its own `words` are no secret."""
    paths, credential = _secret_files(command) and _shown_files(command), _prints_credential(command)
    if not (paths or credential or re.search(_PRINTS_ALL, command)):
        return
    first, *filters = re.split(r"\|(?=(?:[^'\"]|'[^']*'|\"[^\"]*\")*$)", command[:_OPENING])
    alone = apart and not re.search(r";|&&|\n", command) and all(re.match(_SHOWS, one) for one in filters)
    shows_only_them = re.match(_SHOWS, first) and not re.search(r"\s-\w*[lLrRc]\b", first)
    whole = alone and bool(credential or (paths and shows_only_them))
    found = list(files.values_in(output, whole=whole, env=all(map(is_env, paths)) and not credential))
    if credential:  # it may stand among other words, as after a label
        found += [Known(word) for word in re.findall(r"""[^\s"'=,]{8,}=*""", output) if _is_no_word(word)]
    yield from (known for known in found if known.value not in words)


def _is_no_word(word: str) -> bool:
    return is_random(word) or (
        re.search(r"[A-Za-z]\d|[A-Za-z][!@#%^&*]", word) is not None and "/" not in word
    )


def in_note(note: str, neighbour: str) -> Iterator[Known]:
    """Of a file that was attached, or of a command that the person ran, whose output may be the next note."""
    for heading, text in ((note, note), (neighbour, note), (note, neighbour)):
        opening = heading[:_OPENING].lstrip().partition("\n")[0].replace(":", " ")
        yield from _in_output(f"cat {opening}", text, apart=False, words=opening)


def _secret_files(command: str) -> list[str]:
    """Not a pattern to search for, nor an attribute in code, such as `process.env` or `item.key`."""
    command = re.sub(_PATTERN, r"\1", command)
    found = [
        word for word in re.findall(_PATH, command) if ("." in word or "/" in word) and has_secret_name(word)
    ]
    literal = found and {
        *shell.bare(command).replace(";", " ").split(),
        *re.findall(rf"[\"']({_PATH})[\"']", command),
    }
    return [path for path in found if "/" in path or path.startswith(".") or path in literal]


def _shown_files(command: str) -> list[str]:
    """A program that merely uses a key prints none of it. One that is given variables may print them."""
    return [
        path
        for part in re.split(r"[;\n]|&&", command)
        for path in _secret_files(part)
        if is_env(path) or re.search(rf"\b{_SHOWS}|open\(|read_?(?:text|File)", part)
    ]


def _prints_credential(command: str) -> bool:
    if re.search(_FETCHES, command):
        return True
    return re.search(_PRINTS, command) is not None and any(map(named.kind_of, re.findall(_VARIABLE, command)))
