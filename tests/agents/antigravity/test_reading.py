import json

import pytest

from converters import ir, pipeline, walk
from converters.agents.antigravity import AGENT
from tests import samples


def statuses(ref):
    return [result.status for _, result in walk.exchanges(pipeline.read(ref, AGENT).messages)]


def test_results_find_their_calls_out_of_order_and_across_a_missing_step():
    ref = samples.only("antigravity", "finished")
    assert statuses(ref) == ["ok", "error", "ok", "ok", "ok"]
    lines = ref.path.read_bytes().splitlines(keepends=True)
    ref.path.write_bytes(b"".join(line for line in lines if json.loads(line)["step_index"] != 3))
    assert statuses(ref) == ["unknown", "error", "ok", "ok", "ok"]


def test_a_limit_has_its_reset():
    glance = AGENT.probe(samples.only("antigravity", "usage-limit"))
    assert (glance.resets_at - glance.updated_at, glance.settle) == (2 * 3600 + 40 * 60 + 11, 0)


def test_the_same_first_prompt_in_two_folders_names_neither_until_one_has_the_id():
    ref = samples.only("antigravity", "finished")
    history = ref.store.root / "history.jsonl"
    twin = json.loads(history.read_bytes()) | {"workspace": "/other"}
    history.write_bytes(history.read_bytes() + json.dumps(twin).encode() + b"\n")
    assert AGENT.probe(ref).cwd is None
    history.write_bytes(history.read_bytes() + json.dumps(twin | {"conversationId": ref.id}).encode())
    assert AGENT.probe(ref).cwd == "/other"


def stored(*steps, name="transcript_full.jsonl"):
    ref = samples.only("antigravity", "finished")
    ref.path.unlink()
    ref.path.with_name(name).write_text("".join(json.dumps(step) + "\n" for step in steps))
    return AGENT.touched(ref.store, ref.path.with_name(name))[0]


def asked(index, text, review=""):
    content = f"{review}<USER_REQUEST>\n{text}\n</USER_REQUEST>"
    return {"step_index": index, "source": "USER_EXPLICIT", "type": "USER_INPUT", "content": content}


def ran(command):
    calls = [{"name": "run_command", "args": {"CommandLine": command}}]
    return {"step_index": 1, "source": "MODEL", "type": "PLANNER_RESPONSE", "tool_calls": calls}


def test_a_rewind_may_undo_several_turns_and_the_first():
    ref = stored(asked(0, "Damson"), ran("ls"), asked(3, "Sloe"), asked(0, "Quince"), asked(2, "Medlar"))
    assert [message.text for message in pipeline.read(ref, AGENT).messages] == ["Quince", "Medlar"]
    assert AGENT.probe(ref).title == "Quince"


def test_comments_on_a_plan_are_a_request_and_its_approval_is_not():
    comments = 'Comments on artifact URI: plan.md\n\nSelection:\n>Drop the cache\n\nComment: "Keep it"\n'
    approval = "Comments on artifact URI: plan.md\n\nThe user has approved this document.\n"
    session = pipeline.read(stored(asked(0, "", comments), asked(2, "", approval)), AGENT)
    assert session.last_prompt == "Keep it"
    assert session.messages[-1].text.endswith("approved this document.")


@pytest.mark.parametrize(("name", "command"), [("transcript.jsonl", "ls"), ("transcript_full.jsonl", '"ls"')])
def test_only_the_shortened_transcript_has_its_arguments_decoded(name, command):
    session = pipeline.read(stored(asked(0, "Look"), ran('"ls"'), name=name), AGENT)
    assert session.messages[1].calls[0].action == ir.Shell(command)


def test_a_denied_command_is_refused_though_its_step_is_done():
    words = 'permission check failed for command "ls": user denied permission to run command: ls'
    denied = {"step_index": 2, "source": "MODEL", "type": "GENERIC", "status": "DONE", "content": words}
    assert statuses(stored(asked(0, "Look"), ran("ls"), denied)) == ["refused"]


def test_a_subagents_file_wakes_no_watcher():
    ref = samples.only("antigravity", "finished")
    (named := ref.store.root / "brain/parent/.system_generated/subagents").mkdir(parents=True)
    assert AGENT.touched(ref.store, ref.path) == [ref]
    (named / f"{ref.id}.json").write_text("{}")
    assert AGENT.touched(ref.store, ref.path) == []
