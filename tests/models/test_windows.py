"""Each agent's window, from its own settings, and what is placed after an overflow."""

import json
import os
from pathlib import Path

import pytest
from msgspec.structs import replace

from converters import marks, pipeline
from converters.agents import built_in
from converters.agents.kit.models import window_in_error
from converters.edits.ledger import changes_of
from tests.cli.test_resuming import continued
from tests.lab.drivers.common import write
from tests.samples import store_of
from watcher.handoff.steps import as_json

from .sources import with_edit_and_image

SIZE = 32_768
LISTED = {"providers": {"box": {"models": [{"id": "big"}, {"id": "a/b:7b", "contextWindow": SIZE}]}}}
OVERRIDDEN = {"providers": {"box": {"modelOverrides": {"a/b:7b": {"contextWindow": SIZE}}}}}
PI = {".pi/agent/settings.json": {"defaultProvider": "box", "defaultModel": "a/b:7b"}}
OPENCODE = {"model": "box/a/b", "provider": {"box": {"models": {"a/b": {"limit": {"context": SIZE}}}}}}
QWEN = {"generationConfig": {"contextWindowSize": SIZE}}
STATED = [
    ("claude", {".claude/settings.json": {"env": {"CLAUDE_CODE_MAX_CONTEXT_TOKENS": str(SIZE)}}}),
    ("claude", {"CLAUDE_CODE_MAX_CONTEXT_TOKENS": SIZE}),
    (
        "cline",
        {
            ".cline/data/settings/providers.json": {
                "lastUsedProvider": "box",
                "providers": {"box": {"settings": {"contextWindow": SIZE}}},
            }
        },
    ),
    ("codex", {".codex/config.toml": f"model_context_window = {SIZE}"}),
    (
        "codex",
        {
            ".codex/config.toml": 'model = "b"\nmodel_catalog_json = "all.json"',
            ".codex/all.json": {"models": [{"slug": "b", "context_window": SIZE}]},
        },
    ),
    ("copilot", {"COPILOT_PROVIDER_MAX_PROMPT_TOKENS": SIZE}),
    ("hermes", {".hermes/config.yaml": f"model:\n  context_length: {SIZE}"}),
    (
        "hermes",
        {
            ".hermes/config.yaml": {
                "model": "b",
                "custom_providers": [{"models": {"b": {"context_length": SIZE}}}],
            }
        },
    ),
    (
        "hermes",
        {
            ".hermes/config.yaml": {"model": {"default": "b", "base_url": "http://box/v1/"}},
            ".hermes/context_length_cache.yaml": {"context_lengths": {"b@http://box/v1": SIZE}},
        },
    ),
    ("kilo", {".config/kilo/kilo.json": OPENCODE}),
    ("opencode", {".config/opencode/opencode.json": OPENCODE}),
    (
        "omp",
        {".omp/agent/config.yml": "modelRoles:\n  default: box/a/b:7b:high", ".omp/agent/models.yml": LISTED},
    ),
    ("pi", PI | {".pi/agent/models.json": LISTED}),
    ("pi", PI | {".pi/agent/models.json": OVERRIDDEN}),
    ("pi", PI | {".pi/agent/models-store.json": LISTED["providers"]}),
    ("qwen", {".qwen/settings.json": {"model": QWEN}}),
    (
        "qwen",
        {".qwen/settings.json": {"model": {"name": "b"}, "modelProviders": {"openai": [{"id": "b"} | QWEN]}}},
    ),
]


def configure(settings):
    for name, content in settings.items():
        if name.isupper():
            os.environ[name] = str(content)
        else:
            write(Path.home() / name, content if isinstance(content, str) else json.dumps(content))


@pytest.mark.parametrize(("agent", "settings"), STATED)
def test_the_budget_is_half_of_what_the_stated_window_leaves(desk, agent, settings):
    source, target = desk.session().limit(), built_in(agent)
    assert desk.plan(source, to=agent, dry_run=True).draft.request.budget == pipeline.default_budget(target)
    configure(settings)
    assert desk.plan(source, to=agent, dry_run=True).draft.request.budget == (SIZE - target.own_prompt) // 2


@pytest.mark.parametrize(
    ("stated", "budget"),
    [("2000000", 120_000), ("4096", 500), ("0", 100_000), ("-1", 100_000), ("lots", 100_000)],
)
def test_an_odd_window_gives_a_budget_within_bounds(desk, stated, budget):
    configure({"CLAUDE_CODE_MAX_CONTEXT_TOKENS": stated})
    assert desk.plan(desk.session().limit(), to="claude").draft.request.budget == budget


def test_a_projects_own_codex_settings_count_once_it_is_trusted(desk):
    write(desk.folder / ".codex/config.toml", f"model_context_window = {SIZE}")
    assert built_in("codex").model(store_of("codex"), desk.folder).window == 0
    desk.trust_in_codex()
    assert built_in("codex").model(store_of("codex"), desk.folder).window == SIZE


