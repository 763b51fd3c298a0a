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
from playground.ui.widgets.text import counted, opening

OPEN, UPLOAD = "open", "upload"
_SOURCES = {
    **{name: f"Invented example: {title.lower()}" for name, title in EXAMPLES.items()},
    OPEN: "The conversation open in Chat",
    UPLOAD: "Upload or paste your own…",
}
_SOURCE, _UPLOAD, _NUMBER = "compare-source", "compare-file-held", "compare-number"
_WAS_OPEN = "compare-had-a-file"


@dataclass(frozen=True, slots=True)
class Upload:
    name: str
    transcripts: tuple[Transcript, ...]
    warnings: tuple[str, ...] = ()
    stand_in: str = ""


def hand_over(transcripts: Sequence[Transcript], name: str, stand_in: str = "") -> None:
    """From another page: Compare will open on these."""
    _keep(Upload(name, tuple(transcripts), stand_in=stand_in))
    remember(_SOURCE, UPLOAD)


def pick_source() -> str:
    source = recall(_SOURCE, "")
    if source not in _SOURCES:
        source = next(iter(_SOURCES))
    labels = _SOURCES | ({UPLOAD: upload.name} if (upload := _upload()) else {})
    select("Transcript", labels, _SOURCE, source, partial(remember, _SOURCE))
    return source


def open_transcripts(chat: Chat) -> tuple[Transcript, ...]:
    if not any(message.role == "user" and message.enabled for message in chat.conversation):
        notices.show("The open conversation has no user message yet. Send one in Chat, or choose an example.")
        return ()
    return (Transcript.of_chat(chat),)


def stand_in() -> str:
    """The model that was chosen in Traces for the calls that have no price."""
    return upload.stand_in if (upload := _upload()) else ""


def _upload() -> Upload | None:
    """Each tab keeps its own file."""
    upload: Upload | None = st.session_state.setdefault(_UPLOAD, held(state.workspace().id, _UPLOAD))
    return upload


def uploaded_transcripts() -> tuple[Transcript, ...]:
    """All of the file's conversations, or the one that is picked."""
    if (upload := _upload()) is None:
        if recall(_WAS_OPEN, False):
            notices.show(
                "The file that was open is gone, since an upload is never stored and the app has restarted. "
                "Open it again, and your probes come back with it.",
                "warning",
            )
        if read := read_import("compare-file"):
            _keep(
                Upload(
                    f"Your file: {opening(read[0].transcripts[0].title, 40)}",
                    read[0].transcripts,
                    tuple(map(str, read[0].notices)),
                )
            )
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
    remember(_WAS_OPEN, upload is not None)
