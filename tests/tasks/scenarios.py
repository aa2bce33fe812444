"""How a stopped task goes on with nobody there. Each row must hold under `segue watch` and `segue run` alike.

There are three accounts of a stand-in: `a`, where the task begins, `b` and `c`.
"""

import json
import os
import time

from msgspec import Struct

from converters.agents import built_in
from converters.support.times import stamp
from tests.lab.drivers.common import write_json
from tests.run.accounts import FOLDERS, LABELS
from tests.samples import store_of
from tests.transcripts import Transcript
from watcher.hooks import connections

HOUR = 3600
# `segue run` always waits for a reset.
USUAL = {"to": ["claude@b", "claude@c"], "at_reset": True, "grace_seconds": 0}


class Scenario(Struct, frozen=True, kw_only=True):
    name: str
    auto: dict = {}  # where the settings' `[auto]` differs from USUAL
    states: dict[str, str] = {}  # of accounts beforehand, in the words of `arrange`
    # What each account's stand-in does, in the words of tests/run/stand_in.py; by default `work done`.
    # `await:KIND` lasts until the journal has an entry of that kind.
    scripts: dict[str, str]
    # In order, each with the account that it is about; an interruption goes by its reason.
    # One that ends in `?` may be missed on a slow machine, or be told by only one of the two.
    events: str
    failed: str = ""  # the accounts that must be told as `failed`. Any other that is passed over may be
    launches: str  # the account of each, in order
    holder: str  # the account that has the task in the end
    level: str = "own"  # of every launch but the first
    prompts: tuple[str, ...] = ()  # of every launch but the first; by default each is a handoff's
    options: str = ""  # the first agent is started with these
    denied: str = ""  # a rule that every later launch must be given
    left_open: bool = False  # the first agent is never ended
    waits: int | None = None  # seconds from the limit that is waited for to the end of the wait


TO_B = {"events": "usage-limit a, handoff b, finished b", "launches": "a b", "holder": "b"}
TO_C = {"events": "usage-limit a, handoff c, finished c", "launches": "a c", "holder": "c"}
NO_WAITING = {"to": ["claude@b"], "at_reset": False, "wait_minutes": 0}

