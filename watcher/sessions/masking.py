"""The one way out for a session's text: through a masker that has heard the whole task."""

import re
from collections.abc import Iterable
from contextlib import suppress

from msgspec.structs import replace

from converters.agents.contract import Agent, Glance, Ref
from converters.agents.kit.outlines import overheard_by
from converters.errors import SegueError
from converters.ir import Session
from converters.secrets import Masker
from converters.support.files import reading

# Letters and digits in turn, or with a symbol, may be a secret that is named elsewhere. A version has neither.
_NO_WORD = r"(?<!\S)(?=\S{8})\S*(?:[A-Za-z]\d+[A-Za-z]+\d|\d[A-Za-z]+\d+[A-Za-z]|[A-Za-z]\d{3}|\w[!#%^&*]\w)"
_TITLES = 1000
_titles: dict[tuple[str, str], str] = {}


def read_to(masker: Masker, ref: Ref, agent: Agent, keep: int | None = 0) -> Session:
    """The masker hears all of the session, however little of it is kept."""
    with overheard_by(masker.hear), reading(ref.path):
        return agent.read(ref, keep)


def recite_to(masker: Masker, ref: Ref, agent: Agent) -> None:
    """As `read_to`, for a caller that keeps none of the session."""
    if agent.recite is None:
        read_to(masker, ref, agent)
        return
    with reading(ref.path):
        agent.recite(ref, masker.hear)


def masker_after(sessions: Iterable[tuple[Ref, Agent]]) -> Masker:
    """For a task's other sessions, of which one that cannot be read must not hide the rest."""
    masker = Masker()
    for ref, agent in sessions:
        with suppress(SegueError):
            recite_to(masker, ref, agent)
    return masker


def glance(ref: Ref, agent: Agent) -> Glance:
    """Titles go into the index and onto the screen, so they are masked whatever the settings say."""
    found, masker = agent.probe(ref), Masker()
    title = masker(found.title)
    if re.search(_NO_WORD, title):
        title = _title_once_heard(title, ref, agent, at_work=found.ending == "open")
    return replace(found, title=title, detail=masker(found.detail))


def _title_once_heard(title: str, ref: Ref, agent: Agent, *, at_work: bool) -> str:
    """A session at work is probed too often to be read each time, and is read again when its turn ends."""
    masked = _titles.get((ref.key, title))
    if masked is None or not at_work:
        if len(_titles) > _TITLES:
            _titles.clear()
        _titles[ref.key, title] = masked = masker_after([(ref, agent)])(title)
    return masked
