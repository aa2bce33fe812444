"""What one hook costs its agent (the target is 30 ms), and how soon a connected agent's kill is seen (1 s)."""

import json
import os
import resource
import runpy
import signal
import statistics
import subprocess
import time
from types import SimpleNamespace

from benchmarks.measuring import MB, describe_machine, scratch_home
from benchmarks.watcher import report, seconds_until
from converters.agents import built_in
from converters.agents.kit.hooks import RECORDER, command
from tests.lab import Lab
from tests.lab.drivers.common import INSTALLED
from tests.transcripts import Transcript
from watcher.hooks import connections

ROUNDS = 200
KILLS = 10
WATCHING = 60  # seconds
# Calls pi's extension as pi would. OpenCode's plug-in writes with the same function.
IN_NODE = """
const handlers = {}
;(await import(process.argv[1])).default({ on: (name, handler) => (handlers[name] = handler) })
const times = []
for (let round = 0; round < %d; round++) {
  const [began, used] = [performance.now(), process.cpuUsage()]
  handlers.agent_start({}, { sessionManager: { getSessionId: () => "s" } })
  const { user, system } = process.cpuUsage(used)
  times.push([(performance.now() - began) / 1e3, (user + system) / 1e6])
}
console.log(JSON.stringify(times))
"""


def connected(agent_id):
    """The hook's place, and its recorder."""
    agent = built_in(agent_id)
    store = agent.stores(os.environ)[0]
    return connections.connect(agent, store).place, connections.folder_of(
        store, agent.hooks(store)
    ) / RECORDER


def processor_time():
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def timed(action, prepare=lambda: None):
    times = []
    for _ in range(ROUNDS):
        prepare()
        began, used = time.perf_counter(), processor_time()
        action()
        times.append((time.perf_counter() - began, processor_time() - used))
    return times


def show(name, times, recorder):
    assert list(recorder.parent.glob("reports/s.*")), f"{name} wrote no report"
    elapsed, used = (sorted(1000 * seconds for seconds in column) for column in zip(*times, strict=True))
    print(
        f"{name}: {statistics.median(elapsed):.1f} ms, 95th percentile {elapsed[len(elapsed) * 95 // 100]:.1f} ms; "
        f"processor {statistics.mean(used):.1f} ms",
        flush=True,
    )


def command_hooks():
    _, recorder = connected("claude")
    reports = recorder.with_name("reports")

    def hook(size):
        payload = json.dumps({"session_id": "s", "tool_response": 'a "line"\n' * (size // 12)}).encode()
        return lambda: subprocess.run(["bash", "-c", command(recorder, "working")], input=payload, check=True)

    def fill():
        (reports / f"s.{os.getpid()}").unlink()
        for number in range(256):
            (reports / f"old-{number}.999999999").touch()

    show("Command hook, 1 kB", timed(hook(1000)), recorder)
    show("Command hook, 1 MB", timed(hook(MB)), recorder)
    show("Command hook that prunes", timed(hook(1000), fill), recorder)
    usage = ["/bin/sh", recorder, "usage", "CLAUDE_CONFIG_DIR", '[{"name":"five_hour","used_percent":42}]']
    show("Usage windows", timed(lambda: subprocess.run(usage, check=True)), recorder)


def plugins():
    place, recorder = connected("pi")
    module = place.rename(place.with_suffix(".mjs"))
    argv = [INSTALLED / "node/bin/node", "--input-type=module", "-e", IN_NODE % ROUNDS, module]
    show("JavaScript plug-in", json.loads(subprocess.check_output(argv)), recorder)

    place, recorder = connected("hermes")
    handlers = {}
    runpy.run_path(place / "__init__.py")["register"](SimpleNamespace(register_hook=handlers.__setitem__))
    show("Python plug-in", timed(lambda: handlers["pre_llm_call"](session_id="s")), recorder)


def kills():
    """A sleeping process stands in for Claude Code, and reports through the real recorder."""
    _, recorder = connected("claude")
    with Lab(os.environ["HOME"]) as lab:
        (lab.home / ".claude/sessions").mkdir()
        watcher = lab.spawn(["segue", "watch", "--json"])
        watcher.wait_for("indexed")

        def wait_until_told(transcript, state):
            def told():
                sessions = [json.loads(line).get("session", {}) for line in watcher.lines()]
                return any((s.get("id"), s.get("state")) == (transcript.id, state) for s in sessions)

            return seconds_until(told)

        def working():
            transcript = Transcript(lab.project, root=lab.home / ".claude")
            script = ["sh", "-c", 'sh "$0" working; echo reported; exec sleep 600', recorder]
            owner = lab.spawn(script, stdin=json.dumps({"session_id": transcript.id}))
            owner.wait_for("reported")
            start = lab.run(["cut", "-d", " ", "-f22", f"/proc/{owner.pid}/stat"]).stdout.strip()
            wait_until_told(transcript.owned_by(owner.pid, start=start).prompt().call(), "working")
            return transcript, owner

        seconds = []
        for number in range(KILLS):
            transcript, owner = working()
            time.sleep(1 + number / KILLS)  # at every phase of the watcher's timer
            owner.signal(signal.SIGKILL)
            seconds.append(wait_until_told(transcript, "interrupted"))
        report("A connected agent killed, to its event", seconds)

        working()
        process = watcher.measured()
        before = sum(process.cpu_times()[:2])
        time.sleep(WATCHING)
        share = (sum(process.cpu_times()[:2]) - before) / WATCHING
        print(f"The watcher, while a connected session works: {share:.2%} of a core")


if __name__ == "__main__":
    describe_machine()
    with scratch_home() as home:
        os.environ.clear()
        os.environ.update(HOME=str(home), PATH="/usr/bin:/bin")
        command_hooks()
        plugins()
        kills()
