"""`search` and `list` on 2,000 sessions, beside fast-resume and session-migrate.

Give `first`, `later`, `watcher` or `migrate` to run only those parts.
"""

import json
import shutil
import sys
from functools import partial

from tests.lab import Lab

from . import stores
from .measuring import MB, compared, describe_machine, medians, peer, run, run_in, scratch_home, segue
from .watcher import resident

SESSIONS = 2000
SHOWN = 20
RARE, COMMON = "quince", "refund"  # in one session of twenty, and in nearly all


def counted(argv, home, rows, field=None):
    """A contestant whose JSON must hold so many sessions."""

    def contestant():
        measured = run(argv, home)
        printed = json.loads(measured[2])
        assert len(printed[field] if field else printed) == rows, argv
        return measured

    return contestant


def cold(contestant, home):
    def without_index():
        for folder in (".cache", ".local"):
            shutil.rmtree(home / folder, ignore_errors=True)
        return contestant()

    return without_index


def ours(home, *args, rows=SHOWN):
    return counted([segue(), *args, "--json"], home, rows)


def fast_resume(*args):
    return [peer("fast-resume==2.14.0", "fr"), "--json", *args]


def theirs(home, word):
    return counted(fast_resume("--limit", str(SHOWN), word), home, SHOWN, "sessions")


def first(home):
    figures = medians(3, cold(ours(home, "search", RARE), home), cold(theirs(home, RARE), home))
    compared("First search (target 1.00)", *figures, "fast-resume")


def later(home):
    rare, their_rare, common, their_common, recent, line, everything, their_all = medians(
        9,
        ours(home, "search", RARE),
        theirs(home, RARE),
        ours(home, "search", COMMON),
        theirs(home, COMMON),
        ours(home, "list"),
        partial(run, [segue(), "status", "--line"], home),
        ours(home, "list", "--all", rows=SESSIONS),
        counted(fast_resume("--all"), home, SESSIONS, "sessions"),
    )
    compared("A later search, for a rare word", rare, their_rare, "fast-resume")
    compared("A later search, for a common word", common, their_common, "fast-resume")
    compared("list", recent, their_rare, "fast-resume's search")
    compared("status --line", line, their_rare, "fast-resume's search")
    compared("list --all", everything, their_all, "fast-resume --all")


def beside_a_watcher(home):
    """The memory is the command's own, so the watcher's is printed too."""
    forms = [["search", RARE, "--json"], ["search", COMMON, "--json"], ["list", "--json"], ["list"]]
    forms.append(["status", "--line"])
    rivals = {word: fast_resume("--limit", str(SHOWN), word) for word in (RARE, COMMON)}
    with Lab(home) as lab:
        watcher = lab.spawn([segue(), "watch", "--json"])
        watcher.wait_for("indexed")
        lab.run([segue(), "search", RARE], timeout=600, check=True)
        before = resident(watcher)
        commands = [*rivals.values(), *([segue(), *form] for form in forms)]
        rare, common, *figures = medians(15, *(partial(run_in, lab, argv) for argv in commands))
        for form, own in zip(forms, figures, strict=True):
            work = f"{' '.join(form)}, beside a watcher (target 1.25)"
            compared(work, own, common if COMMON in form else rare, "fast-resume's search")
        print(f"The watcher: {before:.0f} MiB before, and {resident(watcher):.0f} MiB after")


def beside_session_migrate(home):
    rival = peer("session-migrate==0.12.0", "smigrate")
    own = ours(home, "list", "--all", rows=SESSIONS)

    def catalog():
        refresh = run([rival, "catalog", "refresh"], home)
        listing = run([rival, "catalog", "list", "--format", "claude", "--limit", str(SESSIONS)], home)
        assert listing[2].count(b"\n") >= SESSIONS
        return refresh[0] + listing[0], max(refresh[1], listing[1])

    name = "session-migrate, refresh and list"
    compared("list --all, no index", *medians(3, cold(own, home), cold(catalog, home)), name)
    compared("list --all, indexed", *medians(5, own, catalog), name)


def main():
    describe_machine()
    with scratch_home() as home:
        stores.write_store(home, SESSIONS, 360 * MB)
        size = sum(file.stat().st_size for file in home.glob(".claude/projects/*/*.jsonl")) / MB
        print(f"{SESSIONS} sessions, {size:.0f} MB. The first ratio is of times, and the second of memory.")
        parts = {
            "first": first,
            "later": later,
            "watcher": beside_a_watcher,
            "migrate": beside_session_migrate,
        }
        for name in sys.argv[1:] or parts:
            parts[name](home)


if __name__ == "__main__":
    main()
