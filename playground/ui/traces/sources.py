"""Opens a log, and the controls: which log, which conversation, and a model for calls with no price."""

import os
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import streamlit as st

from playground.core.billing import dollars
from playground.core.errors import InputError
from playground.core.job import Progress
from playground.features.traces.example import example_trace
from playground.features.traces.items import excerpt
from playground.features.traces.totals import ABOUT_ROWS, files_since, totals_of
from playground.recording import recordings
from playground.text.wording import counted, opening
from playground.transcripts import Source, read_files
from playground.ui import state
from playground.ui.server import uploads
from playground.ui.traces.view import OpenLog, TraceView
from playground.ui.widgets import dialogs, notices
from playground.ui.widgets.choices import empty_upload, pick, recall, remember, select, upload_key
from playground.ui.widgets.dialogs import opener
from playground.ui.widgets.importer import upload_limits
from playground.ui.widgets.model_picker import pick_model
from playground.ui.widgets.notices import showing_progress

UPLOAD = "upload"
_RECORDINGS_OFFERED = 100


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
    return (
        f"Recording of {path.stem.split('-', 5)[5]}, {path.stem[:10]} {path.stem[11:13]}:{path.stem[13:15]}"
        f":{path.stem[15:17]}"
        if path.stem.count("-") > 4
        else f"Recording {path.stem}"
    )


def open_recording(path: Path, size: int, progress: Progress) -> OpenLog:
    """Reads it again if it has grown."""
    workspace = state.workspace().id
    version, log = uploads.held(workspace, "recording") or (None, None)
    if version != (path, size):
        trace = read_files([path], progress=progress)
        model = log.model if log and log.id == path.stem else ""
        log = OpenLog(recording_name(path), trace, path.stem, model)
        uploads.hold(workspace, "recording", ((path, size), log), size)
    assert isinstance(log, OpenLog)
    return log


def draw_opener() -> None:
    limits, _ = upload_limits()
    files = st.file_uploader(
        "Upload one or more logs, or a zipped folder",
        accept_multiple_files=True,
        key=upload_key("log"),
        help=limits,
    )
    st.caption(
        "Claude Code, Codex, Gemini CLI, opencode or pi logs, OpenTelemetry, Langfuse, HAR, ATIF, messages, "
        "or a log with one request to a line, such as LiteLLM's."
    )
    with st.empty(), notices.shown_here():
        if files:
            _upload([(file.name, file.getvalue()) for file in files])
    with st.form("traces-paste", border=False):
        pasted = st.text_area("Or paste one", height=90)
        is_asked = st.form_submit_button("Open")
    if not state.visit().hosting.shared:
        _draw_folder()
        st.markdown("Or record your app, and its calls appear here. The mock answers, so it needs no key.")
        st.code("playground record -- python my_bot.py", "bash")
    if is_asked:
        if not pasted.strip():
            raise InputError("Paste a log into the box, or upload a file.")
        _upload([("", pasted.encode())])


def _draw_folder() -> None:
    """Lists its conversations from their usage alone. Only the one that is picked is read whole."""
    with st.form("traces-folder", border=False), st.container(horizontal=True, vertical_alignment="bottom"):
        typed = st.text_input("Or list a folder on this computer", placeholder="~/.claude/projects").strip(
            "\"' "
        )
        is_asked = st.form_submit_button("List")
    if is_asked:
        if not os.path.isdir(folder := os.path.expanduser(typed)):
            raise InputError("There is no such folder. Type its whole path, such as ~/.claude/projects.")
        with showing_progress() as progress:
            st.session_state["traces-totals"] = totals_of(
                files_since([Path(folder)]), state.assumptions(), progress
            )
    if totals := st.session_state.get("traces-totals"):
        notices.show(" ".join([totals.headline, *map(str, totals.notices[:3])]))
        rows = sorted(totals.conversations, key=lambda each: each.cost or 0, reverse=True)
        facts = ((dollars(e.cost), e.day, counted(e.calls, "call"), excerpt(e.title, 60)) for e in rows)
        labels = {at: " · ".join(filter(None, each)) for at, each in enumerate(facts)}
        row = rows[
            pick("Its conversations, dearest first", labels, "traces-listed", 0, filter_mode="contains")
        ]
        st.caption(ABOUT_ROWS)
        if st.button("Open this one", type="primary"):
            _open([row.file], excerpt(row.title, 50), row.file.size)


