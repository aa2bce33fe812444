"""Small made-up stores in the shapes that public bug reports describe, each with the right answer.

A case is a folder in `stores/`: a `home/` to copy, and a `case.json`. Under `expect`, a key is a field of
`segue show --json`; or `FIELD_has` or `FIELD_lacks`; or `has`, `lacks` or `once`, each with a list of texts.
The session must be listed, unless `listed` is false.
"""

import json
import os
import sqlite3
import time
from contextlib import closing
from pathlib import Path

import pytest

from tests.cli.conftest import Segue

STORES = Path(__file__).with_name("stores")
FOLDER = "/tmp/project"  # stands for the project's folder in every case


def lay_out(case, home, project):
    """The largest file is the oldest, so that a stub is newer than its twin."""
    files = [file for file in (case / "home").rglob("*") if file.is_file()]
    for age, file in enumerate(sorted(files, key=lambda file: -file.stat().st_size)):
        target = home / file.relative_to(case / "home")
        target.parent.mkdir(parents=True, exist_ok=True)
        text = file.read_text(encoding="utf-8").replace(FOLDER, project.as_posix())
        if file.suffix == ".sql":
            with closing(sqlite3.connect(target.with_suffix(""))) as database:
                database.executescript(text)
        else:
            target.write_text(text, encoding="utf-8")
            os.utime(target, (time.time() - 3600 + age,) * 2)


def check(shown, key, wanted):
    field, _, test = key.rpartition("_")
    if key == "once":
        said = json.dumps(shown["messages"], ensure_ascii=False)
        assert {text: said.count(text) for text in wanted} == dict.fromkeys(wanted, 1)
    elif key in ("has", "lacks"):
        whole = json.dumps(shown, ensure_ascii=False)
        assert [text for text in wanted if text in whole] == (wanted if key == "has" else [])
    elif test == "has":
        assert wanted in (shown[field] or "")
    elif test == "lacks":
        assert wanted not in (shown[field] or "")
    else:
        assert shown[key] == wanted


@pytest.mark.parametrize("name", sorted(case.name for case in STORES.iterdir()))
def test_a_case_is_read_rightly(name, home, tmp_path):
    case = json.loads((STORES / name / "case.json").read_text(encoding="utf-8"))
    lay_out(STORES / name, home, tmp_path)
    segue = Segue()
    listed = [f"{one['agent']}:{one['id']}" for one in segue.json("list", "--all")]
    shown = segue.json("show", case["session"]) | {"listed": case["session"] in listed}
    shown["open_calls"] = len(shown["open_calls"])
    shown["cwd"] = shown["cwd"] and Path(shown["cwd"]).as_posix().replace(tmp_path.as_posix(), FOLDER)
    shown["resets_at"] = shown["resets_at"] and shown["resets_at"][:19] + "Z"
    for key, wanted in ({"listed": True} | case["expect"]).items():
        check(shown, key, wanted)
