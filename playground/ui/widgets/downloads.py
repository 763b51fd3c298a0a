"""Download buttons. What they hold is made only when they are clicked."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING

import streamlit as st

from playground.core.message import new_id
from playground.store import Workspace
from playground.text.tables import as_csv
from playground.ui.widgets import notices
from playground.ui.widgets.scripts import script

if TYPE_CHECKING:
    import pandas as pd


def download(label: str, name: str, make: Callable[[], bytes | str], key: str | None = None) -> None:
    """A plain button, so that the file is made after the field that was being typed in has been saved.

    Streamlit's own download button fetches at once, and would race with that field.
    """
    key = key or name
    with st.container(width="content"):
        if st.button(label, key=key, icon=":material/download:"):
            with notices.shown_here():
                st.session_state.download = (key, f"download-{new_id()}", make())
        wanted, ticket, data = st.session_state.get("download", ("", "", b""))
        if wanted == key:
            with st.container(key=f"hidden-{ticket}"):
                st.download_button(label, data, name, key=ticket, on_click=_forget)
                script("start_download")(data=ticket, key=f"start-{ticket}")


def _forget() -> None:
    st.session_state.pop("download", None)


def download_csv(name: str, table: Callable[[], "pd.DataFrame"], label: str = "Download CSV") -> None:
    def make() -> bytes:
        frame = table()
        cells = frame.astype(object).where(frame.notna(), None)
        return as_csv([str(column) for column in frame.columns], cells.itertuples(index=False))

    download(label, name, make)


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
