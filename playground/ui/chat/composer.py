"""Under the list: how the last turn ended, the chat box, and the commands for the whole list."""

from collections.abc import Callable, Collection
from dataclasses import replace
from functools import partial

import streamlit as st

from playground.core.call import Turn
from playground.core.conversation import Conversation
from playground.core.errors import InputError, PlaygroundError
from playground.core.media import MAX_MEDIA_BYTES, Media
from playground.core.message import Message
from playground.features.chat.attaching import FILE_TYPES, read_attachment, user_message
from playground.store import Chat
from playground.text.wording import opening
from playground.ui import state
from playground.ui.chat import editor
from playground.ui.chat.extras import draw_waiting
from playground.ui.chat.sending import latest_worker, regenerate, send
from playground.ui.chat.view import ChatView
from playground.ui.widgets import notices
from playground.ui.widgets.dialogs import opener
from playground.ui.widgets.notices import show_errors
from playground.ui.widgets.text import literal

EDITORS = ("add", "system_prompt", "roles", "json")
_LASTING_FAULTS = ("key", "server", "timeout", "cut", "stream-error")
_ENDINGS: dict[str, tuple[str, notices.Level]] = {
    "stopped": ("Stopped. What had arrived is kept, and so is its cost.", "info"),
    "interrupted": ("The app stopped during this turn. What had arrived is kept.", "warning"),
}


def show_composer(view: ChatView, editors: Collection[str] = EDITORS) -> None:
    """`editors` names the buttons to offer beside Send and Undo."""
    chat = view.chat
    with st.container(key="ending"), notices.shown_here():
        show_outcome(view)
    show_box(chat)
    with st.container(horizontal=True, gap="xsmall", key="commands"):
        command = partial(st.button, size="small")
        if view.worker:
            command("Stop", icon=":material/stop:", type="primary", on_click=view.worker.cancel.set)
        else:
            command(
                "Send without a new message",
                icon=":material/send:",
                disabled=not view.conversation,
                on_click=show_errors(send),
                args=(chat,),
            )
        command(
            "Undo",
            icon=":material/undo:",
            disabled=bool(view.worker) or not chat.can_undo,
            on_click=show_errors(chat.undo),
            args=(view.conversation,),
        )
        if chat.can_redo and not view.worker:
            command(
                "Redo", icon=":material/redo:", on_click=show_errors(chat.redo), args=(view.conversation,)
            )
        _show_editors(chat, editors)


def _show_editors(chat: Chat, editors: Collection[str]) -> None:
    editor.reopen(chat)
    command = partial(st.button, size="small")
    if "add" in editors:
        command(
            "Add message",
            icon=":material/add:",
            on_click=opener("Add a message", partial(editor.add_message, chat)),
        )
    if "system_prompt" in editors:
        command("System prompt", on_click=editor.open_editor, args=(chat, editor.SYSTEM_PROMPT))
    if "roles" in editors:
        off = chat.setup.roles_off
        command(
            f"Roles: no {', '.join(off)}" if off else "Roles",
            key="roles",
            type="primary" if off else "secondary",
            on_click=opener("Switch a role off", partial(editor.switch_roles, chat)),
        )
    if "json" in editors:
        command("Edit as JSON", on_click=editor.open_editor, args=(chat, editor.WHOLE_LIST))


def show_outcome(view: ChatView) -> None:
    worker = latest_worker(view.chat)
    if worker and worker.put_back:
        position, restored = worker.put_back
        if worker.error and view.turns and restored == view.conversation:
            _offer_retry(view, view.turns[-1], f"{worker.error} No message was removed.", "error", position)
        return
    if worker and worker.error:
        notices.show(worker.error, "error")
    if not view.worker and (turn := _unfinished_turn(view)):
        _show_ending(view, turn)


