"""BM25 over texts that arrive one at a time.

A text scores for each term that it shares with the query: more for a rare term, less for each
repeat, and less when the text is long. Only counts are stored and weights are worked out at query
time, so adding a text never touches the others.
"""

import math
import threading
from array import array
from bisect import bisect_left
from collections import Counter
from collections.abc import Mapping
from typing import TYPE_CHECKING

from playground.search.words import terms

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

SATURATION = 1.2
"""BM25's k1: how soon a repeated term stops adding to the score."""
LENGTH_PENALTY = 0.75
"""BM25's b."""


class TextIndex:
    def __init__(self) -> None:
        self._postings: dict[str, tuple[array[int], array[int]]] = {}
        """For each term, the texts that hold it, in order, and how often each does."""
        self._running_length = array("q", [0])
        self._lock = threading.Lock()

    def __len__(self) -> int:
        return len(self._running_length) - 1

    def add(self, text: str) -> int:
        """Returns how many of its terms no earlier text holds."""
        found = Counter(terms(text))
        with self._lock:
            position, known = len(self), len(self._postings)
            for term, count in found.items():
                if term not in self._postings:
                    self._postings[term] = (array("q"), array("q"))
                holders, counts = self._postings[term]
                holders.append(position)
                counts.append(count)
            self._running_length.append(self._running_length[-1] + found.total())
            return len(self._postings) - known

    def scores(self, query: str, limit: int | None = None) -> "NDArray[np.float64]":
        """One score per text, 0 where no term is shared, as if only the first `limit` had been added."""
        return self.weighted_scores(dict.fromkeys(terms(query), 1.0), limit)

    def weighted_scores(self, query: Mapping[str, float], limit: int | None = None) -> "NDArray[np.float64]":
        """The same, for a query given as terms and how much each counts."""
        import numpy as np

        size = self._size(limit)
        scores = np.zeros(size)
        with self._lock:
            if not self._running_length[size]:
                return scores
            # Slices are copies, so that no numpy view stops an array from growing.
            lengths = np.diff(self._running_length[: size + 1]) * (size / self._running_length[size])
            for term, weight in query.items():
                if held := self.holding(term, size):
                    holders, counts = (np.asarray(column[:held]) for column in self._postings[term])
                    damping = SATURATION * (1 - LENGTH_PENALTY + LENGTH_PENALTY * lengths[holders])
                    scores[holders] += weight * _rarity(held, size) * counts / (counts + damping)
        return scores

    def holding(self, term: str, limit: int | None = None) -> int:
        """How many of the first `limit` texts hold the term."""
        return bisect_left(self._postings[term][0], self._size(limit)) if term in self._postings else 0

    def rarity(self, term: str, limit: int | None = None) -> float:
        """The term's inverse document frequency: near 0 if every text holds it."""
        return _rarity(self.holding(term, limit), self._size(limit))

    def _size(self, limit: int | None) -> int:
        return len(self) if limit is None else max(0, min(limit, len(self)))


def _rarity(held: int, size: int) -> float:
    return math.log(1 + (size - held + 0.5) / (held + 0.5))
