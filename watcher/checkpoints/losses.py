"""Finding work that was uncommitted at a checkpoint, and has vanished since."""

import re
from collections.abc import Iterable

from watcher.checkpoints.compare import Comparer
from watcher.checkpoints.stored import Tree


def lost(comparer: Comparer, then: Tree, now: Tree, rewritten: Iterable[str] = ()) -> list[str]:
    """Work that was moved or reformatted is not lost, nor is text that an agent has `rewritten` on purpose."""
    since = comparer.changes(then, now)
    elsewhere = {change.new[1] for change in since}
    changed = {change.path: change for change in since if change.kind in ("modified", "deleted")}
    if not changed.keys() & then.files.keys():
        return []
    clean, work = comparer.uncommitted(then)
    at_risk = [
        change
        for change in work
        if change.kind in ("added", "modified") and change.path in changed and change.new[1] not in elsewhere
    ]
    if not at_risk:
        return []
    kept = {_essence(line) for text in rewritten for line in text.split("\n")}
    later: dict[str, tuple[set[str], set[str]]] = {}
    for change, patch in comparer.patches(then, now, since):
        later[change.path] = _lines(patch, "+"), _lines(patch, "-")
        kept |= later[change.path][0]
    found = []
    for change, patch in comparer.patches(clean, then, at_risk):
        (gained, dropped), after = later[change.path], changed[change.path]
        put_in, taken_out = _lines(patch, "+") - _lines(patch, "-"), _lines(patch, "-") - _lines(patch, "+")
        if not put_in:  # a binary file, or only removals
            is_lost = after.new[1] == change.old[1] or (after.kind, change.added) == ("deleted", None)
        elif after.kind == "deleted" or after.new[1] == change.old[1]:
            is_lost = 2 * len(put_in & kept) < len(put_in)
        else:  # later work may share a few common lines with it
            is_lost = 4 * len(put_in & (dropped - kept)) >= 3 * len(put_in) and taken_out <= gained
        found += [change.path] * is_lost
    return found


def _lines(patch: str, sign: str) -> set[str]:
    hunks = patch.partition("\n@@")[2].split("\n")
    return {_essence(line[1:]) for line in hunks if line.startswith(sign)} - {""}


def _essence(line: str) -> str:
    """Without all that a formatter changes."""
    return re.sub(r"""[\s"',;(){}\[\]]""", "", line)
