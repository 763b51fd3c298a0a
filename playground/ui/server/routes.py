"""Which of Streamlit's routes a request is for."""

import streamlit as st
from starlette.types import Scope


def route(scope: Scope) -> str:
    """The path without the prefix that the app is served under, such as `_stcore/health`."""
    path: str = scope["path"].removeprefix(scope.get("root_path", "")).lstrip("/")
    return path.removeprefix(st.get_option("server.baseUrlPath").strip("/")).strip("/")
