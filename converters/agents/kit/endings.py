"""The endings that every agent has."""

from converters import marks
from converters.agents.kit.causes import reason_for
from converters.agents.kit.resets import reset_time
from converters.agents.records import Glance, Reason
from converters.text import one_line

_DETAIL = 200  # characters


def after_prompt(text: str, at: float | None = None) -> Glance:
    return Glance(ending="ready" if marks.is_handshake(text) else "open", updated_at=at)


def is_filler(role: str | None, text: str) -> bool:
    """Whether it is the line that Segue wrote in place of a reply, which ends no turn."""
    return role == "assistant" and text == marks.NO_REPLY


def cancelled(at: float | None = None, *, settle: float = 0) -> Glance:
    return Glance(ending="stopped", reason="cancelled", updated_at=at, settle=settle)


def cut_short(at: float | None, *, empty: bool, settle: float = 0) -> Glance:
    """A reply that ended with no error, and without finishing."""
    words = "The model's reply was empty." if empty else "The model's reply was cut off."
    return failure(words, at, "api-error", settle=settle)


def failure(
    words: str,
    at: float | None,
    reason: Reason | None = None,
    *,
    status: object = None,
    resets_at: float | None = None,
    settle: float = 0,
) -> Glance:
    """A turn that an error stopped. Give the reason and the reset where the agent records them apart."""
    reason = reason or reason_for(words, status if type(status) is int else None)
    return Glance(
        ending="stopped",
        reason=reason,
        detail=one_line(words, _DETAIL),
        resets_at=(resets_at or reset_time(words, at)) if reason == "usage-limit" else None,
        updated_at=at,
        settle=settle,
    )
