"""Any session, for Hypothesis."""

from hypothesis import strategies as st

from converters import ir

from . import building

# Agents trim text and read meaning into its first character, so each text has a plain word at both ends.
middles = st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\0\r"), max_size=30)
texts = middles.map("say {} end".format)
paths = st.sampled_from(["/project/a.py", "/project/my café/b c.txt", "/project/-rf"])
lines = st.lists(
    st.text("ab é世'\"\\$-+", min_size=1, max_size=8).map("x{}y".format), min_size=1, max_size=3
).map("\n".join)
actions = st.one_of(
    st.builds(ir.Shell, texts),
    st.builds(ir.Read, paths),
    st.builds(ir.Write, paths, lines.map("{}\n".format)),
    st.builds(ir.Edit, paths, lines, lines.map("new {}".format)),
    st.builds(ir.Search, texts),
    st.builds(ir.Glob, st.just("**/*.py")),
    st.builds(ir.Plan, st.lists(st.builds(ir.Task, texts), min_size=1, max_size=2).map(tuple)),
    st.builds(ir.Web, url=st.just("https://example.com/a?b=c")),
    st.builds(ir.Subagent, texts),
    st.just(ir.Other()),
)
images = st.lists(st.just(building.picture()), max_size=1)


@st.composite
def steps(draw):
    calls = [building.call(action) for action in draw(st.lists(actions, max_size=3))]
    said = draw(st.lists(texts | texts.map(ir.Reasoning), min_size=not calls, max_size=2))
    answers = [
        ir.ToolResult(call.id, draw(texts), status, tuple(draw(images)) if status == "ok" else ())
        for call in calls
        if (status := draw(st.sampled_from(["ok", "error", "refused", None])))
    ]
    return [building.reply(*said, *calls), building.results(*answers)]


@st.composite
def sessions(draw):
    messages = []
    for origin in ["human", *draw(st.lists(st.sampled_from(["human", "context", "summary"]), max_size=3))]:
        messages.append(building.user(draw(texts), *draw(images), origin=origin))
        messages += draw(st.lists(steps(), max_size=3))
    return building.session(*messages)
