"""Finding Gemini's sessions and folders, and placing one."""

import json
import os
import time

import pytest

from converters import ir, marks, walk
from converters.agents.gemini import AGENT
from converters.agents.gemini.tools import TOOLS
from converters.agents.kit.genai import project_hash
from converters.support.times import epoch
from tests import building, handoffs, samples

from .logs import CWD, call, chat_file, document, header, listed, log, read, reply, updated, user


def place(project, *messages):
    project.mkdir(exist_ok=True)
    session = building.session(*messages or [building.user("Hi", at=1e9)], cwd=project)
    return handoffs.deliver(session, samples.store_of("gemini")).ref


def register(home, projects):
    (home / ".gemini").mkdir(exist_ok=True)
    (home / ".gemini/projects.json").write_text(json.dumps({"projects": projects}))


def test_of_a_migrated_sessions_copies_the_last_updated_is_listed():
    twin = log(user("u1", "Go"), updated(50)).path
    old = [document(folder, user("u1", "Go"), at=10) for folder in (project_hash(CWD), "shop")]
    assert listed().path == twin
    assert [ref.path for ref in AGENT.touched(listed().store, old[0])] == [twin]
    assert document("shop", user("u1", "Go"), at=99) == listed().path


def test_a_startup_file_with_the_same_id_does_not_hide_a_session():
    ref = log(user("u1", "Go"))
    ref.path.with_name(ref.path.name.replace("20-26", "21-00")).write_text(json.dumps(header(900)))
    assert listed() == ref


def test_the_marker_outranks_the_registry(home):
    register(home, {"/home/dev/moved": "shop"})
    ref = log(user("u1", "Go"))
    assert AGENT.probe(ref).cwd == CWD
    (ref.path.parent.parent / ".project_root").unlink()
    assert AGENT.probe(ref).cwd == "/home/dev/moved"


def test_a_hash_folder_is_traced_through_the_registry_or_a_path_in_the_session(home):
    document(project_hash(CWD), user("u1", "Go"))
    assert AGENT.probe(listed()).cwd is None
    register(home, {CWD: "shop"})
    assert AGENT.probe(listed()).cwd == CWD
    register(home, {})
    document(project_hash(CWD), user("u1", "Go"), reply("g1", "", call("c", "", file_path=f"{CWD}/src/a.py")))
    assert AGENT.probe(listed()).cwd == CWD


@pytest.mark.parametrize("session_id", ["--yolo", "../up", "a b"])
def test_an_id_that_is_unsafe_to_pass_on_is_no_session(session_id):
    chat_file().write_text(json.dumps(header(sessionId=session_id)))
    store = samples.store_of("gemini")
    assert list(AGENT.sessions(store, "")) == []
    assert AGENT.recognise(store, chat_file()) is None


def test_the_macos_sandbox_has_a_store_of_its_own(home):
    (home / ".cache/.gemini").mkdir(parents=True)
    assert [store.label for store in AGENT.stores(os.environ)] == ["gemini", "gemini@sandbox"]


@pytest.mark.parametrize(("name", "slug"), [("My_proj.v2 é世😀", "my-proj-v2"), ("世界", "project")])
def test_a_new_project_gets_a_marked_folder_that_undo_takes_away(home, tmp_path, name, slug):
    ref = place(tmp_path / name)
    assert (home / ".gemini/tmp" / slug / ".project_root").read_text() == str(tmp_path / name)
    assert not (home / ".gemini/projects.json").exists()
    AGENT.remove(ref)
    assert list((home / ".gemini/tmp").iterdir()) == []


def test_a_name_that_another_project_holds_is_not_taken(home, tmp_path):
    log(user("u1", "Go"))
    register(home, {str(tmp_path / "shop"): "shop", "/elsewhere/shop": "shop-1"})
    (home / ".gemini/history/shop-2").mkdir(parents=True)
    assert [place(tmp_path / "shop").path.parts[-3] for _ in range(2)] == ["shop-3", "shop-3"]


@pytest.mark.parametrize(("registered", "used"), [("store-7", "store-7"), ("../out", "shop")])
def test_the_registered_folder_is_used_if_it_is_a_plain_name(home, tmp_path, registered, used):
    register(home, {str(tmp_path / "shop"): registered})
    assert place(tmp_path / "shop").path.parent == home / ".gemini/tmp" / used / "chats"


def test_an_old_conversation_is_stamped_now_so_that_gemini_keeps_it(tmp_path):
    before = time.time() - 1
    assert epoch(json.loads(place(tmp_path).path.read_text().split("\n")[0])["lastUpdated"]) > before


@pytest.mark.parametrize("text", ["/fix it", " ?why", "<session_context> is what?", "[System: You there?]"])
def test_a_prompt_that_gemini_would_drop_is_placed_behind_a_prefix(tmp_path, text):
    ref = place(tmp_path, building.user(text))
    assert json.loads(ref.path.read_text().split("\n")[1])["content"][0]["text"].startswith("[Message")
    assert read(ref).last_prompt == text


def test_a_result_that_looks_like_geminis_wrapper_reads_back_unchanged(tmp_path):
    text = "Output: x\nExit Code: 2\nProcess Group PGID: 3"
    ref = place(tmp_path, building.user("Go"), building.step(ir.Shell("cat log"), text))
    assert [(r.text, r.status) for _, r in walk.exchanges(read(ref).messages)] == [(text, "ok")]


def test_resuming_in_an_untrusted_folder_sends_no_prompt(tmp_path):
    ref = place(tmp_path)
    launch = handoffs.resuming(ref, marks.FIRST_PROMPT)
    assert (launch.args, launch.submits) == (("--resume", ref.id), False)


def test_a_read_is_said_in_first_and_last_lines():
    given = {"file_path": "a", "start_line": 10, "end_line": 14}
    assert TOOLS.native("c", ir.Read("a", 10, 5)).input == given
    for arguments in (given, {"absolute_path": "a", "offset": 9, "limit": 5}):
        assert TOOLS.call("c", "read_file", arguments).action == ir.Read("a", 10, 5)
