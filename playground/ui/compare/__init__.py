"""The parts of the Compare page."""

from playground.ui.compare.break_even import show_break_even
from playground.ui.compare.probes import show_probes
from playground.ui.compare.question import pick_question
from playground.ui.compare.real_model import show_real_model
from playground.ui.compare.recommendation import pick_policies, show_recommendation
from playground.ui.compare.results import show_cost_and_recall, show_turns
from playground.ui.compare.survival import show_survival_map

__all__ = [
    "pick_policies",
    "pick_question",
    "show_break_even",
    "show_cost_and_recall",
    "show_probes",
    "show_real_model",
    "show_recommendation",
    "show_survival_map",
    "show_turns",
]
