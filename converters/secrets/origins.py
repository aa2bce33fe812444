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
_QUOTED = r"""'[^']*'|"[^"]*\""""
_DOCUMENT = r"""(?s)<<-? *["']?(\w+)["']?([^\n]*)\n(.*?)(?:\n[^\S\n]*\1\b|\Z)"""
_PRINTED = (
    r"(?:\bprintenv +|\b(?:print|puts|console\.log|node -p)\W+(?:os\.|process\.)?"
    r"(?:get)?(?i:env)(?:iron)?\W+(?:get\W+)?)([A-Za-z_]\w*)"
)
_ECHOES = r"\s*(?:[\w-]+ )*?(?:echo|printf|Write-(?:Host|Output)|\$env:)"
_VARIABLE = r"(?:\$(?:env:|\{)?|%)([A-Za-z_]\w*+)(?!:?\+)"
_LISTS_VARIABLES = (
    r"(?:^|\s)(?:env|printenv|set|export -p|compose config|heroku config(?: -\S+ \S+)*) *(?:$|\|)"
)
_FETCHES = (
    r"\b(?:gh auth token|(?:print|get)-(?:access|identity|session)-token|get-login-password|get-secret-value"
    r"|get-parameters?\b.*--with-decryption|configure (?:get \S*(?:key|token)|export-credentials)"
    r"|secrets? (?:show|get|versions access|download)|get secrets?\b.* -o|create token|config:get"
    r"|op (?:read|item get)|(?:go)?pass (?:show|\S+/)|bw get|vault (?:kv get|read)|find-(?:generic|internet)-password"
    r"|secret-tool lookup|keyring get|credential fill|credentials:show|(?:sops|gpg) (?:-d|--decrypt)|vault view)"
)
_SHOWS = (
    r"\s*(?:sudo )?(?:cat|head|tail|less|more|bat|nl|sed|awk|e?grep|rg|cut|tr|sort|strings|type|Get-Content|jq|yq"
    r"|base64|git show)\b"
)
_PATTERN = rf"\b((?:e?grep|rg|sed|awk|jq|yq)(?: +(?:-\S+|\d+))*) +(?:{_QUOTED}|\S+)"
_WRITES = rf"(?:>|\btee(?: -\w+)*|\b(?:Set|Add)-Content|\bsed -i.* ) *[\"']?({_PATH})"
# A search or a patch names the file before each of its lines, or above them.
_FROM_FILE = r"(?:File: |diff --git a/\S+ b/)?((?:[A-Za-z]:)?[^:]{1,300}?)(?:[:-]\d+[:-]|:|$)(.*)"
_BELOW_NAME = r"\s*(?:(?:Line |L)?\d+[:-] ?)(.*)|([ +@-].*|index .*|\w+ file mode .*)"


def in_call(action: Action) -> Iterator[Known]:
    """What it writes to a secret file."""
    if type(action) is Shell and _secret_files(action.command):
        patch = patch_in_command(action.command)
        yield from in_call(patch[0]) if patch else _written_by(action.command)
    elif type(action) is Patch:
        for change in action.changes:
            hunks = (text for hunk in change.hunks for text in (hunk.old, hunk.new))
            yield from _in_file(change.path, "\n".join([change.content, *hunks]))
    elif type(action) is Write:
        yield from _in_file(action.path, action.content)
    elif type(action) is Edit:
        yield from _in_file(action.path, f"{action.old}\n{action.new}")


def _in_file(path: str, text: str, *, whole: bool = True) -> Iterator[Known]:
    if has_secret_name(path):
        yield from files.values_in(text, whole=whole, env=is_env(path))


def _written_by(command: str) -> Iterator[Known]:
    for document in re.finditer(_DOCUMENT, command):
        line = command[command.rfind("\n", 0, document.start()) + 1 : document.end(2)]
        for path in re.findall(_WRITES, line):
            yield from _in_file(path, document[3].rstrip())
    for step in _split(re.sub(_DOCUMENT, r"\2", command), r"&&|[;\n]"):
        for path in re.findall(_WRITES, step):
            for word in re.findall(rf"{_QUOTED}|\S+", step):
                text = word.strip("\"'").replace("\\n", "\n")
                replaced = re.fullmatch(r"s([/|#,]).*?\1(.*)\1g?", text)
                yield from _in_file(path, replaced[2] if replaced else text, whole=False)


def in_result(action: Action, result: ToolResult) -> Iterator[Known]:
    if type(action) is Shell:
        yield from _in_output(action.command, result.text, failed=result.failed)
    elif isinstance(action, Read | Write | Edit) or (type(action) is Search and "." in action.path[-9:]):
        yield from _in_file(action.path, result.text, whole=type(action) is Read and not result.failed)
    if type(action) is Search or (
        type(action) is Shell and re.search(r"grep\b|\b(?:rg|git)\b", action.command)
    ):
        yield from _in_listing(result.text)


