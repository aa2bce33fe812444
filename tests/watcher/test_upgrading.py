"""A real watcher whose install is replaced under it."""

import json
import shutil
import signal
import sysconfig
import venv
from pathlib import Path

import pytest

from tests.app.person import Person
from tests.desktop.fixtures import desktop  # noqa: F401
from tests.lab import wait_until
from tests.lab.guard import CHECKOUT
from tests.transcripts import Transcript
from watcher.home import logs

# It notes each start, and adds a listener whose action lasts for as long as `busy` exists.
COMMAND = """#!{python}
import sys, time
from pathlib import Path
with open(Path.home() / "starts", "a") as starts:
    print({version}, *sys.argv[1:], file=starts)
from tray import listeners
from watcher.daemon.listener import Listener

class Acting(Listener):
    def finish(self):
        (Path.home() / "finishing").touch()
        while (Path.home() / "busy").exists():
            time.sleep(0.05)

standard = listeners.standard
listeners.standard = lambda *given, **named: [*standard(*given, **named), Acting()]
from _segue_start import main
main()
"""


class Install:
    """An environment with its own copy of Segue, and the libraries of this one."""

    def __init__(self, lab):
        self.root, self._starts = lab.scratch / "environment", lab.home / "starts"
        self.packages = Path(sysconfig.get_path("purelib", "venv", {"base": self.root}))
        self.command = self.root / "bin/segue"
        self.put(1)
        (lab.bin / "segue").unlink()
        (lab.bin / "segue").symlink_to(self.command)

    def put(self, version, *, with_libraries=True):
        if not self.root.exists():
            venv.create(self.root, symlinks=True)
        for name in ("converters", "watcher", "tray"):
            shutil.copytree(CHECKOUT / name, self.packages / name, dirs_exist_ok=True)
        shutil.copy(CHECKOUT / "_segue_start.py", self.packages)
        if with_libraries:
            self.add_libraries()
        (new := self.root / "new").write_text(
            COMMAND.format(python=self.root / "bin/python", version=version)
        )
        new.chmod(0o755)
        new.replace(self.command)

    def add_libraries(self):
        (self.packages / "libraries.pth").write_text(sysconfig.get_path("purelib"))

    def starts(self):
        return self._starts.read_text().splitlines()

    def watchers(self):
        return [start for start in self.starts() if "--help" not in start]


@pytest.fixture
def install(lab):
    return Install(lab)


def watch(lab):
    watcher = lab.spawn(["segue", "watch", "--json"])
    watcher.wait_for("indexed")
    return watcher


def wait_until_it_waits():
    wait_until(lambda: "is being upgraded" in logs.log_file().read_text())


def test_an_action_ends_first_and_what_happens_meanwhile_is_left_to_the_new_version(lab, install):
    watcher = watch(lab)
    (lab.home / "busy").touch()
    install.put(2)
    wait_until((lab.home / "finishing").exists, explain=watcher.describe)
    session = Transcript().prompt().limit()
    assert install.starts() == ["1 watch --json"]
    (lab.home / "busy").unlink()
    watcher.wait_for(session.id)
    assert [json.loads(line)["event"] for line in watcher.lines()[:3]] == ["ready", "indexed", "ready"]
    assert install.watchers() == ["1 watch --json", "2 watch --json"]
    watcher.signal(signal.SIGTERM)
    assert (watcher.wait(), watcher.stderr) == (0, "")


def test_a_new_environment_is_waited_for_until_it_is_whole(lab, install):
    watcher = watch(lab)
    shutil.rmtree(install.root)
    wait_until_it_waits()
    install.put(2, with_libraries=False)
    wait_until(lambda: install.starts().count("2 --help") > 1, explain=watcher.describe)
    assert install.watchers() == ["1 watch --json"]
    install.add_libraries()
    wait_until(lambda: watcher.stdout.count("indexed") == 2, explain=watcher.describe)
    assert (install.watchers(), watcher.stderr) == (["1 watch --json", "2 watch --json"], "")


def test_a_watcher_that_waits_can_still_be_stopped(lab, install):
    watcher = watch(lab)
    install.command.unlink()
    wait_until_it_waits()
    watcher.signal(signal.SIGTERM)
    assert (watcher.wait(), watcher.stderr, install.starts()) == (0, "", ["1 watch --json"])


def test_a_watcher_that_was_uninstalled_ends_and_says_so(lab, install):
    impatient = "from tray.desktop import upgrade; upgrade._PATIENCE = 0\nmain()"
    install.command.write_text(install.command.read_text().replace("main()", impatient))
    watcher = watch(lab)
    shutil.rmtree(install.root)
    assert (watcher.wait(), "Segue was removed" in watcher.stderr) == (1, True), watcher.describe()
    assert "Traceback" not in watcher.stderr


@pytest.mark.desktop
def test_the_tray_comes_back(lab, desktop, install):  # noqa: F811
    person = Person(lab, desktop)
    person.was_welcomed()
    person.start_segue()
    (lab.home / "busy").touch()
    install.put(2)
    wait_until(lambda: (lab.home / "finishing").exists() and not desktop.mood(), explain=person.describe)
    (lab.home / "busy").unlink()
    desktop.wait_for_entry("Quit")
    person.quit_segue()
    assert install.watchers() == ["1", "2"]
    person.assert_no_fault()
