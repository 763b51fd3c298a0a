"""The parts of the Costs page."""

from playground.ui.costs.inputs import pick_forecast
from playground.ui.costs.results import show_forecast
from playground.ui.costs.spend import show_spend

__all__ = ["pick_forecast", "show_forecast", "show_spend"]
