"""Owners on macOS and Windows, in containers, and inside editors. Processes are found only in the lab."""

import json
import os
import sys
import time
from pathlib import Path

import pytest

from converters.support import processes
from tests.app.sessions import Claude, codex
from tests.lab import Lab, wait_until
from tests.lab.guard import CHECKOUT
from tests.lab.lab import FLUSH
from tests.table import WRITTEN
from tests.terms import terms
from watcher.core import Core
from watcher.handoff import refusals
from watcher.handoff.plan import plan

from . import darwin_kernel

JUDGE = """
import json, os, sys
from contextlib import nullcontext
from tests.systems import darwin_kernel
from watcher.core import Core
from watcher.sessions.evidence import owner_of

with Core(os.environ) as core:
    core.catalog.stores()
    with darwin_kernel.running() if sys.argv[2] == "darwin" else nullcontext() as kernel:
        exec(sys.argv[3])
        status = core.find(sys.argv[1])
        owner = owner_of(status, core.catalog)
    seen = owner and ("unknown" if owner.unknown else "sole" if owner.sole else "shared")
    print(json.dumps([status.reason or status.state, seen]))
"""
CONTAINER = "linux:0123456789abcdef0123456789abcdef:pid:[4026539999]"


def judged(lab, key, system="linux", first=""):
    argv = [sys.executable, "-c", JUDGE, key, system, first]
    return tuple(json.loads(lab.run(argv, env={"PYTHONPATH": CHECKOUT}, check=True).stdout))


def note(session, pid, **fields):
    written = {"pid": pid, "sessionId": session.id, "status": "busy", "startedAt": time.time() * 1000}
    (session.root / f"sessions/{pid}.json").write_text(json.dumps(written | fields))


def open_codex_turn(lab):
    codex(lab.home / ".codex", lab.project)
    (path,) = lab.home.glob(".codex/sessions/*/*/*/*.jsonl")
    path.write_text("".join(path.read_text().splitlines(keepends=True)[:-1]))
    return f"codex:{path.stem[-36:]}"


def program_called(lab, name):
    """A shell under another name."""
    (lab.scratch / name).write_bytes(Path("/bin/bash").read_bytes())
    (lab.scratch / name).chmod(0o700)
    return lab.scratch / name


@pytest.mark.parametrize("shift", [3, -3, 3600])
def test_on_macos_a_shift_in_the_boot_time_changes_no_process(shift):
    with darwin_kernel.running() as kernel:
        before = processes.identity(os.getpid()), processes.started(os.getpid())
        kernel.boot_shift = shift
        assert (processes.identity(os.getpid()), processes.started(os.getpid())) == before


def test_on_linux_a_known_process_keeps_its_start_when_the_clock_is_set(monkeypatch):
    """As WSL's is, by hours, after the computer has slept."""
    import psutil

    before, boot = processes.started(os.getpid()), psutil.boot_time()
    monkeypatch.setattr(psutil._pslinux, "boot_time", lambda: boot + 7200)
    assert processes.started(os.getpid()) == before


def test_on_macos_a_live_claude_turn_outlasts_a_sleep_and_a_kill_is_seen(lab):
    session, process = Claude(lab.home / ".claude", lab.project).ask(), lab.spawn(["sleep", "600"])
    note(session, process.pid)
    assert judged(lab, session.id, "darwin", "kernel.boot_shift = 30") == ("working", "sole")
    process.kill()
    assert judged(lab, session.id, "darwin", "kernel.boot_shift = 30") == ("killed", None)


def test_on_macos_a_terminal_that_opens_after_the_first_look_is_found(lab):
    script = """
import os, pty, time
from converters.support import processes
from tests.systems import darwin_kernel
with darwin_kernel.running():
    processes.terminal(os.getpid())
    pid, screen = pty.fork()
    if not pid:
        os.execvp("sh", ["sh", "-c", "tty; sleep 60"])
    named = os.read(screen, 100).decode().strip()
    assert processes.terminal(pid) == named
"""
    lab.run([sys.executable, "-c", script], env={"PYTHONPATH": CHECKOUT}, check=True)


def test_a_process_whose_files_cannot_be_listed_may_be_the_owner(lab):
    process = lab.spawn([program_called(lab, "codex"), "-c", "sleep 600; :"])
    key = open_codex_turn(lab)
    assert judged(lab, key, "darwin") == ("killed", None)
    assert judged(lab, key, "darwin", f"kernel.hidden_files = {{{process.pid}}}") == ("working", "unknown")


