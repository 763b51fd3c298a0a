"""The position map: a lane each for instructions, documents and facts, along the token sequence."""

from collections.abc import Sequence
from html import escape

import streamlit as st
from markupsafe import Markup

from playground.analysis.colours import SOURCE_COLOURS
from playground.analysis.numbering import by_id
from playground.analysis.templates import Template
from playground.core.message import Message
from playground.features.inspect.position import LONG_CONTEXT, MIDDLE, Kind, Landmark
from playground.text.secrets import mask_secrets
from playground.text.table import table_html
from playground.ui.inspect import panes
from playground.ui.inspect.view import InspectView, view_of
from playground.ui.widgets import notices
from playground.ui.widgets.text import literal, opening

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
