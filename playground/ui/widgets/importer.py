"""Upload or paste a transcript in any format, and pick one of its conversations."""

from collections.abc import Sequence
from dataclasses import dataclass

import streamlit as st

from playground.text.wording import counted, opening
from playground.transcripts import LABELS, LIMITS, Imported, Transcript, read_transcripts
from playground.ui import state
from playground.ui.widgets import notices
from playground.ui.widgets.choices import pick, set_picked, upload_key
from playground.ui.widgets.text import literal

_SKIPPED_SHOWN = 5
_UNZIPS_TO = 5


@dataclass(frozen=True, slots=True)
class Chosen:
    transcript: Transcript
    imported: Imported
    data: bytes
    """As it was uploaded or pasted."""


def upload_limits() -> tuple[str, int | None]:
    """As a sentence, and as the most bytes that an upload may unzip to."""
    hosting = state.visit().hosting
    if not hosting.shared:
        return LIMITS, None
    # A small upload could otherwise unzip to fill the memory that all visitors share.
    most_mb = _UNZIPS_TO * hosting.upload_mb
    return f"Up to {hosting.upload_mb} MB, unzipping to {most_mb} MB.", most_mb * 10**6


def read_import(key: str) -> tuple[Imported, bytes] | None:
    """The whole file, and its bytes. None until there is one. Raises InputError if it cannot be read."""
    limits, most_unzipped = upload_limits()
    upload = st.file_uploader("Upload a transcript", key=upload_key(key), help=limits)
    pasted = (
        ""
        if upload
        else st.text_area("Or paste one", key=f"{key}-paste", placeholder="User: …\nAssistant: …")
    )
    if not (upload or pasted.strip()):
        st.session_state.pop(f"{key}-imported", None)
        st.caption(
            "A messages array, a request body or curl command, JSONL, CSV, typed text, "
            "or an export from ChatGPT, Claude, Open WebUI or this app, zipped or not."
        )
        return None
    data = upload.getvalue() if upload else pasted.encode()
    source = upload.file_id if upload else pasted
    if st.session_state.get(f"{key}-imported", (None,))[0] != source:
        set_picked(f"{key}-number", None)
        with st.spinner("Reading…", show_time=True):
            st.session_state[f"{key}-imported"] = (
                source,
                read_transcripts(data, upload.name if upload else "", most_unzipped),
            )
    return st.session_state[f"{key}-imported"][1], data


def pick_import(key: str) -> Chosen | None:
    """As `read_import`, with a choice of one conversation."""
    if (read := read_import(key)) is None:
        return None
    imported, data = read
    show_skipped((*imported.skipped, *imported.cautions))
    transcript = _pick(imported, key).sendable()
    st.caption(
        literal(f"{counted(len(transcript.conversation), 'message')}. Format: {LABELS[imported.format]}.")
    )
    if transcript.unused:
        st.caption(literal(f"These settings of the request are not sent: {', '.join(transcript.unused)}."))
    return Chosen(transcript, imported, data)


def show_skipped(skipped: Sequence[str]) -> None:
    if skipped:
        more = [f"And {len(skipped) - _SKIPPED_SHOWN:,} more."] if len(skipped) > _SKIPPED_SHOWN else []
        notices.show("\n".join([*skipped[:_SKIPPED_SHOWN], *more]), "warning")


def import_label(transcript: Transcript) -> str:
    length = counted(len(transcript.conversation), "message")
    return f"{transcript.number}. {opening(transcript.title)} ({length})"


def _pick(imported: Imported, key: str) -> Transcript:
    if len(imported.transcripts) == 1:
        return imported.transcripts[0]
    labels = {each.number: import_label(each) for each in imported.transcripts}
    label = f"Which of its {len(labels):,} conversations? Type to search."
    number = pick(label, labels, f"{key}-number", next(iter(labels)), filter_mode="contains")
    return imported.pick(number)
