"""An Embedder that needs no model: texts are near when they use the same letters."""

import numpy as np


class LetterEmbedder:
    def __init__(self, key="letters"):
        self.key = key
        self.batches = []

    def __call__(self, texts):
        self.batches.append(list(texts))
        rows = np.array(
            [[text.count(letter) + 1e-3 for letter in "abcdefghijklmnopqrstuvwxyz0123"] for text in texts]
        )
        return (rows / np.linalg.norm(rows, axis=1, keepdims=True)).astype(np.float32)
