"""The owner search that agents share, against a made-up process table; and each real agent's."""

import sys
import time
from pathlib import Path

import pytest

from converters.agents import built_in
from converters.agents.contract import Glance, Ref, Store
from converters.agents.kit import owners
from converters.support.processes import Running
from tests import building, handoffs
from tests.lab import ANSWER, wait_until
from tests.lab.drivers import DRIVERS
from tests.table import WRITTEN

OWNED = """
import os, sys
from converters.agents import built_in
agent = built_in(sys.argv[1])
(ref,) = agent.sessions(agent.stores(os.environ)[0], sys.argv[2])
glance = agent.probe(ref)
print(glance.ending, agent.owner(ref, glance) is not None, end="")
"""
READY = {"hermes": "Type your message"}  # without a prompt, it is opened in its classic interface
BEFORE, AT, AFTER = 900, 1000, 1100


@pytest.mark.parametrize(
    ("ending", "modified", "started", "words", "cwd", "found"),
    [
        ("open", AT, BEFORE, [], "/project", True),
        ("open", AT, AT + 1, [], "/project", True),
        ("open", AFTER, AFTER, ["--resume", "one"], "/project", False),
        ("open", AT, BEFORE, [], "/elsewhere", False),
        ("open", AT, BEFORE, [], None, True),
        ("open", AT, BEFORE, ["--resume=one"], "/elsewhere", True),
        ("open", AT, BEFORE, ["--resume=not-one"], "/elsewhere", False),
        ("stopped", AT, AFTER, [], "/project", False),
        ("ready", AT, BEFORE, [], "/project", False),
        ("ready", AFTER, BEFORE, [], "/project", True),
        ("ready", AT, AFTER, [], "/project", True),
        ("finished", AT, AFTER, ["--resume", "one"], "/elsewhere", True),
    ],
)
def test_who_may_have_a_session(ending, modified, started, words, cwd, found):
    ref = Ref(Store("any", Path("/store"), {}), "one", "/store/one", "", modified)
    process = Running(7, 1, "any", ("any", *words), cwd, started)
    assert bool(owners.search(ref, Glance(ending=ending, cwd="/project", updated_at=AT), [process])) == found


def test_a_folder_is_matched_as_the_agent_spelled_it_and_another_users_process_is_nowhere():
    assert owners.works_in(Running(7, 1, "any", ("any",), "/caf\udce9", 0), "/caf\ufffd")
    assert not owners.works_in(Running(7, 1, "any", ("any",), None, 0, foreign=True), "/project")


@pytest.mark.agents
@pytest.mark.parametrize("name", WRITTEN)
def test_a_ready_or_finished_session_that_is_open_has_an_owner(lab, name):
    agent = built_in(name)
    source = building.session(building.user("Codeword quince"), cwd=lab.project)
    ref = handoffs.deliver(source, handoffs.lab_store(lab, name)).ref

    def standing():
        return lab.run([sys.executable, "-c", OWNED, name, ref.id], check=True).stdout

    def opened():
        terminal = lab.terminal([name, *handoffs.resuming(ref, None).args])
        terminal.wait_for(READY.get(name, DRIVERS[name].ready))
        return terminal

    lab.play(name)
    assert standing() == "ready False"
    terminal = opened()
    assert standing() == "ready True"
    if name == "gemini":  # it shows its input box before it has loaded the history
        terminal.wait_for("Codeword quince")
        time.sleep(3)
    terminal.submit("Carry on.")
    terminal.wait_for(ANSWER, 40)
    wait_until(lambda: agent.probe(ref).ending == "finished")
    terminal.close()
    opened()
    assert standing() == "finished True"