@pytest.mark.parametrize("system", ["linux", "darwin"])
def test_claude_in_a_container_is_unknown_even_where_its_pid_is_in_use_here(lab, system):
    session, process = Claude(lab.home / ".claude", lab.project).ask(), lab.spawn(["sleep", "600"])
    note(session, process.pid, pidDomain=CONTAINER, procStart="1")
    assert judged(lab, session.id, system) == ("working", "unknown")


def test_an_unknown_owner_is_never_stopped_nor_handed_on_unattended(lab):
    session = Claude(lab.home / ".claude", lab.project).ask()
    note(session, 7, pidDomain=CONTAINER, procStart="1")
    assert "unchecked" in lab.segue("list").stdout
    for options in ([], ["--stop-source"]):
        refused = lab.segue("resume", session.id, "--to", "codex", "--no-launch", *options)
        assert refused.returncode == 1
        assert "cannot check" in refused.stderr
        assert "--force" in refused.stderr
    session.overload()
    with Core(os.environ) as core:
        refusal = plan(core, core.find(session.id), terms(to="codex", launch=False, unattended=True))
    assert isinstance(refusal, refusals.OwnerUnknown)
    lab.segue("resume", session.id, "--to", "codex", "--no-launch", check=True)


@pytest.mark.parametrize(
    ("parent", "words", "fields", "where"),
    [
        ("cursor", "", {}, "in Cursor"),
        ("code", "--input-format stream-json", {}, "in VS Code"),
        ("tool", "--input-format stream-json", {}, None),
        ("tool", "", {"entrypoint": "claude-desktop"}, "in the Claude app"),
    ],
)
def test_a_session_inside_an_editor_is_never_stopped(lab, parent, words, fields, where):
    inner = f"{program_called(lab, 'claude')} -c 'echo $$ >pid; sleep 600; :' {words}; :"
    lab.spawn([program_called(lab, parent), "-c", inner])
    pid = int(wait_until(lambda: (lab.project / "pid").exists() and (lab.project / "pid").read_text()))
    session = Claude(lab.home / ".claude", lab.project).ask()
    note(session, pid, **fields)
    assert judged(lab, session.id) == ("working", "shared")
    refused = lab.segue("resume", session.id, "--to", "codex", "--no-launch", "--stop-source")
    assert refused.returncode == 1
    assert (where or "cannot prove") in refused.stderr
    lab.run(["kill", "-0", pid], check=True)
    if where:
        session.overload()
        told = lab.segue("resume", session.id, "--to", "codex", "--no-launch", check=True).stderr
        assert f"goes on in Codex, in a terminal, and not {where}" in " ".join(told.split())


def test_a_session_in_an_editors_terminal_is_the_persons_own(lab):
    agent = f"{program_called(lab, 'claude')} -c 'echo \\$\\$ >pid; sleep 600; :'; :"
    lab.spawn([program_called(lab, "code"), "-c", f'bash -c "{agent}"; :'])
    pid = int(wait_until(lambda: (lab.project / "pid").exists() and (lab.project / "pid").read_text()))
    session = Claude(lab.home / ".claude", lab.project).ask()
    note(session, pid)
    assert judged(lab, session.id) == ("working", "sole")


@pytest.mark.agents
def test_the_real_claude_in_another_process_namespace_is_unknown(lab):
    lab.start("claude", "killed-mid-tool")
    time.sleep(FLUSH)
    (session,) = lab.sessions("claude")
    assert judged(lab, session) == ("working", "sole")
    with Lab(lab.home, lab.project) as beside:
        assert judged(beside, session) == ("working", "unknown")


@pytest.mark.agents
@pytest.mark.full
@pytest.mark.parametrize("name", WRITTEN)
def test_each_real_agents_owner_is_found_on_the_macos_branch_and_gone_after_a_kill(lab, name):
    process = lab.start(name, "killed-mid-tool")
    time.sleep(FLUSH)
    (session,) = lab.sessions(name)
    key, slept = f"{name}:{session}", "kernel.boot_shift = 90"
    state, owner = judged(lab, key)
    assert state == "working"
    for path in [*lab.home.glob(".claude/sessions/*.json"), *lab.home.glob(".qwen/sessions/*.json")]:
        linux_only = ("pidDomain", "pidNs", "procStart")
        path.write_text(
            json.dumps({k: v for k, v in json.loads(path.read_text()).items() if k not in linux_only})
        )
    assert judged(lab, key, "darwin", slept) == (state, owner)
    process.kill()
    assert judged(lab, key, "darwin", slept) == ("killed", None)
