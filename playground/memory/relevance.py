"""Ranks older turns by how much they bear on the new message."""

from collections.abc import Iterator

from playground.core.context import Span
from playground.memory.plan import Plan
from playground.memory.searching import searchable, word_index


def most_relevant(plan: Plan) -> Iterator[Span]:
    import numpy as np

    if plan.new is None:
        return
    scores = word_index(plan).scores(searchable(plan.conversation[plan.new], plan.given), plan.tail)
    scores = np.convolve(scores, [0.25, 0.5, 1, 0.5, 0.25])[2:-2]
    for at in (-scores[plan.head : plan.cut]).argsort(kind="stable"):
        if scores[at + plan.head] > 0:
            yield Span(
                *plan.turn_at(int(at) + plan.head),
                "retrieved",
                "bears on the new message",
                float(scores[at + plan.head]),
            )
