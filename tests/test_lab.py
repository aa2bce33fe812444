"""The scripted model's checks can fail: each protocol notices a call that has no result."""

import pytest

from tests.lab.protocols import anthropic, chat, gemini, responses

ASK = {"role": "user", "content": "Hi"}
PARTS = {"role": "user", "parts": [{"text": "Hi"}]}
USE = {"type": "tool_use", "id": "a", "name": "run", "input": {}}
CALL = {"id": "a", "type": "function", "function": {"name": "run", "arguments": "{}"}}
GEMINI_CALL = {
    "functionCall": {"id": "a", "name": "run", "args": {}},
    "thoughtSignature": "skip_thought_signature_validator",
}


@pytest.mark.parametrize(
    ("protocol", "key", "ask", "call", "result"),
    [
        (
            anthropic,
            "messages",
            ASK,
            {"role": "assistant", "content": [USE]},
            {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "a", "content": "ok"}]},
        ),
        (
            chat,
            "messages",
            ASK,
            {"role": "assistant", "tool_calls": [CALL]},
            {"role": "tool", "tool_call_id": "a", "content": "ok"},
        ),
        (
            responses,
            "input",
            ASK,
            {"type": "function_call", "call_id": "a", "name": "run", "arguments": "{}"},
            {"type": "function_call_output", "call_id": "a", "output": "ok"},
        ),
        (
            gemini,
            "contents",
            PARTS,
            {"role": "model", "parts": [GEMINI_CALL]},
            {
                "role": "user",
                "parts": [{"functionResponse": {"id": "a", "name": "run", "response": {"output": "ok"}}}],
            },
        ),
    ],
)
def test_an_unanswered_call_breaks_a_rule(protocol, key, ask, call, result):
    assert protocol.hear({"model": "m", key: [ask, call, result]}).violations == []
    assert protocol.hear({"model": "m", key: [ask, call, ask]}).violations
