import json
import os
import stat
import sys

import pytest
from msgspec.structs import replace

from converters import pipeline
from converters.agents.copilot import AGENT
from converters.errors import PlacementError, SegueError
from converters.support import files, processes
from tests import building, handoffs, samples
from tests.lab.drivers.common import write, write_json

from .stored import reply, session, user


@pytest.fixture
def store():
    return samples.store_of("copilot")


def with_program(store, home, script):
    write(program := home / "stand-in", f"#!/bin/sh\n{script}\n")
    program.chmod(0o700)
    return replace(store, command=(str(program),))


def place(store, home):
    return AGENT.place(store, handoffs.rendered(building.awkward(home), store))


def test_a_flat_file_is_a_session_until_its_folder_exists(store):
    flat = session(user("Old work"), reply("Done."), file=".jsonl")
    glance = AGENT.probe(flat)
    assert (glance.ending, glance.title, glance.cwd) == ("finished", "Old work", "/project")
    assert (list(AGENT.touched(flat.store, flat.path)), pipeline.read(flat, AGENT).last_prompt) == (
        [flat],
        "Old work",
    )
    migrated = session(user("Old work"))
    assert [ref.path.name for ref in AGENT.sessions(store, "")] == ["events.jsonl"]
    assert list(AGENT.touched(migrated.store, flat.path)) == [migrated]


def test_an_id_that_is_an_option_is_never_used(store, tmp_path):
    assert session(user("go"), name="--yolo") is None
    copy = (store.root / "session-state/--yolo/events.jsonl").rename(tmp_path / "saved.jsonl")
    assert AGENT.recognise(store, copy).id == "saved"


@pytest.mark.parametrize(
    "name", ["it's: a b", "'it''s: a\n  b'", '"it\'s: \\u0061 b"', "|-\n  it's: a\n\n  b"]
)
def test_a_name_is_read_in_each_style_of_yaml(name):
    ref = session(user("go"))
    write(ref.path.with_name("workspace.yaml"), f"cwd: C:\\my app\r\nname: {name}\nuser_named: true\n")
    glance = AGENT.probe(ref)
    assert (glance.title, glance.cwd) == ("it's: a b", "C:\\my app")


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere one watch covers any number of folders")
def test_of_many_sessions_only_the_newest_are_watched_and_an_older_one_is_still_noticed(store):
    refs = [session(user("go"), name=f"s{number:02}") for number in range(60)]
    for number, ref in enumerate(refs):
        os.utime(ref.path.parent, (number, number))
    watched = AGENT.watched(store)
    assert len(watched) <= 10
    assert not any(watched.values())
    assert {store.root, store.root / "session-state", refs[-1].path.parent} <= watched.keys()
    write_json(opened := store.root / "open-sessions-state.json", {"s00": {"working": True}, "../s01": {}})
    assert list(AGENT.touched(refs[0].store, opened)) == [refs[0]]


@pytest.mark.parametrize("script", [None, "echo \"error: unknown option '--output'\" >&2; exit 1"])
def test_without_an_import_the_files_are_written_directly(store, home, script):
    store = with_program(store, home, script) if script else replace(store, command=("no-such-program",))
    ref = handoffs.deliver(building.awkward(home), store).ref
    glance = AGENT.probe(ref)
    assert (glance.ending, glance.title, glance.cwd) == ("ready", handoffs.AWKWARD_TITLE, str(home))
    assert {stat.S_IMODE(file.stat().st_mode) for file in ref.path.parent.iterdir()} == {0o600}
    assert b"selectedModel" not in ref.path.read_bytes()
    AGENT.remove(ref)
    assert list((store.root / "session-state").iterdir()) == []


def test_a_direct_write_that_fails_leaves_nothing(store, home, monkeypatch):
    publish = files.publish

    def fill_the_disk(path, chunks):
        if path.suffix == ".yaml":
            raise SegueError("No space left.")
        publish(path, chunks)

    monkeypatch.setattr(files, "publish", fill_the_disk)
    with pytest.raises(SegueError, match="No space"):
        place(replace(store, command=("no-such-program",)), home)
    assert list((store.root / "session-state").iterdir()) == []


def test_a_rejected_import_says_why_and_its_input_was_private_and_is_gone(store, home):
    report = json.dumps({"ok": False, "diagnostics": [{"message": "Line 3 is wrong."}]})
    with pytest.raises(PlacementError, match="Line 3 is wrong"):
        place(with_program(store, home, f"ls -ld . * >~/modes; echo '{report}'; exit 1"), home)
    assert [line[:10] for line in (home / "modes").read_text().splitlines()] == [
        "drwx------",
        *["-rw-------"] * 3,
    ]
    assert (list(home.with_name("tmp").iterdir()), store.root.exists()) == ([], False)


def test_an_import_that_dies_never_touched_the_store(store, home):
    script = 'mkdir -p "$COPILOT_HOME/session-state/half" && exit 137'
    with pytest.raises(PlacementError, match="137"):
        place(with_program(store, home, script), home)
    assert (list(home.with_name("tmp").iterdir()), store.root.exists()) == ([], False)


@pytest.mark.parametrize(
    ("argv", "owns"),
    [
        (("node", "/usr/bin/copilot"), True),
        (("node", "/usr/lib/node_modules/@github/copilot/index.js"), True),
        (("python3", "/usr/bin/segue", "search", "copilot"), False),
    ],
)
def test_only_copilot_itself_owns_a_session_from_before_its_locks(argv, owns, monkeypatch):
    ref = session(user("Go"), reply("Done."))
    ref.path.write_text(ref.path.read_text().replace('"sessionId"', '"copilotVersion":"0.0.340","sessionId"'))
    process = processes.Running(os.getpid(), 1, argv[0], argv, "/project", 0)
    monkeypatch.setattr(processes, "running", lambda _word: (process,))
    assert bool(AGENT.owner(ref, AGENT.probe(ref))) == owns
