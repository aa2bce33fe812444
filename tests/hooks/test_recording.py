"""The recorder, run as an agent runs it, and the reader of what it wrote."""

import json
import os
import runpy
import shutil
import subprocess
import sys
import time
from types import SimpleNamespace

import pytest

from converters.agents.kit.hooks import command
from converters.support import processes
from converters.support.times import stamp
from tests.hooks.conftest import Account, snapshot
from watcher.home import paths
from watcher.hooks import hook_reports
from watcher.hooks.hook_reports import Window

NO_PROCESS = 999_999_999
STAND_IN = """
import os, subprocess, sys
# A server that it keeps shares its process group, and a command has its own. Both end when it does.
kept = subprocess.Popen(["cat"], stdin=subprocess.PIPE, start_new_session=sys.argv[1] == "yes")
for line in sys.argv[2:]:
    subprocess.run(["/bin/sh", "-c", line], input=b'{"session_id": "s-1"}', start_new_session=True)
print(os.getpid())
"""


def report(account, session="s-1"):
    return hook_reports.read(account.folder, session, os.getpid())


@pytest.mark.parametrize("shell", ["/bin/sh", "/bin/bash"])
def test_a_report_names_the_process_and_keeps_no_text(home, monkeypatch, shell):
    monkeypatch.setenv("XDG_DATA_HOME", str(home / "it's my $data"))
    account = Account("gemini").connect()
    payload = {
        "session_id": "s-1",
        "prompt": 'marmalade "session_id":"quoted" ' * 100_000,
        "tool_input": {"session_id": "marmalade", "error": "marmalade"},
    }
    env = os.environ | {"TMUX": "/run/a,b/default,12,0", "TMUX_PANE": "%7"}
    account.run_hook("asked", payload, shell=shell, env=env)
    found = report(account)
    assert (found.event, found.tmux_socket, found.tmux_pane) == ("asked", "/run/a,b/default", "%7")
    assert found.identity() == processes.identity(os.getpid())
    (file,) = (account.folder / "reports").iterdir()
    assert b"marmalade" not in file.read_bytes()
    assert [path.stat().st_mode & 0o077 for path in (file, file.parent, account.folder)] == [0, 0, 0]


@pytest.mark.parametrize(("error", "kept"), [("rate_limit", "rate_limit"), ("You said marmalade", "")])
def test_a_failure_is_kept_only_as_one_word(gemini, error, kept):
    gemini.run_hook("failed", {"sessionId": "s-1", "error": error})
    assert (report(gemini).event, report(gemini).detail) == ("failed", kept)


@pytest.mark.parametrize(
    "payload", [b"", b"\0\xff{", b'{"session_id": 7}', b'{"session_id": "../s"}', b'{"session_id": "a b"}']
)
def test_a_payload_without_a_plain_id_writes_nothing(gemini, payload):
    before = set(gemini.folder.rglob("*"))
    gemini.run_hook("working", payload)
    assert set(gemini.folder.rglob("*")) == before


def test_a_condition_chooses_among_notifications(gemini):
    for kind, wanted in (("idle_prompt", False), ("permission_prompt", True)):
        gemini.run_hook(
            "asked", {"session_id": "s-1", "notification_type": kind}, "notification_type:permission_prompt"
        )
        assert (report(gemini) is not None) == wanted


def test_an_opening_replaces_only_a_closing(gemini):
    seen = []
    for event in ("opened", "working", "opened", "closed", "opened"):
        gemini.run_hook(event, {"session_id": "s-1"})
        seen.append(report(gemini).event)
    assert seen == ["opened", "working", "working", "closed", "opened"]


@pytest.mark.parametrize(
    ("before", "command_runs", "detail"),
    [("asked", False, "unanswered"), ("asked", True, ""), ("working", False, "")],
)
def test_a_closing_tells_of_a_question_that_was_never_answered(gemini, before, command_runs, detail):
    """From a process of its own, since this one may have other children."""
    lines = [command(gemini.folder / "record.sh", event) for event in (before, "closed", "closed")]
    argv = [sys.executable, "-c", STAND_IN, "yes" if command_runs else "no", *lines]
    pid = int(subprocess.check_output(argv))
    found = hook_reports.read(gemini.folder, "s-1", pid)
    assert (found.event, found.detail) == ("closed", detail)


