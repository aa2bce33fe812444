"""The Python API, and plug-ins written against it."""

import json
import shutil
from pathlib import Path

import pytest

import segue as api
from tests.lab import wait_until
from tests.transcripts import Transcript

BROKEN = """
import msgspec, jotter
newer = msgspec.structs.replace(jotter.AGENT, id="newer", contract=99)
faulty = msgspec.structs.replace(jotter.AGENT, id="faulty", stores=lambda env: 1 / 0)
"""
ENTRY_POINTS = """
[segue.agents]
jotter = jotter:AGENT
missing = no_such_module:AGENT
newer = broken:newer
faulty = broken:faulty
"""


def test_the_api_lists_reads_and_hands_off(segue, project):
    transcript = Transcript(project).prompt().limit()
    assert api.list_sessions() == segue.json("list")
    assert api.read_session(transcript.key) == segue.json("show", transcript.key)
    placed = api.hand_off(transcript.key, to="pi")
    assert api.read_session(f"pi:{placed['id']}")["state"] == "ready"
    for mistake in ({"to": "nobody"}, {"fidelity": "best"}, {"budget": 1}):
        with pytest.raises(api.SegueError):
            api.hand_off(transcript.key, **mistake)


def test_every_public_name_is_in_the_manual():
    manual = (Path(api.__file__).parent / "docs/architecture.md").read_text(encoding="utf-8")
    assert [name for name in api.__all__ if f"`{name}" not in manual] == []


def test_a_plugin_is_a_whole_agent_and_broken_ones_stop_nothing(lab, tmp_path):
    shutil.copy(Path(__file__).parent / "plugin/jotter.py", tmp_path)
    (tmp_path / "broken.py").write_text(BROKEN)
    (package := tmp_path / "jotter-1.0.dist-info").mkdir()
    (package / "METADATA").write_text("Name: jotter\nVersion: 1.0\n")
    (package / "entry_points.txt").write_text(ENTRY_POINTS)
    lab.env["PYTHONPATH"] = str(tmp_path)

    def run(*args):
        return json.loads(lab.segue(*args, "--json", check=True).stdout)

    watcher = lab.spawn(["segue", "watch", "--json"])
    watcher.wait_for("indexed")
    placed = run("resume", Transcript(lab.project).prompt().call().key, "--to", "jotter", "--no-launch")
    assert (placed["fidelity"], placed["argv"][:2]) == ("native", ["jotter", "--open"])
    assert '"input": {"line": "make"}' in Path(placed["path"]).read_text()
    with Path(placed["path"]).open("a") as file:
        file.write('{"user": "And test it."}\n')
    wait_until(lambda: any('"agent":"jotter"' in line and "killed" in line for line in watcher.lines()))
    assert (
        "And test it." in run("resume", f"jotter:{placed['id']}", "--to", "codex", "--no-launch")["handshake"]
    )

    report = run("doctor")
    faults = {check["name"]: check["detail"] for check in report["checks"] if check["status"] == "fault"}
    assert faults.keys() == {"plug-in missing", "plug-in newer", "plug-in faulty"}
    assert "contract 99" in faults["plug-in newer"]
    assert [agent["sessions"] for agent in report["agents"] if agent["agent"] == "jotter"] == [1]
