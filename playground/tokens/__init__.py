"""Counts tokens offline: exactly where recordings show that we can, and as an estimate elsewhere."""

from playground.families import Vocabulary
from playground.tokens.counter import count_request, counter_for
from playground.tokens.reported import correction, truncation_warning
from playground.tokens.vocabulary import encode, encoding

__all__ = [
    "Vocabulary",
    "correction",
    "count_request",
    "counter_for",
    "encode",
    "encoding",
    "truncation_warning",
]
