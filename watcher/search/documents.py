"""What is searched of a session: its title, prompts, replies and edited paths, masked."""

import unicodedata
from collections.abc import Iterable

from msgspec.structs import replace

from converters import marks
from converters.agents.contract import Agent, Ref
from converters.agents.kit.outlines import words_only
from converters.edits.ledger import changes_of
from converters.ir import Message, Session, Text
from converters.passes.own_words import recognise
from converters.secrets import Masker
from converters.text import one_line, printable
from watcher.search.search_words import Document, divided
from watcher.sessions.masking import masker_after, read_to, recite_to


def document(ref: Ref, agent: Agent, others: Iterable[tuple[Ref, Agent]] = ()) -> Document:
    """Masked whatever the settings say, since it is stored. `others` are the task's other sessions."""
    masker = masker_after(others)
    masked = masker(_parts(_spoken(masker, ref, agent)))
    return Document(*("\n".join(map(divided, part)) for part in masked))


def _spoken(masker: Masker, ref: Ref, agent: Agent) -> Session:
    """The masker hears all of it, tool output too, though only the words are kept."""
    with words_only():
        if agent.skim is None:
            return read_to(masker, ref, agent, None)
        recite_to(masker, ref, agent)
        return agent.skim(ref)


def _parts(session: Session) -> list[list[str]]:
    """In the order of a `Document`. Each text counts once, though a compaction or a retry repeats it."""
    prompts, replies, paths = [], [], []
    spoken = [m for m in session.earlier + session.messages if m.blocks and m.role != "tool"]
    for message in recognise(replace(session, messages=tuple(spoken), earlier=())).messages:
        if message.is_prompt:
            prompts.append(message.text)
        elif message.role == "assistant":
            replies += _own_texts(message)
            for call in message.calls:
                for change in changes_of(call, session.cwd):
                    paths += [_in_project(path, session.cwd) for path in (change.path, change.moved_to)]
    title = session.title or one_line(prompts[0] if prompts else "")
    return [
        [_plain(text) for text in dict.fromkeys(part) if text] for part in ([title], prompts, replies, paths)
    ]


def _plain(text: str) -> str:
    return unicodedata.normalize("NFC", printable(text))


def _own_texts(reply: Message) -> list[str]:
    """Without the tool calls that a handoff turned into text, or the reply that it made up."""
    texts = [block.text for block in reply.blocks if type(block) is Text]
    return [text.partition(marks.NARRATED)[0] for text in texts if text != marks.NO_REPLY]


def _in_project(path: str, cwd: str | None) -> str:
    """With the folders above it left in, every session that made an edit would match `home`."""
    if cwd and path.startswith((f"{cwd}/", f"{cwd}\\")):
        return path[len(cwd) + 1 :]
    return path
