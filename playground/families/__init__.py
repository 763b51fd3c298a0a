"""What each family of models accepts, how it is counted and cached, and when it retires."""

from playground.families.table import (
    Counting,
    Family,
    MediaCounting,
    Vocabulary,
    family_of,
    is_retired,
    retirement_notice,
)

__all__ = [
    "Counting",
    "Family",
    "MediaCounting",
    "Vocabulary",
    "family_of",
    "is_retired",
    "retirement_notice",
]
