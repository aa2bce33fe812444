"""How a command asks a running watcher for its output: by a file, to which the watcher adds the answer.

The watcher takes a question by deleting its name, so only one does, and no word stays on disk. This is for Linux
alone, and imports only what Python has loaded already.
"""

import os
import sys
import time

SIGN = "watcher"  # a file that holds the circumstances of a watcher that answers
SUFFIX = ".question"

_TO_TAKE, _TO_ANSWER = 0.1, 1.0  # seconds
# All else of its environment the watcher takes from the command.
_SHARED = "HOME XDG_CONFIG_HOME XDG_DATA_HOME XDG_CACHE_HOME TZ PYTHONPATH WSL_DISTRO_NAME".split()


def folder() -> str:
    """In `paths.state_folder()`, which takes longer to import than a whole answer may."""
    state = os.environ.get("XDG_STATE_HOME", "").strip()
    return os.path.join(state or os.path.expanduser("~/.local/state"), "segue", "questions")


def circumstances() -> bytes:
    """Two processes that agree on these run the same Segue, and see the same files, processes and time of day."""
    program = __file__, os.stat(__file__).st_mtime_ns, sys.prefix, sys.getfilesystemencoding()
    seen = [os.readlink(f"/proc/self/ns/{kind}") for kind in ("pid", "mnt", "user")]
    variables = [os.environ.get(name) for name in _SHARED]
    return ascii((program, seen, variables, time.tzname, time.timezone)).encode()


def ask(words: list[str]) -> bytes | None:
    """None unless a watcher in the same circumstances answers in time."""
    sign, path = os.path.join(folder(), SIGN), os.path.join(folder(), f"{os.getpid()}{SUFFIX}")
    try:
        with open(sign, "rb") as file:
            if (own := file.read()) != circumstances():
                return None
        with open(path, "w+b", buffering=0, opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            asked, answer = time.monotonic(), b""
            try:
                file.write(b"\0".join([own, *map(os.fsencode, words)]))
                while not (answer := answer + file.readall()).endswith(b"\0"):
                    waited = time.monotonic() - asked
                    if waited > _TO_TAKE and os.path.exists(path):
                        os.unlink(sign)  # so that the next command does not wait. A live watcher puts it back
                        return None
                    if waited > _TO_ANSWER:
                        return None
                    time.sleep(0.001)
            finally:
                if os.path.exists(path):
                    os.unlink(path)
    except OSError:
        return None
    return answer[:-1] or None
