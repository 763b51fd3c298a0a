"""A table of text cells to type in or paste into, at the cost of one widget however many there are."""

import json
from collections.abc import Callable, Container, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from html import escape
from typing import Any

import streamlit as st
from pydantic import TypeAdapter

from playground.core.errors import InputError
from playground.core.message import well_formed
from playground.ui.widgets import notices
from playground.ui.widgets.notices import show_errors
from playground.ui.widgets.scripts import script


@dataclass(frozen=True, slots=True)
class GridRow:
    key: str
    cells: dict[str, str]
    """By column. A column that it lacks has no field in this row."""
    about: Any = None
    """Comes back as it was given."""
    name: str = ""
    """For a screen reader."""
    lead: str = ""
    """HTML before its cells. Like `buttons`, which come after them, it is NOT sanitised."""
    buttons: str = ""
    hints: dict[str, str] = field(default_factory=dict)
    kind: str = ""
    """Its class. A row that has one takes no pasted cells."""


@dataclass(frozen=True, slots=True)
class GridEdit:
    """The whole table as it now stands, and what was pressed or pasted in it, if anything."""

    rows: list[GridRow]
    number: int
    action: str = ""
    row: str = ""
    column: str = ""
    text: str = ""


def grid_button(action: str, label: str, text: str) -> str:
    return (
        f'<button data-action="{action}" title="{escape(label)}" aria-label="{escape(label)}">{text}</button>'
    )


def grid(
    columns: Mapping[str, str],
    rows: Sequence[GridRow],
    key: str,
    on_edit: Callable[[GridEdit], object],
    takes_cells: bool = False,
    takes_lines: Container[str] = (),
) -> None:
    """With `takes_cells`, pasted tabs part cells. So do line breaks, but in the columns `takes_lines`."""

    def edited() -> None:
        if reported := st.session_state[key].get("edit"):
            edit = TypeAdapter(GridEdit).validate_python(
                json.loads(well_formed(json.dumps(reported, ensure_ascii=False)))
            )
            st.session_state[f"{key}-answers"] = edit.number
            try:
                on_edit(edit)
            except InputError as error:
                st.session_state[f"{key}-refusal"] = str(error)

    with st.empty():  # Beside the table, since the top of the page may be out of sight.
        if refusal := st.session_state.pop(f"{key}-refusal", ""):
            notices.show(refusal, "error")

    data = {
        "columns": [
            {"key": k, "label": label, "takes_lines": k in takes_lines} for k, label in columns.items()
        ],
        "rows": list(map(asdict, rows)),
        "answers": st.session_state.get(f"{key}-answers"),
        "takes_cells": takes_cells,
    }
    html = '<div class="cp-grid"><table><thead><tr></tr></thead><tbody></tbody></table></div>'
    script("grid", html)(data=data, key=key, on_edit_change=show_errors(edited))