def _in_listing(text: str) -> Iterator[Known]:
    path = ""
    for line in text.splitlines():
        if below := re.fullmatch(_BELOW_NAME, line):
            rest = below[1] or below[2] or ""
        elif found := re.match(_FROM_FILE, line):
            path, rest = found[1], found[2]
        else:
            continue
        yield from _in_file(path, rest, whole=False)


def _in_output(command: str, output: str, *, failed: bool) -> Iterator[Known]:
    steps = _split(re.sub(_DOCUMENT, _as_argument, command), r"&&|\|\||[;\n]")
    steps = [step for step in steps if step.strip() and not re.match(r"\s*cd ", step)]
    found: list[Known] = []
    for at, step in enumerate(steps):
        first, *filters = _split(step, r"\|") if "|" in step else [step]
        shown = all(re.match(_SHOWS, one) for one in filters)
        alone = shown and len(steps) == 1 and not failed
        if re.search(_LISTS_VARIABLES, step):
            listed = (
                re.sub(r"(?m)^[^\S\n]*([A-Z][A-Z\d_]+): +", r"\1=", output) if "config" in step else output
            )
            found += files.values_in(listed, whole=False, env=True)
        elif shown and _prints_credential(first):
            found += _credential(output, alone=alone, first=at == 0, last=at == len(steps) - 1)
        for path in _secret_files(step):
            found += _shown(path, first, output, alone=alone, filtered=bool(filters))
    yield from (known for known in found if known.value not in command)


def _as_argument(document: re.Match[str]) -> str:
    return "'" + document[3].replace("'", '"') + "'" + document[2]


def _shown(path: str, program: str, output: str, *, alone: bool, filtered: bool) -> Iterator[Known]:
    """A program that merely uses a key prints none of it. One that is given variables may print them."""
    if not (is_env(path) or re.search(rf"\b{_SHOWS}|open\(|read_?(?:text|File)", program)):
        return
    words = re.sub(_PATTERN, r"\1", program).split()[1:]
    others = [word for word in words if path not in word and not re.match(r"-|\d|<$|show$", word)]
    whole = (
        alone
        and not others
        and bool(re.match(_SHOWS, program))
        and not re.search(r"\s-\w*[lLrRc]\b", program)
    )
    yield from files.values_in(output, whole=whole, env=is_env(path) and not (whole and filtered))
    if path.endswith(".key"):  # Rails ends its key with no line break, so other output may follow on the line
        yield from map(Known, re.findall(r"(?m)^(?![\da-f]{40}\b)(?:[\da-f]{32}){1,4}", output))


def _credential(output: str, *, alone: bool, first: bool, last: bool) -> Iterator[Known]:
    """Among other output, it is known by its place, or else as a word alone on its line."""
    lines = output.strip().splitlines()
    own = lines if alone else lines[:1] if first else lines[-1:] if last else []
    yield from files.values_in("\n".join(own))
    for line in own or (line for line in lines if " " not in line.strip()):
        for word in re.findall(r"""[^\s"'=,]{8,}=*""", line):
            if is_random(word) or re.fullmatch(r"[^/.]*[A-Za-z][\d!@#%^&*][^/.]*", word):
                yield Known(word)


def in_note(note: str, neighbour: str) -> Iterator[Known]:
    """Of a file that was attached, or of a command that the person ran, whose output may be the next note."""
    for heading, text in ((note, note), (neighbour, note), (note, neighbour)):
        opening = re.sub(r"</?[\w-]+>|:", " ", heading[:_OPENING].lstrip().partition("\n")[0])
        yield from _in_output(f"cat {opening}", text, failed=True)


def _split(command: str, at: str) -> list[str]:
    """Outside quotation marks."""
    return re.sub(rf"({_QUOTED})|{at}", lambda found: found[1] or "\0", command).split("\0")


def _secret_files(command: str) -> list[str]:
    """Not a pattern to search for, nor an attribute in code, such as `process.env` or `item.key`."""
    command = re.sub(_PATTERN, r"\1", command)
    found = [
        word for word in re.findall(_PATH, command) if ("." in word or "/" in word) and has_secret_name(word)
    ]
    if not found:
        return found
    literal = {*shell.bare(command).replace(";", " ").split(), *re.findall(rf"[\"']({_PATH})[\"']", command)}
    return [path for path in found if "/" in path or path.startswith(".") or path in literal]


def _prints_credential(step: str) -> bool:
    """Not into a file, nor into another program's arguments."""
    echoes = re.match(_ECHOES, step)
    step = step if echoes else re.sub(r"\$\([^()]*\)", "", step)
    names = re.findall(_PRINTED, step) + (re.findall(_VARIABLE, step) if echoes else [])
    return not re.search(r"(?<![2=-])>", shell.bare(step)) and (
        any(map(named.kind_of, names)) or re.search(_FETCHES, step) is not None
    )
