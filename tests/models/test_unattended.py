"""With nobody there, a placement that overflows goes on smaller in the same agent."""

import pytest

from tests.autopilot.panes import Panes
from tests.run.accounts import Accounts
from tests.transcripts import Transcript
from watcher.home.records import Records

CASES = [
    ("stop overflow; work done", True, ["claude@b", "claude@b"]),
    ("work overflow; work done", True, ["claude@b", "claude@b"]),
    ("stop overflow", False, ["claude@b", "claude@c"]),  # it is too short for its length to be the cause
]


def assert_went(targets, long):
    first, second = handoffs = Records().handoffs()
    assert [handoff.target.label for handoff in handoffs] == targets
    assert (len(second.losses) > len(first.losses)) == long


@pytest.mark.parametrize(("script", "long", "targets"), CASES)
def test_under_run(lab, script, long, targets):
    Accounts(lab).script(a=f"work {'long' * long} limit", b=script, c="work done")
    lab.segue("run", "claude", "--headless", "--prompt=Go.", "--then=claude@b,claude@c", check=True)
    assert_went(targets, long)


@pytest.mark.parametrize(("script", "long", "targets"), CASES)
def test_under_the_standing_order(lab, script, long, targets):
    accounts, panes = Accounts(lab), Panes(lab)
    accounts.settle('to = ["claude@b", "claude@c"]\ngrace_seconds = 0')
    accounts.script(b=script, c="work done")
    panes.watch()
    Transcript(lab.project).prompt().reply("The totals were checked again. " * (2000 if long else 1)).limit()
    panes.wait_for_entries("finished")
    assert_went(targets, long)
