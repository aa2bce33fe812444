"""Make a history fit a budget, giving up what matters least first, and no more than is needed."""

from collections import Counter
from collections.abc import Iterable
from functools import partial

from msgspec.structs import replace

from converters import tokens
from converters.agents.kit.outlines import IMAGE_NOTE, OLD_OUTPUT, shorten, size, without_images
from converters.ir import Block, Message, Session, ToolCall, ToolResult
from converters.losses import with_losses
from converters.passes import digest
from converters.text import without_middle
from converters.walk import rewritten

# Shares of the budget.
_LATEST = 0.25  # the newest steps, which stay as they are
_GIANT = 0.15  # what one message may take before old turns are given up for it
_GIANT_PROMPT = 0.5
_REQUESTS = 0.4  # what the prompts of old turns may take, however large all that stays is
_SHORTEST = 100  # characters that any text keeps


def fits(messages: Iterable[Message], budget: int) -> bool:
    spent = 0
    for message in messages:
        spent += tokens.of_message(message)
        if message.outline or spent > budget:
            return False
    return True


def fit(session: Session, budget: int) -> Session:
    """Needs every call closed, the images measured, and in `earlier` only the prompts to carry."""
    fitting = _Fitting(session, budget)
    fitting.shorten_old_output()
    fitting.drop_old_images()
    fitting.squeeze_giants()
    if fitting.excess > 0:
        fitting.reduce_old_turns(session.cwd)
        fitting.squeeze_largest()
        messages = tuple(fitting.messages)
    else:
        messages = digest.with_requests(replace(session, messages=tuple(fitting.messages)))
    return with_losses(replace(session, messages=messages, earlier=()), fitting.losses())


