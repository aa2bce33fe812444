"""The person's wishes to have a session handed off when its turn ends."""

import time

from msgspec import Struct

from watcher.home import wakeup
from watcher.home.records import Records, Remembered


class Wish(Struct, frozen=True):
    session: str  # its key
    to: str
    made_at: float


def standing(remembered: Remembered) -> dict[str, Wish]:
    """By session."""
    return {session: Wish(session, *wish) for session, wish in remembered.wishes.items()}


def make(session: str, to: str) -> None:
    """It takes the place of any earlier wish for that session."""
    Records().remember(Remembered(wishes={session: (to, time.time())}))
    wakeup.poke()


def cancel(session: str) -> bool:
    """False if there was none, as when it has just been carried out."""
    records = Records()
    if stood := session in records.remembered().wishes:
        records.forget_wish(session)
        wakeup.poke()
    return stood
