"""The next agent starts with the environment that the stopped one started with."""

import json
import os
import time

import pytest

from converters.support import variables
from tests.lab import UNATTENDED, Call, Step, wait_until
from tests.lab.drivers import DRIVERS
from tests.run.preparing import use
from tests.transcripts import Transcript
from watcher.home import kept_environments, paths

from .test_real import ARGUMENTS, RETRYING, RING

VALUE = "test-db-7f3a"
INLINE = f"DATABASE_URL={VALUE}"
ORDER = '[auto]\nto = ["pi", "claude@work"]\ngrace_seconds = 0\nreasons = ["usage-limit", "killed"]\n'
WORK = '[stores."claude@work"]\npath = "~/work/"\n'


@pytest.fixture(autouse=True)
def _hostile_profile(lab):
    (lab.home / ".bash_profile").write_text("export AWS_PROFILE=prod; read -p 'Update? ' answer\n")


@pytest.fixture
def stand_ins(lab, panes):
    panes.install("claude", "pi")
    (lab.home / "work").mkdir()
    trusted = {"projects": {str(lab.project): {"hasTrustDialogAccepted": True}}}
    for folder in (lab.home, lab.home / "work"):
        (folder / ".claude.json").write_text(json.dumps(trusted))
    paths.settings_file().parent.mkdir(parents=True)
    paths.settings_file().write_text(WORK)


def holding():
    """Segue's own files in which the value lies."""
    found = (file for folder in paths.own_folders() for file in folder.rglob("*") if file.is_file())
    return [file for file in found if VALUE.encode() in file.read_bytes()]


def working(panes, more=""):
    return panes.working_claude(f"{INLINE} {more} claude")


@pytest.mark.agents
@pytest.mark.parametrize(
    "source", [a if a == "claude" else pytest.param(a, marks=pytest.mark.full) for a in UNATTENDED]
)
def test_a_command_of_each_real_agent_sees_it(lab, panes, source):
    target = RING[source]
    use(lab, source, target)
    if source not in ("claude", "codex"):
        lab.segue("connect", source, "--yes", check=True)
    (lab.home / ".bash_profile").write_text("[[ $- = *i* ]] && read -p 'Update? ' answer\n")
    lab.play(source, [Step(fail="usage-limit")])
    asking = Call("shell", {"command": 'echo "has $SHOP_DB $AWS_PROFILE $VIRTUAL_ENV"'})
    lab.play(target, [Step(calls=(asking,)), Step(text="Done.")])
    pane = panes.open(["env", "SHOP_DB=" + VALUE, *DRIVERS[source].interactive, *ARGUMENTS.get(source, ())])
    panes.wait_for(pane, DRIVERS[source].ready)
    allow = "all" if target == "gemini" else "own"  # its first turn is headless, and has no shell otherwise
    panes.watch(f'[auto]\nto = ["{target}"]\ngrace_seconds = 0\nallow = "{allow}"\n')
    panes.submit(pane, "Codeword marmalade.")
    heard = wait_until(lambda: lab.heard_from(target)[1:], RETRYING, panes.describe)[0]
    venv = "" if target == "hermes" else f"{lab.project}/.venv"  # it hides that variable from its commands
    assert f"has {VALUE} staging {venv}".strip() in heard.text
    panes.wait_for_entries("finished", seconds=120)
    assert not kept_environments.sweep()


@pytest.mark.agents
def test_codex_does_not_get_the_environment_of_a_daemon_that_runs_already(lab, panes):
    lab.use("codex")
    panes.install("claude")
    (lab.home / ".bash_profile").unlink()
    panes.wait_for(panes.open(["codex"]), DRIVERS["codex"].ready)
    wait_until(lambda: lab.run(["pgrep", "-f", "managed-daemon"]).stdout)
    lab.play(
        "codex", [Step(calls=(Call("shell", {"command": "echo has $DATABASE_URL"}),)), Step(text="Done.")]
    )
    lab.segue("resume", working(panes)[0].limit().key, "--to", "codex", check=True)
    assert f"has {VALUE}" in wait_until(lambda: lab.heard_from("codex")[1:], 60, panes.describe)[0].text


