"""Inspect: the one token sequence that the model reads, and why an instruction fails."""

import streamlit as st

from playground.ui import inspect, state
from playground.ui.chat import editor
from playground.ui.widgets import notices

TABS = ("Overview", "Templates", "Tokens", "Position", "Checks", "Debug an instruction", "Continue or answer")


def main() -> None:
    st.subheader("Inspect")
    st.caption(
        "A model never sees a message list: a chat template flattens it into one sequence of tokens. "
        "The templates of hosted models (GPT, Claude, Gemini) are not public, so these are from open ones."
    )
    inspect.scroll_to_highlights()
    chat = state.chat()
    editor.reopen(chat)
    call_column, template_column, load_column, message_column = st.columns(
        [3, 2, 2, 4], vertical_alignment="bottom"
    )
    inspection = None
    with notices.shown_here(), call_column:
        inspection = inspect.pick_call(chat)
    if inspection is None:
        return
    request = inspection.request
    if not request.messages:
        inspect.offer_example()
        return
    with template_column:
        template = inspect.pick_template()
    with load_column:
        inspect.offer_real_template(chat)
    view = inspect.view_of(template, request.messages, request.tools, inspection.numbering)

    cost = st.container()
    if (linked := st.query_params.pop("tab", None)) in TABS:
        st.session_state.inspect_tab = linked
    tabs = st.tabs(TABS, key="inspect_tab", on_change="rerun")
    overview, templates, tokens, position, checks, debug, completions = tabs
    with message_column:
        selected = inspect.pick_message(view, not (checks.open or debug.open or completions.open))
    if selected is not None:
        with cost, notices.shown_here():
            inspect.show_cost(inspection, view, selected)

    with next(tab for tab in tabs if tab.open), notices.shown_here():
        if overview.open:
            inspect.show_three_forms(inspection, view, selected)
        elif templates.open:
            inspect.show_two_templates(view, selected)
        elif tokens.open:
            inspect.show_token_tools(view, selected)
        elif position.open:
            inspect.show_landmarks(view, selected)
        elif checks.open:
            inspect.show_checks(chat, inspection, template)
        elif debug.open:
            inspect.show_debugger(chat, inspection, view)
        else:
            inspect.show_completions(chat, view)


main()
