"""`segue edits --otlp`."""

import json
from pathlib import Path

import pytest

from converters import marks
from converters.edits.disk import line_hashes
from converters.errors import SegueError
from converters.secrets import MASK
from tests.bundles.machines import TOKEN, segue, write
from tests.transcripts import REFUSAL, Transcript
from watcher.export import payload
from watcher.home import paths
from watcher.home.records import Records
from watcher.settings.export_endpoint import logs_url

from .conftest import parsed


@pytest.fixture
def session(tmp_path):
    """All that must stay here says PRIVATE."""
    path = tmp_path / "a.py"
    made = Transcript(tmp_path).prompt("PRIVATE prompt").reply("PRIVATE reply", None)
    made.call(command="echo PRIVATE").result("PRIVATE output")
    made.call("Write", "refused", file_path=str(path), content="proposed\n").result(REFUSAL, error=True)
    made.prompt("PRIVATE correction")
    made.call("Write", "retry", file_path=str(path), content=f"key = '{TOKEN}'\n").result("PRIVATE result")
    made.call("Write", "failed", file_path=str(path), content="PRIVATE failure").result("no", error=True)
    path.write_text(f"key = '{TOKEN}'\nmine\n")
    return made.reply("PRIVATE end")


def printed(session):
    return parsed(segue("edits", session.key, "--otlp").stdout)


def post(session, receiver, *options, status=0):
    return segue("edits", session.key, "--otlp", "--endpoint", receiver.url, *options, status=status)


def test_there_is_a_record_for_each_applied_edit_refusal_and_retry(session, tmp_path):
    Records().observe((session.key, str(tmp_path / "a.py"), "retry", line_hashes(f"key = '{TOKEN}'\n")))
    refused, link, applied = records = printed(session)
    assert len({record.pop("log.record.uid") for record in records}) == 3
    assert (refused["event"], refused["segue.edit.text"]) == (payload.REFUSED, "proposed\n")
    assert (link["gen_ai.tool.call.id"], link["segue.retry.call.id"]) == ("refused", "retry")
    assert applied == {
        "event": payload.APPLIED,
        "dropped": 0,
        "session.id": session.id,
        "segue.agent": "claude",
        "gen_ai.tool.call.id": "retry",
        "gen_ai.tool.name": "Write",
        "file.path": str(tmp_path / "a.py"),
        "segue.edit.operation": "add",
        "segue.edit.text": f"key = '{MASK}'\n",
        "segue.edit.on_disk": "present",
        "segue.file.text": f"key = '{MASK}'\nmine\n",
        "segue.outside.lines_added": 1,
        "segue.outside.lines_removed": 0,
    }


def test_no_conversation_or_secret_leaves_even_with_masking_off(session, receiver, monkeypatch):
    write(paths.settings_file().parent, {"settings.toml": "mask_secrets = false"})
    monkeypatch.setenv("SEGUE_OTLP_TOKEN", "dummy")
    post(session, receiver)
    ((path, headers, body, _),) = receiver.requests
    assert (path, headers["Authorization"], headers["Content-Type"]) == (
        "/v1/logs",
        "Bearer dummy",
        "application/json",
    )
    assert receiver.records == printed(session)
    assert [words for words in ("PRIVATE", TOKEN, "dummy") if words.encode() in body] == []


def test_large_binary_and_secret_texts_are_dropped_and_counted(tmp_path, receiver):
    made = Transcript(tmp_path).prompt()
    (tmp_path / "link").symlink_to(".env")
    texts = {
        "fits": "é" * (128 << 10),
        "over": "é" * (128 << 10) + "!",
        "grew": "a",
        "blob": "b",
        ".env": "A=b",
    }
    for name, text in (texts | {"link": "A=c"}).items():
        made.write(tmp_path / name, text)
    write(tmp_path, {"grew": "a" * (5 << 20), "blob": b"\0"})
    assert json.loads(post(made, receiver, "--json").stdout)["dropped_texts"] == 8
    assert [
        (r["dropped"], r.get("segue.file.text.dropped"), "segue.file.text" in r) for r in receiver.records
    ] == [
        (0, None, True),
        (2, "size", False),
        (1, "size", False),
        (1, "binary", False),
        *[(2, "secret", False)] * 2,
    ]


def test_batches_are_bounded_and_lose_nothing(tmp_path, receiver):
    made = Transcript(tmp_path).prompt()
    for number in range(260):
        made.write(tmp_path / str(number), "word " * (40_000 if number < 5 else 1))
    post(made, receiver)
    assert [Path(record["file.path"]).name for record in receiver.records] == list(map(str, range(260)))
    for *_, body, _ in receiver.requests:
        assert len(body) <= payload.MAX_BATCH
        assert len(parsed(body)) <= payload.MAX_RECORDS


def test_edits_that_a_handoff_carried_in_are_left_out(tmp_path):
    made = Transcript(tmp_path).prompt().write(tmp_path / "theirs", "a")
    made.prompt(f"{marks.HANDSHAKE}\nGo on.\n{marks.HANDSHAKE_END}").write(tmp_path / "ours", "b")
    assert [record["segue.edit.text"] for record in printed(made)] == ["b"]


def test_opentelemetrys_variables_and_proxies_are_not_heeded(session, receiver, monkeypatch):
    for name in ("OTEL_EXPORTER_OTLP_ENDPOINT", "OTEL_EXPORTER_OTLP_LOGS_ENDPOINT", "http_proxy"):
        monkeypatch.setenv(name, receiver.url)
    monkeypatch.setenv("OTEL_EXPORTER_OTLP_HEADERS", "Authorization=theirs")
    printed(session)
    assert receiver.requests == []
    post(session, receiver)
    ((path, headers, *_),) = receiver.requests
    assert (path, headers["Authorization"]) == ("/v1/logs", None)  # a proxy is sent the whole URL


@pytest.mark.parametrize(
    ("status", "words"), [(302, "no redirect"), (307, "no redirect"), (401, "SEGUE_OTLP_TOKEN")]
)
def test_a_redirect_or_a_refusal_is_a_failure(session, receiver, status, words):
    receiver.status = status
    assert words in post(session, receiver, status=1).stderr
    assert len(receiver.requests) == 1


def test_records_that_the_collector_discards_are_reported(session, receiver):
    receiver.answer = {"partialSuccess": {"rejectedLogRecords": "2"}}
    assert "discarded 2 of the 3" in post(session, receiver, status=1).stderr


def test_a_malformed_token_is_not_repeated(session, receiver, monkeypatch):
    monkeypatch.setenv("SEGUE_OTLP_TOKEN", "dum\nmy")
    assert "dum" not in post(session, receiver, status=1).stderr


def test_only_https_or_loopback_is_an_endpoint():
    assert logs_url("https://c.example/otlp/") == "https://c.example/otlp/v1/logs"
    assert logs_url("http://[::1]:4318/v1/logs") == "http://[::1]:4318/v1/logs"
    plain = [
        "http://c.example",
        "http://localhost.example",
        "http://127.0.0.1.example",
        "http://localhost@c.example",
    ]
    for endpoint in [
        *plain,
        "",
        "c.example",
        "file:///x",
        "https://u:p@c.example",
        "https://c.example:x",
        "http://[",
    ]:
        with pytest.raises(SegueError, match="The endpoint"):
            logs_url(endpoint)
