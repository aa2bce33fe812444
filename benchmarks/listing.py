"""`list --all` on 2,000 sessions, beside session-migrate."""

import json
import shutil

from . import stores
from .measuring import MB, compared, describe_machine, medians, peer, run, scratch_home, segue

SESSIONS = 2000


def main():
    describe_machine()
    rival = peer("session-migrate==0.12.0", "smigrate")
    with scratch_home() as home:
        stores.write_store(home, SESSIONS, 360 * MB)
        size = sum(file.stat().st_size for file in home.glob(".claude/projects/*/*.jsonl")) / MB

        def ours():
            measured = run([segue(), "list", "--all", "--json"], home)
            assert len(json.loads(measured[2])) == SESSIONS
            return measured

        def their_list():
            measured = run([rival, "catalog", "list", "--format", "claude", "--limit", str(SESSIONS)], home)
            assert measured[2].count(b"\n") >= SESSIONS
            return measured

        def theirs():
            refresh, listing = run([rival, "catalog", "refresh"], home), their_list()
            return refresh[0] + listing[0], max(refresh[1], listing[1])

        def cold(contestant):
            def without_index():
                for folder in (".cache", ".local"):
                    shutil.rmtree(home / folder, ignore_errors=True)
                return contestant()

            return without_index

        work = f"List {SESSIONS} sessions ({size:.0f} MB)"
        compared(f"{work}, no index", *medians(3, cold(ours), cold(theirs)), "session-migrate")
        indexed = medians(7, ours, theirs, their_list)
        compared(f"{work}, indexed", indexed[0], indexed[1], "session-migrate, refresh and list")
        compared(f"{work}, indexed", indexed[0], indexed[2], "session-migrate, list alone")


if __name__ == "__main__":
    main()
