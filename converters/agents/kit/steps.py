"""For an agent whose transcript only grows: telling from one new line that its turn goes on."""

from collections.abc import Callable

from msgspec import Struct

from converters.agents.records import Ref
from converters.ir import Session


class Step(Struct, frozen=True, gc=False):
    """A line after which a turn that was open is sure to be open still, and to await no person."""

    calls: tuple[str, ...] = ()  # the ids of the calls that it makes
    answers: tuple[str, ...] = ()  # the ids of the calls that it answers
    may_edit: bool = False  # a call that it makes, or that is running, may change a file


class Steps(Struct, frozen=True):
    # None for any other line, and whenever in doubt: the watcher then probes the session.
    of_line: Callable[[bytes], Step | None]
    # Like `Agent.recent`, but of these lines alone: some calls, and all that followed them.
    read: Callable[[Ref, list[bytes]], Session] | None = None
