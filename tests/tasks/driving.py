"""Starting a task under either driver, and reading what became of it."""

from tests.run.accounts import LABELS

DRIVERS = ("watch", "run")
NAMES = {label: name for name, label in LABELS.items()}


def begin(driver, panes, accounts, options=""):
    """Start account `a` in a tmux pane, as a person would. Returns its launch."""
    if driver == "watch":
        panes.watch()
    panes.open(f"claude {options}" if driver == "watch" else f"segue run claude -- {options}")
    return accounts.launched("a")


def key_of(launch):
    return f"claude:{launch['session']}"


def account_of(entry):
    label = entry.to if entry.kind in ("handoff", "resumed", "deferred", "failed") else entry.agent
    return NAMES.get(label, label)
