import json
import os
import sqlite3
import stat
import time
from contextlib import closing

import pytest

from converters import marks
from converters.agents import BUILT_IN
from tests import samples
from tests.agents.test_unreadable import unprivileged
from tests.cli.test_resuming import continued
from tests.converters.test_secrets import TOKEN
from tests.lab import PROMPT
from tests.transcripts import Transcript
from watcher.home import paths
from watcher.search import search_reading


def found(segue, *words):
    return [hit["id"] for hit in segue.json("search", *words)]


def cached_bytes():
    return b"".join(file.read_bytes() for file in paths.search_file().parent.iterdir())


def test_prompts_replies_and_edited_paths_are_searched_and_tool_output_is_not(segue, project):
    session = Transcript(project).prompt("Hello.").reply().prompt("Port the Billing service.")
    session.call(command="grep gooseberry").result("damson").write(project / "retry_queue.py", "greengage")
    session.reply("The café's invoices now add up.")
    Transcript(project).prompt("Something else.").reply()
    (hit,) = segue.json("search", "bill")
    listed = {session["id"]: session for session in segue.json("list")}
    assert hit == listed[hit["id"]] | {"snippet": "Port the Billing service."}
    assert segue.json("search", "retry_queue.py")[0]["snippet"] == "retry_queue.py"
    for words in (["INVOICE"], ["cafe"], ["queue"], ["invoices", "billing"], ["invoices billing"]):
        assert found(segue, *words) == [session.id]
    for words in (["illing"], ["gooseberry"], ["damson"], ["greengage"], ["billing", "else"], ["v2"]):
        assert segue.json("search", *words) == []
    assert "└ Port the Billing service." in segue("search", "bill").stdout
    assert "No session holds" in segue("search", "damson").stdout
    segue("search", status=2)


@pytest.mark.parametrize("agent", BUILT_IN)
def test_every_agent_is_searched(segue, agent):
    ref = samples.only(agent, "finished")
    (hit,) = segue.json("search", *PROMPT.split()[:4])
    assert (hit["agent"], hit["id"]) == (agent, ref.id)
    assert PROMPT.split()[1] in hit["snippet"]


@pytest.mark.parametrize("word", ["数据库", "迁移", "据", "ログイン", "直して", "API", "버그", "ภาษา"])
def test_words_are_found_in_text_without_spaces(segue, word):
    text = "请修复数据库迁移，API的ログイン画面を直してください 버그를 สวัสดีภาษาไทย"
    Transcript().prompt(text).reply()
    Transcript().prompt("库存数字 グロ").reply()
    (hit,) = segue.json("search", word)
    assert word in hit["snippet"]
    assert hit["snippet"].strip("…") in text


def test_punctuation_is_never_syntax(segue):
    session = Transcript().prompt('Do NOT run "make -j4" near foo(bar) or title:x, in C++.').reply()
    for query in (
        '"make',
        "-j4",
        "foo(bar)",
        "NOT",
        "title:x",
        "NEAR(foo",
        "c++",
        "ma*",
        "^run",
        "OR",
        "run &",
    ):
        assert [hit["id"] for hit in json.loads(segue("search", "--json", "--", query).stdout)] == [
            session.id
        ]
    for query in ("", '"', "*", "%", "'; --", "run AND", "r_n", "\udcff", "\x01", "½"):
        assert segue("search", "--json", "--", query).stdout == "[]\n"


def test_the_best_match_is_first_and_filters_narrow(segue):
    old = Transcript("/a/b", clock=lambda: time.time() - 90 * 86400).prompt("Mend the parser.")
    old.reply("The parser is mended.")
    passing = (
        Transcript("/c")
        .prompt("Tidy up.")
        .reply("Lots of words. " * 40 + "The parsers too. " + "More. " * 60)
    )
    assert found(segue, "parser") == [old.id, passing.id]
    assert found(segue, "parser", "--limit", "1") == found(segue, "parser", "--cwd", "/a") == [old.id]
    assert found(segue, "parser", "--since", "1d", "--limit", "1") == [passing.id]
    assert found(segue, "parser", "--agent", "codex") == found(segue, "parser", "--limit", "0") == []
    assert "Choose from" in segue.error("search", "parser", "--agent", "nobody")
    snippet = segue.json("search", "parsers")[0]["snippet"]
    assert (snippet[0], snippet[-1], "The parsers too." in snippet, len(snippet) < 170) == (
        "…",
        "…",
        True,
        True,
    )


def test_a_task_is_one_row_and_segues_own_words_are_not_found(segue, project):
    original = Transcript(project).prompt("Stew the quince.").call().result("medlar").limit()
    rival = Transcript(project).prompt("Quince, quince.").reply()
    assert found(segue, "quince") == [rival.id, original.id]
    middle = segue.place(original.key, "pi", "--fidelity", "replayed")
    placed = segue.place(f"pi:{middle['id']}", "claude")
    last = continued(placed).prompt(marks.FIRST_PROMPT).reply("Added cloves.")
    assert found(segue, "quince") == [rival.id, last.id]  # three copies do not outrank two mentions
    assert found(segue, "stew", "cloves") == [last.id]
    assert found(segue, "stew", "--agent", "pi") == [middle["id"]]
    for word in ("segue", "handshake", "medlar", "record", "continue"):
        assert found(segue, word) == []
    original.path.unlink()
    assert found(segue, "stew") == [last.id]


@pytest.mark.parametrize("target", ["codex", "gemini", "qwen"])
def test_a_placed_session_is_found_by_the_persons_words_alone(segue, project, target):
    original = Transcript(project).prompt("Stew the quince.").call().limit()
    placed = segue.place(original.key, target)
    assert found(segue, "quince") == [placed["id"]]
    assert found(segue, "segue") == found(segue, "taking", "over") == []


