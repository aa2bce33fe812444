"""Where Kilo differs from OpenCode."""

import os

from converters import walk
from converters.agents import built_in
from converters.agents.kilo import AGENT
from converters.agents.kit.unattended import Opening
from tests import samples


def test_the_two_keep_apart(home):
    ours, theirs = samples.only("kilo", "finished"), samples.only("opencode", "finished")
    store = samples.store_of("kilo", os.environ | {"OPENCODE_DB": str(theirs.path)})
    assert [ref.id for ref in AGENT.sessions(store, "")] == [ours.id]
    assert built_in("opencode").sessions(theirs.store, "") == [theirs]
    assert {call.agent for call, _ in walk.exchanges(AGENT.read(ours, None).messages)} == {"kilo"}


def test_a_launch_at_a_level_stays_away_from_the_daemon(tmp_path):
    opening = Opening(store=samples.store_of("kilo"), cwd=tmp_path, prompt="Go", allow="read")
    env = AGENT.unattended().launch(opening).env
    assert (env["KILO_PERMISSION"], env["KILO_NO_DAEMON"]) == ('{"edit": "deny", "bash": "deny"}', "1")
