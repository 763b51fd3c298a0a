"""The open log beside an earlier run."""

from collections.abc import Hashable
from dataclasses import replace
from pathlib import Path

import streamlit as st
from markupsafe import escape

from playground.features.traces.against import TwoRuns
from playground.features.traces.analysis import Analysis, analyse
from playground.text.tables import table_html
from playground.transcripts import read_files
from playground.transcripts.sources import Source
from playground.ui import state
from playground.ui.traces.sources import recording_name, recording_sizes
from playground.ui.traces.view import TraceView
from playground.ui.widgets.choices import pick
from playground.ui.widgets.importer import show_skipped, upload_limits
from playground.ui.widgets.notices import showing_progress

_FILES = "files"


def show_against(view: TraceView) -> None:
    sizes = {path: size for path, size in recording_sizes().items() if path.stem != view.log.id}
    names = (
        {"": "Choose a run…"}
        | {str(path): recording_name(path) for path in sizes}
        | {_FILES: "Upload a log…"}
    )
    source = pick("The run before your change", names, view.key("before"), next(iter(names)), width=480)
    if not source:
        return
    if source != _FILES:
        sources: list[Source] = [Path(source)]
        version: Hashable = (source, sizes[Path(source)])
    elif files := st.file_uploader("The earlier run", accept_multiple_files=True, help=upload_limits()[0]):
        sources, version = (
            [(each.name, each.getvalue()) for each in files],
            tuple(each.file_id for each in files),
        )
    else:
        return
    assumptions = replace(state.assumptions(), stand_in=view.log.model)
    known: tuple[object, Analysis] | None = st.session_state.get("traces-before")
    if not known or known[0] != (version, assumptions):
        with showing_progress() as progress:
            before = analyse(read_files(sources, upload_limits()[1], progress), assumptions, progress)
        known = st.session_state["traces-before"] = ((version, assumptions), before)
    runs = TwoRuns(known[1], view.analysis)
    header, *rows = runs.table()
    show_skipped(runs.before.imported.skipped)
    st.html(
        f'<b>{escape(runs.headline)}</b><div class="cp-outcomes" tabindex="0">{table_html(header, rows)}'
        "</div>"
    )
    st.caption(
        "These are averages. The split by source is an estimate, and the replies may differ between the runs."
    )
