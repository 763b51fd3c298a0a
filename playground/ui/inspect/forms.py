"""The tabs that show the request itself: its three forms, two templates, its tokens and their positions."""

from collections.abc import Sequence
from html import escape

import streamlit as st
from markupsafe import Markup

from playground.analysis.numbering import by_id
from playground.analysis.templates import Template
from playground.analysis.templates.template import shipped
from playground.core.message import Message
from playground.core.sources import SOURCE_COLOURS
from playground.features.inspect.inspection import Inspection
from playground.features.inspect.sequence import LONG_CONTEXT, MIDDLE, Kind, Landmark, tokens_of_text
from playground.text.secrets import mask_secrets
from playground.text.tables import table_html
from playground.text.wording import counted, opening
from playground.ui.inspect import panes
from playground.ui.inspect.pickers import loaded_templates, pick_template
from playground.ui.inspect.view import InspectView, view_of
from playground.ui.widgets import notices
from playground.ui.widgets.text import literal, with_code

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
        st.html(panes.legend([view.prompt]))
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
                st.html(panes.legend([side.prompt], side.size))


def show_token_tools(view: InspectView, selected: int | None) -> None:
    sequence, tools = st.columns([3, 2])
    with sequence:
        if not panes.is_refused(view):
            panes.tokens_pane(view, panes.extent(view, selected), "inspect_tokens", ids=True)
            st.html(panes.legend([view.prompt], *panes.TOKEN_KEYS))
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
            Markup(_chips(panes.tokens_html(clusters, ids=True))),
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
                Markup(_chips(panes.tokens_html(tokens.clusters(), ids=True))),
            )
        )
    table = table_html(("Tokenizer", "Tokens", "On its own"), cells, "cp-rows")
    st.html(f'<div class="cp-compared">{table}</div>')
    st.caption(literal(f"{counted(len(text), 'character')}. GPT-4o uses o200k_base, and GPT-4 cl100k_base."))


def _chips(html: str) -> str:
    return f'<div class="cp-mono cp-ids">{html}</div>'


NOT_ATTENTION = (
    "This is position, not measured attention. Models tend to use the start and end of a long prompt "
    "better than its middle, but only a real call shows what this one does."
)
_COLOURS: dict[Kind, str] = {
    "instruction": SOURCE_COLOURS["system"],
    "document": SOURCE_COLOURS["documents"],
    "fact": SOURCE_COLOURS["facts"],
}
_ROWS_SHOWN = 60


def show_position(
    messages: Sequence[Message], template: Template | str = "chatml", conversation: Sequence[Message] = ()
) -> None:
    show_landmarks(view_of(template, messages, (), by_id(messages, conversation or messages)))


def show_landmarks(view: InspectView, selected: int | None = None) -> None:
    if panes.is_refused(view):
        return
    found, total = view.landmarks, len(view.tokens)
    st.html(map_html(found, total))
    st.caption(literal(f"{NOT_ATTENTION} {view.tokenizer_note}"))
    buried = sum(each.buried for each in found)
    if not found:
        notices.show("No instruction, document or plainly stated fact was recognised in this prompt.")
        return
    if buried:
        notices.show(f"{buried:,} of {len(found):,} are buried in the middle of this long prompt.", "warning")
    elif total < LONG_CONTEXT:
        notices.show(
            f"Nothing is buried: a prompt under {LONG_CONTEXT:,} tokens has no deep middle.", "success"
        )

    def urgency(each: Landmark) -> tuple[bool, ...]:
        return each.message != selected, each.first is not None, each.kind != "instruction", not each.buried

    listed = sorted(
        sorted(found, key=urgency)[:_ROWS_SHOWN], key=lambda each: (each.message != selected, each.first or 0)
    )
    cells = (
        (
            where(each, total),
            each.kind,
            view.numbering.label(each.message, view.messages[each.message].role),
            Markup("<mark>{}</mark>").format(_said(each)) if each.message == selected else _said(each),
        )
        for each in listed
    )
    st.html(table_html(("Where", "Kind", "Message", "Text"), cells, "cp-rows"))
    if len(found) > len(listed):
        st.caption(f"{len(listed)} of {len(found):,} are listed: instructions first, then what is buried.")


def where(landmark: Landmark, total: int) -> str:
    if landmark.first is None:
        return "dropped by the template"
    place = f"token {landmark.first + 1:,}, {landmark.first / total:.0%} in"
    return f"{place}: buried" if landmark.buried else place


def map_html(landmarks: Sequence[Landmark], total: int, kinds: Sequence[Kind] = tuple(_COLOURS)) -> str:
    is_long = total >= LONG_CONTEXT
    middle = f'<u style="left:{MIDDLE[0]:.0%};right:{1 - MIDDLE[1]:.0%}"></u>' if is_long else ""
    lanes = []
    for kind in kinds:
        # A lane is only so wide, so marks that would lie on one another are drawn once.
        marks = {
            (round(each.first / total * 300), round(each.length / total * 300)): each
            for each in landmarks
            if each.kind == kind and each.first is not None
        }
        drawn = "".join(
            f'<i style="left:min({left / 3:.1f}%,100% - 5px);width:calc({width / 3:.1f}% - 1px);'
            f'background:{_COLOURS[kind]}" title="{escape(_said(each))}"></i>'
            for (left, width), each in marks.items()
        )
        lanes.append(f'<span>{kind.capitalize()}s</span><div class="cp-lane">{middle}{drawn}</div>')
    labels = ("first token", "the middle, shaded" if is_long else "", f"token {total:,}, then the reply")
    axis = "".join(f"<span>{label}</span>" for label in labels)
    return (
        f'<div class="cp-map">{"".join(lanes)}<span></span><div class="cp-axis cp-quiet">{axis}</div></div>'
    )


def _said(landmark: Landmark) -> str:
    return opening(mask_secrets(landmark.text[:2000]), 140)
