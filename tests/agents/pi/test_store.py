import json
import os

import pytest

from converters.agents.pi import AGENT
from converters.agents.pi.store import session_folder
from tests import building, handoffs
from tests.samples import store_of

from .writing import ID, lines, message, save, usual_path

SESSION = lines(message("user", "Build it."))


def listed(store=None):
    return [ref.path for ref in AGENT.sessions(store or store_of("pi"), "")]


def assert_found_and_watched(store, path):
    assert listed(store) == [path]
    assert [ref.path for ref in AGENT.touched(store, path)] == [path]
    assert path.parent in AGENT.watched(store)


def test_only_separators_and_colons_change_in_a_folders_name(tmp_path):
    assert session_folder(store_of("pi"), "/p/a.b_c d:é世").name == "--p-a.b_c d-é世--"
    (tmp_path / "link").symlink_to("/p/real")
    assert session_folder(store_of("pi"), str(tmp_path / "link")).name == "--p-real--"


def test_a_project_whose_path_is_too_long_for_a_name_still_gets_its_session():
    ref = handoffs.deliver(building.awkward("/é" * 200), store_of("pi")).ref
    assert listed() == [ref.path]


def test_the_variable_names_one_flat_folder_and_outranks_the_setting(home):
    store = store_of("pi", os.environ | {"PI_CODING_AGENT_SESSION_DIR": "~/flat"})
    save(json.dumps({"sessionDir": str(home / "other")}), store.root / "settings.json")
    ref = handoffs.deliver(building.awkward("/project"), store).ref
    assert ref.path.parent == home / "flat"
    assert_found_and_watched(store, ref.path)
    AGENT.remove(ref)
    assert list((home / "flat").iterdir()) == []


def test_the_setting_names_a_flat_folder(home):
    store = store_of("pi")
    save(json.dumps({"sessionDir": str(home / "flat")}), store.root / "settings.json")
    assert_found_and_watched(store, save(SESSION, home / "flat/any name.jsonl"))


def test_a_trusted_projects_setting_outranks_the_general_one(home):
    store, project = store_of("pi"), home / "project"
    save(json.dumps({"sessionDir": str(home / "other")}), store.root / "settings.json")
    save(json.dumps({str(project): True}), store.root / "trust.json")
    save('{"sessionDir": ".pi/chats"}', project / ".pi/settings.json")
    ref = handoffs.deliver(building.awkward(project), store).ref
    assert ref.path.parent == project / ".pi/chats"
    assert_found_and_watched(store, ref.path)


def test_a_relative_setting_is_followed_into_the_projects_that_pi_has_used(home):
    old = save(lines(message("user", "Old."), cwd=str(home / "project")))
    save('{"sessionDir": "chats"}', store_of("pi").root / "settings.json")
    new = save(lines(message("user", "New."), id="new"), home / "project/chats/new.jsonl")
    assert set(listed()) == {old, new}


def test_a_session_left_in_the_root_is_listed_once_under_its_headers_id():
    stray = save(SESSION, store_of("pi").root / "stray.jsonl")
    assert [ref.id for ref in AGENT.sessions(store_of("pi"), ID[:8])] == [ID]
    os.utime(stray, (1, 1))
    assert listed() == [stray]
    moved = save(SESSION)
    assert listed() == [moved]


@pytest.mark.parametrize("content", ["", "\n", SESSION[:40], SESSION[:-30], "\0" * 99, "[1]\n"])
def test_a_file_with_no_complete_message_yet_is_empty(content):
    save(content, usual_path().with_name("unusual.jsonl"))
    (ref,) = AGENT.touched(store_of("pi"), save(content))
    assert len(listed()) == 1
    assert AGENT.probe(ref).ending == "empty"
    assert AGENT.read(ref, None).messages == AGENT.recent(ref).messages == ()


def test_a_hostile_id_is_made_inert(tmp_path):
    ref = AGENT.recognise(store_of("pi"), save(lines(id="--yes/../x"), tmp_path / "a.jsonl"))
    assert ref.id == "_-yes___x"
    assert handoffs.resuming(ref, None).args == ("--session", str(tmp_path / "a.jsonl"))


def test_a_prompt_is_never_taken_for_a_file(tmp_path):
    assert handoffs.starting(store_of("pi"), "@home", tmp_path).args == ("--", " @home")
