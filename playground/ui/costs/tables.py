"""Tables whose money reads well at any size on screen, and is a plain exact number in the CSV."""

from collections.abc import Mapping, Sequence
from decimal import Decimal

import streamlit as st

from playground.core.billing import dollars
from playground.text.spreadsheet import as_csv
from playground.ui.widgets.downloads import download

Row = Mapping[str, object]


def show_table(name: str, rows: Sequence[Row], money: Sequence[str]) -> None:
    """`money` names the columns that hold dollars, or None for an unknown price."""
    import pandas as pd

    frame = pd.DataFrame(
        [{key: _number(value) if key in money else value for key, value in row.items()} for row in rows]
    )
    styled = frame.style.format(thousands=",").format(_dollars, subset=list(money))
    st.dataframe(
        styled, hide_index=True, height="content" if len(rows) <= 12 else "auto", placeholder="unknown"
    )
    offer_csv(name, rows, money)


def offer_csv(name: str, rows: Sequence[Row], money: Sequence[str]) -> None:
    download("Download CSV", f"{name}.csv", lambda: to_csv(rows, money))


def to_csv(rows: Sequence[Row], money: Sequence[str]) -> bytes:
    header = [f"{column} (USD)" if column in money else column for column in rows[0]]
    return as_csv(header, ([_tidy(value) for value in row.values()] for row in rows))


def _tidy(value: object) -> object:
    return value.normalize() if isinstance(value, Decimal) else value


def _number(value: object) -> float:
    return float(value) if isinstance(value, Decimal) else float("nan")


def _dollars(value: object) -> str:
    return dollars(value if isinstance(value, float) and value == value else None)
