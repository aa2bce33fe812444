"""Editing a file that is the person's."""

import errno
import os

import pytest

from converters.errors import SegueError
from converters.support import files


def add_a_line(text):
    return f"{text}b = 2\n"


@pytest.mark.parametrize("link", ["symlink_to", "hardlink_to"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("mark", "encoding"),
    [("", "utf-8"), ("", "cp1252"), ("\ufeff", "utf-8"), ("\ufeff", "utf-16-le"), ("\ufeff", "utf-16-be")],
)
def test_all_but_the_change_is_kept(tmp_path, mark, encoding, end, link):
    real, name = tmp_path / "real", tmp_path / "name"
    real.write_bytes(original := f"{mark}# für mich{end}".encode(encoding))
    real.chmod(0o664)
    getattr(name, link)(real)
    files.rewrite(name, add_a_line)
    assert real.read_bytes() == original + f"b = 2{end}".encode(encoding)
    assert (name.samefile(real), real.stat().st_mode & 0o777) == (True, 0o664)
    files.rewrite(name, lambda _: "# für mich\n" if mark else "")
    assert real.read_bytes() == (original if mark else b"")


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_utf_16_with_no_mark_is_kept_too(tmp_path, encoding):
    (file := tmp_path / "file").write_bytes("{}\n".encode(encoding))
    files.rewrite(file, add_a_line)
    assert file.read_bytes() == "{}\nb = 2\n".encode(encoding)


def test_a_file_that_a_crash_filled_with_nuls_is_written_as_utf_8(tmp_path):
    (file := tmp_path / "file").write_bytes(bytes(64))
    files.rewrite(file, lambda _: "a = 1\n")
    assert file.read_bytes() == b"a = 1\n"


@pytest.mark.parametrize("linked", [False, True])
def test_a_full_disk_changes_nothing(tmp_path, monkeypatch, linked):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    (file := tmp_path / "file").write_text("a = 1\n")
    if linked:
        (tmp_path / "other").hardlink_to(file)
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(SegueError, match="Free some space"):
        files.rewrite(file, add_a_line)
    assert (file.read_text(), len(list(tmp_path.iterdir()))) == ("a = 1\n", 1 + linked)


@pytest.mark.parametrize(
    ("content", "mode", "why"),
    [(b"a", 0o444, "read-only"), (b"#" * (9 << 20), 0o600, "MiB"), (b"\xff\xfea", 0o600, "encoding")],
    ids=["read-only", "too large", "half a character"],
)
def test_a_file_that_cannot_be_read_or_written_is_never_replaced(tmp_path, content, mode, why):
    (file := tmp_path / "file").write_bytes(content)
    file.chmod(mode)
    with pytest.raises(SegueError, match=why):
        files.rewrite(file, add_a_line)
    assert file.read_bytes() == content
