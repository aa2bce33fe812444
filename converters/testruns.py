"""The last time that a session ran tests, and how that ended, whatever the agent then said."""

import re
from typing import Literal

from msgspec import Struct

from converters import walk
from converters.edits.ledger import changes_of
from converters.ir import Session, Shell, ToolResult
from converters.support import shell
from converters.text import printable

Outcome = Literal["passed", "failed", "unknown"]

_TAIL = 2000  # characters of output, in which a runner sums up
_FAILED = (
    r"(?m)\b[1-9]\d* (?:failed|failing|failures?|fail)\b(?! (?!in |tests?\b)[a-z])"
    r"|\b[1-9]\d* errors? in [\d.]+s|^(?:--- )?FAIL(?:ED|URES!)?\b"
    r"|\b(?:Fail(?:ed|ures):|# fail) +[1-9]|test result: FAILED|BUILD FAIL"
)
_PASSED = (
    r"(?m)\b[1-9]\d* (?:passed|passing)\b|\b0 (?:failures|fail)\b|^(?:OK\b|ok  |PASS$|# fail 0)|BUILD SUCCESS"
)
_UNFINISHED = r"Still running|Command running in background|Command did not complete"


class LastRun(Struct, frozen=True):
    command: str
    outcome: Outcome
    edited_since: bool  # so the outcome may no longer hold


def last_test_run(session: Session) -> LastRun | None:
    edited = False
    for call, result in reversed(list(walk.exchanges(session.earlier + session.messages))):
        action = call.action
        refused = result is not None and result.status == "refused"
        if (
            isinstance(action, Shell)
            and not refused
            and (rest := shell.after_tests(action.command)) is not None
        ):
            awaited = not (action.background or shell.detaches(action.command))
            return LastRun(
                action.command, _outcome(result, rest) if result and awaited else "unknown", edited
            )
        edited = edited or bool(result and not result.failed and list(changes_of(call, session.cwd)))
    return None


def _outcome(result: ToolResult, rest: str) -> Outcome:
    """The exit status is the tests' own only if nothing follows them: `pytest | tail` always succeeds."""
    if result.status == "unknown" or re.match(_UNFINISHED, result.text):
        return "unknown"
    tail = printable(result.text[-_TAIL:])
    if re.search(_FAILED, tail):
        return "failed"
    following = set(re.findall(r"&&|[;|\n]", rest))
    if result.failed and not following:
        return "failed"
    succeeded = not result.failed and following <= {"&&"}
    return "passed" if succeeded or re.search(_PASSED, tail) else "unknown"
