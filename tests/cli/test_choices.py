"""What the person switched off stays off, and no token in their settings is ever shown."""

import errno
import os
import shutil
from contextlib import contextmanager
from unittest import mock

import pytest

from converters.support import files
from tests.watcher.conftest import world  # noqa: F401
from tests.watcher.test_alerts import configure
from watcher.daemon.autopilot import Autopilot
from watcher.export.listener import Exporter
from watcher.home import paths
from watcher.home.records import Records
from watcher.settings import parsing, settings_file, shape, standing_order

ORDER = '# Mine.\n[auto]\nto = ["codex"]  # the cheap one\n'
TOKEN = "Zq7madeUp9Kx"


def in_force():
    loaded = settings_file.load()[0]
    return standing_order.is_on(loaded.auto), loaded.ignore.projects


@contextmanager
def read_only(file):
    file.chmod(0o400)
    yield
    file.chmod(0o600)


@contextmanager
def broken(file):
    text = file.read_text()
    file.write_text(f"oops\n{text}")
    yield
    file.write_text(text)


@contextmanager
def emptied(file):
    text = file.read_text()
    file.write_text("")
    yield
    file.write_text(text)


@contextmanager
def missing(file):
    away = file.rename(file.with_name("away"))
    yield
    away.replace(file)


@contextmanager
def unreadable(file):
    """Without permissions, which root does not heed."""
    opening = os.open

    def refusing(path, *more, **options):
        if path == file:
            raise PermissionError(errno.EACCES, "Permission denied")
        return opening(path, *more, **options)

    with mock.patch("os.open", refusing):
        yield


@contextmanager
def full_disk(_file):
    def sync(descriptor):
        if os.fstat(descriptor).st_size:
            raise OSError(errno.ENOSPC, "No space left on device")

    with mock.patch("os.fsync", sync):
        yield


UNUSABLE = [broken, emptied, missing, unreadable]


@pytest.fixture
def file():
    configure(ORDER)
    assert in_force() == (True, ())
    return paths.settings_file()


def test_choices_are_in_the_file_and_need_nothing_else(segue, file):
    segue("auto", "off")
    segue("ignore", "--project", "/srv/private")
    shutil.rmtree(paths.data_folder(), ignore_errors=True)
    shutil.rmtree(paths.state_folder())
    assert (in_force(), file.read_text().startswith(ORDER)) == ((False, ("/srv/private",)), True)
    file.write_text(ORDER)
    assert in_force() == (True, ())


def test_off_works_with_damaged_records(segue, file):
    files.publish(Records().path, [b"damaged" * 1000])
    assert segue.json("auto", "off")["enabled"] is False


@pytest.mark.parametrize("trouble", [*UNUSABLE, read_only])
def test_a_choice_that_the_file_cannot_take_holds_until_it_can(segue, file, trouble):
    with trouble(file):
        segue("auto", "off")
        segue("ignore", "--project", "/srv/private")
        Records().path.unlink(missing_ok=True)
        assert in_force() == (False, ("/srv/private",))
    assert file.read_text() == ORDER
    assert in_force() == (False, ("/srv/private",))
    assert "enabled = false" in file.read_text()
    file.write_text(ORDER)
    assert in_force() == (True, ())


def test_off_works_on_a_full_disk(segue, file):
    with full_disk(file):
        segue("auto", "off")
        assert not in_force()[0]
    assert not in_force()[0]


def test_a_read_only_order_goes_off_and_on_again(segue, file):
    with read_only(file):
        assert [segue.json("auto", wish)["enabled"] for wish in ("off", "on")] == [False, True]
    assert file.read_text() == ORDER


@pytest.mark.parametrize("trouble", [*UNUSABLE, read_only, full_disk])
def test_a_failed_on_leaves_it_off_and_the_file_alone(segue, file, trouble):
    segue("auto", "off")
    before = file.read_bytes()
    with trouble(file):
        segue("auto", "on", "--to", "pi", status=1)
        assert not in_force()[0]
    assert (file.read_bytes(), in_force()[0]) == (before, False)


@pytest.mark.parametrize("trouble", UNUSABLE)
def test_an_unusable_file_forgets_no_ignore(segue, file, trouble):
    segue("ignore", "--project", "/srv/private")
    with trouble(file):
        assert [in_force(), in_force()] == [(False, ("/srv/private",))] * 2
    assert in_force() == (True, ("/srv/private",))


def test_a_fresh_file_keeps_what_was_ignored(segue, file):
    segue("ignore", "--project", "/srv/private")
    file.unlink()
    segue("settings")
    assert (in_force(), "/srv/private" in file.read_text()) == ((False, ("/srv/private",)), True)


