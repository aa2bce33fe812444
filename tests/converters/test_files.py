"""Files as they really are: damaged, re-encoded, or too large."""

import json
import os
from collections import Counter

import pytest
import zstandard
from hypothesis import given
from hypothesis import strategies as st

from converters import pipeline
from converters.agents import built_in
from converters.errors import SegueError
from converters.support import files, jsonl, paths
from tests import samples
from tests.table import WRITTEN
from tests.transcripts import Transcript

COPIES = {
    "a BOM": lambda data: b"\xef\xbb\xbf" + data,
    "CRLF": lambda data: data.replace(b"\n", b"\r\n"),
    "blank lines": lambda data: b"\n" + data.replace(b"\n", b"\n \n\n"),
    "no final newline": lambda data: data.rstrip(),
    "UTF-16": lambda data: data.decode().replace("\n", "\r\n").encode("utf-16"),
    "UTF-16 with no BOM": lambda data: data.decode().encode("utf-16-be"),
}


@pytest.fixture
def read(tmp_path):
    def both_ways(data):
        (path := tmp_path / "lines").write_bytes(data)
        losses = Counter()
        found = [record["n"] for record in jsonl.records(path, dict, losses)]
        assert [record["n"] for record in jsonl.newest_records(path, dict)] == found[::-1]
        return found, losses["damaged"]

    return both_ways


@pytest.mark.parametrize(
    ("data", "found", "damaged"),
    [
        (b'{"n":1}\n\0\0\0\0{"n":2}\n{"n":3}\n', [1, 2, 3], 1),
        (b'{"n":1}\n{"n":\0\0\0{"n":2}\n\0\0\0', [1, 2], 2),
        *((b"\0" * count + b'{"n":1}\n{"n":2}\n', [1, 2], 1) for count in (*range(1, 9), 4096)),
        (b'{\0\0\0\0{"n":2}\n', [2], 1),
        (b'{"n":1}\n{"n":2', [1], 0),
        (b'{"n":1}\n{"n":2,"a":{"n":9}', [1], 0),
        (b'{"n":1,"a":{"type":"t","timestamp":1,"n":2}\n', [2], 1),
        (b'{"n":1}\n{"n":2}', [1, 2], 0),
        (b'{"n":1}{"n":2}\n', [1, 2], 0),
        (b'{"n":1,"a":{"n":9},"b":"to{"n":2}\n', [2], 1),
        (b'{"n":1}\nnot JSON\n{"n":2}\n', [1, 2], 1),
        ('{"n":"a\u2028b\u2029c"}\n'.encode(), ["a\u2028b\u2029c"], 0),
        (b'{"n":"a\\ud800b"}\n{"n":"\xff"}\n', ["a\ufffdb", "\ufffd"], 0),
        (zstandard.compress(b'{"n":1}\n{"n":2}\n'), [1, 2], 0),
    ],
)
def test_every_complete_record_is_recovered_and_damage_is_counted(read, data, found, damaged):
    assert read(data) == (found, damaged)


@given(st.lists(st.integers(0, 40_000), max_size=8))
def test_lines_of_any_length_read_the_same_from_either_end(read, sizes):
    values = ["x" * size for size in sizes]
    assert read(b"".join(json.dumps({"n": value}).encode() + b"\n" for value in values)) == (values, 0)


@pytest.mark.parametrize("copy", COPIES)
@pytest.mark.parametrize("name", sorted(set(WRITTEN) - {"hermes", "kilo", "opencode"}))  # not databases
def test_a_copy_through_windows_or_an_editor_reads_the_same(name, copy):
    agent, ref = built_in(name), samples.only(name, "killed-mid-tool")
    clean = pipeline.read(ref, agent), agent.probe(ref)
    ref.path.write_bytes(COPIES[copy](ref.path.read_bytes()))
    (listed,) = agent.sessions(ref.store, ref.id)
    assert (pipeline.read(listed, agent), agent.probe(listed)) == clean
    assert agent.recognise(ref.store, ref.path).id == ref.id


def test_line_separators_are_escaped_on_the_way_out():
    assert jsonl.encode("a\u2028\u2029é") == '"a\\u2028\\u2029é"'.encode()


def test_a_line_or_a_file_past_the_limit_is_refused(monkeypatch):
    t = Transcript().prompt("x" * 100_000)
    monkeypatch.setattr(jsonl, "MAX_LINE", 50_000)
    for reading in (t.read, t.probe):
        with pytest.raises(SegueError, match="has a line of over"):
            reading()
    os.truncate(t.path, files.MAX_FILE + 1)
    with pytest.raises(SegueError, match="is over 16,384 MiB"):
        t.read()


def test_nesting_is_read_to_the_stated_depth_and_refused_far_beyond():
    def nested(depth):
        t = Transcript().prompt().call("Odd", deep="HERE")
        t.path.write_bytes(t.path.read_bytes().replace(b'"HERE"', b"[" * depth + b"]" * depth))
        return t

    assert len(nested(100).read().messages[1].calls) == 1
    with pytest.raises(SegueError, match="nested"):
        nested(100_000).read()


def test_publishing_never_replaces_and_a_failure_leaves_nothing(tmp_path):
    def failing():
        yield b"half"
        raise OSError(28, "No space left on device")

    with pytest.raises(SegueError, match="Free some space"):
        files.publish(tmp_path / "new/folder/file", failing())
    assert list(tmp_path.iterdir()) == []
    files.publish(tmp_path / "file", [b"first"])
    with pytest.raises(SegueError, match="exists"):
        files.publish(tmp_path / "file", [b"second"])
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"first"]


def test_windows_paths_are_compared_without_prefix_or_case():
    assert paths.same_folder("\\\\?\\c:\\Dev\\App\\", "C:/dev/app")
    assert not paths.same_folder("/dev/App", "/dev/app")
    assert paths.inside("c:\\dev\\App\\src\\A.py", "\\\\?\\C:\\Dev\\app") == "src/A.py"
    assert paths.inside("/dev/application/a.py", "/dev/app") is None
