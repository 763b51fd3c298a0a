"""A Conversation: the whole transcript, immutable, and cheap to extend.

Versions that differ only in length share one append-only log, so adding a message or looking
at an earlier turn copies nothing. Whatever is worked out message by message (token totals, a
search index) hangs on that log as an Index and is extended, never rebuilt.
"""

import hashlib
import threading
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from itertools import islice
from typing import Any, Protocol, TypeVar, overload

from playground.core.message import Message


class Index(Protocol):
    """Something worked out from messages, one at a time and in order."""

    def add(self, message: Message) -> None: ...


AnIndex = TypeVar("AnIndex", bound=Index)


class _Log:
    def __init__(self, messages: list[Message], parent: "_Log | None" = None, shared: int = 0) -> None:
        self.messages = messages
        self.parent = parent
        self.shared = shared
        """How many opening messages are the parent's too."""
        self.indexes: dict[Hashable, tuple[Any, int]] = {}
        self.lock = threading.RLock()


class Conversation(Sequence[Message]):
    __slots__ = ("_length", "_log")

    def __init__(self, messages: Iterable[Message] = ()) -> None:
        self._log = _Log(list(messages))
        self._length = len(self._log.messages)

    @classmethod
    def _view(cls, log: _Log, length: int) -> "Conversation":
        view = cls.__new__(cls)
        view._log, view._length = log, length
        return view

    def __len__(self) -> int:
        return self._length

    def __iter__(self) -> Iterator[Message]:
        return islice(self._log.messages, self._length)

    @overload
    def __getitem__(self, at: int) -> Message: ...
    @overload
    def __getitem__(self, at: slice) -> list[Message]: ...
    def __getitem__(self, at: int | slice) -> Message | list[Message]:
        if isinstance(at, slice):
            return [self._log.messages[position] for position in range(self._length)[at]]
        return self._log.messages[range(self._length)[at]]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Conversation) and len(self) == len(other) and list(self) == list(other)

    def __repr__(self) -> str:
        return f"<Conversation of {self._length} messages>"

    def append(self, message: Message) -> "Conversation":
        log, length = self._log, self._length
        with log.lock:
            if length == len(log.messages):
                log.messages.append(message)
            elif log.messages[length] is not message:
                log = _Log([*log.messages[:length], message], self.upto(length)._log, length)
        return self._view(log, length + 1)

    def upto(self, length: int) -> "Conversation":
        """The conversation as it stood after its first `length` messages."""
        length = max(0, min(length, self._length))
        log = self._log
        while log.parent and length <= log.shared:
            log = log.parent
        return self._view(log, length)

    def splice(self, start: int, stop: int, messages: Iterable[Message] = ()) -> "Conversation":
        """A version with `messages` in place of `self[start:stop]`: an edit, insertion or deletion."""
        return Conversation([*self[:start], *messages, *self[stop:]])

    def replacing(self, message: Message) -> "Conversation":
        """A version with `message` in place of the one that has its id, if that is still there."""
        at = self.position(message.id)
        return self if at is None else self.splice(at, at + 1, [message])

    def shared_length(self, other: "Conversation") -> int:
        """How many opening messages are the very same objects in both."""
        shorter = min(len(self), len(other))
        if self._log is other._log:
            return shorter
        return next((at for at, (a, b) in enumerate(zip(self, other, strict=False)) if a is not b), shorter)

    def position(self, message_id: str) -> int | None:
        """Where a message stands, searching from the end, where most edits are."""
        messages = self._log.messages
        return next((at for at in reversed(range(self._length)) if messages[at].id == message_id), None)

    def derive(self, key: Hashable, make: Callable[[], AnIndex]) -> AnIndex:
        """The Index named `key`, fed every message so far.

        It is shared with longer versions and may have seen more than `len(self)` messages, so
        ask it only about positions below that.
        """
        log = self._log
        with log.lock:
            # Taken out while it is fed, so that an index that fails halfway is not kept.
            index, seen = log.indexes.pop(key, None) or (make(), 0)
            for position in range(seen, self._length):
                index.add(log.messages[position])
            log.indexes[key] = (index, max(seen, self._length))
        return index

    def digest(self, length: int) -> str:
        """Changes when any of the first `length` messages is edited, moved or switched off."""
        return self.derive(_Digests, _Digests).running[min(length, self._length)]


class _Digests:
    def __init__(self) -> None:
        self.running = [""]

    def add(self, message: Message) -> None:
        link = f"{self.running[-1]}{message.digest}{message.enabled}"
        self.running.append(hashlib.blake2b(link.encode(), digest_size=10).hexdigest())
