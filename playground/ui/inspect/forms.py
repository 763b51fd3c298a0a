"""The tabs that show the request itself: its three forms, two templates, and the tokens up close."""

import streamlit as st
from markupsafe import Markup

from playground.analysis.templates.tokenizers import shipped
from playground.features.inspect.inspection import Inspection
from playground.features.inspect.sequence import tokens_of_text
from playground.text.table import table_html
from playground.ui.inspect import markup, panes
from playground.ui.inspect.pickers import loaded_templates, pick_template
from playground.ui.inspect.view import InspectView, view_of
from playground.ui.widgets import notices
from playground.ui.widgets.text import counted, literal, with_code

_SAMPLE = "order_id=48213, 你好世界 🦜"
_SPLITS_SHOWN = 8


def show_three_forms(inspection: Inspection, view: InspectView, selected: int | None) -> None:
    above = st.empty()
    body, prompt, tokens = st.container(key="inspect_forms").columns(3)
    with body:
        st.markdown("**1. Request body**, indented for reading")
        panes.body_pane(inspection, selected, "inspect_body")
        for remark in inspection.remarks:
            st.html(f'<div class="cp-quiet">{with_code(remark)}</div>')
    with prompt, notices.shown_here():
        st.markdown(f"**2. Rendered prompt**, by {literal(view.template.label)}")
        if panes.is_refused(view):
            tokens.markdown("**3. Tokens**")
            tokens.caption("There are none: a refused request never reaches the model.")
            return
        panes.prompt_pane(view.prompt, panes.extent(view, selected), "inspect_prompt")
        st.html(markup.legend([view.prompt]))
        if any(change.kind != "server" for change in view.prompt.changes):
            panes.show_changes(view.prompt)
        if any(change.lost for change in view.prompt.changes):
            alert = (
                f"{view.template.label} drops part of this request. See the list under the rendered prompt."
            )
            above.html(notices.as_html(alert, "warning"))
        with tokens:
            st.markdown(f"**3. What the model reads**: {view.size}")
            panes.tokens_pane(view, panes.extent(view, selected), "inspect_overview_tokens")
            st.caption(literal(view.tokenizer_note))


def show_two_templates(view: InspectView, selected: int | None) -> None:
    left, right = st.columns(2, vertical_alignment="bottom")
    left.markdown(f"**{literal(view.template.label)}**, as chosen above")
    with right:
        other = view_of(
            pick_template("Compare with", "inspect_other", "gpt-oss"),
            view.messages,
            view.tools,
            view.numbering,
        )
    for column, side, key in zip(
        st.columns(2), (view, other), ("inspect_left", "inspect_right"), strict=True
    ):
        with column, notices.shown_here():
            if not panes.is_refused(side):
                panes.show_changes(side.prompt)
                panes.prompt_pane(side.prompt, panes.extent(side, selected), key)
                st.html(markup.legend([side.prompt], side.size))


def show_token_tools(view: InspectView, selected: int | None) -> None:
    sequence, tools = st.columns([3, 2])
    with sequence:
        if not panes.is_refused(view):
            panes.tokens_pane(view, panes.extent(view, selected), "inspect_tokens", ids=True)
            st.html(markup.legend([view.prompt], *panes.TOKEN_KEYS))
            st.caption(literal(f"{view.size.capitalize()}, each with its id. {view.tokenizer_note}"))
            _warn_of_lookalikes(view)
    with tools:
        wanted = st.text_input(
            "See how a name, key or phrase splits",
            placeholder=_SAMPLE,
            max_chars=300,
            key="inspect_search",
            persist_state="session",
        )
        if wanted and not view.prompt.refusal:
            _show_splits(view, wanted)
        _compare_tokenizers(wanted or _SAMPLE)


def _warn_of_lookalikes(view: InspectView) -> None:
    if any(stretch.kind == "lookalike" for stretch in view.prompt.stretches):
        notices.show(
            "A message spells a role marker. It is shown here as text, but a server that tokenizes the "
            "flattened prompt, as llama.cpp does, turns it into the real marker."
            if view.tokens.stand_in
            else "A message spells a role marker. Where it has the marker's own id, the model cannot tell "
            "it from one that the template wrote.",
            "warning",
        )


def _show_splits(view: InspectView, wanted: str) -> None:
    splits = view.tokens.splits_of(wanted)
    if not splits:
        st.caption("It is not in this prompt.")
        return
    cells = (
        (
            f"{times:,}",
            str(sum(len(each.ids) for each in clusters)),
            Markup(_chips(markup.tokens_html(clusters, ids=True))),
        )
        for clusters, times in splits[:_SPLITS_SHOWN]
    )
    table = table_html(("Times", "Tokens", "In this prompt"), cells, "cp-rows")
    st.html(f'<div class="cp-splits">{table}</div>')
    if len(splits) > 1:
        st.caption("The same letters split differently with what stands around them.")


def _compare_tokenizers(text: str) -> None:
    own = (template.tokenizer for template in loaded_templates().values())
    cells = []
    for tokenizer in (shipped("o200k_base"), shipped("cl100k_base"), *filter(None, own)):
        tokens = tokens_of_text(text, tokenizer)
        cells.append(
            (
                tokenizer.name,
                str(len(tokens)),
                Markup(_chips(markup.tokens_html(tokens.clusters(), ids=True))),
            )
        )
    table = table_html(("Tokenizer", "Tokens", "On its own"), cells, "cp-rows")
    st.html(f'<div class="cp-compared">{table}</div>')
    st.caption(literal(f"{counted(len(text), 'character')}. GPT-4o uses o200k_base, and GPT-4 cl100k_base."))


def _chips(html: str) -> str:
    return f'<div class="cp-mono cp-ids">{html}</div>'
