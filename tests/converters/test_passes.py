import base64
import io
import re
import time
from random import Random

import pytest
from hypothesis import given
from msgspec.structs import replace
from PIL import Image as Pillow

from converters import ir, marks, pipeline, walk
from converters.passes import own_words
from converters.passes.close import close
from converters.passes.relocate import relocate
from converters.passes.repair import repair
from tests import handoffs, strategies
from tests.building import awkward, call, picture, reply, results, session, step, user
from tests.samples import store_of
from tests.transcripts import Transcript


def rendered(source, agent="claude", **options):
    return next(pipeline.renderings(repair(source), handoffs.request(store_of(agent), **options))).session


def kinds(found):
    return {loss.kind: loss.count for loss in found.losses}


def test_results_move_beside_their_calls_and_orphans_are_counted():
    a, b = call(ir.Shell("a"), "a"), call(ir.Shell("b"), "b")
    late, early, orphan = (results(ir.ToolResult(name, name.upper())) for name in "abx")
    found = repair(session(user("go"), early, reply(a), reply(" ", b), orphan, user("next"), late))
    assert [m.role for m in found.messages] == ["user", "assistant", "tool", "user"]
    assert [(c.id, r.text) for c, r in walk.exchanges(found.messages)] == [("a", "A"), ("b", "B")]
    assert kinds(found) == {"orphan-result": 1}


def test_ids_that_a_provider_reuses_keep_their_own_results():
    turns = [[reply(call(ir.Shell(n), "0")), results(ir.ToolResult("0", n))] for n in "abc"]
    pairs = list(walk.exchanges(repair(session(user("go"), *turns)).messages))
    assert [(c.action.command, r.text) for c, r in pairs] == [(n, n) for n in "abc"]
    assert len({c.id for c, _ in pairs}) == 3


@given(strategies.sessions())
def test_whatever_is_placed_keeps_the_promises_made_to_writers(source):
    messages = rendered(source, "codex").messages
    times = [message.at for message in messages]
    assert times == sorted(set(times))
    assert times[-1] < time.time()
    assert messages[0].role == "user"
    assert marks.is_handshake(messages[-1].text)
    ids = [made.id for message in messages for made in message.calls]
    assert len(set(ids)) == len(ids)
    for message, answers in walk.steps(messages):
        assert [c.id for c in message.calls] == [r.call_id for r in (answers.results if answers else [])]
        assert all(made.agent == "codex" for made in message.calls)
        assert not any(isinstance(block, ir.Reasoning) for block in message.blocks)


def test_unportable_ids_are_replaced_at_both_ends():
    for made, result in walk.exchanges(rendered(awkward("/project")).messages):
        assert re.fullmatch(r"[\w-]{1,40}", made.id)
        assert result.call_id == made.id


def test_a_patch_becomes_the_edits_that_the_target_has():
    changes = (
        ir.FileChange("a", "add", "x\n"),
        ir.FileChange("b", "update", hunks=(ir.Hunk("1", "2"),), moved_to="c d"),
        ir.FileChange("-e", "delete"),
    )
    found = rendered(session(user("go"), step(ir.Patch(changes), "all done")))
    assert [(c.name, c.input) for c, _ in walk.exchanges(found.messages)] == [
        ("Write", {"file_path": "a", "content": "x\n"}),
        ("Edit", {"file_path": "b", "old_string": "1", "new_string": "2"}),
        ("Bash", {"command": "mv -- b 'c d'"}),
        ("Bash", {"command": "rm -- -e"}),
    ]
    assert found.messages[2].results[-1].text == "all done"


def test_reading_and_searching_become_commands_where_there_is_no_tool():
    found = rendered(
        session(user("go"), step(ir.Read("a b", 10, 5)), step(ir.Search("x; y", "src"))), "codex"
    )
    assert [c.input["cmd"] for c, _ in walk.exchanges(found.messages)] == [
        "sed -n 10,14p 'a b'",
        "grep -rnE -- 'x; y' src",
    ]


