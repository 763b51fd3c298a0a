"""The parts of the Compare page."""

from playground.ui.compare.losses import show_losses
from playground.ui.compare.policies import LOSSES, pick_policies
from playground.ui.compare.probes import show_probes
from playground.ui.compare.question import pick_question
from playground.ui.compare.real_model import show_real_model
from playground.ui.compare.recommendation import show_recommendation
from playground.ui.compare.results import show_calls, show_policies
from playground.ui.compare.sources import hand_over

__all__ = [
    "LOSSES",
    "hand_over",
    "pick_policies",
    "pick_question",
    "show_calls",
    "show_losses",
    "show_policies",
    "show_probes",
    "show_real_model",
    "show_recommendation",
]
