"""The lab: a scratch home and project, a sandbox, the scripted model, and agents set up to use them."""

import shlex
import signal
import subprocess
import sysconfig
import tempfile
import time
from contextlib import ExitStack
from functools import cache, partial
from pathlib import Path

from msgspec.structs import replace

from . import certificates, needs, person, scenarios
from .drivers import DRIVERS
from .drivers.common import INSTALLED, Setup
from .guard import login_home
from .model import Model
from .sandbox import SYSTEM_PATH, Sandbox
from .terminal import Terminal
from .waiting import PATIENCE, wait_until

PROJECT_NAME = "my café_app.v2"
SCRIPTS = Path(sysconfig.get_path("scripts"))
TEMPORARY = Path(tempfile.gettempdir()).resolve()  # taken early and kept short: socket paths end at 107 bytes
RETRYING = 300  # seconds; some agents retry a failure for a minute and a half, with no setting
FLUSH = 2  # seconds; agents write their transcripts on a timer, and give no sign of it


class Lab:
    """A context manager. On exit its processes end and its own folders go; a given home or project stays."""

    def __init__(self, home=None, project=None):
        if home and Path(home).resolve() == login_home():
            raise ValueError("The lab needs a scratch home, not the real one.")
        with ExitStack() as stack:
            self.scratch = Path(
                stack.enter_context(tempfile.TemporaryDirectory(prefix="lab-", dir=TEMPORARY))
            )
            self._sandbox = Sandbox(self.scratch)
            stack.callback(self._sandbox.close)
            self._model = Model(self._sandbox.listener)
            stack.callback(self._model.close)
            self.home = Path(home or self.scratch / "home").resolve()
            self.project = Path(project or self.scratch / PROJECT_NAME).resolve()
            self.bin = self.scratch / "bin"
            self._setups = {}
            self._authority = cache(self._serve_https)
            self.env = self._furnish()
            self.close = stack.pop_all().close

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def _furnish(self):
        """Make the folders, and return an environment that holds no real key or setting."""
        runtime, temporary = self.scratch / "run", self.home / "tmp"
        for folder in (self.home, self.project, self.bin, runtime, temporary):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        for name in ("segue", "segue-tray"):
            (self.bin / name).symlink_to(SCRIPTS / name)
        path = f"{self.bin}:{INSTALLED / 'node/bin'}:{SYSTEM_PATH}"
        # A login shell resets PATH, and a person's profile is what puts their programs back.
        (self.home / ".profile").write_text(f"export PATH={shlex.quote(path)}\n", encoding="utf-8")
        return {
            "HOME": str(self.home),
            "PATH": path,
            "TMPDIR": str(temporary),
            "XDG_RUNTIME_DIR": str(runtime),
            "TMUX_TMPDIR": str(runtime),
            "LANG": "C.UTF-8",
            "TZ": "UTC",
            "TERM": "xterm-256color",
            "SHELL": "/bin/bash",
        }

    def _serve_https(self):
        authority, self._model.tls = certificates.issue(self.scratch)
        return authority

    def use(self, *agents, model="", with_key=False):
        """Put agents on PATH and configure them. One in use is left alone, unless given a model.

        With the first of them comes a person at work, unless the test has made a repository of its own.
        """
        if not self._setups and not any((f / ".git").exists() for f in (self.project, self.project.parent)):
            self.env |= person.move_in(self.home, self.project, self.env["PATH"])
        for agent in agents:
            driver = DRIVERS[agent]
            if agent not in self._setups:
                (self.bin / agent).symlink_to(driver.program.resolve(strict=True))
                if driver.interpreter:
                    (self.bin / driver.interpreter.name).symlink_to(driver.interpreter.resolve(strict=True))
            elif not model:
                continue
            url = self._model.url(agent)
            setup = Setup(
                self.home, self.project, self.scratch / "run", url, model, with_key, self._authority
            )
            self._setups[agent] = setup
            self.env.update(driver.configure(setup))

    def sealed(self, agent):
        """A command for code outside the lab, which runs the agent inside it."""
        self.use(agent)
        script = self.scratch / f"sealed-{agent}"
        script.write_text(
            f'#!/bin/sh\nexec {shlex.join(self._sandbox.entrance())} "$PWD" {agent} "$@"\n', encoding="utf-8"
        )
        script.chmod(0o700)
        return (str(script),)

    def play(self, agent, steps=()):
        """Script the model's next replies to an agent, and forget that agent's earlier requests.

        `steps` may be a scenario's name. The last step repeats; with none, every reply is ANSWER.
        """
        self.use(agent)
        if isinstance(steps, str):
            steps = scenarios.prepare(steps, self.project)
        native = partial(DRIVERS[agent].native, self._setups[agent])
        self._model.forget(agent)
        self._model.play(agent, [replace(step, calls=tuple(map(native, step.calls))) for step in steps])

    def respond(self, agent, reply):
        """As `play`, with a function from each request to its step, for several sessions at once."""
        self.play(agent)
        native = partial(DRIVERS[agent].native, self._setups[agent])

        def step_for(heard):
            step = reply(heard)
            return replace(step, calls=tuple(map(native, step.calls)))

        self._model.play(agent, [step_for])

    @property
    def heard(self):
        """The conversation's requests, oldest first. Side requests, as for a title, are left out."""
        return list(self._model.heard)

    def heard_from(self, agent):
        return [heard for heard in self.heard if heard.agent == agent]

    def first_request(self, agent, seconds=PATIENCE):
        """Wait for the agent's first request since `play`."""
        return wait_until(
            lambda: self.heard_from(agent), seconds, lambda: f"{agent} never called the model."
        )[0]

    def sessions(self, agent):
        """The ids in the agent's store, found without Segue."""
        return DRIVERS[agent].sessions(self.home)

    def start(self, agent, scenario):
        """Start a scenario headless. Returns the process once it is at the ending: mid-command, say."""
        self.play(agent, scenario)
        process = self.spawn(DRIVERS[agent].start(scenarios.PROMPT))
        wait_until(
            lambda: process.poll() is not None or self.at_ending(agent, scenario), explain=process.describe
        )
        assert self.at_ending(agent, scenario), f"Stopped before {scenario}: {process.describe()}"
        return process

    def at_ending(self, agent, scenario):
        return scenarios.at_ending(scenario, self.project, len(self.heard_from(agent)))

    def record(self, agent, scenario):
        """Make a real session that ends as the scenario says, and return its id."""
        before = set(self.sessions(agent))
        process = self.start(agent, scenario)
        if scenario in scenarios.CUT_OFF:
            time.sleep(FLUSH)
            process.signal(signal.SIGINT if scenario == "user-interrupt" else signal.SIGKILL)
        process.wait(RETRYING)
        process.kill()
        self._model.play(agent, [])
        new = set(self.sessions(agent)) - before
        assert len(new) == 1, f"Expected one new session, found {new}: {process.describe()}"
        return new.pop()

    def resume(self, agent, session_id, prompt="Continue.", *, cwd=None):
        """Run one more prompt in a stored session, headless, and return the first request that it made."""
        self.play(agent)
        process = self.spawn(DRIVERS[agent].resume(session_id, prompt), cwd=cwd)
        assert process.wait() == 0, process.describe()
        assert self.heard_from(agent), f"The model was never called: {process.describe()}"
        return self.heard_from(agent)[0]

    def spawn(self, argv, *, cwd=None, env=None, stdin=""):
        """Start a command, by default in the project. `env` adds variables, and None removes one."""
        merged = {name: str(value) for name, value in (self.env | (env or {})).items() if value is not None}
        given = stdin.encode() if isinstance(stdin, str) else stdin
        return self._sandbox.spawn([str(word) for word in argv], cwd or self.project, merged, given)

    def run(self, argv, *, timeout=PATIENCE, check=False, **options):
        """Run a command to its end. Takes the options of `spawn`; the output is text."""
        process = self.spawn(argv, **options)
        status = process.wait(timeout)
        assert not (check and status), process.describe()
        return subprocess.CompletedProcess(process.argv, status, process.stdout, process.stderr)

    def segue(self, *args, **options):
        return self.run(["segue", *args], **options)

    def terminal(self, argv, cwd=None, *, env=None, size=(160, 100)):
        needs.programs("tmux")
        folder = Path(tempfile.mkdtemp(prefix="terminal-", dir=self.scratch))
        return Terminal(partial(self.run, cwd=cwd, env=env), folder, argv, size)

    def interface(self, agent, session_id=None):
        """Open an agent's interactive interface, on a stored session if given, and wait for its input box."""
        self.use(agent)
        driver = DRIVERS[agent]
        terminal = self.terminal(
            [*driver.interactive, *([driver.resume_word, session_id] if session_id else [])]
        )
        terminal.wait_for(driver.ready)
        return terminal
