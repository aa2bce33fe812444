"""Placing a session through the pipeline, and judging the request that a real agent then makes."""

import os
from pathlib import Path

from msgspec.structs import replace

from converters import marks, pipeline
from converters.agents import built_in
from converters.agents.kit.unattended import Opening
from converters.agents.launching import launch_of
from converters.handshake.wording import Occasion
from converters.passes.repair import repair

from .lab.scenarios import PROMPT, RUNNING
from .samples import store_of

ALIEN = replace(built_in("claude"), id="alien", name="Alien")
AWKWARD_TITLE = "From Alien: Fix the build"
AWKWARD_WORDS = [
    *["Codeword marmalade", "Looking around.", "listing-42", "no such file", "the logo", "say hi instead"],
    *[
        "greet.py:1",
        "patched",
        "ticket-7 is open",
        "The subagent found nothing.",
        "Now build it.",
        marks.STUB,
    ],
]


def lab_store(lab, agent):
    """The agent's store in the lab, with a command that runs the agent sealed off."""
    command = lab.sealed(agent)
    return replace(store_of(agent, lab.env), command=command)


def resuming(ref, prompt):
    """The launch with which a handoff opens a placed session."""
    store = ref.store
    return launch_of(built_in(store.agent), Opening(store=store, cwd=store.root, ref=ref, prompt=prompt))


def starting(store, prompt, brief):
    return launch_of(built_in(store.agent), Opening(store=store, cwd=store.root, prompt=prompt, brief=brief))


def request(store, source=ALIEN, stop="killed", **options):
    target = built_in(store.agent)
    options.setdefault("budget", pipeline.default_budget(target))
    occasion = Occasion(source.name, stop, "segue show alien:source-id")
    return pipeline.Request(source=source, target=target, store=store, occasion=occasion, **options)


def rendered(session, store):
    """A session as `place` gets it."""
    rendering = next(pipeline.renderings(session, request(store)))
    return replace(rendering.session, id=built_in(store.agent).new_id())


def deliver(session, store, **options):
    """Place a session, and insist that no tier failed. Returns the pipeline's Delivery."""
    brief = Path(os.environ["HOME"], "briefs", os.urandom(4).hex(), "brief.md")
    wanted = request(store, **options)
    delivery = pipeline.deliver(pipeline.renderings(repair(session), wanted), wanted, brief)
    assert not delivery.warnings, delivery.warnings
    return delivery


def assert_sound(heard):
    """No provider rule broken, every call answered and one of the agent's own, and one handshake."""
    assert not heard.violations
    assert sorted(item.id for item in heard.of("call")) == sorted(item.id for item in heard.of("result"))
    # In code mode Codex lists its tools inside one script tool, and still takes them directly.
    offered = {*heard.tools, *(["exec_command", "apply_patch"] if heard.agent == "codex" else [])}
    assert {item.name for item in heard.of("call")} <= offered
    assert heard.text.count(marks.HANDSHAKE) == 1


def assert_heard_awkward(heard):
    assert_sound(heard)
    assert [words for words in AWKWARD_WORDS if words not in heard.text] == []
    assert len(heard.of("call")) >= 8
    assert len(heard.of("image")) == 2
    assert "Private thought." not in str(heard.body)


def assert_heard_wrap_up(heard):
    assert_sound(heard)
    wanted = (PROMPT, "listing-42", "Left: modules 3 to 40.", "hit its usage limit", marks.FIRST_PROMPT)
    assert [words for words in wanted if words not in heard.text] == []
    assert [words for words in ("grace", "unknown kind") if words in heard.text] == []


def assert_heard_scenario(heard, *, open_call):
    """The lab's scenario: a prompt, five calls that returned, and perhaps one that did not."""
    assert_sound(heard)
    assert any(PROMPT in item.text and marks.HANDSHAKE not in item.text for item in heard.of("text", "user"))
    calls = [str(item.args) for item in heard.of("call")]
    wanted = ["echo listing-", "ls no-such-file", "def greet", "greet.py", "héllo", *[RUNNING] * open_call]
    assert len(calls) == len(wanted), calls
    assert all(any(words in call.replace("\\u00e9", "é") for call in calls) for words in wanted), calls
    results = [item.text for item in heard.of("result")]
    for words in ("listing-42", "No such file", "def greet"):
        assert any(words in result for result in results), (words, results)
    assert sum(marks.STUB in result for result in results) == open_call
