"""Tool calls, direct and in code mode, and what their outputs say."""

import json
import shutil

import pytest

from converters import ir
from converters.agents.codex.code_mode import plain_call
from converters.agents.codex.outputs import unwrapped, wrapped

from .rollouts import (
    PATCH,
    added,
    call,
    event,
    exchanges,
    item,
    output,
    printed,
    ran,
    read,
    sample,
    script,
    user,
)

ADD = ir.Patch((ir.FileChange("a.txt", "add", "x\n"),))
LOOP = 'for (const cmd of ["a", "b"]) await tools.exec_command({cmd}); await tools.apply_patch(make());'
OUTPUTS = [
    ("Chunk ID: 1\nWall time: 0.1 seconds\nProcess exited with code 0\nOutput:\nhi\n", "ok", "hi\n"),
    ("Exit code: 2\nWall time: 0 seconds\nTotal output lines: 9\nOutput:\nno", "error", "Exit code 2\nno"),
    ('{"output":"no","metadata":{"exit_code":1}}', "error", "Exit code 1\nno"),
    ("apply_patch verification failed: no file", "error", None),
    ("Command blocked by PreToolUse hook: not here", "error", None),
    ("exec command rejected by user", "refused", None),
    ("aborted by user after 1.6s", "unknown", None),
    ("Wall time: 3.0 seconds\naborted by user", "unknown", None),
    ("The log says: aborted by user\nExit code: 1\nOutput:\n", "ok", None),
]


def shell(command):
    return f"text(await tools.exec_command({json.dumps({'cmd': command})}));"


def test_scripts_and_direct_calls_read_alike(home):
    scripted = sample("finished")
    shutil.rmtree(home / ".codex")
    assert exchanges(scripted) == exchanges(sample("direct-tools"))


@pytest.mark.parametrize(
    ("source", "argument"),
    [
        ('const r = await tools.t({cmd:"ls", "n": 10,});\ntext(r.output);', {"cmd": "ls", "n": 10}),
        ("// @exec: {}\nawait tools.t({a: ['it\\'s', true, null, -1.5]})", {"a": ["it's", True, None, -1.5]}),
        ('const patch = "a\\n\\ud83d\\ude00\\x41";\ntext(await tools.t(patch));', "a\n😀A"),
        ("const cmd = `echo $HOME\nls tools`; text(await tools.t({cmd}))", {"cmd": "echo $HOME\nls tools"}),
        ("text(JSON.stringify(await tools.t()))", {}),
    ],
)
def test_a_plain_script_is_its_one_call(source, argument):
    assert plain_call(source) == ("t", argument)


@pytest.mark.parametrize(
    "source",
    [
        'if (wanted) await tools.t({cmd: "ls"})',
        'await tools.t({cmd: "rm " + name})',
        "await tools.t({cmd: `rm ${name}`})",
        'await tools.t("a"); await tools.t("b")',
        'const later = () => tools.t("a")',
        'await tools.t({cmd: "never closed',
        "await tools.t(" + "[" * 5000,
    ],
    ids=range(7),
)
def test_any_other_open_script_stays_a_script(source):
    assert exchanges(read(user("Go"), script("c", source))) == [(ir.Other(),)]


def test_a_script_that_ran_is_read_from_its_events():
    events = [ran("a", "1"), ran("b", "no", 2, cwd="file:///project/my%20sub"), added("a.txt")]
    assert exchanges(read(user("Go"), script("c", LOOP), *events, printed("c"))) == [
        (ir.Shell("a"), "ok", "1"),
        (ir.Shell("b", "/project/my sub"), "error", "Exit code 2\nno"),
        (ADD, "ok", "Done"),
    ]


def test_a_script_stays_beside_its_events_when_they_do_not_tell_all():
    ran_one = [user("Go"), script("c", LOOP), ran("a")]
    assert exchanges(read(*ran_one)) == [(ir.Shell("a"), "ok", ""), (ir.Other(),)]
    assert exchanges(read(*ran_one, printed("c", "Script error:\nOops", "failed")))[1][1:] == (
        "error",
        "Oops",
    )
    assert exchanges(read(*ran_one, printed("c", "No patch")))[1] == (ir.Other(), "ok", "No patch")


def test_parallel_scripts_each_get_their_own_event():
    scripts = [script("1", shell("a")), script("2", shell("b")), script("3", shell("c"))]
    session = read(user("Go"), *scripts, ran("b", "no", 1), ran("a", "yes"), printed("1"))
    assert exchanges(session) == [
        (ir.Shell("a"), "ok", "yes"),
        (ir.Shell("b"), "error", "Exit code 1\nno"),
        (ir.Shell("c"),),
    ]


def test_a_failed_patch_does_not_take_the_event_of_its_neighbour():
    bad, good = (
        f"await tools.apply_patch({json.dumps(p)})" for p in (PATCH.replace("a.txt", "b.txt"), PATCH)
    )
    ends = [added("/project/a.txt"), printed("1", "Script error:\nNo", "failed"), printed("2")]
    session = read(user("Go"), script("1", bad), script("2", good), *ends)
    assert [status for _, status, _ in exchanges(session)] == ["error", "ok"]


