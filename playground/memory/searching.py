"""The search indexes that hang on a conversation, one entry per message, extended as it grows."""

import threading
from collections import OrderedDict
from collections.abc import Hashable, Sequence
from typing import TYPE_CHECKING

from playground.core.message import Message
from playground.memory.given import Given
from playground.memory.plan import Plan
from playground.search import Embedder, TextIndex

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

_REMEMBERED_BYTES = 64 * 2**20


def searchable(message: Message, given: Given) -> str:
    if message.is_instruction or not given.is_on(message):
        return ""
    calls = (f"{call.name} {call.arguments}" for call in message.tool_calls)
    return " ".join(filter(None, (message.name, message.text, *calls)))


class _Words:
    def __init__(self, given: Given) -> None:
        self._given = Given(given.counter, roles_off=given.roles_off)
        self.index = TextIndex()
        self.texts: list[str] = []

    def add(self, message: Message) -> None:
        self.texts.append(searchable(message, self._given))
        self.index.add(self.texts[-1])


def _words(plan: Plan) -> _Words:
    # The history alone, so that every question asked after it shares one index.
    history = plan.conversation.upto(plan.tail)
    return history.derive((_Words, frozenset(plan.given.roles_off)), lambda: _Words(plan.given))


def word_index(plan: Plan) -> TextIndex:
    """Of the messages before the current turn, and perhaps more: always give it a limit."""
    return _words(plan).index


class _Vectors:
    """Filled on demand and not message by message, so that the embedder is called in batches."""

    def __init__(self) -> None:
        self.rows: NDArray[np.float32] | None = None
        self.filled = 0
        self.lock = threading.Lock()

    def add(self, message: Message) -> None:
        pass


def similarities(plan: Plan, embedder: Embedder, query: str) -> "NDArray[np.float32]":
    """How near in meaning each message before the current turn is to the query, from -1 to 1."""
    import numpy as np

    key = (_Vectors, embedder.key, frozenset(plan.given.roles_off))
    vectors, texts = plan.conversation.upto(plan.tail).derive(key, _Vectors), _words(plan).texts
    with vectors.lock:
        *fresh, asked = _embed(embedder, [*texts[vectors.filled : plan.tail], query])
        if vectors.rows is None or len(vectors.rows) < plan.tail:
            grown = np.zeros((plan.tail * 3 // 2 + 1, len(asked)), dtype=np.float32)
            if vectors.rows is not None:
                grown[: vectors.filled] = vectors.rows[: vectors.filled]
            vectors.rows = grown
        for row in fresh:
            vectors.rows[vectors.filled] = row if len(row) else 0
            vectors.filled += 1
        return vectors.rows[: plan.tail] @ asked


_remembered: "OrderedDict[Hashable, NDArray[np.float32]]" = OrderedDict()
_remembering = threading.Lock()


def _embed(embedder: Embedder, texts: Sequence[str]) -> "list[NDArray[np.float32]]":
    """Remembers vectors by text, so that an edit elsewhere or a redrawn page embeds nothing again."""
    import numpy as np

    keys = [(embedder.key, len(text), hash(text)) for text in texts]
    with _remembering:
        found = {key: _remembered[key] for key in keys if key in _remembered}
    if missing := {key: text for key, text in zip(keys, texts, strict=True) if text and key not in found}:
        found.update(zip(missing, map(np.array, embedder(list(missing.values()))), strict=True))
    with _remembering:
        for key, row in found.items():
            _remembered[key] = row
            _remembered.move_to_end(key)
            while len(_remembered) * row.nbytes > _REMEMBERED_BYTES:
                _remembered.popitem(last=False)
    return [found.get(key, np.zeros(0, dtype=np.float32)) for key in keys]
