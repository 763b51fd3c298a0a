"""Download buttons. What they hold is made only when they are clicked."""

from collections.abc import Callable
from typing import TYPE_CHECKING

import streamlit as st

from playground.text.spreadsheet import as_csv

if TYPE_CHECKING:
    import pandas as pd


def download(label: str, name: str, make: Callable[[], bytes | str], key: str | None = None) -> None:
    """`make` runs outside the script, so it cannot use `st` or `state`."""
    st.download_button(label, make, name, key=key or name, icon=":material/download:", on_click="ignore")


def download_csv(name: str, table: Callable[[], "pd.DataFrame"], label: str = "Download CSV") -> None:
    def make() -> bytes:
        frame = table()
        cells = frame.astype(object).where(frame.notna(), None)
        return as_csv([str(column) for column in frame.columns], cells.itertuples(index=False))

    download(label, name, make)
