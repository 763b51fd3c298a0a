"""The payload of any call made, or of the next one: its bytes, what changed, and how to send it yourself."""

from dataclasses import dataclass
from functools import partial
from html import escape
from itertools import islice

import streamlit as st

from playground.analysis.payloads import Line, difference, fold_base64, lines_of, newest, newness
from playground.core.call import Call
from playground.core.model import Model
from playground.core.notice import Notice
from playground.ui.chat.details import show_call_details, show_next_details
from playground.ui.chat.fitting import fitting_html
from playground.ui.chat.shapes import show_shapes
from playground.ui.chat.view import ChatView, pick_call
from playground.ui.widgets.choices import select
from playground.ui.widgets.dialogs import open_dialog
from playground.ui.widgets.downloads import download
from playground.wire import as_curl, as_python

NEXT = "next"
_CALLS_OFFERED = 40
"""The browser builds every option on every rerun. Earlier calls are picked from the Table."""
_OPENING_LINES, _CLOSING_LINES, _LINE_CHARACTERS, _SNIPPET_BYTES = 5, 45, 4000, 200_000


@dataclass(frozen=True, slots=True)
class _Shown:
    model: Model
    url: str
    body: bytes
    remarks: tuple[Notice, ...]
    call: Call | None


def show_payload(view: ChatView, protocols: bool = False) -> None:
    """`protocols` adds the button that shows the next request in all four."""
    labels = {NEXT: "Next call, as the list stands"} if view.preview and view.preview.context.items else {}
    labels |= _call_labels(view)
    if not labels:
        st.html('<div class="cp-placeholder cp-fill">The exact bytes of each call appear here.</div>')
        return
    picked = _picked(view, labels)
    offered = {id: labels[id] for id in (*islice(labels, _CALLS_OFFERED), picked)}
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key="payload-bar"):
        select("Call", offered, "call", picked, partial(pick_call, view.chat), label_visibility="collapsed")
        tab = st.segmented_control(
            "View",
            ("Payload", "Changes", "Details", "Copy"),
            default="Payload",
            required=True,
            key="payload-view",
            label_visibility="collapsed",
        )
        if protocols and view.preview:
            dialog = ("One conversation, four protocols", partial(show_shapes, view.preview), "large")
            st.button("All four protocols", on_click=open_dialog, args=dialog)
    shown = _shown(view, picked)
    with st.container(key="fitting"):
        if tab != "Details" and (html := fitting_html(shown.remarks)):
            st.html(html)
    with st.container(key="payload", gap="xsmall"):
        if tab == "Payload":
            st.html(payload_html(lines_of(shown.body), _lines_before(view, shown.call)))
        elif tab == "Changes":
            st.html(_changes_html(lines_of(shown.body), _lines_before(view, shown.call)))
        elif tab == "Copy":
            _show_copies(shown)
        elif shown.call:
            show_call_details(shown.call)
        elif view.preview:
            show_next_details(view.preview)


def _call_labels(view: ChatView) -> dict[str, str]:
    labels, kept = {}, {"", *(turn.id for turn in view.turns)}
    for turn in reversed(view.billed):
        for number, call in reversed(list(enumerate(turn.calls, 1))):
            which = f", call {number} ({call.purpose})" if len(turn.calls) > 1 else ""
            ending = "refused" if call.fault == "overflow" else "failed" if call.error else "as sent"
            tried = " (only tried)" * (call.turn_id not in kept)
            labels[call.id] = f"Turn {turn.number}{which}: {ending}{tried}"
    return labels


def _picked(view: ChatView, labels: dict[str, str]) -> str:
    """The call just made after a send, and the next one after an edit, until the user picks another."""
    chat, conversation = view.chat, view.conversation
    latest = view.billed[-1].reply.id if view.billed else NEXT
    now = (
        latest,
        conversation.digest(len(conversation)),
        view.preview and view.preview.context.spans,
        chat.setup,
    )
    before = st.session_state.get(f"seen-{chat.id}")
    if before != now:
        edited = before is not None and before[0] == latest and not view.worker
        pick_call(chat, NEXT if edited else latest)
        st.session_state[f"seen-{chat.id}"] = now
    picked: str = st.session_state[f"picked-{chat.id}"]
    return picked if picked in labels else next(iter(labels))


