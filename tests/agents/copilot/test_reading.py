import pytest

from converters import ir, marks, pipeline, walk
from converters.agents.copilot import AGENT
from converters.agents.copilot.tools import TOOLS
from tests import samples

from .stored import call, event, read, reply, result, session, user


def said(messages):
    return [message.text for message in messages if message.text]


def test_an_interactive_session_keeps_what_its_compaction_replaced():
    found = pipeline.read(samples.only("copilot", "interactive"), AGENT)
    assert found.losses == ()
    assert (found.first_prompt, found.last_prompt) == ("TODO please", "second process")
    assert found.messages[0].origin == "summary"
    assert all(words in found.messages[0].text for words in ("TODO please", "Lab summary"))
    assert found.pending.plan == (
        ir.Task("Write greet()", "completed", "write"),
        ir.Task("Test it", "in_progress", "test"),
    )

    pairs = list(walk.exchanges(found.earlier))
    results = [outcome for _, outcome in pairs if outcome]
    assert [len(outcome.images) for outcome in results if outcome.images] == [1]
    assert [outcome.correction for outcome in results if outcome.status == "refused"] == ["leave it alone"]
    assert [outcome.text for made, outcome in pairs if made.name == "task"] == ["OK then."]
    (background,) = [made.id for made, _ in pairs if getattr(made.action, "background", False)]
    assert background in found.pending.settled
    assert "The person ran: echo typed-shell\ntyped-shell" in [
        m.text for m in found.earlier if m.origin == "context"
    ]
    assert "steer while busy" in [message.text for message in found.earlier if message.is_prompt]


def test_what_is_said_during_a_compaction_follows_its_summary():
    found = read(
        *[user("old"), reply("gone"), event("session.compaction_start"), user("meanwhile"), reply("kept")],
        event("session.compaction_complete", success=True, summaryContent="summary"),
        event("model.turn_ended"),
        event("session.compaction_start"),
        event("session.compaction_complete", success=False, error="busy"),
    )
    assert said(found.messages) == ["<user_message>\nold\n</user_message>\nsummary", "meanwhile", "kept"]
    assert (said(found.earlier), found.losses) == (["old", "gone"], ())


def test_a_cleared_context_starts_from_its_initial_message():
    found = read(user("old"), event("session.context_cleared", initialMessage="afresh"), reply("new"))
    assert said(found.messages) == ["afresh", "new"]


def test_subagents_skills_and_the_system_prompt_are_not_the_conversation():
    found = read(
        *[event("system.message", content="rules"), user("ask", transformedContent="<date/>ask")],
        *[event("user.message", "child", content="job"), reply("child's", parentToolCallId="c1")],
        *[user("how to", source="skill-pdf"), user("go on", isAutopilotContinuation=True)],
        *[user("news", source="agent-7"), event("hologram.shown")],
    )
    assert [(m.origin, m.text) for m in found.messages] == [("human", "ask"), ("context", "news")]
    assert [(loss.kind, loss.count) for loss in found.losses] == [("unknown", 1)]


def test_attachments_become_images_or_notes_or_are_counted():
    attachments = [
        {"type": "blob", "mimeType": "image/png", "data": "AAAA"},
        {"type": "file", "mimeType": "image/png", "assetId": "a1", "path": "/p.png"},
        {"type": "blob", "mimeType": "image/png", "assetId": "missing"},
        {"type": "file", "path": "/project/a.py"},
    ]
    found = read(
        event("session.binary_asset", assetId="a1", data="BBBB"), user("see", attachments=attachments)
    )
    assert [image.data for image in found.messages[0].images] == ["AAAA", "BBBB"]
    assert (found.messages[1].origin, found.messages[1].text) == ("context", "Attached: /project/a.py")
    assert [(loss.kind, loss.count) for loss in found.losses] == [("attachment", 1)]


def test_an_exit_code_is_read_from_the_output_but_not_from_a_placed_result():
    step = [call("bash", {"command": "make"}), result("oops\n<exited with exit code 2>")]
    handshake = user(f"{marks.HANDSHAKE}\n{marks.HANDSHAKE_END}")
    found = read(user("go"), *step, handshake, *step)
    assert [(outcome.text, outcome.status) for _, outcome in walk.exchanges(found.messages)] == [
        ("oops\n<exited with exit code 2>", "ok"),
        ("oops\nExit code 2", "error"),
    ]


def test_a_denial_by_a_rule_is_no_refusal():
    error = {"message": "Permission denied by a rule", "code": "denied"}
    denied = event("tool.execution_complete", toolCallId="c1", success=False, error=error)
    assert (
        read(user("go"), call("query", mcpServerName="db"), denied).messages[-1].results[0].status == "error"
    )


def test_plan_mode_a_changed_folder_and_a_servers_tool_are_noticed():
    changes = event("session.mode_changed", newMode="plan"), event("session.context_changed", cwd="/other")
    found = read(user("go"), *changes, call("db-query", mcpServerName="db"))
    assert (found.pending.read_only, found.cwd) == (True, "/other")
    assert found.messages[-1].calls[0].action == ir.Other(mcp=True)


def test_a_damaged_todo_database_is_a_loss():
    ref = session(user("go"))
    ref.path.with_name("session.db").write_text("not a database, whatever its name says")
    found = pipeline.read(ref, AGENT)
    assert (found.last_prompt, [loss.kind for loss in found.losses]) == ("go", ["damaged"])


@pytest.mark.parametrize(
    ("name", "given", "action"),
    [
        (
            "apply_patch",
            "*** Begin Patch\n*** Delete File: a\n*** End Patch",
            ir.Patch((ir.FileChange("a", "delete"),)),
        ),
        ("view", {"path": "a", "view_range": [3, -1]}, ir.Read("a", 3)),
        ("view", {"path": "a", "view_range": [3, 4]}, ir.Read("a", 3, 2)),
        ("grep", {"pattern": "x", "paths": ["src"], "glob": "*.py"}, ir.Search("x", "src", "*.py")),
        ("glob", {"pattern": "*", "path": "src"}, ir.Glob("*", "src")),
        ("powershell", {"command": "dir", "mode": "async"}, ir.Shell("dir", background=True)),
        ("str_replace_editor", {"command": "create", "path": "a", "file_text": "b"}, ir.Write("a", "b")),
        ("update_todo", {"todos": "- [x] a\n- [ ] b"}, ir.Plan((ir.Task("a", "completed"), ir.Task("b")))),
    ],
)
def test_old_and_new_tools_are_typed(name, given, action):
    assert TOOLS.call("c1", name, given).action == action