@pytest.mark.usefixtures("stand_ins")
class TestWithStandIns:
    def test_a_window_has_its_own_terminal_and_nothing_is_shown(self, lab, panes):
        more = (
            "KITTY_WINDOW_ID=7 CLAUDECODE=1 PI_CODING_AGENT_DIR=/other ODD=$'\\xff' ANTHROPIC_API_KEY=dummy"
        )
        source, agent = working(panes, more)
        done = lab.segue(
            "resume", source.reply().key, "--to", "pi", "--json", env={"SEGUES": "own"}, check=True
        )
        start = panes.wait_for_start("pi")
        env = start["env"]
        assert (env["DATABASE_URL"], env["ODD"], env["ANTHROPIC_API_KEY"]) == (VALUE, "\udcff", "dummy")
        assert not env.keys() & {
            "KITTY_WINDOW_ID",
            "CLAUDECODE",
            "PI_CODING_AGENT_DIR",
            "SEGUES",
            "AWS_PROFILE",
        }
        assert panes.windows().keys() - {agent["pane"]} == {start["pane"]}
        assert (VALUE in done.stdout + done.stderr, holding()) == (False, [])

    def test_this_terminal_gets_the_sources_too(self, lab, panes):
        source, _ = working(panes)
        command = ["segue", "resume", source.reply().key, "--to", "pi", "--yes"]
        lab.terminal(command, env={"DATABASE_URL": "prod-db", "WINDOWID": "9"})
        env = panes.wait_for_start("pi")["env"]
        assert (env["DATABASE_URL"], env["WINDOWID"]) == (VALUE, "9")

    def test_it_outlasts_a_failing_target_and_a_second_account_gets_no_key(self, lab, panes):
        (lab.home / "pi.fails").touch()
        source, _ = working(
            panes, "ANTHROPIC_API_KEY=dummy CLAUDE_CODE_OAUTH_TOKEN=dummy ANTHROPIC_BASE_URL=dummy"
        )
        panes.watch(ORDER + WORK)
        source.limit()
        env = panes.wait_for_start("claude", 2)["env"]
        assert (env["DATABASE_URL"], env["CLAUDE_CONFIG_DIR"]) == (VALUE, f"{lab.home}/work/")
        assert ("dummy" in env.values(), len(panes.starts("pi"))) == (False, 1)
        (kept,) = holding()
        assert kept.stat().st_mode & 0o777 == 0o600
        lab.segue("auto", "off", check=True)
        assert holding() == []

    def test_a_killed_agent_passes_it_on_after_a_restart_and_headless(self, lab, panes):
        agent = lab.spawn(["sleep", "600"], env={"DATABASE_URL": VALUE, "TMUX_PANE": "%7"})
        began = lab.run(["cut", "-d", " ", "-f22", f"/proc/{agent.pid}/stat"]).stdout.strip()
        watcher = panes.watch(ORDER + WORK)
        Transcript(lab.project).prompt().call().owned_by(agent.pid, start=began)
        wait_until(kept_environments.sweep)
        watcher.kill(), agent.kill()
        panes.watch()
        start = panes.wait_for_start("pi")
        assert (start["env"]["DATABASE_URL"], start["tty"], start["pane"]) == (VALUE, False, None)

    def test_the_same_session_has_it_after_its_reset(self, panes):
        source, _ = working(panes, "ANTHROPIC_API_KEY=dummy")
        panes.watch("[auto]\nat_reset = true\ngrace_seconds = 0\n")
        source.limit(2, armed=False)
        env = panes.wait_for_start("claude", 2)["env"]
        assert (env["DATABASE_URL"], env["ANTHROPIC_API_KEY"]) == (VALUE, "dummy")

    @pytest.mark.parametrize("ending", ["well", "cancelled"])
    def test_it_goes_when_a_turn_ends(self, panes, ending):
        source, _ = working(panes)
        panes.watch(ORDER + WORK)
        wait_until(holding)
        source.reply() if ending == "well" else source.prompt("[Request interrupted by user]")
        wait_until(lambda: not kept_environments.sweep())

    def test_it_goes_when_a_handoff_is_undone(self, lab, panes):
        (lab.home / "pi.fails").touch()
        lab.segue("resume", working(panes)[0].limit().key, "--to", "pi", check=True)
        panes.wait_for_start("pi")
        assert kept_environments.sweep()
        wait_until(lambda: lab.segue("undo").returncode == 0)
        assert holding() == []


def test_what_segue_changed_for_one_launch_is_not_passed_on():
    before = {"PATH": "/bin", "KEY": "first", "RULES": "own"}
    started = variables.for_launch({"KEY": None, "RULES": "read", "PROMPT": "go on"}, "/project", before)
    assert variables.as_before_launch(started, before | {"OTHER": "no"}) == before


def test_settings_in_a_variable_are_added_to():
    own = {"CONFIG": '{"bash": {"ls": "allow"}, "model": "mine", "plugin": ["a"], "mcp": {"b": 1}}'}
    started = variables.for_launch({"CONFIG": '{"plugin": ["c"], "mcp": {"d": 2}, "bash": "deny"}'}, base=own)
    assert (
        started["CONFIG"]
        == '{"model": "mine", "plugin": ["a", "c"], "mcp": {"b": 1, "d": 2}, "bash": "deny"}'
    )
    assert variables.as_before_launch(started, own) == own


def test_one_that_nobody_deleted_goes_with_age():
    kept_environments.keep("claude:old", {"PATH": "/bin"})
    (file,) = (paths.state_folder() / "environments").iterdir()
    os.utime(file, (time.time() - 9 * 86400,) * 2)
    assert (kept_environments.find("claude:old"), file.exists()) == (None, False)
