"""Which part of a user-role text the person typed.

Agents, editors, host applications and plug-ins all write in the person's role. A reader first goes by its
records' own flags, and gives the rest to `divide`; a probe asks `split` or `title`. They go by the text's
structure, and by the `Wordings` that the agent's folder lists. What is only guessed to be a wrapper is kept
as context, so a wrong guess loses no text.
"""

import re
from collections.abc import Iterable

from msgspec import Struct

from converters import marks
from converters.agents.kit import elements
from converters.agents.kit.elements import Element
from converters.ir import Block, Origin, Text
from converters.text import one_line


class Wordings(Struct, frozen=True, kw_only=True):
    """What one agent writes in the person's role. Nudges are left out of a handoff; notices become context."""

    nudges: tuple[str, ...] = ()  # how a text opens when all of it is the agent's
    notices: tuple[str, ...] = ()
    nudge_tags: tuple[str, ...] = ()  # elements that it puts before or after the person's words, or alone
    notice_tags: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()  # patterns of other text that it adds to the person's words; left out


class Words(Struct, frozen=True, gc=False):
    typed: str = ""
    context: str = ""  # nobody typed it, yet the next agent should see it


UNWORDED = "(attachment)"  # the title of a session whose prompts hold no words

_UNLISTED = Wordings()
_LABELS = tuple(label.rstrip() for label in marks.LABELS.values())
# Patterns are compiled on first use, since most prompts need none of them.
_REQUEST_HEADING = (
    r"(?im)^(?:#{1,3} my request(?: for [\w ]{1,20})?:|(?:#{1,3} |---\n+)user(?:'s)? (?:request|message|prompt):)"
    r"[ \t]*\r?\n"
)
_PROGRAM_MARK = r"<!-- ?[A-Z_]*(?:INTERNAL|INJECTED|SYNTHETIC)[A-Z_]* ?-->\s*\Z"
_PROGRAM_HEADER = (
    r"\[(?:(?:SYSTEM|AUTOMATED|BACKGROUND TASK|ALL BACKGROUND TASKS)\b[^a-z\]\n]*\][ \t]*\r?\n"
    r"|(?i:(?:system|(?:background )?task|terminal \S+) notification: |cron delivery: "
    r"|[\w -]{0,80}(?:across context compression|conversation summary\]))"
    r"(?:[^\n]*\][ \t]*(?:\r?\n|\Z)|:))"
)
# What hosts send to start a turn: one sentence on why the last one ended, and then only that it should go on.
_RESTART = (
    r"(?i)(?:I hit my usage limit(?: while you were working)?, but it has reset(?: now)?"
    r"|(?:your|the) (?:usage|rate) limit has (?:been )?reset|(?:your|the) (?:previous |last )?"
    r"(?:response|turn|session|connection) (?:was|got|has been) (?:interrupted|cut off|truncated|restarted|lost))\.\s+"
    r"(?:please )?(?:continue|resume|pick up)(?: \w+){0,3} where you left off\.?"
)
_LONGEST_RESTART = 300  # characters
_HOSTS_REQUEST = ("user_query", "user_request")  # below labels; people put their own data in `user_input`
_ATTACHED = (
    r"(?m)^--- (?:Content from (?:referenced|MCP resource) [^\n]+|Attached Context|Context Warnings) ---\r?$"
)
_PROGRAM_NOTE = (
    r"(?is)\[system(?: note| message| reminder| notice| directive)?: .{1,4000}?\][ \t]*(?:\r?\n|\Z)"
)
_MODE_PREAMBLE = r"(?s)\[[a-z]+-mode\]\r?\n.*?\n---\r?\n"
_RELAY = (
    r"(?i)(?![^\n]*\b(?:i|me|my|we|why|what|how|this)\b)"
    r"[^\n<]{0,80}\b(?:sent|says|said|wrote|arrived|received|finished|completed|from)\b[^\n<]{0,80}:\s*\n(?=<)"
)
_POINTS_BACK = (
    r"(?i)\babove\b|\b(?:why|what)\b[^.\n]*\b(?:this|these)\b"
    r"|\b(?:this|these) (?:xml|html|markup|element|tag|component|snippet|config|template)"
)


def split(text: str, wordings: Wordings = _UNLISTED) -> Words:
    """A text with nothing added to it comes back whole as `typed`. So do Segue's own, for a later pass."""
    return _split(text, wordings, beside_prose=False)


def divide(blocks: Iterable[Block], wordings: Wordings = _UNLISTED) -> list[tuple[tuple[Block, ...], Origin]]:
    """One user message as the person's prompt and then its context, each only if there is any."""
    found = [(block, split(block.text, wordings) if isinstance(block, Text) else None) for block in blocks]
    prose = len(found) > 1 and any(words and _is_prose(words.typed) for _, words in found)
    typed: list[Block] = []
    context: list[Block] = []
    for block, words in found:
        if words is None:
            typed.append(block)
            continue
        final = words
        if prose and isinstance(block, Text) and not _is_prose(words.typed):
            final = _split(block.text, wordings, beside_prose=True)
        if final.typed.strip():
            typed.append(Text(final.typed))
        if final.context:
            context.append(Text(final.context))
    parts: list[tuple[list[Block], Origin]] = [(typed, "human"), (context, "context")]
    return [(tuple(part), origin) for part, origin in parts if part]


def title(texts: Iterable[str], wordings: Wordings = _UNLISTED) -> str:
    """From the first of these user-role texts in which the person typed something. It takes no more of them."""
    for text in texts:
        if not is_segues(text) and (line := one_line(split(text, wordings).typed)):
            return line
    return ""


