"""What Hermes 0.19.0 writes in the person's role, and which part of a user row the person typed."""

import re
from typing import Literal

from converters.agents.kit import authorship
from converters.agents.kit.authorship import Wordings, Words

# `notice` is worth keeping though nobody typed it; `nudge` is Hermes talking to its own model.
Speaker = Literal["person", "goal", "summary", "notice", "nudge", "signal"]

SUMMARIES = ("[CONTEXT COMPACTION", "[CONTEXT SUMMARY]:", "[PRIOR CONTEXT")
TASK_LIST = "[Your active task list"
_WORDINGS = Wordings(
    nudges=(
        "[System:",
        "[IMPORTANT: MCP servers have been reloaded",
        "You've reached the maximum number of tool-calling iterations",
        "You just executed tool calls but returned an empty response",
        "Continue from the compressed conversation context above",
        "[Continuing toward this kanban task",
        "[The work looks complete, but the task is still open]",
    ),
    notices=(
        "[ASYNC DELEGATION",
        "[IMPORTANT: Background process ",
        "[Background process ",
        "[IMPORTANT: Watch",
        "[Delivered from ",
        "[Session was just handed off from ",
        TASK_LIST,
    ),
    nudge_tags=("memory-context",),
    notes=(r"(?m)^\[/?OUT-OF-BAND USER MESSAGE[^\]\n]*\]$",),
)
# Notes that it, or an application around it, puts before the person's words.
_NOTES = (
    r"(?s)\A(?:\[(?:System:|System note:|Note: model was just switched|USER INITIATED SKILLS RELOAD:"
    r"|IMPORTANT: You are running as a scheduled cron job).*?\]"
    r"(?:\n\n|\s*\Z)|\[Voice input — [^\]]*\] |\[Workspace(?:::v1)?: [^\n]*\]\n)+"
)
_ATTACHED_BEFORE = (
    r"(?s)(?:\[The user attached an image.*?image_url: [^\n]*\]\s*|\[User attached \w+: [^\n]*\]\s*)+"
)
_ATTACHED_AFTER = (
    r"\n\n(?=\[(?:Image attached(?: at)?: |Your active task list|Planning state preserved|Attached files: ))"
)
_REPORT = r"Cronjob Response: [^\n]*\n(?:\(job_id: |-----)|\S (?:\[[^\]\n]+\] )?(?:@\S+ )?Kanban \S+ (?:done|blocked) "
_GOAL = r"(?s)\[Continuing toward your standing goal\]\nGoal: (.*?)(?:\n\nContinue working toward .*)?\Z"
_SKILL = r'\[IMPORTANT: The user has invoked the "/?([^"\n]*)"'
_SKILL_INSTRUCTIONS = (
    r"(?s)\nUser instruction: (.*?)(?=\n\n\[Loaded as part of the )",
    r"(?s)The user has provided the following [a-z ]+ skill invocation: (.*?)(?=\n\n\[Runtime note:|\Z)",
)
_LEARN = r"(?s)\[/learn\] .*?THE REQUEST:\n(.*?)\n\nThe request is open-ended"


def speaker_of(text: str) -> Speaker:
    # On a hang-up the classic prompt interrupts itself with these words, and stores them as if typed.
    if re.fullmatch(r"received signal \d+", text):
        return "signal"
    if text.startswith(SUMMARIES):
        return "summary"
    if re.match(_GOAL, text):
        return "goal"
    words = split(text)
    if words.typed or not text or re.match(_ATTACHED_BEFORE, text):
        return "person"
    return "notice" if words.context else "nudge"


def split(text: str) -> Words:
    """A command that Hermes expanded comes back as it was typed, and so does the goal that a row pursues."""
    if authorship.is_segues(text):
        return Words(text)
    rest = re.sub(_NOTES, "", text) if text.startswith("[") else text
    if command := _command(rest):
        return command
    if rest.startswith(_WORDINGS.notices) or re.match(_REPORT, rest):
        return Words(context=rest)
    before = found[0] if (found := re.match(_ATTACHED_BEFORE, rest)) else ""
    rest, *after = re.split(_ATTACHED_AFTER, rest[len(before) :], maxsplit=1)
    words = authorship.split(rest, _WORDINGS)
    return Words(words.typed, "\n\n".join(filter(None, (before.strip(), words.context, *after))))


def _command(text: str) -> Words | None:
    if not text.startswith("["):
        return None
    if goal := re.match(_GOAL, text):
        return Words(authorship.goal(goal[1]))
    if learn := re.match(_LEARN, text):
        return Words(f"/learn {learn[1]}", text.replace(f"THE REQUEST:\n{learn[1]}\n\n", "", 1))
    if not (skill := re.match(_SKILL, text)):
        return None
    for pattern in _SKILL_INSTRUCTIONS:
        if given := re.search(pattern, text):
            return Words(f"/{skill[1]} {given[1]}", (text[: given.start()] + text[given.end() :]).strip())
    return Words(f"/{skill[1]}", text)
