"""Ties a widget to a stored value, so that the store is the only place where a choice lives."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import streamlit as st

from playground.store import Chat
from playground.ui.widgets.notices import show_errors


@dataclass
class _Binding:
    value: object
    """The stored value that the widget was last given."""
    label: str
    generation: int = 0
    changed_here: bool = False


def bound(key: str, value: object, save: Callable[[Any], object], label: str = "") -> dict[str, Any]:
    """Arguments for any widget: `st.toggle("On", **bound("on", stored, save))`.

    The browser sends every widget's value with every rerun, and an old value that is already on its way
    looks like a new choice. So when anything else changes the stored value, the widget is replaced by
    one with a new key, and the old one is no longer listened to. So it is when the value's `label` changes.
    """
    binding: _Binding = st.session_state.setdefault(f"binding:{key}", _Binding(value, label))

    def current_key() -> str:
        return f"{key}--{binding.generation}" if binding.generation else key

    is_outdated = (value, label) != (binding.value, binding.label) and not binding.changed_here
    if is_outdated and current_key() in st.session_state:
        binding.generation += 1
    binding.value, binding.label, binding.changed_here = value, label, False
    own = current_key()
    if own not in st.session_state or st.session_state[own] != value:
        st.session_state[own] = value

    def changed() -> None:
        if own == current_key():
            binding.changed_here = True
            save(st.session_state[own])

    return {"key": own, "on_change": show_errors(changed)}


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
