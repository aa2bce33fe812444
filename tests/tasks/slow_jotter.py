"""A plug-in that holds Segue at one moment of a handoff to it, until the test lets it go on.

In the home folder, `hold-MOMENT` asks for that, and `held` then has the id of the process that waits.
"""

import os
import time
from pathlib import Path

import jotter
from msgspec.structs import replace


def holding(moment, function):
    def held(*args):
        hold = Path.home() / f"hold-{moment}"
        if hold.exists():
            (Path.home() / "held").write_text(str(os.getpid()))
        while hold.exists():
            time.sleep(0.02)
        return function(*args)

    return held


# The target's model is asked for once Segue has decided on it, to fit the session to its window.
AGENT = replace(
    jotter.AGENT, model=holding("planning", jotter.AGENT.model), place=holding("placing", jotter.AGENT.place)
)
