"""What a shell command does, as far as its text shows."""

import re

_LONGEST = 4000  # characters of a command that are looked at
_QUOTED = (
    r"""(?s)<<-?\s*["']?(\w+)["']?[^\n]*\n.*?(?:\n[^\S\n]*\1\b|\Z)"""  # a here-document
    r"""|'[^']*'|"(?:[^"\\]|\\.)*"|\\.|\(\(.*?\)\)|\s#[^\n]*"""
)
_DETACHED = (
    r"(?:^|[^&|<>])&(?![&>])\s*(?:$|[\n;)]|\s\w)"
    r"|\b(?:docker|podman)(?:[ -]compose)?\b[^\n;|&]*\b(?:run|up)\b(?: --?[\w=-]+)* (?:-d|--detach)\b"
    r"|\btmux new(?:-session)? -d|\bscreen -dm|\bpm2 start\b"
)
_AWAITED = r"\b(?:wait|kill)\b"
# Programs that only run the command after them, and those that run a project's tasks by name.
_WRAPPERS = (
    r"\w+=\S*|(?:time|timeout|env|nice|xvfb-run|npx|bunx|uvx|(?:ba)?sh|python[\d.]*|py|php|coverage|bundle"
    r"|uv|poetry|pdm|hatch|pipenv|pnpm|yarn|run|exec|--with \S+|(?!--with\b)-\S+|\d+[sm]?)"
)
_TASKS = (
    "npm|pnpm|yarn|bun|deno|make|just|task|cargo|go|dotnet|mvnw?|gradlew?|sbt|mix|swift|zig|bazel|rake|rails"
)
_BEFORE_A_TASK = (
    r"run|run-script|task|exec|clean|compile|\w+=\S*|\+\w+|(?!-C\b)--?\w\S*"
    r"|(?:-[Cfpw]|-pl|--filter|--prefix|--dir|--cwd|workspace) [^\s;&|]+"
)
_RUNNERS = (
    r"py\.?test|unittest|tox|nox|jest|vitest|mocha|rspec|phpunit|pest|ctest|bats|(?:run[_-]?)?tests?\.(?:sh|py)"
    r"|node --test|cargo nextest|make check|(?:playwright|flutter|dart|composer|artisan|manage\.py) test"
    rf"|(?:{_TASKS})(?: (?:{_BEFORE_A_TASK})){{0,4}}? (?:\S*:)?test(?:s|[:_-]\S*)?"
)
_TESTS = rf"(?:^|[;&|(\n])[^\S\n]*(?:(?:[^\s;&|]*/)?(?:{_WRAPPERS}) +){{0,8}}(?:[^\s;&|]*/)?(?:{_RUNNERS})(?![^\s;&|)])"
_TEST_SIGNS = ("test", "tox", "nox", "jest", "mocha", "rspec", "phpunit", "pest", "bats", "check")
_NOT_A_RUN = r"[^;&|\n]* --(?:version|help|collect-only|co|list\w*|no-run)\b"


def bare(command: str) -> str:
    return re.sub(_QUOTED, "_", command[:_LONGEST])


def detaches(command: str) -> bool:
    if not any(
        sign in command.replace("&&", "").replace(">&", "") for sign in ("&", " -d", "--detach", "pm2")
    ):
        return False
    words = bare(command)
    found = re.search(_DETACHED, words)
    return found is not None and not re.search(_AWAITED, words[found.start() :])


def after_tests(command: str) -> str | None:
    """What follows the last test runner in it, without anything quoted. None if it runs no tests."""
    if not any(sign in command for sign in _TEST_SIGNS):
        return None
    words = bare(command).strip()
    rests = [words[found.end() :] for found in re.finditer(_TESTS, words)]
    return next((rest for rest in reversed(rests) if not re.match(_NOT_A_RUN, rest)), None)
