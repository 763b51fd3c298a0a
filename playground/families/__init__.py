"""What each family of models accepts, how it is counted and cached, and when it retires."""

from playground.families.family import Counting, Family, MediaCounting, Vocabulary
from playground.families.retirement import is_retired, retirement_notice
from playground.families.table import family_of

__all__ = [
    "Counting",
    "Family",
    "MediaCounting",
    "Vocabulary",
    "family_of",
    "is_retired",
    "retirement_notice",
]
