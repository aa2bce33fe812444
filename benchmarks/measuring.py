"""Whole processes, timed side by side in a scratch home."""

import os
import platform
import statistics
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from tests.lab.drivers.common import INSTALLED
from tests.lab.guard import CHECKOUT

MB = 1_000_000
# A child inherits its parent's peak memory, so a tiny program in between does the measuring.
GO_BETWEEN = """
import os, sys, time
started = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawn(sys.argv[2], sys.argv[2:], os.environ), 0)
with open(sys.argv[1], "w") as file:
    print(time.perf_counter() - started, usage.ru_maxrss / 1024, file=file)
sys.exit(os.waitstatus_to_exitcode(status))
"""


def peer(requirement, program):
    """Install another converter into an environment of its own. It is only ever run."""
    folder = INSTALLED / "peers" / requirement
    if not (folder / "bin" / program).exists():
        subprocess.run([sys.executable, "-m", "venv", "--clear", folder], check=True)
        subprocess.run(
            [folder / "bin/pip", "install", "-q", requirement], check=True, stderr=subprocess.DEVNULL
        )
    return folder / "bin" / program


@cache
def segue():
    """This checkout, installed as the peers are: by pip, alone in an environment."""
    folder = INSTALLED / "peers" / f"segue-{CHECKOUT.name}"
    if not folder.exists():
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
    subprocess.run([folder / "bin/pip", "install", "-q", CHECKOUT], check=True, stderr=subprocess.DEVNULL)
    return folder / "bin/segue"


@contextmanager
def scratch_home():
    with tempfile.TemporaryDirectory(prefix="segue-bench-") as folder:
        yield Path(folder).resolve()


def run(argv, home, cwd=None):
    """Seconds, peak MiB and output. No agent is on its PATH, and it has no network."""
    env = {"HOME": str(home), "PATH": "/usr/bin:/bin", "LANG": "C.UTF-8", "TMPDIR": str(home)}
    sealed = [
        "unshare",
        "--net",
        "--pid",
        "--fork",
        "--mount-proc",
        *["--map-root-user"] * (os.geteuid() != 0),
    ]
    figures = home / "figures"
    command = [*sealed, sys.executable, "-ISc", GO_BETWEEN, figures, *argv]
    done = subprocess.run(
        command, env=env, cwd=cwd or home, stdin=subprocess.DEVNULL, capture_output=True, check=False
    )
    assert done.returncode == 0, (argv, done.stdout[-2000:], done.stderr[-2000:])
    return *map(float, figures.read_text().split()), done.stdout


def run_in(lab, argv):
    """As `run`, but where the lab's other processes can be seen."""
    figures = lab.home / "figures"
    done = lab.run([sys.executable, "-ISc", GO_BETWEEN, figures, *argv], check=True)
    return *map(float, figures.read_text().split()), done.stdout


def medians(rounds, *contestants):
    """Each contestant's median seconds and MiB. They take turns, after a round that warms the caches."""
    results = [[contestant()[:2] for contestant in contestants] for _ in range(rounds + 1)][1:]
    return [tuple(map(statistics.median, zip(*own, strict=True))) for own in zip(*results, strict=True)]


def compared(work, ours, theirs, name):
    print(
        f"{work}: Segue {ours[0]:.3f} s, {ours[1]:.0f} MiB; {name} {theirs[0]:.3f} s, {theirs[1]:.0f} MiB; "
        f"ratios {ours[0] / theirs[0]:.2f} and {ours[1] / theirs[1]:.2f}",
        flush=True,
    )


def describe_machine():
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    processor = next(
        (line.partition(": ")[2] for line in lines if line.startswith("model name")), platform.machine()
    )
    print(
        f"{processor}, {os.cpu_count()} cores, Python {platform.python_version()}, load {os.getloadavg()[0]:.1f}"
    )


def against(work, measured, target, unit=""):
    """Print a figure beside the most that it may be."""
    verdict = "met" if measured <= target else "MISSED"
    print(f"{work}: {measured:.3g}{unit} (target {target}{unit}: {verdict})", flush=True)
