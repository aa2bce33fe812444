"""The standing order in a running watcher, with stand-ins for the agents."""

import http.server
import json
import sys
import threading
import time

import pytest
from click.testing import CliRunner

from converters import marks
from tests.lab import wait_until
from tests.transcripts import Transcript
from tests.watcher.test_alerts import configure
from tray.cli.root import cli
from tray.words import events
from watcher.daemon.events import Events
from watcher.daemon.notify import Notify
from watcher.home import journal, paths
from watcher.home.records import Records

ORDER = '[auto]\nto = ["pi", "qwen"]\ngrace_seconds = {grace}\n'


@pytest.fixture(autouse=True)
def _agents(panes):
    panes.install("claude", "pi", "qwen")


def kinds():
    return [entry.kind for entry in journal.entries()]


def test_a_limit_goes_on_in_the_pane_once_beside_a_second_watcher_and_word_is_sent(lab, panes):
    notify = json.dumps([sys.executable, "-c", "import sys; open('events', 'a').write(sys.stdin.read())"])
    watcher = panes.watch(f"{ORDER.format(grace=1)}[notify]\ncommand = {notify}\n")
    follower = panes.watch()
    source, agent = panes.working_claude(prompt="A private request.")
    source.limit()
    assert panes.wait_for_start("pi")["pane"] == agent["pane"]
    for one in (watcher, follower):
        one.wait_for("Segue handed it from Claude Code to pi.")
    assert f"To cancel: segue dismiss {source.key}" in watcher.stdout
    sent = wait_until(lambda: (text := (lab.home / "events").read_text()).count("\n") == 2 and text)
    events = [(e["event"], e["agent"], e["to"], e["project"]) for e in map(json.loads, sent.splitlines())]
    assert events == [
        ("limit", "claude", None, lab.project.name),
        ("handoff", "claude", "pi", lab.project.name),
    ]
    assert ("private" in sent, len(panes.starts("pi")), panes.alive(agent)) == (False, 1, False)


def test_what_the_order_does_not_cover_is_left_alone(lab, panes):
    before = Transcript(lab.project, clock=lambda: time.time() - 60).prompt().limit()
    (ignored := lab.project / "ignored").mkdir()
    panes.open()
    panes.watch(f'{ORDER.format(grace=2)}projects = ["{lab.project}"]\n[ignore]\nprojects = ["{ignored}"]\n')
    before.path.touch()
    Transcript(ignored).prompt().limit()
    Transcript(lab.home).prompt().limit()
    Transcript(lab.project, entrypoint="sdk-cli").prompt().limit()
    Transcript(lab.project, isSidechain=True).prompt().limit()
    Transcript(lab.project).prompt().prompt("[Request interrupted by user]")
    Transcript(lab.project).prompt().call()
    Transcript(lab.project).prompt().limit().line(type="cost-state")  # the person closed it
    cancelled = Transcript(lab.project).prompt().limit()
    panes.wait_for_entries("countdown")
    lab.segue("dismiss", cancelled.key, check=True)
    last = Transcript(lab.project).prompt().limit()
    panes.wait_for_start("pi")
    assert [handoff.source.key for handoff in Records().handoffs()] == [last.key]
    assert [entry.session for entry in panes.wait_for_entries("countdown")] == [cancelled.key, last.key]


def test_off_takes_effect_at_once_and_on_leaves_what_stopped_meanwhile(lab, panes):
    panes.open()
    panes.watch(ORDER.format(grace=4))
    Transcript(lab.project).prompt().limit()
    panes.wait_for_entries("countdown")
    lab.segue("auto", "off", check=True)
    Transcript(lab.project).prompt().limit()
    lab.segue("auto", "on", check=True)
    last = Transcript(lab.project).prompt().limit()
    panes.wait_for_start("pi")
    assert [handoff.source.key for handoff in Records().handoffs()] == [last.key]


def test_a_source_that_may_wake_and_cannot_be_stopped_goes_nowhere(lab, panes):
    watcher = panes.watch(ORDER.format(grace=0))
    (source, first), (twin, second) = (panes.working_claude() for _ in range(2))
    twin.path.unlink()
    began = lab.run(["cut", "-d", " ", "-f22", f"/proc/{second['pid']}/stat"]).stdout.strip()
    source.owned_by(second["pid"], start=began).limit()
    watcher.wait_for("Segue gave up: Segue cannot prove")
    assert (panes.alive(first), panes.alive(second), Records().handoffs()) == (True, True, [])


def test_a_target_that_never_starts_gives_way_in_the_same_pane_and_there_is_no_loop(lab, panes):
    for name in ("pi", "qwen"):
        (lab.home / f"{name}.fails").touch()
    watcher = panes.watch(ORDER.format(grace=0))
    source, agent = panes.working_claude()
    source.limit(armed=False)  # one that would have woken is waited for
    watcher.wait_for("Segue gave up")
    assert [[start["pane"] for start in panes.starts(name)] for name in ("pi", "qwen")] == [
        [agent["pane"]]
    ] * 2
    assert (Records().handoffs(), lab.sessions("pi"), lab.sessions("qwen")) == ([], [], [])
    (task,) = json.loads(lab.segue("report", "--json").stdout)
    assert [event["event"] for event in task["events"]] == ["limit", *["handoff", "failed"] * 2, "gave-up"]
    assert task["needs_you"].endswith(f"Run `segue resume {source.key}`.")


@pytest.mark.parametrize("terminal", ["", "false"], ids=["none", "one that does not open"])
def test_with_no_terminal_it_goes_on_headless(lab, panes, terminal):
    panes.watch(f'terminal = "{terminal}"\n{ORDER.format(grace=0)}')
    Transcript(lab.project).prompt().limit()
    start = panes.wait_for_start("pi")
    assert (start["tty"], "--print" in start["argv"], start["argv"][-1]) == (False, True, marks.FIRST_PROMPT)


