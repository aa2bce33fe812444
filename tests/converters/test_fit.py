import pytest
from hypothesis import given
from hypothesis import strategies as st

from converters import ir, marks, tokens, walk
from converters.agents.kit.outlines import IMAGE_NOTE
from tests.building import picture, reply, session, step, user

from .test_passes import kinds, rendered


def long_session(turns, output=4000, prompt=""):
    made = [
        [
            user(f"ask {n} {prompt}"),
            *step(ir.Shell(f"run {n}"), f"top {n} " + "line\n" * (output // 5) + "end"),
            reply(f"said {n}"),
        ]
        for n in range(turns)
    ]
    return session(*made)


def spent(found):
    return sum(map(tokens.of_message, found.messages))


def text_of(found):
    return "\n".join(block.text for m in found.messages for block in m.blocks if hasattr(block, "text"))


def test_under_budget_nothing_is_cut():
    source = long_session(10)
    need = spent(rendered(source))
    found = rendered(source, budget=need + 50)
    assert (kinds(found), spent(found)) == ({}, need)


def test_the_middle_of_old_output_goes_first_and_only_as_needed():
    found = rendered(long_session(20), budget=25_000)
    outputs = [result.text for _, result in walk.exchanges(found.messages)]
    assert set(kinds(found)) == {"output-trimmed"}
    assert (outputs[0][:5], outputs[0][-3:], len(outputs[0]) < 600) == ("top 0", "end", True)
    assert len(outputs[10]) > 4000
    assert 24_000 < spent(found) <= 25_000


def test_old_images_go_before_any_turn():
    found = rendered(
        session(*[[user(f"see {n}", picture()), reply("seen")] for n in range(20)]), budget=10_000
    )
    assert set(kinds(found)) == {"image"}
    assert (IMAGE_NOTE in found.messages[0].text, len(found.messages[-3].images)) == (True, 1)


def test_then_old_turns_become_lines_and_the_handshake_says_how_to_fetch_them():
    found = rendered(long_session(200), budget=20_000)
    text = text_of(found)
    assert found.messages[0].text == "ask 0 "
    assert all(f"ask {n} " in text for n in range(200))
    assert "Turn 6:\n```\nask 5 \n```\n→ replied: said 5" in text
    assert "segue show alien:source-id --turns 1:" in found.messages[-1].text
    assert 18_000 < spent(found) <= 20_000


def test_prompts_go_last_and_the_first_and_the_summary_stay():
    source = long_session(300, prompt="word " * 200)
    source = session(user("the summary", origin="summary"), *source.messages)
    found = rendered(source, budget=8000)
    assert "the summary" in found.messages[0].text
    assert found.messages[1].text == source.messages[1].text
    assert kinds(found)["turns-dropped"] > 0
    assert "replied" not in text_of(found)
    assert "top 299" in text_of(found)


def test_one_huge_turn_keeps_its_prompt_and_its_newest_steps():
    found = rendered(
        session(user("only ask"), *[step(ir.Shell(f"run {n}"), "x " * 900) for n in range(900)]), budget=9000
    )
    calls = [made.action.command for made, _ in walk.exchanges(found.messages)]
    assert (found.messages[0].text, calls[-1], kinds(found)["turns-reduced"]) == ("only ask", "run 899", 1)
    assert 8000 < spent(found) <= 9000


@pytest.mark.parametrize(
    "giant",
    [user("word " * 90_000), step(ir.Shell("a"), "word " * 90_000), step(ir.Write("a", "word " * 90_000))],
)
def test_one_giant_message_is_shortened_to_what_there_is_room_for(giant):
    assert 8000 < spent(rendered(session(user("ask"), giant), budget=10_000)) <= 10_000


@given(
    st.lists(st.tuples(st.booleans(), st.integers(0, 3000)), min_size=1, max_size=60),
    st.integers(1500, 30_000),
)
def test_any_session_fits_any_budget_with_its_first_and_last_prompts(shape, budget):
    made = [
        user(f"ask{n} " + "word " * size) if is_prompt else step(ir.Shell("a"), "word " * size)
        for n, (is_prompt, size) in enumerate(shape)
    ]
    source = session(user("first"), *made)
    found = rendered(source, budget=budget)
    assert spent(found) <= budget
    assert found.messages[0].text == "first"
    assert any(m.text.startswith(source.last_prompt[:5]) for m in found.messages)
    assert all(result for _, result in walk.exchanges(found.messages))
    assert marks.is_handshake(found.messages[-1].text)
