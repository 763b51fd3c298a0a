"""What a search needs of each message: its words and its embedding, extended as the conversation grows."""

import re
import threading
from array import array
from bisect import bisect_left
from collections.abc import Hashable, Sequence
from typing import TYPE_CHECKING

from cachetools import LRUCache

from playground.core.message import Message
from playground.memory.inputs import AssemblyInputs
from playground.memory.plan import Plan
from playground.text.cues import is_correction
from playground.text.search import Embedder, TextIndex, terms

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray


_LABEL = re.compile(r"(\w[\w .'-]{0,29})(?:: |：)")
_REGULAR = 5
"""A label that opens this many messages is a speaker's name, and not a heading such as "Note:"."""
_MOST_LABELS = 200


def searchable(message: Message, inputs: AssemblyInputs) -> str:
    if message.is_instruction or not inputs.is_on(message):
        return ""
    calls = (f"{call.name} {call.arguments}" for call in message.tool_calls)
    return " ".join(filter(None, (message.name and f"{message.name}:", message.text, *calls)))


class Catalogue:
    def __init__(self, inputs: AssemblyInputs) -> None:
        self._given = AssemblyInputs(inputs.counter, roles_off=inputs.roles_off)
        self.words = TextIndex()
        self.said: list[str] = []
        """Each message's text, without its speaker's name."""
        self.first_mentions = array("q")
        """How many terms each message was the first to use."""
        self.corrections: list[tuple[int, frozenset[str]]] = []
        """The user messages that are worded as corrections: where they are, and their terms."""
        self._labelled: dict[str, array[int]] = {}

    def add(self, message: Message) -> None:
        text = searchable(message, self._given)
        self.first_mentions.append(self.words.add(text))
        if message.role == "user" and is_correction(text):
            self.corrections.append((len(self.said), frozenset(terms(text))))
        label = _LABEL.match(text) if message.role != "tool" else None
        if label and (label[1] in self._labelled or len(self._labelled) < _MOST_LABELS):
            positions = self._labelled.setdefault(label[1], array("q"))
            positions.append(len(self.said))
            text = text[label.end() :] if len(positions) >= _REGULAR else text
        self.said.append(text)

    def speakers(self, limit: int) -> dict[str, "array[int]"]:
        """Who speaks by name in the first `limit` messages, as in a group chat, and where."""
        counts = ((name, at, bisect_left(at, limit)) for name, at in list(self._labelled.items()))
        return {name: at[:count] for name, at, count in counts if count >= _REGULAR}


def catalogue_of(plan: Plan) -> Catalogue:
    """Of the messages before the current turn, and perhaps more: always ask it with a limit."""
    # The history alone, so that every question asked after it shares one Catalogue.
    history = plan.conversation.upto(plan.tail)
    return history.derive((Catalogue, frozenset(plan.inputs.roles_off)), lambda: Catalogue(plan.inputs))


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
