"""Opens a log: an upload, pasted text or a recording. An upload is held for the workspace."""

from collections.abc import Sequence
from pathlib import Path

import streamlit as st

from playground.core.errors import InputError
from playground.recording import recordings
from playground.transcripts import read_files
from playground.ui import state
from playground.ui.server import uploads
from playground.ui.traces.view import OpenLog
from playground.ui.widgets import dialogs
from playground.ui.widgets.choices import recall, remember
from playground.ui.widgets.importer import upload_limits
from playground.ui.widgets.progress import showing_progress
from playground.ui.widgets.text import opening

UPLOAD = "upload"
_RECORDINGS_OFFERED = 20


def uploaded() -> OpenLog | None:
    log: OpenLog | None = uploads.held(state.workspace().id, "trace")
    return log


def chosen() -> str:
    """The log that was last chosen, so that a reload comes back to it."""
    return recall("traces-source", "")


def choose(source: str) -> None:
    remember("traces-source", source)


def recording_sizes() -> dict[Path, int]:
    """Newest first. They are the operator's files, so a shared server has none."""
    sizes = {}
    for path in [] if state.visit().hosting.shared else recordings()[:_RECORDINGS_OFFERED]:
        try:
            sizes[path] = path.stat().st_size
        except OSError:
            continue
    return {path: size for path, size in sizes.items() if size}


def recording_name(path: Path) -> str:
    return f"Recording {path.stem}"


def open_recording(path: Path, size: int) -> OpenLog:
    """Reads it again if it has grown."""
    workspace = state.workspace().id
    version, log = uploads.held(workspace, "recording") or (None, None)
    if version != (path, size):
        with showing_progress() as progress:
            trace = read_files([path], progress=progress)
        model = log.model if log and log.id == path.stem else ""
        log = OpenLog(recording_name(path), trace, path.stem, model)
        uploads.hold(workspace, "recording", ((path, size), log), size)
    assert isinstance(log, OpenLog)
    return log


def draw_opener() -> None:
    limits, _ = upload_limits()
    files = st.file_uploader(
        "Upload one or more logs, or a zipped folder", accept_multiple_files=True, help=limits
    )
    st.caption(
        "Claude Code or Codex logs, OpenTelemetry (OTLP JSON), Langfuse, HAR, ATIF, a list of messages, "
        "or a log with one request to a line, such as LiteLLM's."
    )
    if files:
        _open([(file.name, file.getvalue()) for file in files])
    with st.form("traces-paste", border=False):
        pasted = st.text_area("Or paste one", height=90)
        is_asked = st.form_submit_button("Open")
    if not state.visit().hosting.shared:
        st.markdown("Or record your app, and its calls appear here. The mock answers, so it needs no key.")
        st.code("playground record -- python my_bot.py", "bash")
    if is_asked:
        if not pasted.strip():
            raise InputError("Paste a log into the box, or upload a file.")
        _open([("", pasted.encode())])


def _open(files: Sequence[tuple[str, bytes]]) -> None:
    with showing_progress() as progress:
        trace = read_files(files, upload_limits()[1], progress)
    more = f" and {len(files) - 1:,} more" if len(files) > 1 else ""
    log = OpenLog(f"{opening(files[0][0], 50) or 'Pasted text'}{more}", trace)
    uploads.hold(state.workspace().id, "trace", log, sum(len(data) for _, data in files))
    choose(UPLOAD)
    dialogs.close()