def test_a_stale_copy_switches_nothing_back_on(file):
    configure(f'mask_secrets = false\nwith_mcp = true\n{ORDER}[notify]\ncommand = "true"\n')
    settings_file.load()
    configure(f'carry_instructions = false\n{ORDER}enabled = flase\n[ignore]\nprojects = [\n"/new",\n]\n')
    loaded = settings_file.load()[0]
    assert (loaded.mask_secrets, loaded.with_mcp, loaded.carry_instructions) == (True, False, False)
    assert (in_force(), loaded.notify.command) == ((False, ("/new",)), ())


def test_a_stale_copy_exports_nothing(world):  # noqa: F811
    configure('export.endpoint = "http://127.0.0.1:9"')
    settings_file.load()
    configure("oops")
    with mock.patch("watcher.export.sender.Sender") as sender:
        world.start(Exporter(print))
    assert sender.mock_calls == []


@pytest.mark.parametrize(
    "written",
    [
        '[ignore]\nprojects = [\n  "~/a",  # why\n  "/b",\n]\n[auto]\nto = ["pi"]',
        'ignore.projects = ["$HOME/a/*", "/b"]  # why\nauto.to = ["pi"]\n',
        'ignore = {projects = ["~/a/", "/b"]}  # why\nauto = {to = "pi"}\n',
    ],
)
def test_the_commands_change_what_was_written_by_hand(segue, home, written):
    configure(written.replace('"/b",', '"/b",  # why'))
    segue("ignore", "--project", home / "a", "--off")
    segue("ignore", "--project", "/c", "--agent", "qwen")
    segue("auto", "off")
    text = paths.settings_file().read_text()
    parsed = parsing.parse(text.encode(), home)[0]
    assert (parsed.ignore, parsed.auto.enabled) == (shape.Ignore(("/b", "/c"), ("qwen",)), False)
    assert "# why" in text


@pytest.mark.parametrize("mode", [0o600, 0o400])
def test_a_running_watcher_follows(segue, file, world, mode):  # noqa: F811
    file.chmod(mode)
    world.start()
    seen = []
    for command in (["auto", "off"], ["ignore", "--agent", "pi"], ["auto", "on"]):
        segue(*command)
        world.settle()
        now = world.view.catalog.settings
        seen.append((standing_order.since(now.auto, world.view.remembered) is not None, now.ignore.agents))
    assert seen == [(False, ()), (False, ("pi",)), (True, ("pi",))]


def test_a_moments_trouble_does_not_make_it_a_new_order(file, world):  # noqa: F811
    world.start(Autopilot(os.environ, mock.Mock()))
    dated = standing_order.since(world.view.catalog.settings.auto, world.view.remembered)
    with broken(file):
        world.settle()
    world.settle()
    assert standing_order.since(world.view.catalog.settings.auto, world.view.remembered) == dated is not None


@pytest.mark.parametrize(
    "text",
    [
        '[notify]\nurls = [\n"a://x"\n"a://TOKEN"\n]',
        '[notify]\nurls = [\n"a://x" "a://TOKEN?a=b"]',
        "[notify]\nurls: a://TOKEN",
        '[notify]\nurls = ["a://TOKEN',
        "[notify]\nTOKEN==",
        "[notify]\nTOKEN = 1",
        '[notify]\n"a://TOKEN" = 1',
        '[notify]\nurls = {"TOKEN" = 1, "TOKEN" = 2}',
        '[notify]\nurls =\n["a://TOKEN"]',
        '["a://TOKEN"]\n["a://TOKEN"]',
        '["a://TOKEN"]',
        '[notify]\nurls = ["a://é/TOKEN"]',
        '[notify]\ncommand = "KEY=TOKEN curl"',
        '[notify]\ncommand = ["curl -u a:TOKEN"]',
        '[notify]\ncommand = ["curl -u a:$TOKEN"]',
        '[notify]\ncommand = ["curl\\tTOKEN"]',
        '[agents.pi]\ncommand = ["curl -u a:TOKEN"]',
        '[auto]\nto = ["a://TOKEN"]',
        '[auto]\nallow = "TOKEN"',
        '[export]\nendpoint "https://localhost/TOKEN"',
        '[export]\nendpoint = "https://localhost/?TOKEN"',
    ],
)
def test_no_mistake_shows_a_token(text):
    settings_file.ensure_file().write_bytes(text.replace("TOKEN", TOKEN).encode("cp1252"))
    told = str(settings_file.load(look_on_disk=True)[1])
    assert (", line " in told, TOKEN[:4] in told) == (True, False), told


def test_the_doctor_shows_no_token(segue):
    configure(f'notify.command = "KEY={TOKEN} true"\nexport.endpoint = "https://localhost/{TOKEN}"')
    told = segue("doctor", "--notify").output
    assert ("notify.command" in told, TOKEN in told) == (True, False)
