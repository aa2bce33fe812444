"""The part of an instruction file that the target cuts off is carried."""

import json
import re

import pytest

from tests import handoffs
from tests.samples import store_of

from .homes import conversation, deliver, put, render, request
from .test_real import lab  # noqa: F401


def rules(first, last):
    return "".join(f"Keep rule{n:04} in the café, every time.\n" for n in range(first, last))  # 40 bytes each


def numbers(text):
    return [int(number) for number in re.findall(r"rule(\d{4})", text)]


def test_the_files_of_a_project_share_the_limit_that_the_person_set(home, project):
    put(project, {".git/HEAD": "ref: refs/heads/main"})
    put(home, {".codex/config.toml": "project_doc_max_bytes = 500", ".codex/AGENTS.md": rules(100, 200)})
    put(project, {"AGENTS.md": rules(0, 10), "a/AGENTS.md": rules(10, 20), "a/b/AGENTS.md": rules(20, 22)})
    assert numbers(render(project / "a/b", "pi", "codex").setup.text) == list(range(12, 22))


def test_a_copy_under_another_name_brings_only_the_end_and_brings_it_once(project):
    put(project, dict.fromkeys(["AGENTS.md", "CLAUDE.md"], rules(0, 900)))
    assert numbers(render(project, "copilot", "codex").setup.text) == list(range(819, 900))
    assert numbers(render(project, "claude", "codex").setup.text) == list(range(819, 900))


def test_nothing_is_carried_that_fits_or_that_the_earlier_agent_lacked_too(home, project):
    put(project, {"AGENTS.md": rules(0, 900)})
    assert render(project, "codex", "codex").setup.text == ""
    put(home, {".codex/config.toml": "project_doc_max_bytes = 36000"})
    assert render(project, "pi", "codex").setup.text == ""


@pytest.mark.agents
@pytest.mark.parametrize("target", ["codex", "hermes"])
def test_the_real_agent_hears_every_line_of_a_long_file(lab, target):  # noqa: F811
    put(lab.project, {"AGENTS.md": rules(0, 1300)})
    store = handoffs.lab_store(lab, target)
    delivery = deliver(conversation(lab.project), request(lab.project, [store_of("pi", lab.env)], store))
    heard = numbers(json.dumps(lab.resume(target, delivery.ref.id).body))
    assert set(heard) == set(range(1300))
    assert 0 < len(numbers(delivery.rendering.setup.text)) < 1300
    assert len(heard) <= 1302  # a line that the agent cuts through is carried whole