SCENARIOS = [
    Scenario(name="a limit goes to the first choice", scripts={"a": "work limit"}, **TO_B),
    Scenario(name="a wrap-up is a limit", scripts={"a": "work wrap-up"}, **TO_B),
    Scenario(
        name="one model's limit stops its session and not its account",
        states={"b": "model-limited"},
        scripts={"a": "work model-limit"},
        **TO_B,
    ),
    # Levels
    Scenario(
        name="the next agent has the level that was named",
        auto={"allow": "edit"},
        scripts={"a": "work limit"},
        level="edit",
        **TO_B,
    ),
    Scenario(
        name="plan mode goes on at read",
        auto={"allow": "edit"},
        scripts={"a": "plan limit"},
        level="read",
        **TO_B,
    ),
    Scenario(
        name="the next agent has no more than the stopped one",
        options="--permission-mode acceptEdits --disallowedTools 'Bash(make clean)'",
        scripts={"a": "work limit"},
        level="edit",
        denied="Bash(make clean)",
        **TO_B,
    ),
    Scenario(
        name="a guard that cannot be enforced passes its target over",
        states={"a": "guarded", "c": "guarded"},
        scripts={"a": "work limit"},
        failed="b",
        **TO_C,
    ),
    Scenario(
        name="an agent has its own options back after its reset",
        options="--disallowedTools 'Bash(make clean)'",
        scripts={"a": "work unarmed-limit:2; work done"},
        events="usage-limit a, deferred a?, resumed a, finished a",
        launches="a a",
        prompts=("reset",),
        holder="a",
        denied="Bash(make clean)",
    ),
    # Choosing the target
    Scenario(
        name="an ignored target is passed over",
        states={"b": "ignored"},
        scripts={"a": "work limit"},
        **TO_C,
    ),
    Scenario(
        name="a nearly spent target gives way",
        states={"b": "nearly-spent"},
        scripts={"a": "work limit"},
        **TO_C,
    ),
    Scenario(
        name="an untrusted target is passed over",
        states={"b": "untrusted"},
        scripts={"a": "work limit"},
        failed="b",
        **TO_C,
    ),
    Scenario(
        name="a target that is not installed is passed over",
        auto={"to": ["codex", "claude@b"]},
        scripts={"a": "work limit"},
        **TO_B,
    ),
    Scenario(
        name="a target that never starts gives way",
        scripts={"a": "work limit", "b": "exit:9"},
        events="usage-limit a, handoff b, handoff c, finished c",
        failed="b",
        launches="a b c",
        holder="c",
    ),
    Scenario(
        name="a target that fails at once gives way",
        scripts={"a": "work limit", "b": "stop auth"},
        events="usage-limit a, handoff b, auth b, handoff c, finished c",
        launches="a b c",
        holder="c",
    ),
    Scenario(
        name="an overflow starts afresh in the same agent",
        auto={"to": [], "reasons": ["context-overflow"]},
        scripts={"a": "work long overflow; work done"},
        events="context-overflow a, handoff a, finished a",
        launches="a a",
        holder="a",
    ),
    # Waiting
    Scenario(
        name="a near reset is waited for in the same session",
        scripts={"a": "work unarmed-limit:2; work done"},
        events="usage-limit a, deferred a?, resumed a, finished a",
        launches="a a",
        prompts=("reset",),
        holder="a",
    ),
    Scenario(
        name="an agent that wakes by itself is left to",
        scripts={"a": "work limit:1 await:interrupted rest:4 wake done"},
        events="usage-limit a, deferred a?, finished a",
        launches="a",
        holder="a",
        left_open=True,
    ),
    Scenario(
        name="when all are limited the earliest reset is waited for",
        scripts={"a": "work limit:7200", "b": "work limit:3600", "c": "work limit:5400"},
        events="usage-limit a, handoff b, usage-limit b, handoff c, usage-limit c, deferred b",
        launches="a b c",
        holder="c",
        waits=HOUR,
    ),
    Scenario(
        name="the first account to reset gets the task",
        states={"b": "limited:3600", "c": "limited:4"},
        scripts={"a": "work limit"},
        events="usage-limit a, deferred c?, handoff c, finished c",
        launches="a c",
        holder="c",
    ),
    Scenario(
        name="a limit with no stated reset is tried again in an hour",
        auto={"to": []},
        scripts={"a": "work undated-limit"},
        events="usage-limit a, deferred a",
        launches="a",
        holder="a",
        waits=HOUR,
    ),
    # The way back
    Scenario(
        name="an agent that would have woken is brought back",
        auto=NO_WAITING,
        scripts={"a": "work limit:10; work done", "b": "work limit"},
        events="usage-limit a, handoff b, usage-limit b, deferred a?, handoff a, finished a",
        launches="a b a",
        holder="a",
    ),
    Scenario(
        name="and so it is after any ending and any number of handoffs",
        auto=NO_WAITING | {"max_handoffs": 1},
        scripts={"a": "work limit:10; work done", "b": "work auth"},
        events="usage-limit a, handoff b, auth b, deferred a?, handoff a, finished a",
        launches="a b a",
        holder="a",
    ),
    Scenario(
        name="and in its own session if no target starts",
        auto=NO_WAITING,
        scripts={"a": "work limit:10; work done", "b": "exit:9"},
        events="usage-limit a, handoff b, deferred a?, resumed a, finished a",
        failed="b",
        launches="a b a",
        holder="a",
        prompts=("first", "reset"),
    ),
    Scenario(
        name="an overload at the reset is tried again",
        auto={"to": []},
        scripts={"a": "work unarmed-limit:2; stop overload; work done"},
        events="usage-limit a, deferred a?, resumed a, overloaded a, deferred a, resumed a, finished a",
        launches="a a a",
        holder="a",
        prompts=("reset", "retry"),
    ),
    # Stopping
    Scenario(
        name="max_handoffs ends it",
        auto={"max_handoffs": 1, "reasons": ["auth"]},
        scripts={"a": "work auth", "b": "work auth"},
        events="auth a, handoff b, auth b, gave-up b",
        launches="a b",
        holder="b",
    ),
    Scenario(
        name="the count of handoffs starts again when the person types",
        auto={"max_handoffs": 1},
        scripts={"a": "work limit", "b": "work type limit"},
        events="usage-limit a, handoff b, usage-limit b, handoff c, finished c",
        launches="a b c",
        holder="c",
    ),
    Scenario(
        name="agents that get nowhere are not tried again",
        auto={"reasons": ["auth"]},
        scripts={"a": "work auth; stop auth", "b": "stop auth", "c": "stop auth"},
        events="auth a, handoff b, auth b, handoff c, auth c, handoff a, auth a, gave-up a",
        launches="a b c a",
        holder="a",
    ),
    # In these two, the limit that follows shows that Segue was looking, and that the agent lived to meet it.
    Scenario(name="a cancel is left alone", scripts={"a": "work cancel rest:2 type limit"}, **TO_B),
    Scenario(
        name="a reason that was not named is left alone",
        scripts={"a": "work auth rest:2 type limit"},
        events="auth a?, usage-limit a, handoff b, finished b",
        launches="a b",
        holder="b",
    ),
]


def arrange(scenario, accounts):
    """Set the lab up as it is before the task begins. Returns when each limited account resets."""
    ignored, resets = [], {}
    for name, state in scenario.states.items():
        root = accounts.lab.home / FOLDERS[name]
        # From before the standing order, which therefore leaves it alone.
        earlier = Transcript(accounts.lab.home, root=root, clock=lambda: time.time() - 60)
        match state.split(":"):
            case ["ignored"]:
                ignored.append(LABELS[name])
            case ["untrusted"]:
                (root / ".claude.json").unlink()
            case ["guarded"]:
                hooks = {"PreToolUse": [{"hooks": [{"type": "command", "command": "guard.sh"}]}]}
                write_json(root / "settings.json", {"hooks": hooks})
            case ["nearly-spent"]:
                report_usage(root, 95)
            case ["limited", seconds]:
                resets[name] = earlier.prompt().limit(60 + int(seconds), armed=False).probe().resets_at
            case ["model-limited"]:
                earlier.prompt().limit(HOUR, armed=False, apiErrorParams={"limit_kind": "model"})
            case _:
                raise ValueError(f"No such state: {state}")
    auto = "".join(f"{key} = {json.dumps(value)}\n" for key, value in (USUAL | scenario.auto).items())
    accounts.settle(f"{auto}[ignore]\nagents = {json.dumps(ignored)}")
    accounts.script(**dict.fromkeys(FOLDERS, "work done") | scenario.scripts)
    return resets


def report_usage(root, percent):
    """Connect the account whose store is at `root`, and write what its hook would."""
    agent, store = built_in("claude"), store_of("claude", os.environ | {"CLAUDE_CONFIG_DIR": str(root)})
    connections.connect(agent, store)
    window = {"name": "five_hour", "used_percent": percent, "resets_at": stamp(time.time() + HOUR)}
    report = connections.folder_of(store, agent.hooks(store)) / "usage/1"
    report.write_text(f"1\n{root}\n{json.dumps([window])}\n")
