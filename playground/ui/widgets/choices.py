"""Choices that must keep their meaning: among options whose labels change, and across a reload."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, TypeVar

import streamlit as st

from playground.ui import state
from playground.ui.widgets.binding import bound

Id = TypeVar("Id")
Value = TypeVar("Value")

PER_DAY = "costs-per-day"
"""The volume that Chat and Costs share."""
_RECORD = "choice"


def select(
    label: str, options: Mapping[Id, str], key: str, current: Id, save: Callable[[Id], object], **look: Any
) -> None:
    """A select box of ids and their labels.

    The browser knows an option only by its label, and sends back the one that it last saw. So labels are
    made unique, and one that is no longer offered is ignored. `current` may be None, for no choice yet.
    """
    ids: dict[str, Id] = {}
    for id, text in options.items():
        while text in ids:
            text += "\u00a0"
        ids[text] = id
    labels = {id: text for text, id in ids.items()}

    def chosen(id: Id) -> None:
        if id is None or id in labels:
            save(id)

    st.selectbox(
        label,
        list(labels),
        # A browser that missed the run which set the value falls back on this, and sends it as a choice.
        index=None if current is None else next((at for at, id in enumerate(labels) if id == current), 0),
        format_func=labels.__getitem__,
        **bound(key, current, chosen, labels.get(current, "")),
        **look,
    )


def pick(label: str, options: Mapping[Id, str], key: str, usual: Id, **look: Any) -> Id:
    """A `select` whose choice is kept for the visit. It is `usual` while that is not among the options."""
    current: Id = _choices().get(key, usual)
    if current not in options:
        current = usual
    select(label, options, key, current, partial(set_picked, key), **look)
    return current


def set_picked(key: str, id: object) -> None:
    _choices()[key] = id


def recall(key: str, usual: Value, kind: Any = None) -> Value:
    """What was last chosen in this tab, or else in any. `kind` is its type, if not that of `usual`."""
    choices = _choices()
    if key not in choices:
        choices[key] = state.workspace().get(_RECORD, key, kind or type(usual))
    return usual if choices[key] is None else choices[key]


def remember(key: str, value: object) -> None:
    set_picked(key, value)
    if value is None:
        state.workspace().drop(_RECORD, key)
    else:
        state.workspace().put(_RECORD, key, value)


def remembered(key: str, usual: object, kind: Any = None) -> dict[str, Any]:
    """Arguments for a widget whose value outlasts a reload and a restart."""
    return bound(key, recall(key, usual, kind), partial(remember, key))


def _choices() -> dict[str, Any]:
    choices: dict[str, Any] = st.session_state.setdefault("choices", {})
    return choices
