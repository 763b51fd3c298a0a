"""Whether a message names its own subject, or leans on the exchange before it."""

import re

from playground.text.words import terms

_FILLER = frozenset(
    terms(
        "tell say go continue keep going elaborate expand explain detail details example else next ok okay "
        "yes yeah sure thanks thank really mean give bit little one "
        "继续 详细 说说 再说 一点 一些 多说 说一 然后 还有"
    )
)
_POINTS_BACK = re.compile(
    r"\b(?:it|its|that|this|they|them|those|these|there|what about|how about|instead)\b|^\W*and\b|[它那这呢]"
    r"|\b(?:ones?|more|else|go on|continue|elaborate|why(?: not)?|how (?:much|many|long))\W*$"
    r"|多少钱\W*$|继续",
    re.IGNORECASE,
)
_FEW_TERMS = 3


def subject_terms(text: str) -> set[str]:
    """Its terms, without those that only keep a conversation going. "Tell me more" has none."""
    return set(terms(text)) - _FILLER


def points_back(text: str) -> bool:
    return bool(_POINTS_BACK.search(text))


def is_follow_up(text: str) -> bool:
    """Such as "How much is it?": it points back, and says little itself."""
    return len(subject_terms(text)) <= _FEW_TERMS and points_back(text)
