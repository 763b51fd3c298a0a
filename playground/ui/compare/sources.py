"""Where the conversations come from: an example, the one open in Chat, or a file."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import streamlit as st

from playground.features.compare.examples import EXAMPLES
from playground.store import Chat
from playground.transcripts import Transcript
from playground.ui import state
from playground.ui.server.uploads import held, hold
from playground.ui.widgets import notices
from playground.ui.widgets.choices import pick, recall, remember, select, set_picked
from playground.ui.widgets.importer import import_label, read_import, show_skipped
from playground.ui.widgets.text import counted

OPEN, UPLOAD = "open", "upload"
_SOURCES = {
    **{name: f"Invented example: {title.lower()}" for name, title in EXAMPLES.items()},
    OPEN: "The conversation open in Chat",
    UPLOAD: "Upload or paste your own…",
}
_SOURCE, _UPLOAD, _NUMBER = "compare-source", "compare-file-held", "compare-number"


@dataclass(frozen=True, slots=True)
class Upload:
    transcripts: tuple[Transcript, ...]
    warnings: tuple[str, ...] = ()


def hand_over(transcripts: Sequence[Transcript]) -> None:
    """From another page: Compare will open on these."""
    _keep(Upload(tuple(transcripts)))
    remember(_SOURCE, UPLOAD)


def pick_source() -> str:
    source = recall(_SOURCE, "")
    if source not in _SOURCES:
        source = next(iter(_SOURCES))
    select("Transcript", _SOURCES, _SOURCE, source, partial(remember, _SOURCE))
    return source


def open_transcripts(chat: Chat) -> tuple[Transcript, ...]:
    if not any(message.role == "user" and message.enabled for message in chat.conversation):
        notices.show("The open conversation has no user message yet. Send one in Chat, or choose an example.")
        return ()
    notes, documents = tuple(chat.notes), tuple(chat.documents)
    return (Transcript(chat.title, chat.conversation, setup=chat.setup, notes=notes, documents=documents),)


def uploaded_transcripts() -> tuple[Transcript, ...]:
    """All of the file's conversations, or the one that is picked. Each tab keeps its own file."""
    upload: Upload | None = st.session_state.setdefault(_UPLOAD, held(state.workspace().id, _UPLOAD))
    if upload is None:
        if read := read_import("compare-file"):
            _keep(Upload(read[0].transcripts, (*read[0].skipped, *read[0].cautions)))
            st.session_state.pop("compare-file-imported")
            st.rerun()
        return ()
    each = {transcript.number: transcript for transcript in upload.transcripts}
    labels = {0: f"All {counted(len(each), 'conversation')}"} if len(each) > 1 else {}
    labels |= {number: import_label(transcript) for number, transcript in each.items()}
    with st.container(horizontal=True, vertical_alignment="center"):
        number = pick(
            "Conversations",
            labels,
            _NUMBER,
            next(iter(labels)),
            filter_mode="contains",
            label_visibility="collapsed",
        )
        st.button("Use another file", on_click=_keep, args=(None,))
    show_skipped(upload.warnings)
    return (each[number],) if number else upload.transcripts


def _keep(upload: Upload | None) -> None:
    st.session_state[_UPLOAD] = upload
    messages = [message for each in upload.transcripts for message in each.conversation] if upload else []
    size = sum(len(message.text) + sum(len(each.data) for each in message.media) for message in messages)
    hold(state.workspace().id, _UPLOAD, upload, size)
    set_picked(_NUMBER, None)
