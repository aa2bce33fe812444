"""A handoff, from a stored session to a placed one."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct, field
from msgspec.structs import replace

from converters import marks, tokens, walk
from converters.agents.contract import Agent, Model, Ref, Store
from converters.edits.disk import Observed, unobserved
from converters.errors import PlacementError, SegueError
from converters.handshake.facts import Facts, gather
from converters.handshake.wording import LIMIT, Account, Occasion, compose
from converters.ir import Message, Session, Text
from converters.losses import with_losses
from converters.passes import digest, own_words
from converters.passes.carry import carry
from converters.passes.close import close
from converters.passes.finish import finish
from converters.passes.fit import fit, fits
from converters.passes.narrate import narrate
from converters.passes.repair import repair
from converters.passes.translate import translate
from converters.secrets import MASK, Masker
from converters.setup.carried import Brought, bring
from converters.setup.differences import Comparison, Lacking, Workplace, compare, compare_files
from converters.support import files
from converters.support.files import reading
from converters.text import one_line
from converters.verify import verify

Fidelity = Literal["full", "native", "replayed", "seeded"]

TIERS: tuple[Fidelity, ...] = ("full", "native", "replayed", "seeded")
MAX_BUDGET = 120_000  # by default; a flag or a setting may go beyond
MIN_BUDGET = 500
_BRIEF_BUDGET = 12_000  # agents cut what they read of one file
_LEAST_HISTORY = MIN_BUDGET // 5
_LOSS_NOTE = 220  # tokens kept free for the handshake to say what fitting left out


class Request(Struct, frozen=True, kw_only=True):
    source: Agent
    target: Agent
    store: Store
    occasion: Occasion
    budget: int
    model: Model = Model()
    fidelity: Fidelity | None = None  # the best that there can be
    masker: Masker | None = field(default_factory=Masker)  # that has heard the whole task; None masks nothing
    observed: Observed = unobserved
    # Where the conversation has run on this machine, the newest first. An unpacked one has run nowhere here.
    workplaces: tuple[Workplace, ...] = ()
    carry_instructions: bool = True
    with_mcp: bool = False


class Rendering(Struct, frozen=True):
    """A session as one tier would place it."""

    session: Session
    fidelity: Fidelity
    handshake: str
    tokens: int
    setup: Brought = Brought()


class Delivery(Struct, frozen=True):
    rendering: Rendering
    ref: Ref | None  # None for `seeded`, whose session the target will make
    warnings: tuple[str, ...]


def default_budget(target: Agent, window: int = 0) -> int:
    """Half of the room goes to the history, and half is left to work in. `window` is 0 where it is not known."""
    room = window - target.own_prompt if window else target.window
    return max(min(room // 2, MAX_BUDGET), MIN_BUDGET)


def keep_for(budget: int) -> int:
    """The characters to read whole: more than any budget of that size can hold."""
    return max(4 * budget, 64_000)


def read(ref: Ref, agent: Agent, keep: int | None = None) -> Session:
    """With `keep`, only about that many characters are read whole, and the rest in outline."""
    with reading(ref.path):
        return own_words.recognise(repair(agent.read(ref, keep)))


def renderings(session: Session, request: Request) -> Iterator[Rendering]:
    """At each tier from the one asked for down, each made only when it is wanted."""
    with reading(Path(session.id)):
        setup = _compare_setups(session, request)
        recalled = own_words.recall(session)
        facts = gather(
            recalled,
            request.target,
            request.store.env,
            request.observed,
            setup.reachable,
            request.occasion.fates,
        )
        # The ledger has had its look at the real text; from here on nothing needs it.
        closed = carry(close(own_words.strip(recalled)), images=request.model.images)
        closed = replace(closed, title=_title(recalled, request))
        for steps_down, tier in enumerate(_tiers(closed, request)):
            yield _render(with_losses(closed, {"fidelity": steps_down}), facts, setup.lacking, request, tier)


def _compare_setups(session: Session, request: Request) -> Comparison:
    target = Workplace(request.target, request.store, Path(str(session.cwd)))
    if not request.workplaces:
        return compare_files(request.source, target)
    return compare(session, request.workplaces, target, lend=request.with_mcp)


def deliver(
    tiers: Iterable[Rendering],
    request: Request,
    brief: Path,
    before_placing: Callable[[Rendering], None] = lambda _: None,
) -> Delivery:
    """Place the best of the renderings that the target takes. `brief` is where the seeded tier puts its text.

    `before_placing` is shown each one under the id that it will have, or with none if the target chooses.
    """
    warnings: list[str] = []
    for tier in tiers:
        new_id = request.target.new_id if tier.fidelity != "seeded" else None
        rendering = replace(tier, session=replace(tier.session, id=new_id() if new_id else ""))
        before_placing(rendering)
        if rendering.fidelity == "seeded":
            files.publish(brief, [brief_text(rendering).encode()])
            return Delivery(rendering, None, tuple(warnings))
        try:
            session = rendering.session if new_id else tier.session
            return Delivery(rendering, _place(session, request), tuple(warnings))
        except PlacementError as error:
            warnings.append(f"The {rendering.fidelity} tier failed, so Segue took the next. {error}")
    raise AssertionError("the seeded tier is always last")


def brief_text(rendering: Rendering) -> str:
    """Segue's notes come first, where a reader that cuts long files still gets them."""
    from converters import markdown

    messages = rendering.session.messages
    notes = [message.text for message in reversed(messages) if message.origin == "segue"]
    turns = markdown.render(markdown.numbered(m for m in messages if m.origin != "segue"))
    return "\n\n".join([*notes, marks.BRIEF_HISTORY, *map(marks.defused, turns)]) + "\n"


