import shutil
import sqlite3
from contextlib import closing
from pathlib import Path
from unittest.mock import ANY

import pytest

from tests.bundles.machines import repository, segue, unpack
from watcher.home import journal, paths
from watcher.home.records import FORMAT, Records, Remembered
from watcher.settings import settings_file

FIRST = Path(__file__).with_name("0.1.0")
SOURCE = "claude:11111111-2222-4333-8444-555555555555"


def test_the_first_releases_settings():
    loaded, doubts = settings_file.parse((FIRST / "settings.toml").read_bytes(), Path("settings.toml"))
    assert doubts is None
    assert (loaded.prefer, loaded.terminal) == (("codex", "claude@work"), ("wezterm", "start", "--"))
    assert (loaded.first_prompt, loaded.budget, loaded.agents["claude"].budget) == (False, 80000, 100000)
    assert (loaded.notifications.headless, loaded.notifications.stall_minutes) == (True, 5)
    assert (loaded.ignore.projects, loaded.ignore.agents) == (("~/scratch",), ("hermes",))
    assert loaded.agents["aider"].command == ("aider", "--message", "{prompt}")
    assert loaded.stores["claude@work"].path == "~/.claude-work"
    assert loaded.export.endpoint == "https://collector.example.com"


def test_the_first_releases_records_read_as_they_are_and_are_migrated_by_a_write():
    paths.data_folder().mkdir(parents=True)
    records = Records(Path(shutil.copy(FIRST / "records.sqlite", paths.data_folder())))
    handoffs, remembered = records.handoffs(), records.remembered()
    assert [(h.source.key, h.target.label, h.fidelity) for h in handoffs] == [
        (SOURCE, "codex", "native"),
        (SOURCE, "aider", "seeded"),
    ]
    assert (handoffs[0].id, handoffs[0].ending.partition("#")[0]) == ("b3ac23b39b", SOURCE)
    assert remembered == Remembered(
        hushed={handoffs[0].ending: ANY}, choices={"ignored-agent:qwen": ANY}, paused_until=ANY
    )
    assert remembered.paused_until
    assert (journal.entries(), records.path.read_bytes()) == ([], (FIRST / "records.sqlite").read_bytes())

    entry = journal.Entry(kind="finished", at=1, task=SOURCE, session=SOURCE, mark="")
    journal.add(entry)
    assert (records.handoffs(), records.remembered(), journal.entries()) == (handoffs, remembered, [entry])
    with closing(sqlite3.connect(records.path)) as db:
        assert db.execute("PRAGMA user_version").fetchone() == (FORMAT,)
        assert db.execute("SELECT count(*) FROM handoffs").fetchone() == (3,)  # with the one that was undone


@pytest.mark.parametrize("mode", [0o600, 0o400])
@pytest.mark.parametrize(("release", "enabled"), [("5064554", True), ("c3e3ca0", False)])
def test_choices_move_out_of_the_records(release, enabled, mode):
    """Each release ran `ignore --project /srv/café --agent qwen`, and the later one `auto on` and `auto off`."""
    file = settings_file.ensure_file()
    paths.data_folder().mkdir(parents=True)
    records = Path(shutil.copy(FIRST.with_name(release) / "records.sqlite", paths.data_folder()))
    shutil.copy(FIRST.with_name("c3e3ca0") / "settings.toml", file)
    file.chmod(mode)
    before = file.read_bytes()
    chosen = settings_file.Settings(
        ignore=settings_file.Ignore(("/srv/café",), ("qwen",)), auto=settings_file.Auto(enabled, ("codex",))
    )
    assert (settings_file.load(remember=False)[0], file.read_bytes()) == (chosen, before)
    segue("list")
    assert (settings_file.parse(file.read_bytes(), file)[0] == chosen) == (mode == 0o600)
    segue("ignore", "--agent", "qwen", "--off")
    assert settings_file.load()[0].ignore.agents == ()
    records.unlink()
    assert settings_file.load()[0].auto == chosen.auto
    assert settings_file.load()[0].ignore.projects == ("/srv/café",)


def test_the_first_releases_bundle(tmp_path):
    shop = repository(tmp_path / "shop", {"cart.py": "total = 0\n"})
    unpacked = unpack(FIRST / "task.segue", "--cwd", shop, "--apply")
    assert (unpacked["applied"], (shop / "cart.py").read_text()) == (["cart.py"], "total = round(0)\n")
    assert "Round the total." in Path(unpacked["path"]).read_text()
