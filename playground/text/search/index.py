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

from playground.text.words import terms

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

        size = len(self) if limit is None else max(0, min(limit, len(self)))
        # The postings of all the terms are gathered, and scored at once.
        holders, counts, weights, repeats = array("q"), array("q"), [], []
        with self._lock:
            running_length = self._running_length[: size + 1]
            for term, weight in query.items():
                if held := self.holding(term, size):
                    holders += self._postings[term][0][:held]
                    counts += self._postings[term][1][:held]
                    weights.append(weight * rarity(held, size))
                    repeats.append(held)
        if not holders:
            return np.zeros(size)
        at, often = np.asarray(holders), np.asarray(counts)
        lengths = np.diff(running_length)[at] * (size / running_length[-1])
        damping = SATURATION * (1 - LENGTH_PENALTY + LENGTH_PENALTY * lengths)
        gains = np.repeat(weights, repeats) * often / (often + damping)
        return np.bincount(at, gains, size).astype(np.float64, copy=False)

    def holding(self, term: str, limit: int) -> int:
        """How many of the first `limit` texts hold the term."""
        return bisect_left(self._postings[term][0], limit) if term in self._postings else 0


def rarity(held: int, size: int) -> float:
    """The inverse document frequency of a term that `held` of `size` texts hold: near 0 if all do."""
    return math.log(1 + (size - held + 0.5) / (held + 0.5))