def test_a_call_with_no_counterpart_is_text_unless_it_is_going_home():
    source = session(user("go"), step(ir.Other(mcp=True), "answer", name="mcp__a__b"))
    found = rendered(source)
    assert ("mcp__a__b" in found.messages[1].text, "answer" in found.messages[1].text) == (True, True)
    assert kinds(found) == {"tool-as-text": 1}
    home = walk.rewritten(source, lambda text: text.replace("alien", "claude"))
    assert [c.name for c, _ in walk.exchanges(rendered(home).messages)] == ["mcp__a__b"]


def test_images_get_their_true_type_and_oversized_ones_are_scaled():
    Pillow.frombytes("RGB", (1300, 1300), Random(0).randbytes(1300 * 1300 * 3)).save(
        noise := io.BytesIO(), "PNG"
    )
    heavy = ir.Image("image/png", base64.b64encode(noise.getvalue()).decode())
    mislabelled = replace(picture(kind="JPEG"), media_type="image/png")
    found = rendered(
        session(user("see", mislabelled, picture((4000, 100)), heavy, ir.Image("image/png", "AAAA")))
    )
    sizes = [Pillow.open(io.BytesIO(base64.b64decode(image.data))).size for image in found.messages[0].images]
    assert sizes == [(8, 8), (2000, 50), (1300, 1300)]
    assert all(
        image.media_type == "image/jpeg" and len(image.data) < 5e6 for image in found.messages[0].images
    )
    assert kinds(found) == {"image-scaled": 2, "image": 1}


def test_nuls_and_blank_results_are_replaced():
    found = rendered(session(user("go"), step(ir.Shell("a"), "x\0y"), step(ir.Shell("b"), " ", "error")))
    assert [result.text for _, result in walk.exchanges(found.messages)] == ["x\ufffdy", "(no output)"]


def test_a_later_handoff_removes_its_own_words_but_not_a_quotation():
    first = rendered(session(user("goal"), reply("ok"))).messages[-1].text
    quoting = f"What is this?\n{first}"
    source = session(
        user("goal"),
        user(first, marks.FIRST_PROMPT),
        reply("on it"),
        user(quoting),
        user(f"{first}\nand this"),
    )
    found = rendered(own_words.recognise(source))
    assert [m.text for m in found.messages[:-1]] == ["goal", "on it", quoting, f"{first}\nand this"]
    assert own_words.recognise(replace(source, messages=source.messages[:2])).last_prompt == "goal"


@pytest.mark.parametrize(
    ("old", "new", "before", "after"),
    [
        ("/home/a/app", "/srv/b", "cat /home/a/app/x.py /home/a/app2/y", "cat /srv/b/x.py /home/a/app2/y"),
        ("/home/a/app", "C:\\b", "/home/a/app/my src/x.py", "C:\\b\\my src\\x.py"),
        ("C:\\Users\\a\\app", "/srv/b", "type c:\\users\\a\\app\\src\\x.py", "type /srv/b/src/x.py"),
        ("/app", "/srv/b", "cd /app && ls /other/app/x", "cd /srv/b && ls /other/app/x"),
    ],
)
def test_a_moved_project_moves_in_the_calls(old, new, before, after):
    moved = relocate(session(user("go"), step(ir.Shell(before)), cwd=old), new)
    assert (moved.cwd, moved.messages[1].calls[0].input["command"]) == (new, after)


def test_a_relative_windows_path_gets_forward_slashes():
    moved = relocate(session(step(ir.Edit("src\\a.py", "\\n", "x")), cwd="C:\\app"), "/srv/b")
    assert moved.messages[0].calls[0].action == ir.Edit("src/a.py", "\\n", "x")


def test_an_open_call_reaches_the_target_as_a_failure_of_unknown_outcome():
    session = Transcript().prompt().call().read()
    (stub,) = close(session).messages[-1].results
    assert (stub.status, stub.failed, stub.text) == ("unknown", True, marks.STUB)
