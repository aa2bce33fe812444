"""What a placement holds, and its removal."""

import json

import pytest
from msgspec.structs import replace

from converters import pipeline
from converters.agents.codex import AGENT, settings
from converters.errors import SegueError
from tests import building, handoffs, samples

from .rollouts import exchanges, prompts, sample, user, write

OLD_PROFILES = 'model_provider = "a"\nprofile = "work"\n[profiles.work]\nmodel_provider = "b"\n'


def place(session=None, *options, **request):
    store = replace(samples.store_of("codex"), command=("no-such-codex", *options))
    return handoffs.deliver(session or building.awkward("/project"), store, **request).ref


def payloads(ref):
    return [json.loads(line)["payload"] for line in ref.path.read_bytes().splitlines()]


@pytest.mark.parametrize(
    ("config", "options", "provider"),
    [
        ("", [], "openai"),
        ('\ufeffmodel_provider = "a"\r\n', [], "a"),
        ('[profiles.idle]\nmodel_provider = "b"\n', [], "openai"),
        (OLD_PROFILES, [], "b"),
        ('model_provider = "a"\n', ["-p", "home"], "c"),
        ('model_provider = "a"\n', ["--profile=home", "-c", 'model_provider="d"'], "d"),
        ('model_provider = "a"\n[tools]\nnewer = {\n  toml = true,\n}\n', [], "a"),
    ],
)
def test_the_provider_is_the_one_that_a_launch_would_use(config, options, provider, home):
    (home / ".codex").mkdir()
    (home / ".codex/config.toml").write_text(config, encoding="utf-8")
    (home / ".codex/home.config.toml").write_text('model_provider = "c"')
    assert payloads(place(None, *options))[0]["model_provider"] == provider


def test_broken_settings_are_one_clear_error(home):
    (home / ".codex").mkdir()
    (home / ".codex/config.toml").write_text("model_provider = ")
    with pytest.raises(SegueError, match="not valid TOML"):
        place()
    assert not (home / ".codex/sessions").exists()


def test_the_app_server_is_given_no_profile():
    assert settings.without_profile(["codex", "-p", "a", "-c", "x=1", "--profile=b"]) == [
        "codex",
        "-c",
        "x=1",
    ]


def test_a_release_that_does_not_paginate_gets_the_older_events():
    write(user("Hi"), paginated=False)
    ref = place()
    kinds = {payload.get("type") for payload in payloads(ref)}
    assert kinds >= {"user_message", "agent_message"}
    assert "item_completed" not in kinds
    assert AGENT.probe(ref).ending == "ready"


def test_a_prompt_that_opens_like_injected_context_is_still_a_prompt():
    typed = "<environment_context> is what I want explained"
    assert prompts(pipeline.read(place(building.session(building.user(typed))), AGENT)) == [typed]


@pytest.mark.parametrize("name", ["finished", "subagent"])
def test_a_copy_within_codex_has_direct_calls_and_none_of_the_sources_settings(name):
    session = sample(name)
    ref = place(session, source=AGENT)
    assert exchanges(pipeline.read(ref, AGENT)) == exchanges(session)
    text = ref.path.read_text(encoding="utf-8")
    assert [word for word in ("turn_context", "gpt-", "gAAAAA", '"exec"', '"lab"') if word in text] == []
    assert ('"namespace":"collaboration"' in text) == (name == "subagent")


def test_a_placement_is_kept_while_a_fork_needs_its_history():
    ref = place()
    write(history_base={"thread_id": ref.id, "end_ordinal_exclusive": 9})
    with pytest.raises(SegueError, match="forked from this one"):
        AGENT.remove(ref)
    assert ref.path.exists()


def test_registering_without_a_working_program_is_a_clear_error():
    ref = place()
    with pytest.raises(SegueError, match="not on the PATH"):
        AGENT.register(ref, "Title")
    with pytest.raises(SegueError, match="Codex failed: its app server"):
        AGENT.register(replace(ref, store=replace(ref.store, command=("false",))), "Title")


@pytest.mark.parametrize(("version", "mode"), [("0.106.0", "legacy"), (AGENT.tested_version, "paginated")])
def test_with_no_session_of_its_own_the_release_decides_the_rollouts_kind(version, mode, home):
    (program := home / "codex").write_text(f"#!/bin/sh\necho codex-cli {version}\n")
    program.chmod(0o755)
    place()  # Segue's own placement says nothing of the release
    store = replace(samples.store_of("codex"), command=(str(program),))
    assert payloads(handoffs.deliver(building.awkward("/project"), store).ref)[0]["history_mode"] == mode
