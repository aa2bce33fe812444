"""Handoffs from a session that Claude Code moved, compacted, or stopped at one model's limit."""

from converters.support.times import stamp
from tests.lab.drivers.common import write
from watcher.handoff import refusals


def sent_to_background(desk, left):
    copy = desk.session()
    copy.path.write_text(left.path.read_text().replace(left.id, copy.id))
    copy.last = left.last
    left.line(type="continued-in", timestamp=stamp(left.clock()), continuedInSessionId=copy.id)
    return copy


def carried(plan):
    text = "\n".join(message.text for message in plan.rendering.session.messages)
    return text.replace(plan.rendering.handshake, "")


def test_a_source_that_moved_still_has_its_successor_at_work(desk):
    source = desk.session().limit()
    desk.own(desk.successor(source).prompt("Go on").call())
    copy = sent_to_background(desk, source)
    for named in (source, copy):
        assert isinstance(desk.plan(named, to="pi"), refusals.SuccessorAtWork)


def test_a_placement_that_moved_is_still_joined_to_its_original(desk):
    source = desk.session().reply("Opening. " + "word " * 2000 + "Middle. " + "word " * 2000).limit()
    placed = desk.successor(source, budget=1500).prompt("Go on").reply()
    assert "Middle." not in placed.path.read_text()
    assert "Middle." in carried(desk.plan(sent_to_background(desk, placed), to="pi"))


def test_prompts_that_a_small_placement_cut_come_whole_after_its_compaction(desk):
    source = desk.session().reply()
    for number in range(20):
        source.prompt(f"{'word ' * 300}Rule {number}. {'word ' * 300}").reply()
    placed = desk.successor(source.limit(), budget=4000).prompt("Go on").reply()
    placed.node("system", None, subtype="compact_boundary", logicalParentUuid=placed.last)
    text = carried(desk.plan(placed.prompt("A summary.", isCompactSummary=True).reply(), to="pi"))
    assert [text.count(f"Rule {number}.") for number in range(20)] == [1] * 20


def test_one_models_limit_is_not_handed_back_to_that_model(desk):
    source = desk.session().limit(armed=False, apiErrorParams={"limit_kind": "model"})
    assert desk.plan(source).terms.to != "claude"


def test_codex_takes_a_trusted_repositorys_window_in_a_subfolder_and_a_tiny_one_is_told(desk):
    desk.trust_in_codex()
    write(desk.folder / ".git/HEAD", "ref: refs/heads/main\n")
    write(desk.folder / ".codex/config.toml", "model_context_window = 4096")
    (desk.folder / "sub").mkdir()
    plan = desk.plan(desk.session(cwd=desk.folder / "sub").limit(), to="codex")
    assert (plan.draft.request.budget, "4,096 tokens" in str(plan.cautions)) == (500, True)


def test_codex_with_another_provider_and_no_model_named_gets_plain_calls(desk, home):
    write(home / ".codex/config.toml", 'model_provider = "local"')
    model = desk.plan(desk.session().limit(), to="codex").draft.request.model
    assert (model.images, model.tools is None) == (False, False)


def test_a_broken_catalogue_of_models_is_named(desk, home):
    write(home / ".codex/config.toml", 'model_catalog_json = "all.json"')
    write(home / ".codex/all.json", "{")
    assert "all.json" in desk.plan(desk.session().limit(), to="codex").why
