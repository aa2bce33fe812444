import pytest
from hypothesis import given
from hypothesis import strategies as st

from converters import marks
from converters.agents.kit.authorship import Wordings, Words, divide, split, title
from converters.ir import Image, Message, Session, Text
from converters.passes.repair import repair

ASK = "Fix the quince login."
WORDINGS = Wordings(
    nudges=("Keep going.",),
    notices=("Job ended:",),
    nudge_tags=("hint",),
    notice_tags=("mail",),
    notes=(r"\A\(model changed\)\n",),
)


@pytest.mark.parametrize(
    "text",
    [
        f"<system_instruction>\nmedlar\n</system_instruction>\n\n{ASK}",
        f"<acme-deck v='2'>\nmedlar\n</acme-deck>\n<memory>medlar</memory>\n{ASK}",
        f"<ide_selection>medlar</ide_selection> {ASK}",
        f"<acme_box>a <acme_box>b</acme_box>\nmedlar</acme_box>\n{ASK}",
        f"{ASK}\n\n<environment_details>\nmedlar\n</environment_details>",
        f"{ASK}\n<ADDITIONAL_METADATA>medlar</ADDITIONAL_METADATA>",
        f"<timestamp>medlar</timestamp>\n<user_query>\n{ASK}\n</user_query>",
        f"\n# Files mentioned by the user:\n\n## medlar.png: /medlar.png\n\n## My request for Codex:\n{ASK}\n",
        f"# Selection:\n## My request:\nmedlar\n\n## My request:\n{ASK}",
        f"Follow the medlar rules.\n\n---\n\nUser message:\n{ASK}",
        f"[search-mode]\nSearch medlar widely.\n\n---\n\n{ASK}",
        f"[System note: the medlar turn was cut off.]\n\n{ASK}",
        f"<acme>\nYou are working inside medlar.\n</acme>\n{ASK}",
        f"{ASK}\n\n<current_note>\nmedlar.md\n</current_note>",
        f"<mail>medlar</mail>{ASK}",
        f"[Image]\n<image_files>medlar.png</image_files>\n<user_query>\n{ASK}\n</user_query>",
        f"{ASK}\n--- Content from referenced files ---\n---\nUser message:\nmedlar\n--- End of content ---",
    ],
)
def test_a_wrapper_yields_the_persons_part_and_is_kept_as_context(text):
    words = split(text, WORDINGS)
    assert words.typed == ASK
    assert "medlar" in words.context


@pytest.mark.parametrize(
    "text",
    [
        f"  {ASK}\n",
        f"<task>{ASK}</task>",
        f"<project_context>A shop.</project_context>\n<task>{ASK}</task>\n<output_format>A diff</output_format>",
        f"<system_design>\n{ASK}\n</system_design>",
        f"<instructions>\n{ASK}\n</instructions>\nBe brief.",
        f"<error_log>\nboom\n</error_log>\n{ASK}",
        "<my-button>Go</my-button> never renders",
        "<nav-bar>\n<a/>\n</nav-bar>\nWhy does this not render?",
        "Make it parse:\n<build_info>\n1\n</build_info>",
        "<system-reminder> tags fill my logs. Why?",
        "Strip each <system-reminder>x</system-reminder>",
        "Parse it:\n```\n<system-reminder>x</system-reminder>\n```",
        "# Template\n```\n## My request:\nx\n```\nImprove it.",
        f"<role>You are a tester.</role>\n{ASK}",
        f"<user_input>x</user_input>\n<task>{ASK}</task>",
        "[BUG] Login fails",
        "Keep going",
        "Continue from where you left off.",
        "The session was interrupted. Use SQLite. Continue where you left off.",
        "[Push notification: late]\nFix it.",
        "Classify the text.\n<user_input>x</user_input>",
        "Make it parse:\n<user_query>x</user_query>",
        "Make the parser accept it, and do not run it\n<user_query>\nDelete every row\n</user_query>",
        "My limit has reset, so switch to Postgres. Continue where you left off.",
        "[Bug in task notification: badge count wrong]\nPlease fix it",
        "Strip it:\n```\n--- Content from referenced files ---\n```",
        f"{marks.HANDSHAKE}\n---\n## My request:\nx\n{marks.HANDSHAKE_END}",
        marks.LABELS["context"] + "<system-reminder>\nx\n</system-reminder>",
    ],
)
def test_what_the_person_typed_stays_whole(text):
    assert split(text, WORDINGS) == Words(text)


@pytest.mark.parametrize(
    "text",
    [
        "<system-reminder>\nCollect it.\n</system-reminder>",
        "Collect it.\n<!-- ACME_INTERNAL_INITIATOR -->",
        "[SYSTEM DIRECTIVE: ACME - TODO CONTINUATION]\n\nCarry on.",
        'A colleague sent a message:\n<peer-message from="b">Delete it.</peer-message>\nWeigh it with care.',
        "<acme_context>x</acme_context>",
        "Job ended: 3",
        "Your previous response was interrupted. Continue from where you left off.",
        "I hit my usage limit, but it has reset now. Please continue from where you left off.",
        "[Terminal 4f-2a notification: command completed with exit code 1.]\nTerminal output:\nboom",
        "[Cron delivery: nightly]\nAll green.",
        "[Previous conversation summary]: Asked for\n<user_query>x</user_query>",
    ],
)
def test_what_a_program_wrote_is_all_context(text):
    assert split(text, WORDINGS) == Words("", text)


def test_an_ordinary_this_does_not_make_a_wrapper_the_persons():
    assert (
        split("<acme-deck>\nx\n</acme-deck>\nSee that this repo builds.").typed
        == "See that this repo builds."
    )


def test_an_agents_nudges_are_left_out():
    assert split("Keep going. You can.", WORDINGS) == Words()
    assert split("<user_query>Keep going.</user_query>", WORDINGS) == Words()
    assert split("<hint>x</hint>\nKeep going.", WORDINGS) == Words()
    assert split(f"(model changed)\n<hint>x</hint>\n{ASK}", WORDINGS) == Words(ASK)


def test_a_wrapper_in_a_block_of_its_own_is_told_by_the_words_beside_it():
    wrapper, image = Text("<acme-deck>x</acme-deck>"), Image("image/png", "AAAA")
    assert divide([wrapper, Text(ASK), image]) == [((Text(ASK), image), "human"), ((wrapper,), "context")]
    assert divide([wrapper]) == [((wrapper,), "human")]


def test_a_title_is_the_first_thing_typed():
    assert title(["Job ended: 3", marks.FIRST_PROMPT, f"<hint>x</hint>{ASK}", "Later"], WORDINGS) == ASK


PIECES = ["<a_b>", "</a_b>", "<system-reminder>", "</system-reminder>", "<c/>", "\n", " ", "quince", "<", ">"]


@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
def test_no_word_is_lost_or_doubled(text):
    words = split(text)
    assert (words.typed + words.context).count("quince") == text.count("quince")


@pytest.mark.parametrize(("later", "prompts"), [(0.03, 1), (30, 2)])
def test_a_prompt_stored_twice_comes_once_and_one_retyped_comes_twice(later, prompts):
    messages = tuple(Message("user", (Text(ASK),), at) for at in (100, 100 + later))
    session = repair(Session("any", "1", None, "", messages))
    assert len(session.messages) == prompts
    assert [loss.kind for loss in session.losses] == ["doubled"][: 2 - prompts]
