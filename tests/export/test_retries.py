"""Which answers of a collector earn another try, and when."""

import os
import time
from unittest import mock

import pytest

from watcher.export import outbox, posting
from watcher.export.sender import Sender
from watcher.settings.catalog import Catalog
from watcher.settings.shape import Export, Settings


def one_round(endpoint, *bodies):
    """As a watcher that has just started. Returns how many batches wait, and why."""
    with mock.patch("threading.Thread.start"):
        sender = Sender(Catalog(os.environ, Settings(export=Export(endpoint))), print)
    with outbox.opened() as box:
        for body in bodies:
            box.add(body, [])
        sender._round(box)
        return box.waiting()


@pytest.mark.parametrize("status", [429, 502, 503, 504])
def test_a_busy_collector_gets_the_batch_again(receiver, status):
    receiver.status = status
    assert one_round(receiver.url, b"a")[0] == 1
    receiver.status = 200
    assert one_round(receiver.url) == (0, None)
    assert [request[2] for request in receiver.requests] == [b"a", b"a"]


@pytest.mark.parametrize("status", [400, 413])
def test_a_refused_batch_is_given_up_and_reported_until_one_is_taken(receiver, status):
    receiver.status = status
    count, problem = one_round(receiver.url, b"a")
    assert (count, str(status) in problem, "given up" in problem) == (0, True, True)
    receiver.status = 200
    assert one_round(receiver.url, b"b") == (0, None)
    assert [request[2] for request in receiver.requests] == [b"a", b"b"]


@pytest.mark.parametrize("status", [307, 401, 403, 404, 500])
def test_a_refused_sender_stops_the_sending_and_keeps_the_queue(receiver, status):
    receiver.status, told = status, []
    with mock.patch("threading.Thread.start"):
        sender = Sender(Catalog(os.environ, Settings(export=Export(receiver.url))), told.append)
    with outbox.opened() as box:
        for body in (b"a", b"b", b"c"):
            box.add(body, [])
            sender._round(box)
        assert (box.waiting(), len(receiver.requests), len(told)) == ((3, told[0]), 1, 1)
        assert "stopped sending" in told[0]
        receiver.status = 200
        with mock.patch("time.monotonic", return_value=time.monotonic() + 601):
            sender._round(box)
        assert box.waiting() == (0, None)
    assert [request[2] for request in receiver.requests] == [b"a", b"a", b"b", b"c"]


def test_a_restart_with_a_new_token_sends_at_once(receiver):
    receiver.status = 401
    assert one_round(receiver.url, b"a", b"b")[0] == 2
    receiver.status = 200
    assert one_round(receiver.url) == (0, None)


@pytest.mark.parametrize("status", [307, 400, 401, 503])
def test_no_problem_repeats_the_endpoint(receiver, status):
    receiver.status = status
    for url in (receiver.url, receiver.url.replace("http", "https")):
        problem = one_round(f"{url}/made-up-token", b"a")[1]
        assert ("collector" in problem, "made-up" in problem, "127.0" in problem) == (True, False, False)


def test_a_batch_waits_for_a_collector_that_is_down(receiver):
    receiver.shutdown()
    receiver.server_close()
    count, problem = one_round(receiver.url, b"a")
    assert (count, "Cannot post" in problem) == (1, True)


def test_nothing_is_sent_before_retry_after_has_passed(receiver):
    receiver.status, receiver.retry_after = 429, "3600"
    one_round(receiver.url, b"a")
    receiver.status = 200
    assert (one_round(receiver.url, b"b")[0], len(receiver.requests)) == (2, 1)
    with mock.patch("time.time", return_value=time.time() + 3601):
        assert one_round(receiver.url) == (0, None)


def test_a_new_endpoint_need_not_wait(receiver):
    receiver.status, receiver.retry_after = 503, "3600"
    one_round(receiver.url, b"a")
    receiver.status = 200
    assert one_round(f"{receiver.url}/other") == (0, None)


@pytest.mark.parametrize(
    ("header", "seconds"),
    [
        ("120", 120),
        ("Thu, 01 Jan 1970 00:20:00 GMT", 200),
        ("Thu Jan  1 00:20:00 1970", 200),
        ("Thu, 01 Jan 1970 00:00:00 GMT", 0),
        ("9" * 400, 86400),
        ("-5", 0),
        ("soon", 0),
        ("", 0),
    ],
    ids=lambda value: str(value)[:30],
)
def test_retry_after_is_seconds_or_a_date(header, seconds):
    assert posting.seconds_to_wait(header, now=1000) == seconds
