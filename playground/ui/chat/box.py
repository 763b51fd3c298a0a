"""The chat box. What it could not send stays: the text in the box, and the good files above it."""

from functools import partial

import streamlit as st

from playground.core.errors import InputError, PlaygroundError
from playground.core.media import MAX_MEDIA_BYTES, Media
from playground.features.chat.attaching import FILE_TYPES, read_attachment, user_message
from playground.store import Chat
from playground.ui import state
from playground.ui.chat.sending import send
from playground.ui.widgets import notices
from playground.ui.widgets.text import literal, opening


def show_box(chat: Chat) -> None:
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
        args=(chat,),
    )


def _held(chat: Chat) -> dict[str, Media]:
    """By their hash. Streamlit can put text back in the box, but not files."""
    held: dict[str, Media] = st.session_state.setdefault(f"attached-{chat.id}", {})
    return held


def _submit(chat: Chat) -> None:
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
        send(chat, [user_message(draft.text, list(held.values()), chat.conversation)])
        held.clear()
    except PlaygroundError as error:
        st.session_state.draft = draft.text
        kept = " Your message is still in the box." if draft.text.strip() else ""
        notices.later(f"{error}{kept}", "error")
