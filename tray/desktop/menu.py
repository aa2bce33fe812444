"""What a menu holds, and the numbers by which a click finds its entry."""

import itertools
from collections import Counter
from collections.abc import Sequence

from msgspec import Struct

from .threads import Action, start_action


class MenuItem(Struct, frozen=True):
    """`key` names what the entry does: one key under one parent must always mean the same deed."""

    key: str
    label: str
    action: Action | None = None
    children: "Sequence[MenuItem]" = ()
    checked: bool | None = None
    enabled: bool = True


SEPARATOR = MenuItem("", "")


class Row(Struct, frozen=True):
    """An entry with its number."""

    number: int
    entry: MenuItem
    children: "tuple[Row, ...]"


class Numbering:
    """A number follows its key and is never given to another, so a stale click is right or does nothing."""

    def __init__(self) -> None:
        self._unused = itertools.count(1)
        self._numbers: dict[tuple[int, str], int] = {}
        self._actions: dict[int, Action] = {}

    def assign(self, entries: Sequence[MenuItem]) -> tuple[Row, ...]:
        """Make `entries` the current menu."""
        numbers: dict[tuple[int, str], int] = {}
        actions: dict[int, Action] = {}

        def rows(parent: int, siblings: Sequence[MenuItem], reachable: bool) -> tuple[Row, ...]:
            uses = Counter(entry.key for entry in siblings)
            made = []
            for entry in siblings:
                if uses[entry.key] > 1:  # only position tells these apart, so their numbers do not last
                    number = next(self._unused)
                else:
                    number = self._numbers.get((parent, entry.key)) or next(self._unused)
                    numbers[parent, entry.key] = number
                live = reachable and entry.enabled
                if live and entry.action and not entry.children:
                    actions[number] = entry.action
                made.append(Row(number, entry, rows(number, entry.children, live)))
            return tuple(made)

        menu = rows(0, entries, True)
        self._numbers, self._actions = numbers, actions
        return menu

    def click(self, number: int) -> None:
        if action := self._actions.get(number):
            start_action(action)
