"""Apart from the reports, which a listing need not import."""

from msgspec import Struct


class Terminal(Struct, frozen=True):
    """Where a live process is shown. The tmux variables are inherited, so check the pane's tty before using it."""

    tty: str
    tmux_socket: str | None
    tmux_pane: str | None
