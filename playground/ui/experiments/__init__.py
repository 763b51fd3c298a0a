"""The Experiments page's components."""

from playground.ui.experiments.cases import show_expectations, show_inputs
from playground.ui.experiments.draft import open_draft
from playground.ui.experiments.results import show_results
from playground.ui.experiments.starts import show_starts
from playground.ui.experiments.toolbar import show_toolbar, tabs
from playground.ui.experiments.variants import show_variants

__all__ = [
    "open_draft",
    "show_expectations",
    "show_inputs",
    "show_results",
    "show_starts",
    "show_toolbar",
    "show_variants",
    "tabs",
]
