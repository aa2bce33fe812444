"""Polling with a deadline, in place of sleeping."""

import time

PATIENCE = 120  # seconds; generous, since several agents may share two cores


def wait_until(condition, seconds=PATIENCE, explain=None):
    """Return the first true value of `condition()`. On failure, `explain()` says what was seen instead."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise AssertionError(f"Gave up after {seconds} s. {explain() if explain else ''}")
        time.sleep(0.05)
    return value