def _shown(view: ChatView, picked: str) -> _Shown:
    if picked == NEXT and view.preview:
        encoded = view.preview.encoded
        return _Shown(view.preview.target.model, view.preview.url, encoded.body, encoded.changes, None)
    call = view.call_by_id[picked]
    return _Shown(call.model, call.url, view.chat.workspace.body(call.id), call.remarks, call)


def _lines_before(view: ChatView, call: Call | None) -> list[Line] | None:
    """The body of the last answered call before this one that had the same purpose."""
    earlier = reversed(view.calls)
    if call:
        next(each for each in earlier if each.id == call.id)
    purpose = call.purpose if call else "reply"
    before = next((each for each in earlier if each.purpose == purpose and each.reply), None)
    return lines_of(view.chat.workspace.body(before.id)) if before else None


def payload_html(lines: list[Line], before: list[Line] | None) -> str:
    """The text of `.cp-bytes` is the body, byte for byte, but for base64 and what is too long to draw."""
    new = newness(lines, before or [])
    opens_on = newest(lines, new)
    stop = min(len(lines), max(opens_on + _CLOSING_LINES // 2, _OPENING_LINES + _CLOSING_LINES))
    start = max(_OPENING_LINES, stop - _CLOSING_LINES)

    def draw(at: int) -> str:
        classes = f"cp-entry {'cp-fresh' if new[at] else 'cp-again'}" if lines[at].in_list else ""
        return _line_html(lines[at].text, classes + " cp-newest" * (at == opens_on))

    def gap(hidden: int) -> str:
        return f"<em>… {hidden:,} more lines. Copy has all of it.</em>" if hidden else ""

    drawn = [*map(draw, range(min(_OPENING_LINES, stop))), gap(start - _OPENING_LINES)]
    drawn += [*map(draw, range(start, stop)), gap(len(lines) - stop)]
    return f'<div class="cp-bytes cp-mono" tabindex="0" aria-label="Request body">{"".join(drawn)}</div>'


def _changes_html(lines: list[Line], before: list[Line] | None) -> str:
    if before is None:
        return '<div class="cp-quiet">There is no call before this one, so all of it is new.</div>'
    change = difference(before, lines)
    summary = (
        f"Since the call before: {len(change.added):,} added, {len(change.removed):,} removed, "
        f"{change.kept:,} sent again{' in another order' if change.reordered else ''}."
    )
    drawn = [_line_html(entry, "cp-entry cp-gone-line") for entry in change.removed[:_CLOSING_LINES]]
    drawn += [_line_html(entry, "cp-entry cp-fresh") for entry in change.added[-_CLOSING_LINES:]]
    return f'<div>{summary}</div><div class="cp-diff cp-mono">{"".join(drawn)}</div>'


def _line_html(text: str, classes: str) -> str:
    text = fold_base64(text)
    over = len(text) - _LINE_CHARACTERS
    rest = f"<em>… {over:,} more characters. Copy has all of it.</em>" if over > 0 else ""
    return f'<span class="{classes}">{escape(text[:_LINE_CHARACTERS])}{rest}</span>'


def _show_copies(shown: _Shown) -> None:
    if shown.body.decode(errors="replace").encode() != shown.body:
        st.caption("This request is not UTF-8 text, so it can only be downloaded.")
        download("Download", "request.bin", lambda: shown.body, key="download-request")
        return
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        form = st.segmented_control(
            "As", ("curl", "Python", "JSON"), default="curl", required=True, label_visibility="collapsed"
        )
        if form == "JSON":
            text, name, language = shown.body.decode(), "request.json", "json"
        elif form == "curl":
            text, name, language = as_curl(shown.model.provider, shown.url, shown.body), "request.sh", "bash"
        else:
            text, name, language = (
                as_python(shown.model.provider, shown.url, shown.body),
                "request.py",
                "python",
            )
        download("Download", name, lambda: text, key="download-request")
    if len(shown.body) > _SNIPPET_BYTES:
        st.caption(f"At {len(shown.body):,} bytes it is too long to show. Download it.")
    else:
        st.code(text, language, wrap_lines=True)