def test_each_search_is_fresh_and_reads_only_what_changed(segue, monkeypatch):
    session, _ = Transcript().prompt("First.").reply(), Transcript().prompt().reply()
    assert found(segue, "second") == []
    read, real = [], search_reading.document
    monkeypatch.setattr(
        search_reading, "document", lambda ref, *rest: read.append(ref.id) or real(ref, *rest)
    )
    fork = session.last
    session.prompt("Second.").reply()
    assert found(segue, "second") == found(segue, "first") == read == [session.id]
    session.prompt("Third.", parent=fork).reply()
    assert (found(segue, "second"), found(segue, "third")) == ([], [session.id])


def test_the_index_is_private_and_holds_no_secret(segue):
    password = "zq8Vk2Lw9Xr4Tn7B"
    session = Transcript().prompt(f"Deploy with {TOKEN}").call().result(f"DB_PASSWORD={password}")
    session.reply(f"I signed in with {password} at commit 4f9a0c27d1b3e865.")
    assert TOKEN not in segue("search", "deploy").stdout
    assert found(segue, TOKEN) == found(segue, password) == []
    assert found(segue, "4f9a0c27") == [session.id]
    assert [
        secret for secret in (TOKEN[-16:], password) if secret.lower().encode() in cached_bytes().lower()
    ] == []
    assert stat.S_IMODE(paths.search_file().stat().st_mode) == 0o600


@pytest.mark.parametrize("others", [0, 30])
def test_a_deleted_session_leaves_no_bytes(segue, others):
    for number in range(others):
        Transcript().prompt(f"Chore {number}. " * 99).reply()
    session = Transcript().prompt("Xylophone lessons.").reply("Zeugma. " * 2000)
    assert found(segue, "xylophone") == [session.id]
    session.prompt("Quokka.").reply()
    assert found(segue, "quokka") == [session.id]
    traces = (b"ylophone", b"eugma", b"uokka", session.id.encode())
    assert all(trace in cached_bytes() for trace in traces)
    session.path.unlink()
    assert found(segue, "xylophone") == []
    assert [trace for trace in traces if trace in cached_bytes()] == []
    assert len(found(segue, "chore", "--limit", "99")) == others


def change(statement):
    with closing(sqlite3.connect(paths.search_file())) as db:
        db.executescript(statement)


@pytest.mark.parametrize(
    "damage",
    [
        lambda: paths.search_file().unlink(),
        lambda: paths.search_file().write_bytes(b"rubbish" * 999),
        lambda: os.truncate(paths.search_file(), 9000),
        lambda: change("PRAGMA user_version = 99; DELETE FROM words"),
        lambda: change("DROP TABLE words"),
        lambda: change("DELETE FROM words_data WHERE id > 10"),
    ],
)
def test_a_damaged_index_is_made_again(segue, damage):
    session = Transcript().prompt("Quince.").reply()
    found(segue, "quince")
    damage()
    result = segue("search", "quince", "--json")
    assert (json.loads(result.stdout)[0]["id"], result.stderr) == (session.id, "")
    assert b"Quince" in paths.search_file().read_bytes()


def test_search_works_where_no_index_can_be_kept(segue, home):
    (home / ".cache").write_text("in the way")
    session = Transcript().prompt("Quince.").reply()
    result = segue("search", "quince", "--json")
    assert json.loads(result.stdout)[0]["id"] == session.id
    assert "Cannot keep the search index" in result.stderr


@pytest.mark.parametrize(("levels", "mode"), [(0, 0), (0, 0o100), (1, 0)])
def test_an_unreadable_folder_is_reported_and_not_forgotten(segue, levels, mode):
    session, _ = Transcript("/shut").prompt("Quince.").reply(), Transcript("/open").prompt().reply()
    found(segue, "quince")
    session.path.parents[levels].chmod(mode)
    script = "import sys; sys.stderr = sys.stdout; from tray.cli import main; main()"
    printed = unprivileged(script, "search", "quince", "--json")
    session.path.parents[levels].chmod(0o700)
    assert (printed[0], printed[1].startswith("Warning: Cannot search")) == ("[]", True)
    assert b"Quince" in paths.search_file().read_bytes()


def test_two_first_searches_at_once_read_in_workers_and_agree(lab):
    sessions = [Transcript().prompt(f"Chore number{n}x.").reply() for n in range(130)]
    both = "segue search number77x --json > one & segue search chore --limit 999 --json > two; wait"
    assert "Warning" not in lab.run(["sh", "-c", both], cwd=lab.home, check=True).stderr
    assert [hit["id"] for hit in json.loads((lab.home / "one").read_text())] == [sessions[77].id]
    assert len(json.loads((lab.home / "two").read_text())) == 130


def test_a_slow_first_build_says_so_beside_the_json(segue, monkeypatch):
    monkeypatch.setattr("tray.cli.session_lists._SLOW", 0)
    for _ in range(30):
        Transcript().prompt().reply()
    result = segue("search", "quince", "--json")
    assert (result.stdout, result.stderr) == ("[]\n", "Indexing 30 sessions for search…\n")
    assert segue("search", "quince", "--json").stderr == ""


def test_the_best_passage_is_found_in_a_very_long_session(segue):
    lines = [f"Refund number {number} went through." for number in range(20_000)]
    lines[15_000] = "The refund for the café failed."
    Transcript().prompt("Go on.").reply("\n".join(lines))
    assert segue.json("search", "refund", "cafe")[0]["snippet"] == lines[15_000]
    assert segue.json("search", "go")[0]["snippet"] == "Go on."
