"""Widgets tied to a stored value, whose choice keeps its meaning across new labels and a reload."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, TypeVar

import streamlit as st

from playground.store import Chat
from playground.ui import state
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


def upload_key(name: str) -> str:
    """For an upload box that `empty_upload` can empty."""
    return f"{name}-upload-{st.session_state.get(f'{name}-uploads', 0)}"


def empty_upload(name: str) -> None:
    """Only a new key empties a box. Even one that has left the page may come back with its file."""
    st.session_state[f"{name}-uploads"] = st.session_state.get(f"{name}-uploads", 0) + 1


def take_upload(name: str) -> Any:
    uploaded = st.session_state[upload_key(name)]
    empty_upload(name)
    return uploaded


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
