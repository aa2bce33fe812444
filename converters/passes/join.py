"""Continue an original history with what its successor added, so that no trimming or translation compounds."""

from itertools import takewhile

from msgspec.structs import replace

from converters import marks
from converters.ir import Message, Session
from converters.losses import with_losses
from converters.passes.close import close
from converters.passes.own_words import taken_over_at
from converters.passes.repair import repair


def until(messages: tuple[Message, ...], point: float | None) -> tuple[Message, ...]:
    return tuple(takewhile(lambda m: point is None or m.at is None or m.at <= point, messages))


def join(original: Session, point: float | None, successor: Session) -> Session:
    """`point` is the time of the original's last message at the handoff.

    The successor stands alone if either was compacted since, as its own history is then the better one.
    """
    before = until(original.messages, point)
    handshake = taken_over_at(successor.messages)
    if any(m.origin == "segue" and marks.is_seed(m.text) for m in successor.earlier):
        # All that it had of the original was a brief, which its compaction has taken.
        return replace(successor, earlier=original.earlier + before + successor.earlier)
    if before and handshake is None and (compacted := taken_over_at(successor.earlier)) is not None:
        # Its own copy of the original was cut to its budget.
        return replace(successor, earlier=original.earlier + before + successor.earlier[compacted:])
    if handshake is None or not before or any(m.origin == "summary" for m in successor.messages[handshake:]):
        return successor
    added = successor.messages[handshake:]
    if any(message.role == "assistant" for message in added):
        before = close(replace(original, messages=before)).messages
    queued = successor.pending.queued
    if not any(message.origin != "segue" for message in added):  # so the original's are still undelivered
        queued = original.pending.queued + queued
    pending = replace(
        successor.pending, queued=queued, settled=successor.pending.settled | original.pending.settled
    )
    joined = replace(successor, messages=before + added, earlier=original.earlier, pending=pending)
    lost = {loss.kind: loss.count for loss in original.losses}
    later = [m for m in original.messages if point and m.at and m.at > point and m.role != "tool"]
    return repair(with_losses(joined, lost | {"diverged": len(later)}))
