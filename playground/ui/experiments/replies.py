"""Conversations side by side: each user message, and under it every version's reply with what it took."""

from collections.abc import Sequence
from html import escape
from typing import NamedTuple

import streamlit as st

from playground.analysis.diff import diff, stored_request
from playground.core.billing import dollars
from playground.core.message import Message
from playground.features.experiments.report import outcome_of
from playground.features.experiments.run import Result
from playground.store import Workspace
from playground.text.wording import counted, opening
from playground.ui.widgets import dialogs
from playground.ui.widgets.call import changes_html, fitting_html, pick_view, show_call
from playground.ui.widgets.message_parts import media_html
from playground.ui.widgets.text import plain

_CHARACTERS = 2_000
_MARKS = {"passed": "✓ passed", "failed": "✕ failed", "error": "! no reply", "unchecked": ""}


class Reply(NamedTuple):
    result: Result
    is_first_failure: bool = False


def asked_html(place: str, message: Message) -> str:
    return f"<b>{place}</b> {escape(opening(message.text, 300))} {''.join(map(media_html, message.media))}"


def turns_html(
    heads: Sequence[str], turns: Sequence[tuple[str, Sequence[Sequence[Reply]]]], unmade: str = "Not run"
) -> str:
    """`heads` and each turn's first item are HTML. A version has one Reply for each repeat."""
    most = max((each.result.usage.input for _, cells in turns for cell in cells for each in cell), default=0)
    rows = "".join(
        f'<tr><th colspan="{len(heads)}">{asked}</th></tr>'
        f"<tr>{''.join(f'<td>{_cell(cell, most) or unmade}</td>' for cell in cells)}</tr>"
        for asked, cells in turns
    )
    return (
        f'<table class="cp-replies" style="min-width:{9 * len(heads)}rem">'
        f"<thead><tr>{''.join(f'<th>{head}</th>' for head in heads)}</tr></thead><tbody>{rows}</tbody>"
        "</table>"
    )


def _cell(repeats: Sequence[Reply], most: int) -> str:
    """Repeats that came out alike are shown once."""
    alike: dict[object, list[Reply]] = {}
    for each in repeats:
        alike.setdefault((each.result.reply, each.result.error, each.result.passed), []).append(each)
    return "".join(_reply(same[0], len(same), most) for same in alike.values())


def _reply(reply: Reply, times: int, most: int) -> str:
    result, outcome = reply.result, outcome_of(reply.result)
    why = opening(" ".join((result.error, *result.misses, result.remark)), 400)
    text = result.reply[:_CHARACTERS] + ("…" if len(result.reply) > _CHARACTERS else "")
    buttons = f'<button data-action="{escape(result.call_id)}">payload</button>' if result.call_id else ""
    buttons += "".join(f'<button data-action="{escape(id)}">judge</button>' for id in result.judge_call_ids)
    facts, bar = [counted(times, "time")] if times > 1 else [], ""
    if result.usage.input and not result.error:
        facts += [f"{counted(result.usage.input, 'token')} sent", f"cost {dollars(result.cost)}"]
        bar = f'<i class="cp-sent" style="width:{result.usage.input / most:.1%}"></i>'
    mark = "✕ first failure" if reply.is_first_failure else _MARKS[outcome]
    return (
        f'<div class="cp-trial cp-trial-{outcome}"><header>{mark and f"<b>{mark}</b>"}<span>'
        f"{' · '.join(facts)}</span>"
        f'{buttons}</header>{bar}{plain(text)}<div class="cp-quiet">{escape(why)}</div></div>'
    )


def open_payload(workspace: Workspace, call_id: str, against: str = "") -> None:
    """`against` is the call of another version, to show what differs."""

    def draw() -> None:
        body, call, other = workspace.body(call_id), workspace.call(call_id), workspace.call(against)
        assert call
        st.html(fitting_html(call.remarks) + plain(call.reply.text if call.reply else "There was no reply."))
        if other and other.id != call.id:
            changes = diff(stored_request(other, workspace.body(other.id)), stored_request(call, body))
            st.html(changes_html(changes, "Against the first version's request"))
        view = pick_view("experiment-view", views=("Payload", "Details", "Copy"))
        show_call(view, call, lambda: body, None, list)

    dialogs.open_dialog("What was sent, and what came back", draw, "large")
