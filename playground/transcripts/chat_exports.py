"""What chat apps' exports have in common: a tree of messages, and tool use inside a reply."""

from collections.abc import Iterable, Mapping
from itertools import groupby
from typing import Any, NamedTuple

from playground.core.errors import InputError
from playground.core.message import Message, Part, Role, Text, ToolResult


class Node(NamedTuple):
    parent: object
    """The id of the node before it. An id that is not in the tree makes this a root."""
    at: float | None
    content: dict[str, Any]


def current_branch(nodes: Mapping[str, Node], current: object) -> list[Node]:
    """From the root to the node named `current`, or to the newest leaf if no node is."""
    if not nodes:
        return []
    key = current if isinstance(current, str) and current in nodes else _newest_leaf(nodes)
    branch: list[Node] = []
    while isinstance(key, str) and key in nodes and len(branch) <= len(nodes):
        branch.append(nodes[key])
        key = nodes[key].parent
    if not branch or len(branch) > len(nodes):
        raise InputError("Its messages name each other as parents, in a loop.")
    return branch[::-1]


def _newest_leaf(nodes: Mapping[str, Node]) -> object:
    """Among leaves of the same age, the last in the file."""
    parents = {node.parent for node in nodes.values() if isinstance(node.parent, str)}
    leaves = [key for key in reversed(list(nodes)) if key not in parents]
    times: dict[object, float] = {}
    return max(leaves, key=lambda key: _time_of(key, nodes, times), default=None)


def _time_of(key: object, nodes: Mapping[str, Node], known: dict[object, float]) -> float:
    """A node with no time is as new as its nearest timed ancestor. No node is climbed twice."""
    climbed, at = [], 0.0
    while isinstance(key, str) and key in nodes:
        at = known.get(key) or nodes[key].at or 0.0
        if at or key in known:
            break
        known[key] = 0
        climbed.append(key)
        key = nodes[key].parent
    known.update(dict.fromkeys(climbed, at))
    return at


def split_at_results(role: Role, parts: Iterable[Part], at: float | None) -> list[Message]:
    """Chat apps keep a whole tool loop in one reply. Each result becomes a message; blank text goes."""
    messages: list[Message] = []
    said = (part for part in parts if not isinstance(part, Text) or part.text.strip())
    for are_results, run in groupby(said, lambda part: isinstance(part, ToolResult)):
        if are_results:
            messages += [Message("tool", (result,), at=at) for result in run]
        else:
            messages.append(Message(role, tuple(run), at=at))
    return messages
