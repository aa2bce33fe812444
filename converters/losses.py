"""What did not carry over, counted by kind."""

from collections import Counter
from collections.abc import Mapping

from msgspec.structs import replace

from converters.ir import Loss, Session

# Each kind's noun, and what became of it.
KINDS = {
    "damaged": ("damaged line", "skipped"),
    "unknown": ("record", "of an unknown kind skipped"),
    "gap": ("broken link", "in the history bridged; turns may be missing there"),
    "doubled": ("message", "stored twice and carried once"),
    "unfinished": ("unfinished turn", "that the agent itself had discarded left out"),
    "failed-reply": ("message", "that an error cut short left out"),
    "orphan-result": ("tool result", "without a call dropped"),
    "unknown-outcome": ("tool call", "without a result, marked as of unknown outcome"),
    "unstored-result": ("tool result", "that the agent never stored"),
    "reasoning": ("reasoning block", "not carried"),
    "encrypted": ("encrypted item", "not carried"),
    "attachment": ("attachment", "not carried"),
    "tool-as-text": ("tool call", "carried as text"),
    "image": ("image", "replaced by a note"),
    "image-scaled": ("image", "scaled down"),
    "output-trimmed": ("tool output", "shortened in the middle"),
    "text-trimmed": ("long message", "shortened in the middle"),
    "turns-reduced": ("old turn", "reduced to a line"),
    "turns-dropped": ("old turn", "left out"),
    "secret": ("secret", "masked"),
    "instructions": ("instruction file", "not carried"),
    "instructions-cut": ("instruction file", "cut short or left out to fit"),
    "private-file": ("file", "that may hold secrets left out of the instructions"),
    "skill": ("skill", "not named, for lack of room"),
    "mcp-server": ("MCP server", "not carried"),
    "deny-rule": ("deny rule", "not enforced in the target"),
    "settings": (
        "settings file",
        "of the earlier agent unreadable, so any rules and servers there not carried",
    ),
    "fidelity": ("step", "down in fidelity"),
    "diverged": ("message", "that an earlier agent added after its handoff left out"),
}


def loss(kind: str, count: int) -> Loss:
    noun, fate = KINDS.get(kind, ("item", f"lost ({kind})"))
    return Loss(kind, count, f"{count} {noun if count == 1 else noun + 's'} {fate}")


def with_losses(session: Session, counts: Mapping[str, int]) -> Session:
    total = Counter({known.kind: known.count for known in session.losses})
    total.update(counts)
    return replace(session, losses=tuple(loss(kind, count) for kind, count in total.items() if count))
