import os

from msgspec.structs import replace

from converters import ir
from converters.edits import disk
from converters.edits.ledger import ledger
from tests.building import call, reply, session, step, user

PATCH = """*** Begin Patch
*** Add File: new.txt
+hello
*** Update File: old.txt
*** Move to: moved.txt
@@
 context
-before
+after
*** Delete File: gone.txt
*** End Patch"""


def states(folder, *steps, observed=disk.unobserved):
    return [checked.on_disk for checked in disk.check(ledger(session(*steps, cwd=folder)), observed)]


def test_a_patch_through_a_here_document_is_an_entry_for_each_file():
    entries = ledger(session(step(ir.Shell(f"cd sub && apply_patch <<'EOF'\n{PATCH}\nEOF"))))
    assert [(e.path, e.change.operation, e.moved_from, e.texts) for e in entries] == [
        ("/project/sub/new.txt", "add", None, ["hello\n"]),
        ("/project/sub/moved.txt", "update", "/project/sub/old.txt", ["context\nafter"]),
        ("/project/sub/gone.txt", "delete", None, []),
    ]
    assert ledger(session(step(ir.Shell(f"cat > notes.md <<'EOF'\n{PATCH}\nEOF")))) == []


def test_a_refusal_is_linked_to_the_retry_after_the_persons_correction():
    steps = [
        step(ir.Write(path, "x"), status=status)
        for path, status in [("a", "refused"), ("b", "ok"), ("a", "error"), ("a", "ok")]
    ]
    entries = ledger(
        session(user("go"), steps[0], user("Use tabs."), *steps[1:], reply(call(ir.Write("a", "y"))))
    )
    assert [entry.outcome for entry in entries] == ["refused", "applied", "failed", "applied", "unknown"]
    assert (entries[0].correction, entries[0].retry) == ("Use tabs.", entries[3].call_id)
    assert ledger(session(steps[0], steps[3]))[0].retry is None


def test_a_forks_inheritance_is_the_parents_and_compacted_edits_count_once():
    old, own = step(ir.Write("old", "x")), step(ir.Write("own", "x"))
    forked = session([replace(message, inherited=True) for message in old], own)
    assert [entry.path for entry in ledger(forked)] == ["/project/own"]
    compacted = session(own, earlier=(*old, *own))
    assert [entry.path for entry in ledger(compacted)] == ["/project/old", "/project/own"]


def test_each_state_on_disk(tmp_path):
    history = [
        step(ir.Write("a", "one\ntwo\nthree\n")),
        step(ir.Edit("a", "two", "deux")),
        step(ir.Edit("a", "deux", "zwei")),
    ]
    assert states(tmp_path, *history) == ["absent"] * 3
    (tmp_path / "a").write_bytes(b"one\r\nzwei\r\nthree\r\n")
    assert states(tmp_path, *history) == ["superseded", "superseded", "present"]
    (tmp_path / "a").write_text("uno\nzwei\nthree\n")
    assert states(tmp_path, *history) == ["changed", "superseded", "present"]
    (tmp_path / "a").write_text("one\nby hand\nthree\n")
    assert states(tmp_path, *history) == ["changed"] * 3


def test_a_later_edit_elsewhere_in_the_file_does_not_excuse_a_change(tmp_path):
    (tmp_path / "a").write_text("reverted\nsecond edit\n")
    history = [step(ir.Edit("a", "reverted", "first edit")), step(ir.Edit("a", "other", "second edit"))]
    assert states(tmp_path, *history) == ["changed", "present"]


def test_only_small_regular_files_are_read(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    (tmp_path / "huge").write_text("x" * (disk.MAX_FILE + 1))
    paths = ["pipe", "huge", "/dev/zero", str(tmp_path), "C:\\elsewhere\\a", "nul\0"]
    assert states(tmp_path, *[step(ir.Write(path, "x")) for path in paths]) == ["unknown"] * 6


def test_outside_lines_are_counted_only_where_observed(tmp_path):
    entries = ledger(session(step(ir.Edit("a", "1", "one")), cwd=tmp_path))
    (tmp_path / "a").write_text("one\nthree\nfour\n")
    assert disk.check(entries)[0].outside is None
    assert disk.check(entries, lambda *_: disk.line_hashes("one\ntwo\n"))[0].outside == disk.Outside(2, 1)
