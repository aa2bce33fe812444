"""A terminal to look at and type into: one tmux server with one window."""

import shlex

from .sandbox import system_program
from .waiting import PATIENCE, wait_until

SETTINGS = """\
set -g remain-on-exit on
set -g history-limit 20000
set -g status off
set -g escape-time 0
set -g extended-keys on
set -g default-terminal xterm-256color
"""


def telling_status(*argv):
    """The command, which then prints `status=N`. tmux now and then misses the end of a pane's own process."""
    return ["sh", "-c", 'trap : INT; "$@"; echo "status=$?"', "sh", *argv]


class Terminal:
    def __init__(self, run, folder, argv, size):
        """`run` runs a command in the lab, in the folder and environment that `argv` should get."""
        self._run = run
        self._tmux_argv = [system_program("tmux"), "-u", "-S", folder / "socket", "-f", folder / "tmux.conf"]
        (folder / "tmux.conf").write_text(SETTINGS, encoding="utf-8")
        # Through a file, since tmux reads meaning into its arguments.
        (folder / "command").write_text(f"exec {shlex.join(map(str, argv))}\n", encoding="utf-8")
        columns, rows = map(str, size)
        self._tmux("new-session", "-d", "-x", columns, "-y", rows, "/bin/sh", folder / "command")

    def _tmux(self, *args):
        return self._run([*self._tmux_argv, *args], check=True).stdout

    def screen(self):
        """The text on screen and scrolled off it, with the terminal's own line wraps undone."""
        return self._tmux("capture-pane", "-p", "-J", "-S", "-")

    def wait_for(self, text, seconds=PATIENCE):
        """Return the first screen that shows `text`."""

        def showing():
            screen = self.screen()
            return text in screen and screen

        return wait_until(showing, seconds, lambda: f"No {text!r} on this screen:\n{self.screen()}")

    def type(self, text):
        """Type text, without Enter."""
        self._tmux("send-keys", "-l", "--", text[:-1] + r"\;" if text.endswith(";") else text)

    def keys(self, *names):
        """Press keys by their tmux names: Enter, Escape, Down, C-c."""
        self._tmux("send-keys", *names)

    def submit(self, text):
        """Type a line and press Enter, after a pause: agents take a prompt Enter for part of a paste."""
        self.type(text)
        self.wait_for(text)
        self._tmux("run-shell", "-d", "0.6")
        self.keys("Enter")

    def resize(self, columns, rows):
        self._tmux("resize-window", "-x", str(columns), "-y", str(rows))

    @property
    def pid(self):
        """The command's id inside the lab."""
        return int(self._tmux("display-message", "-p", "#{pane_pid}"))

    def running(self):
        return self._tmux("display-message", "-p", "#{pane_dead}").strip() == "0"

    def close(self):
        """Close the window, which hangs up on whatever runs in it."""
        self._tmux("kill-server")
