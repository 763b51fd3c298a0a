"""How far pass rates can be trusted.

The unit of evidence is the input. Twenty repeats of one question show how often a variant passes
that question, and nothing of the next one. So repeats are averaged within each input, intervals
count inputs, and two variants are compared input by input.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction

Rates = Mapping[int, Fraction]
"""For each input, the share of its judged replies that passed."""

_Z = 1.959964
_LEVEL = Fraction(5, 100)


def effective_size(replies: Sequence[int]) -> float:
    """Kish's effective sample size, for inputs that have these numbers of judged replies."""
    return sum(replies) ** 2 / sum(count**2 for count in replies) if replies else 0


def wilson(rate: float, count: float) -> tuple[float, float]:
    """The 95% Wilson score interval."""
    centre = rate + _Z**2 / (2 * count)
    spread = _Z * math.sqrt(rate * (1 - rate) / count + _Z**2 / (4 * count**2))
    scale = 1 + _Z**2 / count
    return (centre - spread) / scale if rate else 0.0, (centre + spread) / scale if rate < 1 else 1.0


@dataclass(frozen=True, slots=True)
class Duel:
    """One variant against another, on the inputs where both were judged."""

    better: int
    worse: int
    tied: int
    ahead: bool
    """Its mean rate on those inputs is the higher."""

    @property
    def chance(self) -> Fraction:
        """The exact sign test: how often a fair coin would be better on at least as many inputs."""
        tosses = self.better + self.worse
        return Fraction(sum(math.comb(tosses, heads) for heads in range(self.better, tosses + 1)), 2**tosses)

    def is_clear(self, variants: int) -> bool:
        return self.ahead and self.chance <= _threshold(variants)

    def inputs_to_settle(self, variants: int, most: int) -> int | None:
        """How many more would make it clear, if they fell as these did. None if it is over `most`."""
        count = self.better + self.worse + self.tied
        for more in range(1, most + 1):
            better, worse = (each * (count + more) // count for each in (self.better, self.worse))
            if Duel(better, worse, 0, True).is_clear(variants):
                return more
        return None


def duel(one: Rates, other: Rates) -> Duel:
    gaps = [one[at] - other[at] for at in one.keys() & other.keys()]
    return Duel(
        sum(gap > 0 for gap in gaps), sum(gap < 0 for gap in gaps), gaps.count(Fraction(0)), sum(gaps) > 0
    )


def unseen_share(inputs: int) -> float:
    """With 95% confidence, the most often that two variants can differ if they never did on these inputs."""
    return float(1 - float(_LEVEL) ** (1 / inputs))


def inputs_needed(variants: int) -> int:
    """With fewer, not even being better on every input is clear."""
    return math.ceil(-math.log2(_threshold(variants)))


def _threshold(variants: int) -> Fraction:
    """Any variant could come out ahead of any other, so the 5% is shared among all those ways."""
    return _LEVEL / (variants * (variants - 1))
