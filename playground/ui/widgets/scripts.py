"""Runs the JavaScript in `ui/scripts/`."""

from collections.abc import Callable
from functools import cache
from importlib.resources import files
from typing import Any

import streamlit as st


def script(name: str, html: str | None = None) -> Callable[..., Any]:
    """`scripts/NAME.js` as a component. Call the result, with a `key`, to put it on the page."""
    return st.components.v2.component(name, html=html, js=_source(name), isolate_styles=html is None)


@cache
def _source(name: str) -> str:
    return files("playground.ui").joinpath("scripts", f"{name}.js").read_text(encoding="utf-8")