def test_the_model_that_a_stores_command_names_comes_first(desk):
    configure(PI | {".pi/agent/models.json": LISTED})
    store = replace(store_of("pi"), command=("pi", "--model=big"))
    assert built_in("pi").model(store, desk.folder).window == 128_000


@pytest.mark.parametrize(
    ("words", "window"),
    [
        ("request (70123 tokens) exceeds the available context size (32768 tokens), try increasing it", SIZE),
        ('{"n_prompt_tokens":70123,"n_ctx":32768}', SIZE),
        ("This model's maximum context length is 32,768 tokens. However, you requested 70123 tokens.", SIZE),
        ("prompt is too long: 70123 tokens > 32768 maximum", SIZE),
        ("The input token count (70123) exceeds the maximum number of tokens allowed (32768).", SIZE),
        ("Prompt is too long", 0),
    ],
)
def test_an_error_gives_the_true_window(words, window):
    assert window_in_error(words) == window


def long_source(desk):
    return with_edit_and_image(desk.session(), steps=70)


def hand_off(desk, source, **order):
    return desk.hand_off(source, to="claude", launch=False, **order)


def overflow(placed, words="Prompt is too long"):
    return continued(as_json(placed, [])).prompt(marks.FIRST_PROMPT).failure(words)


def test_each_repeat_after_an_overflow_is_smaller_and_one_that_runs_is_reopened(desk):
    overflow(first := hand_off(desk, source := long_source(desk)))
    overflow(second := hand_off(desk, source), "prompt is too long: 50000 tokens > 32768 maximum")
    third = hand_off(desk, source)
    assert first.tokens * 0.4 < second.tokens < first.tokens * 0.51
    assert third.budget == pipeline.default_budget(built_in("claude"), SIZE)
    assert "overflowed" in str(third.cautions)
    assert hand_off(desk, source).handoff.id == third.handoff.id
    assert desk.plan(source, to="pi").draft.request.budget == 100_000
    assert hand_off(desk, source, budget=90_000, force=True).budget == 90_000


def test_the_session_that_overflowed_can_itself_be_handed_on_smaller(desk):
    dead = overflow(first := hand_off(desk, long_source(desk)))
    assert hand_off(desk, dead).tokens < first.tokens * 0.51


def test_a_short_session_that_overflowed_is_neither_reopened_nor_cut(desk):
    source = desk.session().call().result("listing-42").limit()
    overflow(first := hand_off(desk, source, budget=1500))
    second = hand_off(desk, source, budget=1500)
    assert (second.reopened, second.tokens) == (False, first.tokens)


@pytest.mark.parametrize(("model", "plain"), [("", False), ("openai/gpt-5.5", False), ("gpt-oss:20b", True)])
def test_another_makers_model_in_codex_gets_plain_calls_and_no_image(desk, model, plain):
    configure({".codex/config.toml": f'model = "{model}"'})
    placed = desk.hand_off(with_edit_and_image(desk.session()), to="codex", launch=False)
    stored, losses = placed.ref.path.read_text(), {loss.kind: loss.count for loss in placed.handoff.losses}
    assert ("custom_tool_call" in stored, "input_image" in stored) == (not plain, not plain)
    assert (placed.handoff.fidelity, losses.get("image", 0)) == ("native", 2 * plain)
    calls = [call for message in pipeline.read(placed.ref, placed.agent).messages for call in message.calls]
    assert [Path(change.path).name for change in changes_of(calls[0], str(desk.folder))] == ["cart.py"]


def test_codex_on_a_local_model_does_not_get_its_own_free_text_calls_back(desk):
    usual = desk.hand_off(with_edit_and_image(desk.session()), to="codex", launch=False)
    configure({".codex/config.toml": 'model = "local"'})
    local = desk.hand_off(usual.ref, to="codex", launch=False)
    assert "custom_tool_call" not in local.ref.path.read_text()


@pytest.mark.parametrize("agent", ["pi", "omp", "cline", "copilot"])
def test_the_lines_between_prompts_are_gone_at_the_next_hop(desk, agent):
    source = with_edit_and_image(desk.session())
    placed = desk.hand_off(source, to=agent, launch=False)
    assert placed.ref.path.read_text().count(marks.NO_REPLY) == 6
    assert placed.agent.probe(placed.ref).ending == "ready"
    source.path.unlink()  # or the original would stand in for the placed history
    stored = hand_off(desk, placed.ref).ref.path.read_text()
    assert (marks.NO_REPLY in stored, stored.count(marks.HANDSHAKE), "Keep the cents." in stored) == (
        False,
        1,
        True,
    )
