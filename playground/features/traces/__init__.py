"""Traces: what another app's recorded calls were sent, where the money went, and what to fix."""

from playground.features.traces.analysis import Analysis, analyse, cost_of
from playground.features.traces.calls import PricedCall
from playground.features.traces.changes import Change, changes_in
from playground.features.traces.example import EXAMPLE_SEARCH, example_trace
from playground.features.traces.findings import TraceFinding, findings_in
from playground.features.traces.items import Item, excerpt, gist
from playground.features.traces.payload import PIECED_TOGETHER, as_chat, body_of
from playground.features.traces.search import Sighting, numbered_calls, search
from playground.features.traces.wording import headline, share, token_line

__all__ = [
    "EXAMPLE_SEARCH",
    "PIECED_TOGETHER",
    "Analysis",
    "Change",
    "Item",
    "PricedCall",
    "Sighting",
    "TraceFinding",
    "analyse",
    "as_chat",
    "body_of",
    "changes_in",
    "cost_of",
    "example_trace",
    "excerpt",
    "findings_in",
    "gist",
    "headline",
    "numbered_calls",
    "search",
    "share",
    "token_line",
]
