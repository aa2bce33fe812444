"""A watcher goes on telling, whatever fails around it; and of several, one leads."""

import json
import os
import sys
import threading

from msgspec.structs import replace

from converters.edits import disk
from tests.lab import wait_until
from tests.transcripts import Transcript
from tests.watcher.conftest import World
from tests.watcher.test_alerts import hand_off
from tests.watcher.test_running import wait_for, watch
from watcher.daemon import service
from watcher.daemon.listener import Listener
from watcher.home import paths, wakeup
from watcher.home.records import Records


def checks(lab):
    return {check["name"]: check for check in json.loads(lab.segue("doctor", "--json").stdout)["checks"]}


def test_with_a_full_disk_events_come_and_the_trouble_shows_until_it_is_over(lab):
    (folder := lab.home / ".local/share").mkdir(parents=True)
    lab.run(["mount", "-t", "tmpfs", "-o", "size=256k", "none", folder], check=True)
    process = watch(lab)
    lab.run(["sh", "-c", f"cat /dev/zero >{folder}/filler"])
    source = Transcript().prompt().limit()
    wait_for(process, source, "interrupted")
    wait_until(lambda: "from memory" in process.stderr, explain=process.describe)
    assert [checks(lab)[name]["status"] for name in ("records", "watcher")] == ["fault", "fault"]
    lab.run(["rm", folder / "filler"], check=True)
    wait_until(lambda: checks(lab)["watcher"]["status"] == "working")
    process.kill()
    assert source.id not in watch(lab).stdout  # what it held in memory was saved


def test_records_that_cannot_be_written_do_not_silence_a_notification(world):
    world.start()
    Records().path.unlink()
    Records().path.mkdir()
    world.session().prompt().limit()
    world.settle()
    world.settle()
    assert (world.told, "records" in str(world.view.trouble)) == ([("interrupted", 1)], True)
    Records().path.rmdir()
    world.settle()
    assert world.view.trouble is None


def test_records_damaged_while_it_runs_are_set_aside_and_written_again_from_memory(world, tmp_path):
    world.start()
    handoff = hand_off(world.session(tmp_path).prompt().limit()).handoff
    world.session().prompt().call()
    world.settle()
    Records().path.write_bytes(b"damage" * 1000)
    world.session().prompt().limit()
    world.settle(100)
    (kept,) = paths.data_folder().glob("records-damaged-*")
    assert (kept.read_bytes(), Records().handoffs(), world.view.trouble) == (
        b"damage" * 1000,
        [handoff],
        None,
    )
    assert world.told == [("interrupted", 1)] * 2
    world.start()
    assert len(world.told) == 2


def test_one_listeners_fault_drops_no_event_for_another(world):
    class Faulty(Listener):
        def changed(self, status, lineage):
            raise ValueError

        def review(self, view):
            raise ValueError

    world.start(Faulty())
    sessions = [world.session().prompt().limit() for _ in range(2)]
    world.settle()
    assert ({key for key, *_ in world.events}, world.told) == (
        {s.key for s in sessions},
        [("interrupted", 2)],
    )


def test_an_index_that_is_cut_short_does_not_end_the_watcher(lab):
    process = watch(lab)
    for _ in range(3):
        wait_for(process, Transcript().prompt().limit(), "interrupted")
        for file in paths.index_file().parent.iterdir():
            os.truncate(file, 0)
    assert process.poll() is None


def test_a_project_file_that_blocks_holds_up_no_event(world, tmp_path, monkeypatch):
    blocked, released = threading.Event(), threading.Event()
    monkeypatch.setattr(disk, "text_of", lambda _: (blocked.set(), released.wait(60), None)[2])
    world.start()
    editing = world.session(tmp_path).prompt().write(tmp_path / "a.txt", "a")
    try:
        world.settle()
        assert blocked.wait(30)
        editing.limit()
        world.settle()
        assert world.events[-1] == (editing.key, "interrupted", "usage-limit")
    finally:
        released.set()


def test_the_watching_thread_touches_nothing_in_a_project(world, tmp_path, monkeypatch):
    source = world.session(tmp_path).prompt().write(tmp_path / "a.txt", "a").limit()
    world.own(source)
    hand_off(source)
    touched, watching = [], threading.current_thread()

    def noting(function):
        def call(path=".", *args, **options):
            if threading.current_thread() is watching and str(path).startswith(str(tmp_path)):
                touched.append(path)
            return function(path, *args, **options)

        return call

    for name in ("stat", "lstat", "open", "scandir", "access"):
        monkeypatch.setattr(os, name, noting(getattr(os, name)))
    world.start()
    source.prompt("More.").call("Write", file_path=f"{tmp_path}/a.txt", content="a").result().call()
    world.settle()
    assert (world.told, touched) == ([("woke", 1)], [])


def test_only_the_leader_notifies_and_a_desktop_takes_the_lead(world, monkeypatch):
    monkeypatch.setattr(service, "_LEADERSHIP_EVERY", 0)
    second, tray = World(monkeypatch), World(monkeypatch)
    tray.on_desktop = True

    def stop_one(*watchers):
        Transcript().prompt().limit()
        for watcher in watchers * 2:
            watcher.settle(100)
        return [len(watcher.told) for watcher in (world, second, tray)]

    world.now = second.now = tray.now = world.now - 10
    try:
        world.start(), second.start()
        assert stop_one(second, world) == [1, 0, 0]
        tray.start(), world.settle(), tray.settle()
        assert stop_one(world, second, tray) == [1, 0, 1]
        tray.stop(), world.stop()
        assert stop_one(second) == [1, 1, 1]
        assert len(second.events) == 3  # a follower still looks
    finally:
        second.stop(), tray.stop()


def test_half_a_placement_is_not_announced_as_killed(lab):
    process = watch(lab)
    code = """
import os, signal
from converters.support import files
def half(path, chunks, **options):
    if path.suffix != ".jsonl":
        return whole(path, chunks, **options)
    whole(path, b"".join(chunks).splitlines(keepends=True)[:2])
    os.kill(os.getpid(), signal.SIGSTOP)
whole, files.publish = files.publish, half
from tray.cli import main
main()
"""
    source = Transcript(lab.project).prompt().call().result().limit()
    placing = lab.spawn([sys.executable, "-c", code, "resume", source.key, "--to", "claude", "--no-launch"])
    wait_until(lambda: len(lab.sessions("claude")) == 2, explain=placing.describe)
    wait_for(process, Transcript("/later").prompt().call(), "interrupted")
    placing.kill()
    wait_until(
        lambda: len(lab.sessions("claude")) == 2 and not Records().handoffs(), explain=process.describe
    )
    assert sum('"event":"state"' in line and '"killed"' in line for line in process.lines()) == 1


def test_half_a_placement_that_is_cleared_away_as_it_is_found_is_never_announced(world, tmp_path):
    handoff = hand_off(world.session(tmp_path).prompt().limit()).handoff
    world.start()
    half = world.session(tmp_path).prompt().limit()
    target = replace(handoff.target, label="claude", id=half.id, path=str(half.path), point=world.now)
    Records().save(replace(handoff, id="half", target=target, pending=True))
    wakeup.poke()
    world.settle()
    assert (half.path.exists(), [key for key, *_ in world.events if key == half.key]) == (False, [])