@pytest.mark.parametrize(
    ("then", "wanted"),
    [
        ("on_session_finalize", ("closed", "unanswered")),
        ("on_session_end", ("closed", "unanswered")),
        ("on_session_end on_session_finalize post_approval_response", ("closed", "unanswered")),
        ("post_approval_response on_session_end on_session_finalize", ("closed", "")),
        ("on_session_finalize pre_llm_call", ("working", "")),
    ],
)
def test_what_hermes_reports_after_it_has_asked(then, wanted):
    account, handlers = Account("hermes").connect(), {}
    plugin = runpy.run_path(account.hooks.place / "__init__.py")
    plugin["register"](SimpleNamespace(register_hook=handlers.__setitem__))
    for name in ("pre_approval_request", *then.split()):
        handlers[name](session_id="s-1")
    assert (report(account).event, report(account).detail) == wanted


@pytest.mark.parametrize("gone", ["reports", "."])
def test_a_hook_does_nothing_once_segues_files_are_gone(home, gemini, gone):
    shutil.rmtree(gemini.folder / gone)
    before = snapshot(home), set(paths.hooks_folder().rglob("*"))
    gemini.run_hook("working", {"session_id": "s-1"}, cwd=home)
    assert (snapshot(home), set(paths.hooks_folder().rglob("*"))) == before


def test_reports_are_bounded_without_a_watcher_and_live_ones_stay_longer(gemini):
    for number in range(256):
        pid = os.getpid() if number == 100 else NO_PROCESS
        (file := gemini.folder / f"reports/old-{number}.{pid}").touch()
        os.utime(file, (number, number))
    gemini.run_hook("working", {"session_id": "s-1"})
    kept = {session for session, _ in hook_reports.names(gemini.folder)}
    assert kept == {"s-1", "old-100", *(f"old-{number}" for number in range(128, 256))}


@pytest.mark.parametrize("content", ["", "1\nworking\n", "2\nworking\n\n1\n\n\n", "1\ndancing\n\n1\n\n\n"])
def test_a_damaged_or_newer_report_is_passed_over(gemini, content):
    (gemini.folder / f"reports/s-1.{os.getpid()}").write_text(content)
    assert report(gemini) is None


def test_a_pid_that_was_given_out_again_is_not_the_reporter():
    pid, now = os.getpid(), time.time()
    assert hook_reports.Report("s", pid, "working", now, started="1").identity() is None
    assert hook_reports.Report("s", pid, "working", processes.started(pid) - 60).identity() is None
    assert hook_reports.Report("s", pid, "working", now).identity() is not None


def record_usage(account, windows, **env):
    argv = ["/bin/sh", account.folder / "record.sh", "usage", "CLAUDE_CONFIG_DIR", json.dumps(windows)]
    subprocess.run(argv, env=os.environ | env, check=True)


def test_usage_windows_have_their_time_and_go_at_their_reset():
    account, now = Account("claude"), int(time.time())
    assert hook_reports.usage(account.agent, account.store, now) is None
    windows = [
        {"name": "five_hour", "used_percent": 93.5, "resets_at": stamp(now + 100)},
        {"name": "seven_day", "used_percent": 120, "resets_at": stamp(now + 900)},
        {"name": "odd", "used_percent": "most"},
    ]
    record_usage(account.connect(), windows)
    first, second, third = (hook_reports.usage(account.agent, account.store, now + s) for s in (0, 500, 1000))
    assert first.windows == (Window("five_hour", 93.5, now + 100), Window("seven_day", 100, now + 900))
    assert now - 1 < first.observed_at <= time.time()
    assert (second.windows, third) == (first.windows[1:], None)


def test_accounts_that_share_a_skills_folder_keep_their_own_figures(home):
    main = Account("claude").connect()
    (home / "work").mkdir()
    (home / "work/skills").symlink_to(home / ".claude/skills")
    work = Account("claude", {"CLAUDE_CONFIG_DIR": str(home / "work")})
    record_usage(main, [{"name": "five_hour", "used_percent": 10}])
    assert (work.state, hook_reports.usage(work.agent, work.store, 0)) == ("connected", None)
    record_usage(main, [{"name": "five_hour", "used_percent": 90}], CLAUDE_CONFIG_DIR=str(home / "work"))
    assert [hook_reports.usage(a.agent, a.store, 0).windows[0].used_percent for a in (main, work)] == [10, 90]