def _upload(files: Sequence[tuple[str, bytes]]) -> None:
    more = f" and {len(files) - 1:,} more" if len(files) > 1 else ""
    _open(files, f"{opening(files[0][0], 50) or 'Pasted text'}{more}", sum(len(data) for _, data in files))


def _open(sources: Sequence[Source], name: str, size: int) -> None:
    with showing_progress() as progress:
        log = OpenLog(name, read_files(sources, upload_limits()[1], progress))
    uploads.hold(state.workspace().id, "trace", log, size)
    choose(UPLOAD)
    empty_upload("log")
    dialogs.close()


EXAMPLE = "example"
_EXAMPLE_NAME = "Invented example: a support bot"
_GONE = (
    "The log that was open is no longer here, so this is the invented example. An uploaded log is never "
    "stored, and is gone after a restart. Open it again with Open your own."
)
_LATELY = 15 * 60
"""Seconds. The page opens on a recording that is as fresh as this."""


def pick_trace() -> TraceView:
    sizes, upload = recording_sizes(), uploaded()
    names = {EXAMPLE: _EXAMPLE_NAME} | ({UPLOAD: upload.name} if upload else {})
    names |= {str(path): recording_name(path) for path in sizes}
    source = _source(names, sizes)
    row = st.container(horizontal=True, vertical_alignment="bottom")
    with row:
        select("Log", names, "traces-source", source, choose)
    narrowing = row.container(horizontal=True, width="stretch")
    row.button(
        "Open your own",
        icon=":material/upload_file:",
        on_click=opener("Open your app's calls", draw_opener),
    )
    st.session_state["traces-seen"] = sizes, source
    with st.empty():
        if chosen() not in (source, ""):
            notices.show(_GONE, "warning")
    assumptions = state.assumptions()
    with showing_progress() as progress:
        if upload and source == UPLOAD:
            log = upload
        elif source == EXAMPLE:
            log = st.session_state.setdefault(
                "traces-example", OpenLog(_EXAMPLE_NAME, example_trace(), EXAMPLE)
            )
        else:
            log = open_recording(Path(source), sizes[Path(source)], progress)
        view = log.view(0, assumptions, progress)
        with narrowing:
            conversation = _pick_conversation(view)
            if (
                log.model
                or any(not each.own_model for each in view.analysis.transcripts)
                or view.analysis.ledger.unpriced
            ):
                save = lambda model: setattr(log, "model", model)  # noqa: E731
                pick_model(
                    "Price unknown calls as", view.key("model"), log.model, save, "As in Chat, if not named"
                )
        return log.view(conversation, assumptions, progress)


def _source(names: dict[str, str], sizes: dict[Path, int]) -> str:
    """The one chosen last, unless a recording has begun since."""
    workspace = state.workspace().id
    newest = next(iter(sizes), None)
    if newest and uploads.held(workspace, "newest-recording") != newest:
        uploads.hold(workspace, "newest-recording", newest, 0)
        with suppress(OSError):
            if time.time() - newest.stat().st_mtime < _LATELY:
                choose(str(newest))
    source = chosen()
    return source if source in names else EXAMPLE


def _pick_conversation(view: TraceView) -> int:
    calls = view.analysis.conversations
    if len(calls) == 1:
        return 0
    labels = {0: f"All {len(calls):,}"}
    for each in view.analysis.transcripts:
        kind = "" if each.parent is None else "Subagent: "
        size = counted(len(calls[each.number]), "call")
        labels[each.number] = f"{each.number}. {kind}{excerpt(each.title, 50)} ({size})"
    return pick("Conversation", labels, view.key("conversation"), 0, filter_mode="contains")


def watch_recordings() -> None:
    """Redraws the page when a recording begins, or when the one that it shows grows."""
    if state.visit().hosting.shared:
        return

    @st.fragment(run_every=1)
    def watch() -> None:
        now = recording_sizes()
        seen, source = st.session_state.get("traces-seen", (now, ""))
        has_changed = seen.keys() != now.keys() or seen.get(Path(source)) != now.get(Path(source))
        if has_changed and "dialog" not in st.session_state:
            st.rerun()

    watch()
