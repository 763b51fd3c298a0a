"""Fits our token counts to the usage that a log recorded.

Two things part them: a tokenizer that is not public, which scales every count, and text that the log
leaves out, such as an agent's system prompt and tools, which adds the same to every call.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

_LEAST, _MOST = 0.7, 1.6
"""Tokenizers seldom differ by more, so a wider gap is text that the log lacks."""
_ENOUGH_GROWTH = 200
_TEMPLATE_TOKENS = 30
"""What a provider's own markers can add to even the shortest request."""


class Observation(NamedTuple):
    counted: int
    billed: int
    whole: bool
    """Whether the log seems to hold the whole request."""
    before: "Observation | None"
    """The call that this one only adds to."""


@dataclass(frozen=True, slots=True)
class Fit:
    """A call is billed about `overhead + scale * counted` tokens."""

    scale: float = 1
    overhead: int = 0

    def missing(self, counted: int, billed: int, whole: bool) -> int:
        """The billed tokens of one call that nothing in the log accounts for."""
        if whole and billed <= counted * _MOST + _TEMPLATE_TOKENS:
            return 0
        gap = billed - round(counted * self.scale)
        return gap if gap > _TEMPLATE_TOKENS or not counted else 0


def fit(seen: Sequence[Observation], exact: bool) -> Fit:
    """`exact` says that we have the model's own tokenizer."""
    counted, billed = sum(each.counted for each in seen), sum(each.billed for each in seen)
    if not counted:
        return Fit()
    if all(each.whole and not Fit().missing(each.counted, each.billed, True) for each in seen):
        return Fit(billed / counted)
    scale = min(1 if exact else _growth(seen), billed / counted)
    return Fit(scale, round((billed - scale * counted) / len(seen)))


def _growth(seen: Sequence[Observation]) -> float:
    """Billed tokens for each counted one, in what calls added to the one before: the overhead cancels out."""
    steps = [(each.counted - was.counted, each.billed - was.billed) for each in seen if (was := each.before)]
    usual = [(counted, billed) for counted, billed in steps if 0 < billed <= 2 * counted + 100]
    counted = sum(counted for counted, _ in usual)
    if counted < _ENOUGH_GROWTH:
        return 1
    return max(_LEAST, min(_MOST, sum(billed for _, billed in usual) / counted))