def test_a_long_command_runs_in_the_background_until_its_late_event():
    started = [
        user("Go"),
        script("1", shell("make")),
        printed("1", '{"chunk_id":"a","session_id":7,"output":""}'),
    ]
    assert exchanges(read(*started))[0][0] == ir.Shell("make", background=True)
    assert read(*started).pending.settled == set()
    session = read(*started, script("2", LOOP), ran("make"), ran("a"), added("a.txt"), printed("2"))
    assert [action for action, *_ in exchanges(session)] == [
        ir.Shell("make", background=True),
        ir.Shell("a"),
        ADD,
    ]
    assert session.pending.settled == {"1"}


def test_a_poll_that_sees_the_exit_settles_a_command():
    session = read(
        user("Go"),
        call("1", "exec_command", {"cmd": "make"}),
        output("1", "Wall time: 1 seconds\nProcess running with session ID 7\nOutput:\n"),
        call("2", "write_stdin", {"session_id": 7, "chars": ""}),
        output("2", "Wall time: 1 seconds\nProcess exited with code 0\nOutput:\n"),
    )
    assert session.pending.settled == {"1"}


def test_the_event_of_an_interrupted_command_does_not_repeat_it():
    found = exchanges(sample("user-interrupt"))
    assert [status for _, status, _ in found] == ["ok", "error", "ok", "ok", "ok", "unknown"]


def test_an_unpaginated_rollout_has_its_own_event_for_a_patch():
    ended = event(
        "patch_apply_end", call_id="exec-1", success=True, changes=added("a.txt")[1]["item"]["changes"]
    )
    session = read(
        user("Go"), script("c", "await tools.apply_patch(make())"), ended, printed("c"), paginated=False
    )
    assert exchanges(session) == [(ADD, "ok", "")]


def test_a_plan_is_found_in_direct_calls_and_in_scripts():
    found = exchanges(sample("plan"))
    assert [[task.status for task in action.tasks] for action, *_ in found[:2]] == [
        ["in_progress", "pending"],
        ["completed", "in_progress"],
    ]
    assert [status for _, status, _ in found] == ["ok", "ok", "error", "error"]
    buried = 'await tools.update_plan({plan: [{step: "Ship", status: "pending"}]});' + shell("a")
    assert read(user("Go"), script("c", buried), ran("a"), printed("c")).pending.plan == (ir.Task("Ship"),)


@pytest.mark.parametrize(
    ("record", "action"),
    [
        (call("c", "shell", {"command": ["zsh", "-lc", "ls | wc"]}), ir.Shell("ls | wc")),
        (call("c", "shell", {"command": ["grep", "-c", "a b"]}), ir.Shell("grep -c 'a b'")),
        (call("c", "shell", {"command": ["apply_patch", PATCH]}), ADD),
        (call("c", "shell_command", {"command": "ls", "workdir": "/w"}), ir.Shell("ls", "/w")),
        (item("local_shell_call", call_id="c", action={"command": ["ls"]}), ir.Shell("ls")),
        (item("web_search_call", action={"type": "search", "query": "figs"}), ir.Web(query="figs")),
        (call("c", "view_image", {"path": "a.png"}), ir.Read("a.png")),
        (call("c", "get", {}, namespace="mcp__tracker"), ir.Other(mcp=True)),
        (script("c", "text(await tools.mcp__tracker__get({id: 7}))"), ir.Other(mcp=True)),
    ],
)
def test_older_hosted_and_mcp_tools_are_typed(record, action):
    assert exchanges(read(user("Go"), record))[0][0] == action


def test_the_result_that_codex_supplies_when_sending_leaves_a_call_open():
    session = read(user("Go"), call("c", "exec_command", {"cmd": "a"}), output("c", "aborted"))
    assert exchanges(session) == [(ir.Shell("a"),)]


def test_several_outputs_of_one_script_are_one_result():
    notice = item("custom_tool_call_output", call_id="c", name="exec", output="Halfway")
    session = read(user("Go"), script("c", "notify('Halfway'); fail()"), printed("c", "No", "failed"), notice)
    assert exchanges(session) == [(ir.Other(), "error", "No\nHalfway")]


@pytest.mark.parametrize(("stored", "status", "text"), OUTPUTS)
def test_an_outcome_is_read_from_the_words_round_the_output(stored, status, text):
    outcome = unwrapped(stored)
    assert (outcome.status, outcome.text) == (status, text or stored)


@pytest.mark.parametrize(
    "text", [*(stored for stored, _, _ in OUTPUTS), "Outcome: error\nOutput:\n", "aborted"]
)
def test_a_written_result_that_looks_like_codexs_own_reads_back_unchanged(text):
    for status in ("ok", "error"):
        result = ir.ToolResult("c", text, status)
        assert unwrapped(wrapped(result)).result("c") == result