class _Fitting:
    def __init__(self, session: Session, budget: int) -> None:
        self.messages = list(session.messages)
        self._budget = budget
        self._replaced = digest.replaced_turns(session.earlier)
        self._counts: Counter[str] = Counter()
        self._floor = next(
            (at + 1 for at in reversed(range(len(self.messages))) if self.messages[at].outline), 0
        )
        self._costs = [0] * self._floor + list(map(tokens.of_message, self.messages[self._floor :]))
        # Outlines must be reduced, and so all that is given up before that has to go.
        self.excess: float = float("inf") if self._floor else sum(self._costs) - budget
        self.excess += sum(map(tokens.of_message, digest.with_requests(replace(session, messages=()))))
        self._latest = self._start_of_latest()

    def _start_of_latest(self) -> int:
        start, spent = len(self.messages), 0
        for at in reversed(range(self._floor, len(self.messages))):
            spent += self._costs[at]
            if spent > self._budget * _LATEST and start < len(self.messages):
                break
            if self.messages[at].role != "tool":
                start = at
        return start

    def _set(self, at: int, blocks: list[Block]) -> None:
        if tuple(blocks) != self.messages[at].blocks:
            message = replace(self.messages[at], blocks=tuple(blocks))
            cost = tokens.of_message(message)
            self.excess += cost - self._costs[at]
            self.messages[at], self._costs[at] = message, cost

    def shorten_old_output(self) -> None:
        for at in range(self._floor, self._latest):
            if self.excess > 0 and (results := self.messages[at].results):
                # The last one to be shortened gives only what is still needed.
                share = max(1 - 1.1 * self.excess / self._costs[at], 0)
                self._set(at, [shorten(r, max(OLD_OUTPUT, int(len(r.text) * share) - 200)) for r in results])

    def drop_old_images(self) -> None:
        for at in range(self._floor, self._latest):
            if self.excess > 0 and self.messages[at].role != "assistant":
                self._set(at, list(map(without_images, self.messages[at].blocks)))

    def squeeze_giants(self) -> None:
        for at in range(self._floor, len(self.messages)):
            kept_whole = self.messages[at].role == "user" and self.messages[at].origin != "context"
            most = self._budget * (_GIANT_PROMPT if kept_whole else _GIANT)
            if self.excess > 0 and self._costs[at] > most:
                self._squeeze(at, max(most, self._costs[at] - self.excess))
        self._latest = min(self._latest, self._start_of_latest())

    def squeeze_largest(self) -> None:
        """When even what must stay is too much, the largest of it shrinks to one size."""
        most = float(max(self._costs, default=0))
        while self.excess > 0 and most > _SHORTEST / 4:
            most *= 0.8
            for at, cost in enumerate(self._costs):
                if cost > most and self.excess > 0 and self.messages[at].origin != "segue":
                    self._squeeze(at, max(most, cost - self.excess))

    def _squeeze(self, at: int, most: float) -> None:
        whole = self.messages[at]
        longest = float(size(whole))
        while self._costs[at] > most and longest > _SHORTEST:
            longest = max(longest * min(0.97 * most / self._costs[at], 0.9), _SHORTEST)
            self._set(at, [_squeezed(block, int(longest)) for block in whole.blocks])
        if self._costs[at] > most:
            self._set(at, list(map(without_images, self.messages[at].blocks)))
        self._counts["text-trimmed"] += whole.role != "tool" and self.messages[at] != whole

    def reduce_old_turns(self, cwd: str | None) -> None:
        messages, cut = self.messages, self._latest
        turns = digest.turns_of(messages[:cut])
        pinned = {at for at in range(cut) if messages[at].origin == "summary"}
        if turns and not self._replaced:  # the first request stays a message, and so has no entry
            pinned.add(turns[0].start)
        room = self._budget - sum(self._costs[cut:]) - sum(tokens.of_message(messages[at]) for at in pinned)

        def prompt_cost(turn: digest.Turn) -> int:
            return 0 if turn.start in pinned else tokens.of_message(turn.messages[0])

        # The turn that the cut falls in keeps its prompt as a message, and so has no entry.
        split = turns.pop() if turns and not (cut < len(messages) and messages[cut].is_prompt) else None
        room -= prompt_cost(split) if split else 0
        quoted = [*self._replaced, *(turn for turn in turns if turn.start not in pinned)]
        entries = digest.entries(quoted, max(room, int(self._budget * _REQUESTS)), cwd)
        room -= (
            tokens.of_message(digest.message([])) + sum(map(digest.cost, entries.values())) if entries else 0
        )

        # What room is left buys back steps, newest first.
        while cut > self._floor:
            start = cut - 2 if messages[cut - 1].role == "tool" else cut - 1
            entering = turns[-1] if turns and split is None else None
            paid_for = start in pinned or messages[start].is_prompt
            price = 0 if paid_for else sum(self._costs[start:cut])
            if entering:
                price += prompt_cost(entering) - (digest.cost(entries.get(entering.number, "")) - 2)
            if price > room:
                break
            if entering:
                split = turns.pop()
                entries.pop(split.number, None)
            room, cut = room - price, start
            split = None if split and split.start >= cut else split

        kept = [messages[at] for at in sorted(pinned) if at < cut]
        kept += [digest.message(list(entries.values()))] if entries else []
        kept += [split.messages[0]] if split and split.start not in pinned else []
        reduced = sum(turn.number in entries or turn.start in pinned for turn in turns)
        whole = sum(turn.messages[0].text in entries.get(turn.number, "") for turn in self._replaced)
        replaced = sum(turn.number in entries for turn in self._replaced)
        self._counts["text-trimmed"] += replaced - whole
        self._counts["turns-reduced"] = reduced + (split is not None and cut > split.start + 1)
        self._counts["turns-dropped"] = max(
            len(turns) - reduced + len(self._replaced) - replaced,
            not self._counts["turns-reduced"] and cut > len(pinned),
        )
        self.messages = [replace(message, outline=False) for message in kept] + messages[cut:]
        self._costs = [*map(tokens.of_message, kept), *self._costs[cut:]]
        self.excess = sum(self._costs) - self._budget

    def losses(self) -> Counter[str]:
        results = [result for message in self.messages for result in message.results]
        texts = [message.text for message in self.messages] + [result.text for result in results]
        self._counts["output-trimmed"] = sum(result.shortened for result in results)
        self._counts["image"] = sum(text.count(IMAGE_NOTE) for text in texts)
        return self._counts


def _squeezed(block: Block, longest: int) -> Block:
    if isinstance(block, ToolResult):
        return shorten(block, longest)
    squeezed = rewritten(block, partial(without_middle, size=longest))
    # However long an id is, the result is found by it.
    return replace(squeezed, id=block.id) if isinstance(block, ToolCall) else squeezed
