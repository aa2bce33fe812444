import os
import shutil
import subprocess
import sys
import time
from datetime import datetime

import pytest

from converters.agents import BUILT_IN
from tests import samples
from tests.converters.test_secrets import TOKEN
from tests.transcripts import Transcript
from watcher.home import paths

FIELDS = {"agent", "id", "cwd", "title", "path", "state", "reason", "resets_at", "updated_at", "handed_to"}


def aged(hours, cwd="/project", **options):
    return Transcript(cwd, clock=lambda: time.time() - hours * 3600, **options).prompt()


def ids(listed):
    return [session["id"] for session in listed]


def test_list_puts_interrupted_first_and_takes_filters(segue):
    new, limited, old = aged(1, "/a/b").reply(), aged(5).limit(), aged(24 * 30).reply()
    listed = segue.json("list")
    assert ids(listed) == [limited.id, new.id]
    assert listed[0].keys() >= FIELDS
    assert datetime.fromisoformat(listed[0]["resets_at"]).tzinfo
    assert (listed[1]["reason"], listed[1]["resets_at"], listed[1]["handed_to"]) == (None, None, [])
    assert ids(segue.json("list", "--all")) == [limited.id, new.id, old.id]
    assert ids(segue.json("list", "--since", "2h")) == ids(segue.json("list", "--cwd", "/a")) == [new.id]
    assert ids(segue.json("list", "--limit", "1")) == [limited.id]
    assert segue.json("list", "--agent", "codex") == []
    assert "Choose from: claude, codex" in segue.error("list", "--agent", "nobody")
    segue("list", "--since", "whenever", status=2)


def test_list_follows_changes_and_mends_its_index(segue):
    transcript = aged(0).limit()
    assert segue.json("list")[0]["state"] == "interrupted"
    transcript.prompt().reply()
    assert segue.json("list")[0]["state"] == "finished"
    paths.index_file().write_bytes(b"rubbish" * 999)
    assert segue.json("list")[0]["state"] == "finished"
    assert paths.index_file().read_bytes().startswith(b"SQLite")


def test_listing_loads_no_reader_or_writer(lab):
    for name in BUILT_IN:
        samples.store_of(name).root.mkdir(parents=True, exist_ok=True)
    code = (
        "import sys; from tray.cli.root import cli; cli(['list'], standalone_mode=False); print(*sys.modules)"
    )
    loaded = lab.run([sys.executable, "-c", code], check=True).stdout.split()
    assert "converters.agents.copilot.store" in loaded
    assert [name for name in loaded if name.endswith((".reader", ".writer"))] == []


def test_every_name_in_the_table_finds_its_session(segue):
    for agent in ("claude", "codex", "gemini", "qwen", "pi", "hermes", "opencode", "copilot"):
        samples.install(agent, "usage-limit")
    rows = [row for row in segue("list", "--all").stdout.splitlines()[1:] if not row.startswith(" ")]
    assert len(rows) == 8
    for row in rows:
        assert "usage limit" in row
        assert "marmalade" in segue.json("show", row.split()[0])["last_prompt"]


def test_show_has_the_promised_shape_and_writes_nothing(segue, home):
    transcript = (
        aged(0).call(command="ls").result("listing").raw(b"damage\n").call(call_id="open", command="make")
    )
    transcript.line(type="queue-operation", operation="enqueue", content="Then lint.")
    before = set(home.rglob("*"))
    shown = segue.json("show", transcript.id[:8])
    assert shown.keys() >= FIELDS
    assert (shown["last_prompt"], shown["queued"]) == ("Fix the build.", ["Then lint."])
    assert shown["open_calls"] == [{"call_id": "open", "name": "Bash", "input": {"command": "make"}}]
    assert shown["losses"] == [{"kind": "damaged", "count": 1, "message": "1 damaged line skipped"}]
    assert [block["type"] for m in shown["messages"] for block in m["blocks"]] == [
        "text",
        "tool_call",
        "tool_result",
        "tool_call",
    ]
    assert "1 damaged line" in segue("show", transcript.key).stderr
    assert set(home.rglob("*")) == before


def test_show_picks_turns_and_matches(segue):
    transcript = Transcript()
    for number in range(1, 5):
        transcript.prompt(f"ask {number}").call(command=f"run {number}").result(f"Out {number}").reply()

    def turns(*args):
        return sorted({message["turn"] for message in segue.json("show", transcript.key, *args)["messages"]})

    assert [turns("--turns", given) for given in ("2:3", "3", "3:", ":1", "-2:")] == [
        [2, 3],
        [3],
        [3, 4],
        [1],
        [3, 4],
    ]
    found = segue("show", transcript.key, "--grep", "out 2").stdout
    assert ("run 2" in found, "Out 2" in found, "ask 2" in found, "Out 3" in found) == (
        True,
        True,
        False,
        False,
    )


