import sys

import pytest

from converters.agents.copilot import AGENT
from tests import samples

from .stored import START, call, event, reply, result, session, user

TURN, END = event("assistant.turn_start"), event("assistant.turn_end")
SHUTDOWN = event("session.shutdown", shutdownType="routine")
ASKED = event("permission.requested", requestId="r1")
LIMIT = "You've hit your session rate limit. Please wait for your limit to reset in 3 hours 12 minutes."


def error(kind, message="Failed", **data):
    return event("session.error", errorType=kind, message=message, **data)


@pytest.mark.parametrize(
    ("tail", "ending", "reason"),
    [
        ([TURN, END], "open", None),
        ([call("bash"), result("ok"), END], "open", None),
        ([call("bash"), ASKED], "waiting", None),
        ([call("bash"), ASKED, event("permission.completed", requestId="r1")], "open", None),
        ([call("ask_user")], "waiting", None),
        ([call("task"), event("assistant.message", "child", content="done")], "open", None),
        ([call("task"), event("permission.requested", "child", requestId="r1")], "waiting", None),
        ([call("task_complete"), result("ok"), END], "finished", None),
        ([reply(LIMIT), END], "finished", None),
        ([reply("done"), event("tool.execution_complete", isUserRequested=True)], "finished", None),
        ([reply("done"), error("extension")], "finished", None),
        ([call("bash"), error("extension")], "open", None),
        ([TURN, END, error("novel", statusCode=503)], "stopped", "overloaded"),
        ([TURN, END, error("query", statusCode=402)], "stopped", "usage-limit"),
        ([TURN, END, error("quota"), SHUTDOWN], "stopped", "usage-limit"),
        ([TURN, END, error("context_limit")], "stopped", "context-overflow"),
        ([TURN, END, error("authorization")], "stopped", "auth"),
        ([TURN, END, error("rate_limit"), TURN], "open", None),
        ([END, event("abort", reason="remote_command")], "stopped", "cancelled"),
        ([END, event("abort", reason="autopilot_credit_limit")], "stopped", "usage-limit"),
    ],
)
def test_the_ending_rests_on_the_last_telling_event(tail, ending, reason):
    glance = AGENT.probe(session(user("go"), *tail))
    assert (glance.ending, glance.reason) == (ending, reason)


def test_a_limit_counts_its_reset_from_the_error_whatever_follows():
    failure = error("rate_limit", LIMIT, eligibleForAutoSwitch=True)
    glance = AGENT.probe(
        session(user("go"), failure, SHUTDOWN, event("session.resume"), event("session.info"))
    )
    assert (glance.updated_at, glance.resets_at) == (START + 2, START + 2 + 192 * 60)
    assert (glance.wakes, glance.settle > 0, glance.orderly_exit) == (True, True, True)


def test_a_later_visit_does_not_make_a_kill_orderly():
    glance = AGENT.probe(session(user("go"), TURN, event("session.resume"), SHUTDOWN))
    assert (glance.ending, glance.orderly_exit) == ("open", False)


def test_a_header_alone_is_empty():
    assert AGENT.probe(session(SHUTDOWN)).ending == "empty"


# Asks who owns the session as locks are added, the last of them its own.
LOCKING = """
import fcntl, os, time
from msgspec.structs import replace
from converters.agents.copilot import AGENT
(ref,) = AGENT.sessions(AGENT.stores(os.environ)[0], "")
old = replace(AGENT.probe(ref), updated_at=time.time() - 600)
new = replace(old, updated_at=time.time())
def ask(glance):
    found = AGENT.owner(ref, glance)
    print(found and found.sole)
ask(new)
ref.path.with_name("inuse.1.lock").write_text("1")
ask(new)
ref.path.with_name(f"inuse.{os.getpid()}.lock").write_text(str(os.getpid()))
fcntl.flock(hold := open(ref.path.with_name(f"inuse.{os.getpid()}.hold"), "w"), fcntl.LOCK_EX)
ask(new)
ask(old)
"""


def test_stale_locks_a_reused_pid_and_a_later_resume_do_not_own_an_open_turn(lab):
    samples.only("copilot", "killed-mid-tool")
    assert lab.run([sys.executable, "-c", LOCKING], check=True).stdout.split() == [
        "None",
        "None",
        "True",
        "None",
    ]
