"""The JavaScript in `ui/scripts/`, and a block of our own HTML whose buttons report back as one widget."""

from collections.abc import Callable
from functools import cache
from importlib.resources import files
from typing import Any

import streamlit as st

from playground.ui.widgets.notices import show_errors


def script(name: str, html: str | None = None) -> Callable[..., Any]:
    """`scripts/NAME.js` as a component. Call the result, with a `key`, to put it on the page."""
    return st.components.v2.component(name, html=html, js=_source(name), isolate_styles=html is None)


@cache
def _source(name: str) -> str:
    return files("playground.ui").joinpath("scripts", f"{name}.js").read_text(encoding="utf-8")


def clickable(html: str, key: str, on_action: Callable[[str], object], latest: str = "") -> None:
    """Draws `html`, which is NOT sanitised: escape all text that goes into it.

    A click on an element with a `data-action` attribute calls `on_action` with its value.
    Whenever `latest` changes, the box that holds it scrolls to its end. A button with `data-lands="start"`
    or `"end"` scrolls it there, and one with `data-shows` scrolls to what that selects.
    Arrow keys move between elements with `role="listitem"`.
    """

    def clicked() -> None:
        if action := st.session_state[key].get("action"):
            on_action(str(action))

    mount = script("clickable", '<div class="cp-clickable"></div>')
    mount(data={"html": html, "latest": latest}, key=key, on_action_change=show_errors(clicked))
