"""Inspect: the one token sequence that the model reads, and why an instruction fails."""

import streamlit as st

from playground.ui import state
from playground.ui.chat import editor
from playground.ui.inspect.completions import show_completions
from playground.ui.inspect.debug import show_debugger
from playground.ui.inspect.findings import show_checks
from playground.ui.inspect.forms import show_landmarks, show_three_forms, show_token_tools, show_two_templates
from playground.ui.inspect.panes import scroll_to_highlights
from playground.ui.inspect.pickers import (
    offer_example,
    offer_real_template,
    pick_call,
    pick_message,
    pick_template,
    show_cost,
)
from playground.ui.inspect.view import view_of
from playground.ui.widgets import notices

TABS = ("Overview", "Templates", "Tokens", "Position", "Checks", "Debug an instruction", "Continue or answer")


def main() -> None:
    st.subheader("Inspect")
    st.caption(
        "A model never sees a message list: a chat template flattens it into one sequence of tokens. "
        "The templates of hosted models (GPT, Claude, Gemini) are not public, so these are from open ones."
    )
    scroll_to_highlights()
    chat = state.chat()
    editor.reopen(chat)
    call_column, template_column, load_column, message_column = st.columns(
        [3, 2, 2, 4], vertical_alignment="bottom"
    )
    inspection = None
    with notices.shown_here(), call_column:
        inspection = pick_call(chat)
    if inspection is None:
        return
    request = inspection.request
    if not request.messages:
        offer_example()
        return
    with template_column:
        template = pick_template()
    with load_column:
        offer_real_template(chat)
    view = view_of(template, request.messages, request.tools, inspection.numbering)

    cost = st.container()
    if (linked := st.query_params.pop("tab", None)) in TABS:
        st.session_state.inspect_tab = linked
    tabs = st.tabs(TABS, key="inspect_tab", on_change="rerun")
    overview, templates, tokens, position, checks, debug, completions = tabs
    with message_column:
        selected = pick_message(view, not (checks.open or debug.open or completions.open))
    if selected is not None:
        with cost, notices.shown_here():
            show_cost(inspection, view, selected)

    with next(tab for tab in tabs if tab.open), notices.shown_here():
        if overview.open:
            show_three_forms(inspection, view, selected)
        elif templates.open:
            show_two_templates(view, selected)
        elif tokens.open:
            show_token_tools(view, selected)
        elif position.open:
            show_landmarks(view, selected)
        elif checks.open:
            show_checks(chat, inspection, template)
        elif debug.open:
            show_debugger(chat, inspection, view)
        else:
            show_completions(chat, view)


main()
