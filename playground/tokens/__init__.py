"""Counts tokens offline: exactly where recordings show that we can, and as an estimate elsewhere."""

from playground.families import Vocabulary
from playground.tokens.counter import (
    caveats_in,
    count_by_source,
    count_request,
    counter_for,
    is_exact,
    shares_as_read,
)
from playground.tokens.reported import correction, truncation_in, truncation_warning
from playground.tokens.vocabulary import encode, encoding

__all__ = [
    "Vocabulary",
    "caveats_in",
    "correction",
    "count_by_source",
    "count_request",
    "counter_for",
    "encode",
    "encoding",
    "is_exact",
    "shares_as_read",
    "truncation_in",
    "truncation_warning",
]
