"""Inspect's components. Those that take plain messages or text serve the lessons too."""

from playground.ui.inspect.completions import show_completions
from playground.ui.inspect.debug import show_debugger
from playground.ui.inspect.findings import show_checks
from playground.ui.inspect.forms import show_three_forms, show_token_tools, show_two_templates
from playground.ui.inspect.panes import scroll_to_highlights, show_rendered, show_tokens
from playground.ui.inspect.pickers import (
    offer_real_template,
    pick_call,
    pick_message,
    pick_template,
    show_cost,
)
from playground.ui.inspect.position import show_landmarks, show_position
from playground.ui.inspect.start import offer_example
from playground.ui.inspect.view import view_of

__all__ = [
    "offer_example",
    "offer_real_template",
    "pick_call",
    "pick_message",
    "pick_template",
    "scroll_to_highlights",
    "show_checks",
    "show_completions",
    "show_cost",
    "show_debugger",
    "show_landmarks",
    "show_position",
    "show_rendered",
    "show_three_forms",
    "show_token_tools",
    "show_tokens",
    "show_two_templates",
    "view_of",
]
