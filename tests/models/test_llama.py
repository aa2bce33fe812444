"""Placements that llama.cpp's real server has to accept, with its windows and its chat templates.

The scripted model has neither. The usual model here has a real tokenizer and no trained weights, so the server
counts tokens and refuses requests as it would for a real one, in seconds.
"""

import json
import re

import pytest

from converters import marks
from tests.lab import llama
from tests.lab.drivers import DRIVERS
from tests.transcripts import Transcript

from .sources import with_edit_and_image

pytestmark = pytest.mark.agents
WINDOW = 32_768
SMALL_MISTRAL = "Mistral-Small-3.2-24B-Instruct-2506"


def source_in(lab):
    return Transcript(lab.project, root=lab.home / ".claude")


def hand_off(lab, source, agent):
    return json.loads(
        lab.segue("resume", source.key, "--to", agent, "--no-launch", "--json", check=True).stdout
    )


def go_on(lab, agent, placed):
    """Run the first prompt, and return the session as Segue then shows it."""
    lab.run(DRIVERS[agent].resume(placed["id"], marks.FIRST_PROMPT))
    listed = json.loads(lab.segue("list", "--all", "--json", check=True).stdout)
    return next(one for one in listed if one["id"] == placed["id"])


@pytest.mark.parametrize(
    ("agent", "template"),
    [
        ("pi", llama.MISTRAL),
        ("opencode", llama.MISTRAL),
        ("codex", llama.QWEN),  # its own preamble already breaks Mistral's rule
        pytest.param("pi", SMALL_MISTRAL, marks=pytest.mark.full),
    ],
)
def test_a_long_session_with_an_edit_and_an_image_fits_32k(lab, agent, template):
    server = llama.serve(lab, WINDOW, template)
    llama.use(lab, agent, WINDOW)
    placed = hand_off(lab, with_edit_and_image(source_in(lab), steps=70), agent)
    assert (placed["fidelity"], placed["warnings"]) == ("native", [])
    assert go_on(lab, agent, placed)["state"] == "finished", server.describe()
    assert llama.ANSWER in lab.segue("show", f"{agent}:{placed['id']}").stdout
    counted = [int(count) for count in re.findall(r"prompt eval time = .*?/ +(\d+) tokens", server.stderr)]
    assert WINDOW / 4 < max(counted) < WINDOW * 3 / 4
    assert "exceed" not in server.stderr


# Codex keeps the server's error, which names the window. OpenCode does not, so its history is halved.
@pytest.mark.parametrize("agent", ["codex", pytest.param("opencode", marks=pytest.mark.full)])
def test_repeating_a_handoff_that_overflowed_ends_in_one_that_runs(lab, agent):
    llama.serve(lab, WINDOW)
    llama.use(lab, agent)
    source = with_edit_and_image(source_in(lab), steps=70)
    assert go_on(lab, agent, hand_off(lab, source, agent))["reason"] == "context-overflow"
    smaller = hand_off(lab, source, agent)
    assert go_on(lab, agent, smaller)["state"] == "finished"
    assert hand_off(lab, source, agent)["id"] == smaller["id"]


@pytest.mark.full
@pytest.mark.timeout(1200)
def test_a_real_model_finishes_a_task_that_only_the_history_explains(lab):
    """So small a model needs calls to imitate, and the same prompt each time: hence the lab's own /mnt."""
    llama.serve(lab, 8192, model="real")
    llama.use(lab, "pi", 8192)
    (folder := lab.scratch / "words").mkdir()
    lab.run(["mount", "--bind", folder, "/mnt"], check=True)
    source = (
        Transcript("/mnt", root=lab.home / ".claude")
        .prompt("I will give you words to save.")
        .reply("Go ahead.")
    )
    source.prompt("The first word is apple, the second is birch, and the third is marmalade.").reply(
        "I have them."
    )
    for place, word in (("first", "apple"), ("second", "birch")):
        source.prompt(f"Write the {place} word to {place}.txt.")
        source.call("Write", file_path=f"{place}.txt", content=word).result().reply("Saved.")
        (folder / f"{place}.txt").write_text(word)
    placed = hand_off(lab, source.prompt("Write the third word to third.txt.").limit(), "pi")
    assert "marmalade" not in placed["handshake"]
    brief = [
        "--tools",
        "write",
        "--system-prompt",
        "You are a coding agent. Carry out each request with a tool call.",
    ]
    done = lab.run(["pi", "--print", *brief, *placed["argv"][1:]], cwd="/mnt", timeout=900)
    assert [file.read_text() for file in folder.glob("third.txt")] == ["marmalade"], done
