"""Looks for things in the text that a request really sends, without reading the request.

A request is a few stretches of the conversation, or of a twin with shortened messages. So each
message is read once, and a stretch is then searched by bisecting the positions of those that hold
the thing.
"""

from bisect import bisect_left
from collections.abc import Callable, Collection, Hashable, Iterable
from typing import Generic, TypeVar

from playground.core.context import Context
from playground.core.conversation import Conversation
from playground.core.message import Message
from playground.text.identifiers import argument_values

Key = TypeVar("Key", bound=Hashable)


def written(message: Message) -> str:
    """The values of its tool calls' arguments."""
    return "\n".join(argument_values(call.arguments) for call in message.tool_calls)


def text_of(message: Message) -> str:
    return f"{message.text}\n{written(message)}" if message.tool_calls else message.text


class Finder(Generic[Key]):
    def __init__(self, read: Callable[[Message], Collection[Key]]) -> None:
        """`read` says which things one message holds."""
        self._read = read
        self._held: dict[str, Collection[Key]] = {}

    def held_by(self, message: Message) -> Collection[Key]:
        if (held := self._held.get(message.digest)) is None:
            held = self._held[message.digest] = self._read(message)
        return held

    def holders(self, conversation: Conversation) -> dict[Key, list[int]]:
        """The positions of the messages that hold each thing. They may run past the conversation's end."""
        return conversation.derive(self, lambda: _Holders(self)).positions

    def missing(self, context: Context, wanted: Iterable[Key], since: int = 0) -> list[Key]:
        """Those that the request holds nowhere, from the message at `since` on."""
        left, indexes = list(wanted), dict[int, dict[Key, list[int]]]()
        for item in reversed(context.items):
            if not left:
                break
            if item.message and item.stop >= since:
                held = self._read(item.message)
                left = [key for key in left if key not in held]
            if item.message or item.stop <= since:
                continue
            source = context.source_of(item)
            if (holders := indexes.get(id(source))) is None:
                holders = indexes[id(source)] = self.holders(source.upto(item.stop))
            start = max(item.start, since)
            left = [key for key in left if not _any_between(holders.get(key), start, item.stop)]
        return left


class _Holders(Generic[Key]):
    def __init__(self, finder: Finder[Key]) -> None:
        self.positions: dict[Key, list[int]] = {}
        self._finder, self._length = finder, 0

    def add(self, message: Message) -> None:
        for key in self._finder.held_by(message):
            self.positions.setdefault(key, []).append(self._length)
        self._length += 1


def _any_between(positions: list[int] | None, start: int, stop: int) -> bool:
    return positions is not None and bisect_left(positions, start) < bisect_left(positions, stop)
