"""The button for our own export file."""

from collections.abc import Sequence
from functools import partial

import streamlit as st

from playground.store import Workspace
from playground.ui.widgets.downloads import download


def show_export(label: str, name: str, workspace: Workspace, ids: Sequence[str] | None = None) -> None:
    """Of the conversations with these `ids`, or of everything."""
    button = st.container()
    deleted_text = st.checkbox(
        "Include deleted text",
        key=f"deleted-in-{name}",
        help="Earlier calls sent messages that you have since deleted or edited. "
        "Without this, the file has [deleted] in their place.",
    )
    with button:
        download(label, name, partial(workspace.export, ids, deleted_text=deleted_text))
