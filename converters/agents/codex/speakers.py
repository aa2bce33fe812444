"""Who wrote each part of a user message: the person, Codex itself, or an application around it."""

import re
from collections.abc import Iterator
from typing import Any, Literal

from converters.agents.codex.records import Line, Part, Payload
from converters.agents.kit import authorship
from converters.agents.kit.configs import string
from converters.support import jsonl

# An `answer` is the person's, to a question that the model asked while it worked on. A `goal` is one that the
# person set. A `continuation` is Codex's own prompt for another round; `harness` starts none.
Speaker = Literal["person", "answer", "goal", "context", "summary", "continuation", "harness"]

SUMMARY_PREFACE = "Another language model started to solve this problem"
SHELL_COMMAND = "<user_shell_command>"
WORDINGS = authorship.Wordings(
    nudges=(
        "# AGENTS.md instructions",
        "Warning: apply_patch was requested via ",
        "Warning: The maximum number of unified exec processes",
        "Warning: Your account was flagged",
        "Side conversation boundary.",
    ),
    notices=(SHELL_COMMAND, "<subagent_notification>", "<user_action>"),
    nudge_tags=(
        "environment_context",
        "user_instructions",
        "turn_aborted",
        "skill",
        "recommended_plugins",
        "image_resize_notice",
        "current_time_reminder",
        "side_conversation",
        "startup_context",
    ),
    notice_tags=(
        "heartbeat",
        "codex_delegation",
        "agent_message_board_notification",
        "in-app-browser-context",
    ),
)
_TYPED = authorship.Wordings(nudge_tags=("environment_context",), notice_tags=WORDINGS.notice_tags)
_NOTICES = (*WORDINGS.notices, *(f"<{tag}" for tag in WORDINGS.notice_tags))
_KINDS: dict[str, Speaker] = {
    "shell.user_command": "context",
    "multi_agent.subagent_notification": "context",
    "compaction.summary": "summary",
}
_GOAL_CHANGE = '<codex_internal_context source="user_goal">'
_CONTINUATIONS = (
    "<codex_internal_context",
    "<goal_context>",
    "<hook_prompt",
    "Continue working toward the active thread goal.",
)
_ANSWERS = "<send_user_message_question_reply>"
_COMMENTS = r"(?m)^# \w+ comments:"
_ANNOTATIONS = r"<response-annotations>\s*(\[.*\])\s*</response-annotations>"
_OBJECTIVE = r"(?s)<(untrusted_objective|objective)>(.*?)</\1>"


def spoken(message: Payload) -> Iterator[tuple[Speaker, Part]]:
    """The parts of a user message, each split where it has two authors. Wrappers follow the person's words."""
    wrappers = []
    for part, kind in _labelled(message):
        for who, text in _authors(part.text, kind) if part.text else [(_of_media(kind), "")]:
            said = part if text == part.text else Part(part.type, text)
            if who == "context":
                wrappers.append(said)
            else:
                yield who, said
    for wrapper in wrappers:
        yield "context", wrapper


def _labelled(message: Payload) -> Iterator[tuple[Part, str]]:
    """Each part with its kind, which 0.177.3 records, and without the tags that Codex puts round an image."""
    parts = message.parts
    kinds = message.metadata and message.metadata.content_item_kinds
    if not kinds or len(kinds) != len(parts):
        kinds = ["unknown"] * len(parts)
    tags = {
        tag
        for at in range(1, len(parts) - 1)
        if parts[at].image_url
        and parts[at - 1].text.startswith("<image")
        and parts[at + 1].text == "</image>"
        for tag in (at - 1, at + 1)
    }
    return ((part, kinds[at]) for at, part in enumerate(parts) if at not in tags)


def passes_for_typed(text: str) -> bool:
    return _authors(text, "unknown") == [("person", text)]


def _is_persons(kind: str) -> bool:
    return kind == "unknown" or kind.startswith("user.")


def _of_media(kind: str) -> Speaker:
    return "person" if _is_persons(kind) else "harness"


def _authors(text: str, kind: str) -> list[tuple[Speaker, str]]:
    opening = text[:200].lstrip()
    if kind in _KINDS:
        return [(_KINDS[kind], text)]
    if kind != "user.text":
        if opening.startswith(_GOAL_CHANGE):
            return [_goal_change(text)]
        if opening.startswith(_CONTINUATIONS):
            return [("continuation", text)]
        if opening.startswith(SUMMARY_PREFACE):
            return [("summary", text)]
    if opening.startswith(_ANSWERS) and (answers := _answers(text)):
        return answers
    if opening.startswith("<realtime_delegation>"):  # what the person said aloud
        said = _unescaped(text.partition("<input>")[2].partition("</input>")[0].strip())
        return [("person", said)] if said and "transcript_tail_flush" not in text else [("context", text)]
    if not _is_persons(kind):
        return [("context" if opening.startswith(_NOTICES) else "harness", text)]
    # Its kind vouches for text that merely opens as one of Codex's own notes does.
    words = authorship.split(text, _TYPED if kind == "user.text" else WORDINGS)
    if not words.typed and re.search(_COMMENTS, words.context):  # remarks on lines, with no other request
        return [("person", words.context)]
    typed = words.typed or _annotations(words.context)
    found: list[tuple[Speaker, str]] = [("person", typed), ("context", words.context)]
    return [pair for pair in found if pair[1]] or [("harness", text)]


def _annotations(context: str) -> str:
    """The person's comments on parts of a reply, without those parts, which are the model's words."""
    listed = re.search(_ANNOTATIONS, context, re.DOTALL)
    notes = next(iter(jsonl.decode(listed[1], list)), []) if listed else []
    return "\n\n".join(filter(None, (string(note, "annotation") for note in notes)))


def _goal_change(text: str) -> tuple[Speaker, str]:
    match jsonl.decode(text.partition("User set the goal: ")[2].partition("\n")[0] or " ", Any):
        case [str(objective)]:
            return "goal", objective
    if "User cleared the goal" in text:
        return "context", "The person cleared the goal."
    return "harness", text


def _answers(text: str) -> list[tuple[Speaker, str]]:
    found: list[tuple[Speaker, str]] = []
    listed = text.partition(_ANSWERS)[2].partition("</send_user_message_question_reply>")[0]
    for replies in jsonl.decode(listed, Any):
        for reply in replies if isinstance(replies, list) else [replies]:
            match reply:
                case {"question": str(question), "answer": str(answer)}:
                    found += [("answer", answer), ("context", f"The person was answering this: {question}")]
    return found


def _unescaped(text: str) -> str:
    return text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")


def objective(continuation: str) -> str:
    """Older releases repeat the goal in each of its continuations."""
    found = re.search(_OBJECTIVE, continuation)
    return _unescaped(found[2].strip()) if found else ""


def speakers(line: Line) -> list[tuple[Speaker, Part]]:
    return list(spoken(line.body)) if line.body.role == "user" and line.kind == "response_item" else []


def prompt(line: Line) -> str | None:
    """What the person asked for, if this line is a prompt."""
    texts = [
        authorship.goal(part.text) if who == "goal" else part.text
        for who, part in speakers(line)
        if who in ("person", "answer", "goal")
    ]
    return "\n\n".join(filter(None, texts)) if texts else None


def noted_goal(line: Line) -> str:
    """The goal that a line mentions. It does not say who set it, or when."""
    match line.body.goal:
        case {"objective": str(noted), "status": "active"}:
            return noted
    if line.body.name == "goal_objective" and isinstance(line.body.output, str):
        return line.body.output
    return next((objective(part.text) for who, part in speakers(line) if who == "continuation"), "")