def _tiers(session: Session, request: Request) -> tuple[Fidelity, ...]:
    if not request.target.program:
        raise SegueError(f"{request.target.name} has no program to start.", "Choose another target.")
    if request.target.seeded_only or request.target.is_source_only(request.store):
        return ("seeded",)
    best = request.fidelity or "full"
    if best == "full" and request.source.id != request.target.id:
        if request.fidelity:
            raise SegueError(
                "The full tier is only for a handoff to the same agent.", "Use --fidelity native."
            )
        best = "native"
    if best == "full" and not (
        fits(session.messages, request.budget - _LOSS_NOTE)
        and not request.model.tools
        and all(call.agent == request.target.id for message in session.messages for call in message.calls)
    ):
        best = "native"
    return TIERS[TIERS.index(best) :]


def _render(session: Session, facts: Facts, lacking: Lacking, request: Request, tier: Fidelity) -> Rendering:
    target = request.target
    budget = min(request.budget, _BRIEF_BUDGET) if tier == "seeded" else request.budget
    limit = min(budget * 3 // 5, LIMIT)
    if tier == "native":
        plainer = request.model.tools  # with those, not even the target's own calls can stay as they are
        session = translate(session, None if plainer else target.id, plainer or target.tools)
    session = replace(session, earlier=own_words.left_out(session))
    if masker := request.masker:  # before anything is cut, since part of a secret no longer looks like one
        session, facts, lacking = masker(session), masker(facts), masker(lacking)
        session = with_losses(session, {"secret": masker.count})
    carried = request.carry_instructions and bool(request.workplaces)
    whole = digest.with_requests(session)
    setup = bring(lacking, _setup_room(whole, budget, limit), carried=carried)
    notes = [_own_message(setup.text)] if setup.text else []
    written = msgspec.json.encode((session, facts, setup.text))

    def handshake() -> Message:
        masked = MASK.encode() in written
        return _own_message(compose(Account(facts, request.occasion, session.losses, setup, masked), limit))

    room = budget - sum(map(tokens.of_message, [*notes, handshake()]))
    if fits(whole, room):
        session = replace(session, messages=whole, earlier=())
    else:
        session = fit(session, max(room - _LOSS_NOTE, _LEAST_HISTORY))
        tier = "native" if tier == "full" else tier
    if tier != "seeded":
        session = narrate(session, None if tier == "replayed" else target.id)
    if b"\\u0000" in written:
        session = walk.rewritten(session, lambda text: text.replace("\0", "\ufffd"))
    last = handshake()
    session = replace(
        session, messages=(*session.messages, *notes, last), losses=session.losses + setup.losses
    )
    if tier != "seeded":
        session = finish(session, result_images=target.result_images, alternates=target.alternates)
    # The lines that stand for replies are paid for by what each message is allowed for its framing.
    size = sum(tokens.of_message(message) for message in session.messages if message.text != marks.NO_REPLY)
    return Rendering(session, tier, last.text, size, setup)


def _own_message(text: str) -> Message:
    return Message("user", (Text(text),), origin="segue")


def _setup_room(history: Iterable[Message], budget: int, handshake: int) -> int:
    """A third of the budget, or all that the history leaves."""
    most = budget - handshake - _LOSS_NOTE - _LEAST_HISTORY
    spare = most
    for message in history:
        spare -= tokens.of_message(message)
        if spare < budget // 3:
            return min(budget // 3, most)
    return spare


def _title(session: Session, request: Request) -> str:
    title = session.title or session.first_prompt or "untitled"
    handed = any(message.origin == "segue" for message in session.earlier + session.messages)
    if handed and title.startswith("From "):
        title = title.partition(": ")[2] or title
    return one_line(f"From {request.source.name}: {request.masker(title) if request.masker else title}", 80)


def _place(session: Session, request: Request) -> Ref:
    ref = request.target.place(request.store, session)
    try:
        verify(session, read(ref, request.target))
    except BaseException as error:
        request.target.remove(ref)
        if isinstance(error, SegueError):
            raise PlacementError(error.problem) from error
        raise
    return ref
