"""Which entries of a session file pi would send, found without decoding their content."""

import sys
from collections import Counter
from typing import Any, BinaryIO

from msgspec import Struct

from converters.agents.kit.branches import Links
from converters.support import jsonl


class _Said(Struct, gc=False):
    role: Any = None


class Link(Struct, rename="camel", gc=False):
    type: Any = None
    id: Any = None
    parent_id: Any = None
    timestamp: Any = None
    target_id: Any = None
    first_kept_entry_id: Any = None
    first_kept_entry_index: Any = None  # version 1
    name: Any = None
    message: _Said | str | None = None

    @property
    def role(self) -> object:
        return self.message.role if isinstance(self.message, _Said) else None


class Node(Struct, frozen=True, gc=False):
    place: jsonl.Place
    link: Link


class Branch(Struct, frozen=True):
    earlier: list[Node]
    compaction: Node | None
    live: list[Node]
    name: str


def live_branch(file: BinaryIO, losses: Counter[str]) -> Branch:
    links = Links()
    nodes = _nodes(file, links, losses)
    name = next((node.link.name for node in reversed(nodes) if node.link.type == "session_info"), None)
    name = name if isinstance(name, str) else ""
    live = links.on_branch(len(nodes) - 1)  # the last entry is the leaf, whatever its type
    for number, node in enumerate(nodes):
        if node.link.role == "toolResult" and live[links.parents[number]]:
            live[number] = 1
    path = [node for number, node in enumerate(nodes) if live[number]]
    losses["gap"] += links.gaps
    # oh-my-pi's `/clear` starts afresh in the same file.
    del path[: max((n for n, node in enumerate(path) if node.link.type == "reset_boundary"), default=0)]

    last = next((n for n in reversed(range(len(path))) if path[n].link.type == "compaction"), None)
    if last is None:
        return Branch([], None, path, name)
    first = _first_kept(path[:last], path[last].link, nodes)
    return Branch(path[:first], path[last], path[first:], name)


def _nodes(file: BinaryIO, links: Links, losses: Counter[str]) -> list[Node]:
    """Only a new prompt starts afresh. Any other entry without a parent is taken to follow the one before it."""
    nodes: list[Node] = []
    doubted = None  # an entry without a parent, until the next message shows what it was
    for place, link in jsonl.located(file, Link, losses):
        entry_id = link.id if link.type != "session" else None
        if links.find(entry_id) >= 0:
            continue
        parent = len(nodes) - 1  # version 1 has no ids: each entry follows the last
        if isinstance(entry_id, str):
            parent = -1 if link.parent_id is None else links.parent(link.parent_id, parent)
        number = links.add(entry_id, parent)
        nodes.append(Node(place, _lightened(link)))
        if parent < 0:
            if doubted is not None:
                links.parents[doubted] = doubted - 1
            doubted = number
        if doubted is not None and (link.role not in (None, "system") or link.type == "branch_summary"):
            if link.role != "user" and link.type != "branch_summary":
                links.parents[doubted] = doubted - 1
            doubted = None
    if doubted is not None:
        links.parents[doubted] = doubted - 1
    return nodes


def _lightened(link: Link) -> Link:
    """There may be hundreds of thousands, so they share their words, and drop the parent that `Links` now has."""
    link.parent_id = None
    if link.type == "message" and isinstance(link.message, _Said) and isinstance(link.role, str):
        link.type, link.message.role = "message", sys.intern(link.role)
    return link


def _first_kept(before: list[Node], compaction: Link, nodes: list[Node]) -> int:
    index, wanted = compaction.first_kept_entry_index, compaction.first_kept_entry_id
    numbered = nodes[index] if isinstance(index, int) and 0 < index < len(nodes) else None
    kept = (n for n, node in enumerate(before) if node is numbered or (wanted and node.link.id == wanted))
    return next(kept, len(before))
