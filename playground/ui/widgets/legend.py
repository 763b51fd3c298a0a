"""The entries of a legend."""

from html import escape


def swatch(colour: str, label: str) -> str:
    """HTML for a legend entry. A colour is never shown without its label."""
    return f'<span class="cp-key"><i style="background:{colour}"></i>{escape(label)}</span>'