def test_a_near_reset_is_waited_for_and_the_same_session_goes_on(lab, panes):
    panes.open()
    panes.watch(ORDER.format(grace=0))
    (lab.home / ".claude.json").write_text(
        json.dumps({"projects": {str(lab.project): {"hasTrustDialogAccepted": True}}})
    )
    source = Transcript(lab.project).prompt().limit(3)
    start = panes.wait_for_start("claude")
    assert (source.id in start["argv"], start["argv"][-1]) == (True, marks.RESET_PROMPT)
    assert start["at"] > source.probe().resets_at
    source.prompt(marks.RESET_PROMPT).write(lab.project / "done.txt", "x").reply("All is well.")
    panes.wait_for_entries("finished")
    assert ([kind for kind in kinds() if kind != "reset"], panes.starts("pi")) == (
        ["interrupted", "deferred", "resumed", "finished"],
        [],
    )
    (task,) = json.loads(lab.segue("report", "--json").stdout)
    assert (task["files"], task["last_answer"], task["needs_you"]) == (["done.txt"], "All is well.", None)
    assert 3 <= task["waited_seconds"] < 60
    assert "Claude Code finished." in lab.segue("report").stdout


def test_declining_is_no_error(monkeypatch):
    monkeypatch.setattr("tray.cli.auto.can_ask", lambda: True)
    done = CliRunner().invoke(cli, ["auto", "on", "--at-reset"], input="n\n")
    assert (done.exit_code, done.output.splitlines()[-1]) == (1, "Nothing was changed.")


def test_auto_on_says_what_will_happen_and_keeps_the_rest_of_the_settings(lab):
    configure('# My own note.\nprefer = ["pi"]\n')
    assert "--to" in lab.segue("auto", "on").stderr
    lab.segue("ignore", "--agent", "qwen", check=True)
    terminal = lab.terminal(["segue", "auto", "on", "--to", "qwen"])
    assert "Qwen Code will be passed over. It is ignored." in terminal.wait_for("Switch it on?")
    done = lab.segue("auto", "on", "--to", "qwen,codex", "--at-reset", check=True)
    assert "provider that you use with Qwen Code or Codex" in done.stdout
    assert (
        "Codex will be passed over. It is not installed." in done.stderr,
        "No watcher is running" in done.stderr,
    ) == (True, True)
    assert paths.settings_file().read_text().startswith('# My own note.\nprefer = ["pi"]\n')
    status = json.loads(lab.segue("auto", "status", "--json").stdout)
    assert (status["enabled"], status["to"], status["at_reset"]) == (True, ["qwen", "codex"], True)
    assert json.loads(lab.segue("auto", "off", "--json").stdout)["enabled"] is False


def test_on_a_terminal_the_watcher_breaks_its_lines_between_words(lab):
    configure(ORDER.format(grace=60))
    terminal = lab.terminal(["segue", "watch"], size=(80, 24))
    terminal.wait_for("Watching")
    source = Transcript(lab.project).prompt().limit()
    lines = terminal.wait_for(f"  segue dismiss {source.key}").splitlines()
    assert max(len(line.rstrip()) for line in lines) < 80


def test_a_phone_is_told_through_apprise_while_a_command_hangs(world):
    bodies = []

    class Phone(http.server.BaseHTTPRequestHandler):
        def do_POST(self):
            bodies.append(json.loads(self.rfile.read(int(self.headers["content-length"])))["message"])
            self.send_response(200)
            self.end_headers()

        def log_message(self, *_):
            pass

    with http.server.HTTPServer(("127.0.0.1", 0), Phone) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        urls = f'["nothing://secret-token", "json://127.0.0.1:{server.server_port}/"]'
        configure(f'[notify]\ncommand = "sleep 5"\nurls = {urls}\ntitles = true\n')
        world.start(Events(Notify(events.sentence)))
        for name in ("shop", "blog"):
            world.session(f"/{name}").prompt(f"Mend the {name}.").limit()
        world.settle()
        (body,) = wait_until(lambda: bodies, 30)
        server.shutdown()
    assert [f"{name}: Claude Code hit its usage limit." in body for name in ("shop", "blog")] == [True, True]
    assert "“Mend the shop.”" in body


def test_the_doctor_sends_a_test_only_when_asked_and_never_shows_a_url(lab):
    configure('[notify]\ncommand = ["tee", "sent;x"]\nurls = ["nothing://secret-token"]\n')

    def statuses(*flags):
        done = lab.segue("doctor", "--json", *flags, check=True)
        assert "secret-token" not in done.stdout
        return [check["status"] for check in json.loads(done.stdout)["checks"] if check["name"] == "notify"]

    assert (statuses(), (lab.project / "sent;x").exists()) == (["configured"] * 2, False)
    assert statuses("--notify") == ["working", "fault"]
    assert json.loads((lab.project / "sent;x").read_text())["event"] == "test"


def test_a_codex_that_would_stop_at_the_review_of_its_hooks_goes_on_headless(lab, panes):
    panes.install("codex")
    panes.open()
    lab.segue("connect", "codex", "--yes", check=True)
    assert "Codex will be passed over" not in lab.segue("auto", "on", "--to", "codex,pi", check=True).stderr
    panes.watch('[auto]\nto = ["codex", "pi"]\ngrace_seconds = 0\n')
    Transcript(lab.project).prompt().limit()
    assert "exec" in panes.wait_for_start("codex")["argv"]
