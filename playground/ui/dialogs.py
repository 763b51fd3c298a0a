"""One dialog at a time, kept open across reruns, so that a reply finishing behind it loses no typing."""

from collections.abc import Callable
from typing import Literal, NoReturn

import streamlit as st

from playground.ui import notices

Width = Literal["small", "medium", "large"]

_KEYBOARD = """
export default function () {
  if (document.body.dataset.dialogKeys) return;
  document.body.dataset.dialogKeys = "loaded";

  // Streamlit hands the focus back while the page is still inert, so it would fall to the top of the page.
  let opener = document.activeElement;
  document.addEventListener("focusin", ({ target }) => {
    if (!document.querySelector("[role=dialog]")) opener = target;
  });
  new MutationObserver(() => {
    if (document.activeElement !== document.body) return;
    const action = opener.dataset.action;
    const twin = action && document.querySelector(`[data-action="${CSS.escape(action)}"]`);
    (twin || opener).focus({ preventScroll: true });
  }).observe(document.body, { subtree: true, attributeFilter: ["inert"] });

  // A field is saved just after it is left, and Esc would remove it with the dialog before that.
  document.addEventListener("keydown", (event) => {
    const field = event.target.closest("[role=dialog] :is(input:not([role=combobox]), textarea)");
    if (event.key !== "Escape" || event.isComposing || !field) return;
    event.stopPropagation();
    const dialog = field.closest("[role=dialog]");
    dialog.focus();
    requestAnimationFrame(() => setTimeout(() => dialog.querySelector("[aria-label=Close]")?.click()));
  }, true);
}
"""


def open_dialog(
    title: str, draw: Callable[[], object], width: Width = "medium", drawer: bool = False
) -> None:
    """Use as a button's `on_click`. The page behind is redrawn when the dialog closes."""
    st.session_state.dialog = (title, draw, width, drawer)


def close() -> NoReturn:
    _forget()
    st.rerun()


def show_open() -> None:
    st.components.v2.component("dialog_keys", js=_KEYBOARD)(key="dialog_keys")
    if "dialog" not in st.session_state:
        return
    opened: tuple[str, Callable[[], object], Width, bool] = st.session_state.dialog
    title, draw, width, drawer = opened

    @st.dialog(title, width=width, position="right" if drawer else "center", on_dismiss=_forget)
    def dialog() -> None:
        notices.show_pending(in_dialog=True)
        with notices.shown_here():
            draw()

    dialog()


def _forget() -> None:
    st.session_state.pop("dialog", None)
