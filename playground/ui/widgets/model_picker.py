"""The searchable list of models."""

from collections.abc import Callable

import streamlit as st

from playground.core.model import SMALL_MODEL, Model
from playground.families import retirement_notice
from playground.pricing import FAVOURITES, catalogue
from playground.ui.widgets.binding import bound
from playground.ui.widgets.text import literal

COSTS_NOTHING = "Your local model costs nothing, so the tokens are counted and priced on this one."
_LOCAL = (SMALL_MODEL, "compatible:local", "ollama:llama3.2")
"""The built-in model, and ways in to a server of one's own. No catalogue lists them."""


def pick_model(label: str, key: str, current: str, save: Callable[[str], object], blank: str = "") -> None:
    """`blank`, if given, names a first choice that is saved as the empty string."""
    options = dict.fromkeys(filter(None, (blank, *FAVOURITES, *_LOCAL, current, *catalogue())))
    st.selectbox(
        label,
        list(options),
        accept_new_options=True,
        filter_mode="contains",
        help="Favourites come first. Type to search, or enter any PROVIDER:NAME.",
        **bound(key, current or blank, lambda new: save("" if new == blank else str(Model.parse(new or "")))),
    )
    if current and (notice := retirement_notice(Model.parse(current))):
        st.caption(literal(notice))