def _unfinished_turn(view: ChatView) -> Turn | None:
    """The last turn, if it did not end well and the user has not moved on from it."""
    if not view.turns or (turn := view.turns[-1]).outcome in ("complete", "blocked", "running"):
        return None
    for message in reversed(view.conversation):
        if message.id == turn.message_id:
            return turn
        call = view.call_by_id.get(message.call_id)
        if not (message.role == "tool" or (call and call.turn_id == turn.id)):
            break
    return None


def _show_ending(view: ChatView, turn: Turn) -> None:
    if turn.outcome == "waiting":
        draw_waiting(view.chat, turn)
        return
    last = view.conversation[-1]
    call = view.call_by_id.get(last.call_id)
    is_partial = call is not None and call.turn_id == turn.id and last.id != turn.message_id
    text, level = _ENDINGS.get(turn.outcome, (turn.error, "error"))
    if turn.foreseen and view.preview:  # The list or its setup may have been changed since.
        obstacle = view.preview.obstacle
        text, level = (obstacle, "error") if obstacle else ("This can be sent now.", "info")
    _offer_retry(view, turn, text, level, len(view.conversation) - is_partial)


def _offer_retry(view: ChatView, turn: Turn, text: str, level: notices.Level, position: int) -> None:
    is_staged = _is_staged(view, turn)
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        notices.show(
            text + (" The mock is set to fail this way; Retry switches that off." if is_staged else ""), level
        )
        st.button(
            "Retry",
            icon=":material/refresh:",
            on_click=show_errors(_retry),
            args=(view.chat, position, view.conversation, is_staged),
        )


def _is_staged(view: ChatView, turn: Turn) -> bool:
    """Whether the turn failed by a fault that the mock would repeat on every retry."""
    if view.chat.setup.mock.fault not in _LASTING_FAULTS or not view.calls:
        return False
    call = view.calls[-1]
    return call.turn_id == turn.id and call.outcome == "failed" and not call.live and call.fault != "overflow"


def _retry(chat: Chat, position: int, seen: Conversation, is_staged: bool) -> None:
    if is_staged:
        chat.configure(replace(chat.setup, mock=replace(chat.setup.mock, fault="none")))
    regenerate(chat, position, seen)


def show_box(chat: Chat, deliver: Callable[[Message], object] | None = None) -> None:
    """`deliver` sends a message in place of the usual way."""
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key="still-attached"):
        for media in (held := _held(chat)).values():
            st.button(
                literal(opening(media.name, 30)),
                key=f"detach-{media.sha256}",
                icon=":material/close:",
                size="small",
                help="Goes with your next message. Click to remove it.",
                on_click=notices.show_errors(partial(held.pop, media.sha256, None)),
            )
    hosting, most_mb = state.visit().hosting, MAX_MEDIA_BYTES // 10**6
    st.chat_input(
        "Type a message",
        key="draft",
        accept_file="multiple",
        file_type=FILE_TYPES,
        max_upload_size=min(most_mb, hosting.upload_mb) if hosting.shared else most_mb,
        on_submit=_submit,
        args=(chat, deliver or (lambda message: send(chat, [message]))),
    )


def _held(chat: Chat) -> dict[str, Media]:
    """By their hash. Streamlit can put text back in the box, but not files."""
    held: dict[str, Media] = st.session_state.setdefault(f"attached-{chat.id}", {})
    return held


def _submit(chat: Chat, deliver: Callable[[Message], object]) -> None:
    draft, held, refusals = st.session_state.draft, _held(chat), []
    for file in draft.files:
        try:
            media = read_attachment(file.getvalue(), file.name)
            held[media.sha256] = media
        except InputError as error:
            refusals.append(str(error))
    try:
        if refusals:
            raise InputError(" ".join(refusals[:3]))
        deliver(user_message(draft.text, list(held.values()), chat.conversation))
        held.clear()
    except PlaygroundError as error:
        st.session_state.draft = draft.text
        kept = " Your message is still in the box." if draft.text.strip() else ""
        notices.later(f"{error}{kept}", "error")
