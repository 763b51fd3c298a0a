"""The controls: which log, which of its conversations, and a model for calls that have no price."""

import time
from contextlib import suppress
from pathlib import Path

import streamlit as st

from playground.features.traces.example import example_trace
from playground.features.traces.items import excerpt
from playground.ui import state
from playground.ui.server import uploads
from playground.ui.traces.opening import (
    UPLOAD,
    choose,
    chosen,
    draw_opener,
    open_recording,
    recording_name,
    recording_sizes,
    uploaded,
)
from playground.ui.traces.view import OpenLog, TraceView
from playground.ui.widgets import notices
from playground.ui.widgets.choices import pick, select
from playground.ui.widgets.dialogs import opener
from playground.ui.widgets.model_picker import pick_model
from playground.ui.widgets.progress import showing_progress
from playground.ui.widgets.text import counted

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
    if upload and source == UPLOAD:
        log = upload
    elif source == EXAMPLE:
        log = st.session_state.setdefault("traces-example", OpenLog(_EXAMPLE_NAME, example_trace(), EXAMPLE))
    else:
        log = open_recording(Path(source), sizes[Path(source)])
    assumptions = state.assumptions()
    with showing_progress() as progress:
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
