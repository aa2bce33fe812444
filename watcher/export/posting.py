"""One request to a collector."""

import json
import time
import urllib.request
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC
from email.utils import parsedate_to_datetime
from http.client import HTTPException

from converters.errors import SegueError
from watcher.settings.export_endpoint import TOKEN_VARIABLE, is_loopback

_PATIENCE = 15  # seconds
_MAX_ANSWER = 1 << 16
_OF_THE_BATCH = (400, 413, 422)
_RETRYABLE = (429, 502, 503, 504)  # the only statuses on which OTLP allows another try
_LONGEST_WAIT = 86400  # seconds


class RejectedError(SegueError):
    """The collector refused this batch, which must not be sent again."""


class ShutOutError(SegueError):
    """The collector refused the sender, and would refuse any other batch too."""


class BusyError(SegueError):
    """The collector asks for another try, no sooner than `wait` seconds from now."""

    def __init__(self, problem: str, wait: float) -> None:
        super().__init__(problem, f"Try again in {wait:.0f} s." if wait else "Try again later.")
        self.wait = wait


def post(url: str, body: bytes, env: Mapping[str, str]) -> int:
    """To a URL from `logs_url`, which no error repeats: any part of it could be a token.

    Returns how many records the collector says that it discarded.
    """
    headers = {"Content-Type": "application/json", "User-Agent": "segue"}
    if token := env.get(TOKEN_VARIABLE, "").strip():
        if not (token.isascii() and token.isprintable()):
            raise SegueError(f"{TOKEN_VARIABLE} holds characters that no token has.", "Set it again.")
        headers["Authorization"] = f"Bearer {token}"
    opener = urllib.request.OpenerDirector()  # with no handler for redirects
    opener.add_handler(
        urllib.request.HTTPSHandler() if url.startswith("https:") else urllib.request.HTTPHandler()
    )
    if not is_loopback(url):
        opener.add_handler(urllib.request.ProxyHandler())
    try:
        with opener.open(urllib.request.Request(url, body, headers), timeout=_PATIENCE) as response:
            status, answer = response.status, response.read(_MAX_ANSWER)
            retry_after = response.headers.get("Retry-After", "")
    except (OSError, HTTPException, ValueError) as error:
        raise SegueError(
            f"Cannot post to the collector: {_why(error)}.", "Check the endpoint and the network."
        ) from None
    answered = f"The collector answered {status}."
    if status in _RETRYABLE:
        raise BusyError(answered, seconds_to_wait(retry_after, time.time()))
    if status in (401, 403):
        raise ShutOutError(answered, f"Check {TOKEN_VARIABLE}.")
    if status in _OF_THE_BATCH:
        raise RejectedError(answered, "Check the collector.")
    if status // 100 == 3:
        raise ShutOutError(f"{answered} Segue follows no redirect.", "Name its final address.")
    if status // 100 != 2:
        raise ShutOutError(answered, "Check the endpoint and the collector.")
    with suppress(ValueError, LookupError, TypeError):
        return int(json.loads(answer)["partialSuccess"]["rejectedLogRecords"])
    return 0


def _why(error: Exception) -> str:
    if not isinstance(error, OSError):
        return "its answer is not HTTP"
    cause = getattr(error, "reason", error)
    return str(getattr(cause, "reason", cause))  # of a TLS error only its code, as its text names the host


def seconds_to_wait(retry_after: str, now: float) -> float:
    """The header gives a number of seconds, or a date. One that cannot be read asks for no wait."""
    try:
        if retry_after.strip().isdecimal():
            seconds = float(retry_after)
        else:
            date = parsedate_to_datetime(retry_after)
            seconds = date.replace(tzinfo=date.tzinfo or UTC).timestamp() - now
    except (ValueError, OverflowError):
        return 0
    return min(max(seconds, 0), _LONGEST_WAIT)
