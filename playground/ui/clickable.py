"""A block of our own HTML whose buttons report back, at the cost of one widget however many there are."""

from collections.abc import Callable

import streamlit as st

from playground.ui.notices import careful

_SCRIPT = """
export default function ({ data, parentElement, setTriggerValue }) {
  const root = parentElement.querySelector(".cp-clickable");
  if (root.drawn !== data.html) {
    // Redrawing would drop a keyboard user back to the top of the page.
    const focused = root.contains(document.activeElement) && document.activeElement.dataset.action;
    root.innerHTML = root.drawn = data.html;
    if (focused) root.querySelector(`[data-action="${CSS.escape(focused)}"]`)?.focus({ preventScroll: true });
  }
  if (root.latest !== undefined && root.latest !== data.latest) {
    let box = root.parentElement;
    while (box && getComputedStyle(box).overflowY !== "auto") box = box.parentElement;
    if (box) box.scrollTop = box.scrollHeight;
  }
  root.latest = data.latest;
  root.onclick = (event) => {
    const button = event.target.closest("[data-action]");
    if (button) setTriggerValue("action", button.dataset.action);
  };
}
"""


def clickable(html: str, key: str, on_action: Callable[[str], object], latest: str = "") -> None:
    """Draws `html`, which is NOT sanitised: escape all text that goes into it.

    A click on an element with a `data-action` attribute calls `on_action` with its value.
    Whenever `latest` changes, the box that holds it scrolls to its end.
    """

    def clicked() -> None:
        if action := st.session_state[key].get("action"):
            on_action(str(action))

    mount = st.components.v2.component(
        "clickable", html='<div class="cp-clickable"></div>', js=_SCRIPT, isolate_styles=False
    )
    mount(data={"html": html, "latest": latest}, key=key, on_action_change=careful(clicked))