def test_last_prefers_this_folder_and_skips_what_is_only_ready(segue, project, monkeypatch):
    here, newer = aged(24 * 20, project).reply(), aged(1, project.parent).reply()
    segue.place(newer.key, "codex")
    monkeypatch.chdir(project.parent)
    assert segue.json("show", "last")["id"] == newer.id
    monkeypatch.chdir(project)
    assert segue.json("show", "last")["id"] == here.id


def test_a_transcript_is_found_anywhere_by_its_content(segue, project):
    transcript = aged(0, project).limit()
    copy = shutil.move(transcript.path, project.parent / "copy.txt")
    assert (segue.json("show", copy)["agent"], segue.json("show", copy)["id"]) == ("claude", transcript.id)
    assert segue.place(copy, "pi")["fidelity"] == "native"


@pytest.mark.parametrize(
    ("given", "told"),
    [
        ("nothing", "No session matches 'nothing'"),
        ("aaaa", "is ambiguous"),
        ("clod:aaaa", "There is no agent called 'clod'"),
        ("claude@home:aaaa", "There is no store called"),
        ("claude:../../x", "No session matches"),
        ("./missing", "Cannot read"),
        ("notes.txt", "is not a transcript"),
        ("data.jsonl", "is not a transcript"),
        ("pipe", "is not a regular file"),
        ("/dev/zero", "is not a regular file"),
        (".", "is not a regular file"),
    ],
)
def test_a_bad_session_gets_one_clear_message(segue, tmp_path, monkeypatch, given, told):
    monkeypatch.chdir(tmp_path)
    aged(0, session_id="aaaa1"), aged(0, session_id="aaaa2")
    (tmp_path / "notes.txt").write_text("Just notes.\n")
    (tmp_path / "data.jsonl").write_text('{"type":"user","id":1,"message":"hi"}\n[1]\n')
    os.mkfifo(tmp_path / "pipe")
    assert told in segue.error("show", given)
    assert told in segue.error("resume", given, "--to", "codex", "--no-launch")


def test_secrets_and_terminal_escapes_are_not_shown(segue):
    nasty = f"[red]\x1b]0;owned\x07\x1b[2J\u202e {TOKEN}"
    transcript = (
        Transcript(f"/a/{nasty[:20]}").prompt(nasty).call("Write", file_path=nasty[:20], content="x").result()
    )
    for command in (["list"], ["show", transcript.key], ["edits", transcript.key]):
        printed = segue(*command).output
        assert "[red]" in printed
        assert not any(part in printed for part in ("\x1b", "\x07", "\u202e", TOKEN))
    assert TOKEN in segue("show", transcript.key, "--no-mask").stdout


def test_edits_are_listed_with_their_state_on_disk(segue, project):
    transcript = aged(0, project).write(project / "a", "one").write(project / "b", "two")
    (project / "b").write_text("by hand")
    assert [
        (edit["path"], edit["outcome"], edit["on_disk"]) for edit in segue.json("edits", transcript.key)
    ] == [
        (str(project / "a"), "applied", "present"),
        (str(project / "b"), "applied", "changed"),
    ]


@pytest.mark.parametrize(
    ("agent", "sample"),
    [
        ("claude", "refused-queued-limit"),
        ("codex", "refused-edit"),
        ("gemini", "tui-refused-edit"),
        ("qwen", "tui-refused-edit"),
    ],
)
def test_a_real_refusal_is_in_the_ledger(segue, agent, sample):
    assert "refused" in [edit["outcome"] for edit in segue.json("edits", samples.only(agent, sample).key)]


def test_damaged_records_are_a_warning_to_a_reader_and_are_left_alone(segue):
    transcript = aged(0).reply()
    paths.data_folder().mkdir(parents=True)
    (records := paths.data_folder() / "records.sqlite").write_bytes(b"rubbish" * 999)
    listed = segue("list", "--json")
    assert (transcript.id in listed.stdout, "sets the file aside" in listed.stderr) == (True, True)
    assert records.read_bytes() == b"rubbish" * 999


def test_two_databases_in_one_folder_are_two_stores(segue):
    ref = samples.only("opencode", "finished")
    shutil.copy(ref.path, ref.path.with_name("opencode-dev.db"))
    assert sorted(session["agent"] for session in segue.json("list", "--all")) == ["opencode", "opencode@dev"]


@pytest.mark.parametrize(
    "args", ["list", "list --json --all", "search build", "search --json fix the", "search", "list build"]
)
def test_a_listing_that_needs_no_parser_prints_the_same_and_imports_no_idle_agent(segue, args):
    aged(3).reply(), aged(5).limit(), aged(24 * 30).reply()
    program = "import sys, atexit; from tray.cli import main; "
    program += "atexit.register(lambda: print(*sys.modules, file=sys.stderr)); main()"
    done = subprocess.run([sys.executable, "-c", program, *args.split()], capture_output=True, check=False)
    is_plain = args not in ("search", "list build")
    assert done.stdout.decode() == segue(*args.split(), status=done.returncode).stdout
    imported = done.stderr.decode().split()
    assert (done.returncode, "click" in imported) == ((0, False) if is_plain else (2, True))
    assert "converters.agents.codex" not in imported