def goal(objective: str) -> str:
    """The request that a goal stands for, however the agent stored it."""
    return f"/goal {objective.strip()}"


def is_segues(text: str) -> bool:
    """Segue's own words, or what it placed under a label. Neither is ever taken apart."""
    return text.startswith(_LABELS) or marks.is_own(text)


def _is_prose(text: str) -> bool:
    return text.lstrip()[:1] not in ("", "<")


def _split(text: str, wordings: Wordings, *, beside_prose: bool) -> Words:
    if is_segues(text):
        return Words(text)
    rest = text
    for note in wordings.notes:
        rest = re.sub(note, "", rest)
    rest = rest.strip()
    if rest.startswith(wordings.nudges):
        return Words()
    if _is_a_programs(rest, wordings):
        return Words(context=rest)
    if rest == text and text[:1].isalnum() and "<" not in text and "\n---" not in text:
        return Words(text)
    rest, attached = _at_attachments(rest)
    preamble, rest = _at_request(rest)
    typed, wrappers = _unwrapped(rest, wordings, beside_prose=beside_prose)
    context = [
        preamble,
        *(found.text for found in wrappers if found.name not in wordings.nudge_tags),
        attached,
    ]
    # A program wraps its own prompts as it does the person's.
    if typed.startswith(wordings.nudges):
        typed = ""
    elif _is_a_programs(typed, wordings):
        typed, context = "", [*context, typed]
    return Words(text if typed == text.strip() else typed, "\n\n".join(filter(None, context)))


def _is_a_programs(text: str, wordings: Wordings) -> bool:
    """Whether all of it is: by its words, by a mark at either end, or as a message passed on behind a preface."""
    if text.startswith(wordings.notices):
        return True
    if len(text) < _LONGEST_RESTART and "left off" in text and re.fullmatch(_RESTART, text):
        return True
    if text.endswith("-->") and re.search(_PROGRAM_MARK, text[-100:]):
        return True
    if text.startswith("[") and re.match(_PROGRAM_HEADER, text):
        return True
    if "\n<" in text[:200] and (preface := re.match(_RELAY, text[:200])):
        relayed = elements.first(text, preface.end())
        return relayed is not None and _is_certain(relayed, wordings)
    return False


def _at_attachments(text: str) -> tuple[str, str]:
    """The files that an agent read in below the person's words, where it marked the point at which they begin."""
    mark = re.search(_ATTACHED, text) if "\n--- " in text else None
    if mark is None or text.count("```", 0, mark.start()) % 2:
        return text, ""
    return text[: mark.start()].strip(), text[mark.start() :]


def _at_request(text: str) -> tuple[str, str]:
    """What an application put first, where it marked the point at which the person's words begin."""
    if text.startswith(("#", "<", "[")) or "\n---\n" in text:
        # The last, since an attached file or a selection may hold such a heading too.
        headings = [found for found in re.finditer(_REQUEST_HEADING, text + "\n") if found.start()]
        if headings and text.count("```", headings[-1].end()) % 2 == 0:
            return text[: headings[-1].start()].strip(), text[headings[-1].end() :].strip()
    if text.startswith("[") and (note := re.match(_MODE_PREAMBLE, text) or re.match(_PROGRAM_NOTE, text)):
        return note[0].strip(), text[note.end() :].strip()
    return "", text


def _is_certain(element: Element, wordings: Wordings) -> bool:
    return element.name in wordings.nudge_tags or element.name in wordings.notice_tags or element.is_programs


def _unwrapped(text: str, wordings: Wordings, *, beside_prose: bool) -> tuple[str, list[Element]]:
    """The text without the wrappers at its two ends, and those wrappers."""
    before, prose, after = elements.around(text)
    if not (before or after):
        return text, []
    if not prose:
        return _among_elements(text, before, wordings, beside_prose=beside_prose)
    # Words that point back at an element show that the person pasted it.
    pasted = re.search(_POINTS_BACK, prose[:200]) is not None
    wrappers = [
        element
        for element in before
        if _is_certain(element, wordings)
        or (element.ends_line and (element.is_background or (element.is_coined and not pasted)))
    ]
    introduced = prose.endswith(":")
    if after and after[-1].plain_name in _HOSTS_REQUEST and re.fullmatch(r"(?:\[[^\]\n]*\]\s*)+", prose):
        host = Element("", text[: after[-1].start].strip(), 0, starts_line=True, ends_line=True)
        return after[-1].inner.strip(), [host]
    wrappers += [
        element
        for element in after
        if (_is_certain(element, wordings) and (element.starts_line or "\n" in element.text))
        or (element.starts_line and element.is_background and "_" in element.plain_name and not introduced)
    ]
    return elements.without(text, wrappers), wrappers


def _among_elements(
    text: str, found: list[Element], wordings: Wordings, *, beside_prose: bool
) -> tuple[str, list[Element]]:
    """A text that is all elements is a prompt in XML, unless their names say otherwise."""
    requests = [element for element in found if element.holds_request]
    if requests and not any(element.is_persons and not element.holds_request for element in found):
        others = [element for element in found if not element.holds_request]
        return "\n\n".join([element.inner.strip() for element in requests]), others
    unsure = [element for element in found if not _is_certain(element, wordings)]
    if beside_prose:
        unsure = [element for element in unsure if not (element.is_background or element.is_coined)]
    elif all(element.plain_name.endswith("_context") for element in unsure):
        unsure = []
    kept = {element.start for element in unsure}
    wrappers = [element for element in found if element.start not in kept]
    return elements.without(text, wrappers), wrappers
