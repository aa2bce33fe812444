import os
import time

import pytest

from converters.support import processes
from tests.transcripts import Transcript
from watcher.daemon.alerts import Alerts
from watcher.daemon.listener import Listener
from watcher.daemon.service import Service


class World(Listener):
    """A watcher that is stepped by hand, with a clock and a process table of the test's own."""

    def __init__(self, monkeypatch):
        self.now, self.alive = time.time(), {}
        self.service, self.view = None, None
        self.events, self.alerts, self.showing, self.problems = [], [], {}, []
        monkeypatch.setattr(processes, "identity", self.alive.get)

    def clock(self):
        return self.now

    def session(self, cwd="/project", **options):
        return Transcript(cwd, clock=self.clock, **options)

    def own(self, transcript, status="busy"):
        pid = 5_000_000 + len(self.alive)  # above any real one, which psutil would be asked about
        self.alive[pid] = f"start-{pid}"
        transcript.owned_by(pid, status)
        return pid

    def kill(self, pid):
        self.alive[pid] = None

    def start(self, *other_listeners):
        self.stop()
        self.now += 1
        self.policy, self.showing = Alerts(), {}
        self.service = Service(dict(os.environ), *other_listeners, self, clock=self.clock)
        self.service.start()
        self.settle()

    def stop(self):
        if self.service:
            self.service.close()
        self.service = None

    def settle(self, seconds=0):
        """Let time pass. To the watcher that is a clock jump, so it scans, and no file event is needed."""
        for jump in (seconds + 6, 6, 6):
            self.now += jump
            while not self.service.round():
                pass

    def changed(self, status, lineage):
        self.events.append((status.key, status.state, status.reason))

    def problem(self, error):
        self.problems.append(error)

    def review(self, view):
        self.view = view
        raised, withdrawn = self.policy.review(view)
        self.alerts += [alert for alert in raised if not alert.amends]
        self.showing = {key: a for key, a in self.showing.items() if key not in withdrawn} | {
            a.key: a for a in raised
        }

    def status(self, transcript):
        return next((status for status in self.view.statuses if status.key == transcript.key), None)

    @property
    def told(self):
        return [(alert.kind, len(alert.statuses)) for alert in self.alerts]


@pytest.fixture
def world(monkeypatch):
    made = World(monkeypatch)
    yield made
    made.stop()
