"""Ties a widget to a stored value, so that the store is the only place where a choice lives."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import streamlit as st

from playground.store import Chat
from playground.ui.widgets.notices import show_errors


def bound(key: str, value: object, save: Callable[[Any], object]) -> dict[str, Any]:
    """Arguments for any widget: `st.toggle("On", **bound("on", stored, save))`."""
    if key not in st.session_state or st.session_state[key] != value:
        st.session_state[key] = value
    return {"key": key, "on_change": show_errors(lambda: save(st.session_state[key]))}


def bound_setup(chat: Chat, path: str) -> dict[str, Any]:
    """Binds a field of the conversation's Setup, named like `temperature` or `mock.gullible`."""
    value: Any = chat.setup
    for name in path.split("."):
        value = getattr(value, name)
    return bound(
        f"setup-{path.replace('.', '-')}",
        list(value) if isinstance(value, tuple) else value,
        lambda new: chat.configure(
            with_field(chat.setup, path, tuple(new) if isinstance(new, list) else new)
        ),
    )


def with_field(value: Any, path: str, new: object) -> Any:
    """A copy of nested frozen dataclasses with one field changed."""
    name, _, rest = path.partition(".")
    return replace(value, **{name: with_field(getattr(value, name), rest, new) if rest else new})
