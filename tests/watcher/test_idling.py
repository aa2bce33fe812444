"""While nothing happens the listeners are seldom asked, but never later than something is due."""

import time

from watcher.daemon import heartbeat
from watcher.daemon.listener import Listener
from watcher.home import wakeup
from watcher.home.records import Records, Remembered


def wait(world, seconds):
    """Rounds two seconds apart, with no scan. Returns how long ago the listeners were last asked."""
    for _ in range(seconds // 2):
        world.now += 2
        world.service._skew = world.now - time.monotonic()
        world.service.round()
    return round(world.now - world.view.now)


def start(world, *listeners):
    world.start(*listeners)
    world.service._observer.drain = lambda: ([], False)  # the test's own writes would still be arriving


def test_a_review_still_comes_now_and_then(world):
    world.session().prompt().reply()
    start(world)
    assert (wait(world, 58), wait(world, 4)) == (58, 2)


def test_a_reset_is_told_on_time(world):
    world.session().prompt().limit(resets_in=60)
    start(world)
    (limited,) = world.view.statuses
    while world.now < limited.resets_at:
        wait(world, 2)
    assert world.view.now >= limited.resets_at


def test_the_end_of_a_pause_is_told_on_time(world):
    world.session().prompt().reply()
    Records().remember(Remembered(paused_until=world.now + 28))  # the start takes 19 seconds
    start(world)
    assert (wait(world, 8), wait(world, 2)) == (8, 0)


def test_a_listener_gets_the_review_that_it_asks_for(world):
    class Asking(Listener):
        def review(self, view):
            return 5

    start(world, Asking())
    assert wait(world, 6) == 0


def test_a_change_that_no_event_tells_is_passed_on_at_once(world):
    transcript = world.session().prompt().reply()
    start(world)
    transcript.prompt().limit()
    wait(world, 2)
    assert world.status(transcript).reason == "usage-limit"


def test_a_poke_whose_event_comes_late_still_shows_that_events_work(world):
    start(world)
    wakeup.poke()
    wait(world, 2)
    assert not heartbeat.last().poked_by_event
    world.service._observer.drain = lambda: ([wakeup.poke_file()], False)
    wait(world, 2)
    assert heartbeat.last().poked_by_event
