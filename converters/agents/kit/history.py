"""Where a reader puts what it finds, oldest first."""

from collections import Counter
from collections.abc import Iterable

from converters.agents.kit.outlines import Allowance, held, listener, size
from converters.agents.records import Ref
from converters.ir import Block, Message, Origin, Pending, Session, ToolResult
from converters.losses import with_losses

_SWEEP_EVERY = 4  # times `keep`: often enough for memory, seldom enough for speed
_NOTHING_PENDING = Pending()
UNSTORED = "The agent did not store what this call returned, or whether it succeeded."


class History:
    """Holds about `keep` characters whole and older messages in outline; with None, everything.

    Readers add what is there. Pairing calls with results, merging replies and dropping blanks come later.
    """

    def __init__(self, keep: int | None = None) -> None:
        self.losses: Counter[str] = Counter()
        self.inherited = False  # set while adding what a fork copied from its parent
        self._keep = keep
        self._earlier: list[Message] = []
        self._outlines: list[Message] = []
        self._recent: list[Message] = []
        self._unswept = 0

    def user(
        self, blocks: Iterable[Block], at: float | None, origin: Origin = "human", *, aside: bool = False
    ) -> None:
        """`aside` is for what the person typed while a turn was running."""
        self._add(Message("user", tuple(blocks), at, origin, self.inherited, aside=aside))

    def assistant(self, blocks: Iterable[Block], at: float | None) -> None:
        self._add(Message("assistant", tuple(blocks), at, inherited=self.inherited))

    def result(self, result: ToolResult, at: float | None) -> None:
        self._add(Message("tool", (result,), at, inherited=self.inherited))

    def unstored_result(self, call_id: str, at: float | None) -> None:
        """For a call that returned, since the turn went on, and whose result the agent did not keep."""
        self.losses["unstored-result"] += 1
        self.result(ToolResult(call_id, UNSTORED, "unknown"), at)

    def _add(self, message: Message) -> None:
        if hear := listener.get():
            hear(message)
        self._recent.append(held(message))
        if self._keep is not None:
            self._unswept += size(message)
            if self._unswept > _SWEEP_EVERY * self._keep:
                self._sweep(self._keep)

    def compact(self) -> None:
        """The agent replaced everything so far. Add its summary next, and again whatever it retained."""
        if self._keep is not None:
            self._sweep(0)
        self._earlier += self._outlines + self._recent
        self._outlines, self._recent = [], []

    def rewind(self, prompts: int) -> None:
        """Discard the last few prompts, and all that followed them."""
        for messages in (self._recent, self._outlines):
            while prompts > 0 and messages:
                prompts -= messages.pop().is_prompt

    def _sweep(self, keep: int) -> None:
        allowance = Allowance(keep)
        kept = [new for old in reversed(self._recent) if (new := allowance.admit(old))][::-1]
        calls = {call.id for message in kept for call in message.calls}
        self._outlines += [m for m in kept if m.outline and all(r.call_id in calls for r in m.results)]
        self._recent = [message for message in kept if not message.outline]
        self._unswept = 0

    def session(self, ref: Ref, cwd: str | None, title: str, pending: Pending = _NOTHING_PENDING) -> Session:
        if self._keep is not None:
            self._sweep(self._keep)
        messages = tuple(self._outlines + self._recent)
        session = Session(ref.store.agent, ref.id, cwd, title, messages, tuple(self._earlier), pending)
        return with_losses(session, self.losses)
