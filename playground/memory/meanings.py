"""Embeddings of a conversation's messages: made in batches, on demand, and once for each text."""

import threading
from collections.abc import Hashable, Sequence
from typing import TYPE_CHECKING

from cachetools import LRUCache

from playground.core.message import Message
from playground.memory.catalogue import catalogue_of
from playground.memory.plan import Plan
from playground.text.search import Embedder

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

_REMEMBERED_BYTES = 64 * 2**20
_BATCH = 256
"""Texts remembered at a time, so that a failure part-way loses little."""


class _Vectors:
    """One row per message. It holds no embedder, since the next request may bring another."""

    def __init__(self) -> None:
        self.rows: NDArray[np.float32] | None = None
        self.filled = 0
        self.made_by: Hashable = None
        self.lock = threading.Lock()

    def add(self, message: Message) -> None:
        pass


def similarities(plan: Plan, embedder: Embedder, queries: Sequence[str]) -> "list[NDArray[np.float32]]":
    """For each query, how near in meaning each message before the cut is; NaN if it has no text."""
    import numpy as np

    key = (_Vectors, frozenset(plan.inputs.roles_off))
    vectors, texts = plan.conversation.upto(plan.tail).derive(key, _Vectors), catalogue_of(plan).said
    with vectors.lock:
        if vectors.made_by != embedder.key:
            vectors.rows, vectors.filled, vectors.made_by = None, 0, embedder.key
        fresh = texts[vectors.filled : plan.cut]
        found = _embed(embedder, [*fresh, *queries])
        if vectors.rows is None or len(vectors.rows) < plan.cut:
            grown = np.zeros((plan.cut * 3 // 2 + 1, len(found[queries[0]])), dtype=np.float32)
            if vectors.rows is not None:
                grown[: vectors.filled] = vectors.rows[: vectors.filled]
            vectors.rows = grown
        for text in fresh:
            vectors.rows[vectors.filled] = found.get(text, np.nan)
            vectors.filled += 1
        return [vectors.rows[: plan.cut] @ found[query] for query in queries]


_remembered: "LRUCache[Hashable, NDArray[np.float32]]" = LRUCache(_REMEMBERED_BYTES, lambda row: row.nbytes)
_remembering = threading.Lock()


def _embed(embedder: Embedder, texts: Sequence[str]) -> "dict[str, NDArray[np.float32]]":
    """Remembers vectors by text, so that an edit elsewhere or a redrawn page embeds nothing again."""
    keys = {text: (embedder.key, len(text), hash(text)) for text in texts if text}
    with _remembering:
        found = {text: _remembered[key] for text, key in keys.items() if key in _remembered}
    missing = [text for text in keys if text not in found]
    for at in range(0, len(missing), _BATCH):
        batch = missing[at : at + _BATCH]
        rows = embedder(batch)
        with _remembering:
            for text, row in zip(batch, rows, strict=True):
                found[text] = _remembered[keys[text]] = row.copy()
    return found
