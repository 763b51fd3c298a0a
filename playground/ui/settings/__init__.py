"""The Settings page's tabs."""

from playground.ui.settings.connections import show_connections
from playground.ui.settings.data import show_data
from playground.ui.settings.models import show_model_facts
from playground.ui.settings.spending import show_spending

__all__ = ["show_connections", "show_data", "show_model_facts", "show_spending"]
