"""Finding the texts that bear on a query: by shared words (BM25), or by meaning (embeddings).

A text scores for each term that it shares with the query: more for a rare term, less for each
repeat, and less when the text is long. Only counts are stored and weights are worked out at query
time, so adding a text never touches the others.
"""

import math
import os
import threading
from array import array
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from playground.core.errors import InputError, missing_extra
from playground.text.words import terms

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray


LOCAL_MODEL = "Xenova/all-MiniLM-L6-v2"
FOLDER_VARIABLE = "PLAYGROUND_EMBEDDING_FOLDER"
_FILES = ("tokenizer.json", "onnx/model_quantized.onnx")
_LONGEST_INPUT = 2000
"""Characters. The tokenizer keeps only the first 128 word pieces, the length MiniLM was trained on."""


class Embedder(Protocol):
    @property
    def key(self) -> Hashable:
        """Equal for embedders whose vectors can be compared."""

    def __call__(self, texts: Sequence[str]) -> "NDArray[np.float32]":
        """One row of length 1 per text."""


@dataclass(frozen=True, slots=True)
class EndpointEmbedder:
    """Embeds through `send`, which takes a batch of texts and returns a vector for each."""

    key: Hashable
    send: Callable[[Sequence[str]], Sequence[Sequence[float]]] = field(compare=False)
    batch: int = 64
    characters: int = 4000
    """A longer text is embedded by its opening, since endpoints refuse what they cannot hold."""

    def __call__(self, texts: Sequence[str]) -> "NDArray[np.float32]":
        rows: list[Sequence[float]] = []
        for at in range(0, len(texts), self.batch):
            rows += self.send([text[: self.characters] or " " for text in texts[at : at + self.batch]])
        if len(rows) != len(texts) or len({len(row) for row in rows}) > 1:
            raise InputError(
                f"The embedding model returned {len(rows)} vectors for {len(texts)} texts, or vectors of "
                "different sizes. Check that it is an embedding model."
            )
        return _unit(rows)


class _MiniLM:
    key = LOCAL_MODEL

    def __init__(self, folder: str) -> None:
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
        try:
            import onnxruntime
            from huggingface_hub import hf_hub_download
            from tokenizers import Tokenizer
        except ImportError as error:
            raise InputError(missing_extra("The embed option", "embeddings")) from error
        try:
            vocabulary, weights = (
                str(Path(folder, name)) if folder else hf_hub_download(LOCAL_MODEL, name) for name in _FILES
            )
            self._tokenizer = Tokenizer.from_file(vocabulary).compile()
            options = onnxruntime.SessionOptions()
            options.intra_op_num_threads = 1  # inputs this short gain nothing from more
            self._session = onnxruntime.InferenceSession(weights, options, ["CPUExecutionProvider"])
        except Exception as error:  # the three libraries share no narrower base class
            raise InputError(
                f"The embedding model {LOCAL_MODEL} could not be loaded ({type(error).__name__}). Connect "
                f"to the internet once, or set {FOLDER_VARIABLE} to a folder holding {' and '.join(_FILES)}."
            ) from error

    def __call__(self, texts: Sequence[str]) -> "NDArray[np.float32]":
        # One text per run: the quantised model scales by the batch, so company would change a vector.
        return _unit([self._embed(text) for text in texts])

    def _embed(self, text: str) -> Sequence[float]:
        import numpy as np

        pieces = self._tokenizer.encode(text[:_LONGEST_INPUT]).ids
        ids = np.array([[piece for piece in pieces if piece]], dtype=np.int64)  # 0 is padding
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        mean: Sequence[float] = self._session.run(None, inputs)[0][0].mean(axis=0)
        return mean


def local_embedder() -> Embedder:
    """MiniLM on this machine's CPU. Its 23 MB are downloaded on first use."""
    return _load(os.environ.get(FOLDER_VARIABLE, ""))


_load = cache(_MiniLM)


def _unit(rows: Sequence[Sequence[float]]) -> "NDArray[np.float32]":
    import numpy as np

    vectors = np.array(rows, dtype=np.float32, ndmin=2)[: len(rows)]
    vectors /= np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)
    return vectors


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


__all__ = ["Embedder", "EndpointEmbedder", "TextIndex", "local_embedder", "rarity", "terms"]
