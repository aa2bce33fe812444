"""`segue watch` with an endpoint in the settings."""

import json
import os
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, contextmanager
from pathlib import Path

import pytest

from converters.errors import SegueError
from converters.support import files
from tests.bundles.machines import segue
from tests.lab import wait_until
from tests.transcripts import Transcript
from watcher.export import outbox
from watcher.home import paths
from watcher.settings import settings_file


def configure(endpoint, more=""):
    text = f'[export]\nendpoint = "{endpoint}"\n{more}'
    files.publish(paths.settings_file(), [text.encode()], overwrite=True)


@contextmanager
def watching():
    """Yields a way to wait until a session is seen to be finished."""
    with subprocess.Popen(["segue", "watch", "--json"], stdout=subprocess.PIPE) as process:
        events = map(json.loads, process.stdout)

        def finished(transcript):
            sessions = (event["session"] for event in events if event["event"] == "state")
            assert any((s["id"], s["state"]) == (transcript.id, "finished") for s in sessions)

        try:
            assert {"event": "indexed"} in events
            yield finished
        finally:
            process.terminate()


def turn(transcript, name):
    return transcript.prompt().write(Path(transcript.cwd, name), name).reply()


def arrived(receiver, name):
    """Waits for one edit, and for the outbox to empty. Returns all that have come."""
    wait_until(lambda: name in [record["segue.edit.text"] for record in receiver.records], 30)
    wait_until(lambda: waiting()[0] == 0, 30)
    return [record["segue.edit.text"] for record in receiver.records]


def waiting():
    with outbox.opened() as box:
        return box.waiting()


def export_check():
    checks = json.loads(segue("doctor", "--json").stdout)["checks"]
    return next(check for check in checks if check["name"] == "export")


def test_each_new_edit_goes_once_and_no_old_or_ignored_one(tmp_path, receiver):
    (tmp_path / "private").mkdir()
    turn(Transcript(tmp_path, clock=lambda: time.time() - 600), "untouched history")
    session = turn(Transcript(tmp_path, clock=lambda: time.time() - 600), "earlier turn")
    session.clock = time.time
    configure(receiver.url, f'[ignore]\nprojects = ["{tmp_path}/private"]')
    with watching() as finished:
        finished(ignored := turn(Transcript(tmp_path / "private"), "ignored"))
        turn(session, "first")
        assert arrived(receiver, "first") == ["first"]
    configure(receiver.url)
    turn(session, "while off")
    with watching():
        assert arrived(receiver, "while off") == ["first", "while off"]
        turn(ignored, "heeded")
        assert arrived(receiver, "heeded") == ["first", "while off", "heeded"]


def test_unsent_batches_wait_privately_through_a_restart_and_are_retried(tmp_path, receiver):
    configure(receiver.url)
    receiver.status = 503
    with watching():
        turn(Transcript(tmp_path), "kept")
        wait_until(lambda: receiver.requests and waiting()[1], 30)
    assert outbox.outbox_file().stat().st_mode & 0o777 == 0o600
    check = export_check()
    assert (check["status"], "503" in check["advice"]) == ("fault", True)
    receiver.requests.clear()
    with watching():
        wait_until(lambda: receiver.requests, 30)
        receiver.status = 200
        assert arrived(receiver, "kept") == ["kept"]


def test_a_turn_counts_from_when_the_endpoint_was_saved_however_late_the_watcher_reads_it(tmp_path, receiver):
    saved_at = time.time() - 300
    configure(receiver.url)
    os.utime(paths.settings_file(), (saved_at, saved_at))
    turn(Transcript(tmp_path, clock=lambda: saved_at - 5), "before")
    turn(Transcript(tmp_path, clock=lambda: saved_at + 5), "after")
    with watching():
        assert arrived(receiver, "after") == ["after"]


def test_a_silent_collector_does_not_hold_the_watcher_up(tmp_path, receiver, monkeypatch):
    monkeypatch.setenv("OTEL_EXPORTER_OTLP_ENDPOINT", receiver.url)
    receiver.answering.clear()
    with watching() as finished:
        finished(turn(Transcript(tmp_path), "before the setting"))
        finished(Transcript(tmp_path).prompt().reply())
        configure(receiver.url)
        turn(Transcript(tmp_path), "first")
        wait_until(lambda: receiver.requests, 30)
        finished(turn(Transcript(tmp_path), "second"))
        assert waiting() == (1, None)  # the first is still unanswered, and has not timed out
        receiver.answering.set()
        assert arrived(receiver, "second") == ["first", "second"]


def test_the_outbox_gives_up_its_oldest_batches(monkeypatch):
    monkeypatch.setattr(outbox, "MAX_BYTES", 10)
    with outbox.opened() as box:
        for body in (b"1111", b"2222", b"3333"):
            box.add(body, [])
        assert (box.trim(), box.oldest()[1]) == (1, b"2222")
        monkeypatch.setattr(outbox, "MAX_AGE", -1)
        assert (box.trim(), box.oldest()) == (2, None)


def test_an_outbox_from_a_newer_segue_is_refused_and_left_alone():
    with outbox.opened() as box:
        box.add(b"unsent", [])
    with closing(sqlite3.connect(outbox.outbox_file())) as db:
        db.execute(f"PRAGMA user_version = {outbox.FORMAT + 1}")
    before = outbox.outbox_file().read_bytes()
    with pytest.raises(SegueError, match="newer Segue"):
        waiting()
    assert outbox.outbox_file().read_bytes() == before


@pytest.mark.parametrize("endpoint", ["http://collector.example", "collector"])
def test_an_unsafe_endpoint_is_a_mistake_in_the_settings(endpoint):
    configure(endpoint)
    loaded, mistake = settings_file.load()
    assert (loaded.export.endpoint, "line 2, at `export.endpoint`" in str(mistake)) == ("", True)


def test_with_no_endpoint_nothing_of_the_export_is_loaded():
    script = """
import os, sys
import tray.cli.edits, tray.cli.resume, tray.cli.watch as watching
service = watching.Service(dict(os.environ), *watching.listeners.standard({}, print, print, print))
service.start(), service.round(), service.close()
unwanted = ("watcher.export.", "converters.bundles.file_format", "http.")
print(*sorted(name for name in sys.modules if name.startswith(unwanted)))
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert done.stdout.split() == ["watcher.export.listener"]
    assert export_check()["status"] == "off"
