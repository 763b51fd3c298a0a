"""Fields that save as they are changed. A bad value gets a message, and the stored one stays."""

from collections.abc import Callable
from decimal import Decimal
from functools import partial

import streamlit as st

from playground.store import Workspace
from playground.ui.widgets.amounts import as_typed, read_count, read_dollars
from playground.ui.widgets.choices import bound, with_field


def saver(workspace: Workspace, path: str) -> Callable[[object], None]:
    """Saves one field of the Settings, named like `response_cache` or `caps.per_day`."""
    return partial(_save, workspace, path)


def dollars_field(
    label: str, key: str, value: Decimal | None, save: Callable[[Decimal | None], object], blank: str
) -> None:
    st.text_input(
        label,
        placeholder=blank,
        icon=":material/attach_money:",
        autocomplete="off",
        **bound(f"settings-{key}", as_typed(value), lambda text: save(read_dollars(text, label))),
    )


def count_field(
    label: str,
    key: str,
    value: float | None,
    save: Callable[[int | None], object],
    limits: tuple[int, int],
    blank: str = "",
) -> None:
    st.text_input(
        label,
        placeholder=blank,
        autocomplete="off",
        **bound(f"settings-{key}", as_typed(value), lambda text: save(read_count(text, label, *limits))),
    )


def _save(workspace: Workspace, path: str, value: object) -> None:
    workspace.save_settings(with_field(workspace.settings(), path, value))
