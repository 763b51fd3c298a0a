"""The payload of any call made, or of the next one: its bytes, what changed, and how to send it yourself."""

import json
from dataclasses import replace
from functools import partial
from itertools import islice

import streamlit as st

from playground.analysis.diff import Change, diff, fold_base64, stored_request
from playground.analysis.numbering import of_call
from playground.core.call import Call
from playground.core.message import Message
from playground.core.model import PROVIDERS, Model
from playground.engine import Preview
from playground.engine.reply import reply_call
from playground.pricing import FAVOURITES
from playground.ui import state
from playground.ui.chat.view import ChatView, pick_call
from playground.ui.widgets import notices
from playground.ui.widgets.call import fitting_html, pick_view, show_call
from playground.ui.widgets.choices import select
from playground.ui.widgets.dialogs import open_dialog
from playground.ui.widgets.text import with_code
from playground.wire import can_count_remotely, count_remotely, encode

_SHAPES = {
    "openai": "Chat Completions",
    "openai-responses": "Responses",
    "anthropic": "Anthropic Messages",
    "gemini": "Gemini",
}
_CHARACTERS = 20_000


def show_shapes(preview: Preview) -> None:
    st.caption("The same messages, packaged four ways. The bodies are indented here for reading.")
    request = preview.request
    if request.messages and request.messages[-1].role == "assistant" and not request.messages[-1].tool_calls:
        # Otherwise two of the four would be repaired for ending on a reply, which a real turn never does.
        request = replace(request, messages=(*request.messages, Message.of("user", "(your next message)")))
    heads, bodies = st.columns(len(_SHAPES)), st.columns(len(_SHAPES))
    for head, column, (provider, title) in zip(heads, bodies, _SHAPES.items(), strict=True):
        encoded = encode(replace(request, model=_model_at(provider, preview.target.model)))
        changes = (
            "".join(f"<li>{with_code(change.text)}</li>" for change in encoded.changes)
            or "<li>Sent as listed.</li>"
        )
        body = fold_base64(json.dumps(json.loads(encoded.body), indent=1, ensure_ascii=False))
        head.html(f'<b>{title}</b><ul class="cp-quiet cp-moves">{changes}</ul>')
        column.code(
            body[:_CHARACTERS] + ("\n…" if len(body) > _CHARACTERS else ""),
            "json",
            wrap_lines=True,
            height=400,
        )


def _model_at(provider: str, own: Model) -> Model:
    if own.protocol == PROVIDERS[provider].protocol:
        return own
    return next(model for model in map(Model.parse, FAVOURITES) if model.provider == provider)


NEXT = "next"
_CALLS_OFFERED = 40
"""The browser builds every option on every rerun. Earlier calls are picked from the Table."""


def show_payload(view: ChatView, protocols: bool = False) -> None:
    """`protocols` adds the button that shows the next request in all four."""
    labels = {NEXT: "Next call"} if view.preview and view.preview.context.items else {}
    labels |= _call_labels(view)
    if not labels:
        st.html('<div class="cp-placeholder cp-fill">The exact bytes of each call appear here.</div>')
        return
    picked = _picked(view, labels)
    offered = {id: labels[id] for id in (*islice(labels, _CALLS_OFFERED), picked)}
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key="payload-bar"):
        select("Call", offered, "call", picked, partial(pick_call, view.chat), label_visibility="collapsed")
        tab = pick_view("payload-view")
        if protocols and view.preview:
            dialog = ("One conversation, four protocols", partial(show_shapes, view.preview), "large")
            st.button("All four protocols", on_click=open_dialog, args=dialog)
    workspace, preview = view.chat.workspace, view.preview
    if picked == NEXT and preview:
        access = state.access(view.chat.setup.model)
        call = reply_call(view.chat, access, preview, "", preview.request, preview.encoded)
        body = preview.encoded.body
    else:
        call, body = view.call_by_id[picked], workspace.body(picked)
    before = _call_before(view, call)

    changes = partial(changes_in, view, call, body)
    with st.container(key="fitting"):
        if tab != "Details" and (html := fitting_html(call.remarks)):
            st.html(html)
    with st.container(key="payload", gap="xsmall"):
        show_call(tab, call, lambda: body, partial(workspace.body, before.id) if before else None, changes)
        if tab == "Details" and picked == NEXT and preview:
            _offer_count(preview)


def changes_in(view: ChatView, call: Call, body: bytes | None = None) -> list[Change]:
    """Since the call before. `body` is for a call that is not stored."""
    workspace, before = view.chat.workspace, _call_before(view, call)
    earlier = stored_request(before, workspace.body(before.id)) if before else None
    later = stored_request(call, body or workspace.body(call.id))
    if call.purpose != "reply":
        return diff(earlier, later)
    now = of_call(later.messages, view.chat, call)
    was = of_call(earlier.messages, view.chat, before) if earlier and before else now
    return diff(earlier, later, numberings=(was, now))


def _offer_count(preview: Preview) -> None:
    access = state.access(str(preview.target.model))
    if (
        access.live
        and can_count_remotely(preview.target.model)
        and st.button("Ask the provider for its count")
    ):
        tokens = count_remotely(access.endpoint(preview.target), preview.request)
        notices.show(f"The provider counts {tokens:,} input tokens. Our count is {preview.context.tokens:,}.")


def _call_labels(view: ChatView) -> dict[str, str]:
    labels, kept = {}, {"", *(turn.id for turn in view.turns)}
    for turn_number, turn in reversed(list(enumerate(view.ledger.turns, 1))):
        for number, call in reversed(list(enumerate(turn.calls, 1))):
            which = f", call {number} ({call.purpose})" if turn.calls[1:] or call.purpose != "reply" else ""
            ending = "refused" if call.fault == "overflow" else "failed" if call.error else "as sent"
            tried = "" if call.turn_id in kept else " (only tried)"
            labels[call.id] = f"Turn {turn_number}{which}: {ending}{tried}"
    return labels


def _picked(view: ChatView, labels: dict[str, str]) -> str:
    """The call just made after a send, and the next one after an edit, until the user picks another."""
    chat, conversation = view.chat, view.conversation
    latest = view.ledger.turns[-1].reply.id if view.ledger.turns else NEXT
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


def _call_before(view: ChatView, call: Call) -> Call | None:
    """The last answered one that had the same purpose."""
    earlier = reversed(view.calls)
    if call.id in view.call_by_id:
        next(each for each in earlier if each.id == call.id)
    return next((each for each in earlier if each.purpose == call.purpose and each.reply), None)
