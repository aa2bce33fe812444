"""Which parts of a user message the person wrote. OpenCode flags its own; its commands and plug-ins do not."""

import re

from converters.agents.kit import authorship
from converters.agents.kit.authorship import Wordings, Words
from converters.agents.opencode.records import Part, Source, as_sent
from converters.ir import Text
from converters.text import one_line

MOVED = r'<system-reminder>The user has changed the current working directory to "([^\n]+?)"\. This is'
_NUDGES = (
    "Continue if you have next steps",
    "The previous request exceeded the provider's size limit",
    "Summarize the task tool output above",
    "The following tool was executed by the user",
    "Use the above message and context to generate a prompt",
)
_FLAGGED_NUDGES = (*_NUDGES, "The plan at ", "<system-reminder>")
_SELECTION = "<system-reminder>Note: The user selected"
WORDINGS = Wordings(
    nudges=_NUDGES,  # early releases, and plug-ins that imitate these, do not flag them
    notices=("[Ralph Loop", "[RALPH LOOP", "Called the Read tool with the following input"),
    notice_tags=("command-instruction", "skill-instruction", "skill_content", "ultrawork-mode"),
)
_COMMENT = "The user made the following comment regarding "  # in the app's review pane; flagged, yet typed
# A command is stored as its template, with what the person typed somewhere inside.
_COMMANDS = {
    "init": r"Create or update `AGENTS\.md` for this repository\.\n.*?\(honor these\):\n(.*?)\n\n## How",
    "review": r"You are a code reviewer\. Your job is to review code changes .*?\nInput: (.*?)\n\n---\n",
}
_SKILL = (
    r"\nBase directory for this skill: [^\n]*?([^\n/\\]+)\n"
    r"Relative paths in this skill [^\n]* base directory\.(.*)"
)
_PLUG_IN_COMMAND = (
    r"<auto-slash-command>\n# /(\S+) Command\n(?:.{0,2000}?\*\*(?:User )?Arguments\*\*: (.*?)\n\n\*\*)?"
)
_PLUG_IN_TASK = r"</command-instruction>\s*<user-task>(.*?)</user-task>"
# OpenCode has no goals of its own. Plug-ins that add them repeat the objective every turn.
_GOAL = (
    r"(?:<[\w-]*(?:goal|reminder)[^>\n]*>|Continue working toward the active \w+ goal)"
    r".*?<((?:untrusted_|goal_)?objective)>(.*?)</\1>"
)


def words(part: Part) -> Words:
    if part.type not in ("text", "subtask") or part.ignored:
        return Words()
    text = part.prompt if part.type == "subtask" else as_sent(part.text)
    if not part.synthetic and authorship.is_segues(text):
        return Words(text)
    if objective := goal(part):
        return Words(objective)
    if not part.synthetic or text.startswith(_COMMENT):
        return _command(text) or authorship.split(text, WORDINGS)
    if text.lstrip().startswith(_FLAGGED_NUDGES) and not text.startswith(_SELECTION):
        return Words()
    return Words(context=text)


def divide(parts: list[Part]) -> tuple[list[str], list[str]]:
    """What was typed in a message, and its context."""
    if parts and authorship.is_segues(parts[0].text) and not any(part.synthetic for part in parts):
        return [part.text for part in parts if part.type == "text"], []
    found = [words(part) for part in parts]
    typed, context = [one.typed for one in found if one.typed], [one.context for one in found if one.context]
    if len(typed) > 1:  # an application may send its wrapper as a part of its own
        again = {origin: blocks for blocks, origin in authorship.divide(map(Text, typed), WORDINGS)}
        typed = [block.text for block in again.get("human", ()) if isinstance(block, Text)]
        context += [block.text for block in again.get("context", ()) if isinstance(block, Text)]
    return typed, context


def goal(part: Part) -> str:
    """The request that a goal's continuation stands for, if this is one."""
    if "objective>" not in part.text or not (found := re.match(_GOAL, part.text, re.DOTALL)):
        return ""
    # An element that only mentions a goal may be the person's own XML.
    is_programs = part.synthetic or re.match(r"Continue|<[\w-]*(?:continuation|reminder)", part.text)
    return authorship.goal(found[2]) if is_programs else ""


def _command(text: str) -> Words | None:
    for name, template in _COMMANDS.items():
        if found := re.match(template, text, re.DOTALL):
            return Words(f"/{name} {found[1]}".strip(), text[: found.start(1)] + text[found.end(1) :])
    if found := re.search(_SKILL, text, re.DOTALL):
        return Words(f"/{found[1]} {found[2].strip()}".strip(), text[: found.start(2)])
    if text.startswith(("<", "[")):
        if found := re.search(_PLUG_IN_COMMAND, text, re.DOTALL):
            return Words(f"/{found[1]} {found[2] or ''}".strip(), text)
        if found := re.search(_PLUG_IN_TASK, text, re.DOTALL):
            return Words(found[1].strip(), text[: found.start()] + "</command-instruction>")
    return None


def title(source: Source) -> str:
    """The first prompt stands in for a title that was never generated, or that only echoes a wrapper."""
    named = source.header.title
    if named.strip() and not re.match(r"New session - \d{4}-|<[\w-]+>", named):
        return one_line(named)
    fallback = ""
    for message in source.messages():
        parts = source.parts(message) if message.role == "user" else []
        typed = divide(parts)[0]
        if source.header.is_scripted:
            typed = [text.strip('"') for text in typed]
        if found := authorship.title(typed):
            return found
        if any(part.type == "file" for part in parts):
            fallback = authorship.UNWORDED
    return fallback
