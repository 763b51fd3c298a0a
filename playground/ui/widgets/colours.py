"""The colours that the pages share, and their legends."""

from html import escape

from playground.features.colours import ALERT, COLOURS, NEUTRAL, POLICY_COLOURS, SOURCE_COLOURS

__all__ = ["ALERT", "COLOURS", "NEUTRAL", "POLICY_COLOURS", "SOURCE_COLOURS", "swatch"]


def swatch(colour: str, label: str) -> str:
    """HTML for a legend entry. A colour is never shown without its label."""
    return f'<span class="cp-key"><i style="background:{colour}"></i>{escape(label)}</span>'
