"""Offers the download of a built-in model, and follows it."""

import streamlit as st

from playground.core.model import Model
from playground.local.download import Download
from playground.local.files import BUILT_IN, DOWNLOAD_MB, KEPT_MB, missing_runtime, needs_download
from playground.ui import state
from playground.ui.widgets import notices


def is_offered() -> bool:
    return state.access().local_models != "none"


def make_ready(model: Model) -> bool:
    """Whether it can be run. If not, this draws the reason, or the way to download it."""
    if reason := missing_runtime():
        notices.show(reason, "warning")
        return False
    if not needs_download(model):
        return True
    key = f"download-{model.name}"
    if job := Download.running(model.name):
        st.session_state[key] = job
        _follow(job, key)
        return False
    if (last := st.session_state.get(key)) and last.error:
        notices.show(last.error, "error")
    st.caption(
        f"{BUILT_IN[model.name].title} is a download of {DOWNLOAD_MB} MB from Hugging Face. It then takes "
        f"{KEPT_MB} MB in the cache folder, and works offline."
    )

    def start() -> None:
        st.session_state[key] = Download.running(model.name) or Download(model.name).start()

    st.button(
        "Carry on downloading" if last else f"Download {DOWNLOAD_MB} MB",
        key=f"start-{key}",
        type="primary",
        icon=":material/download:",
        on_click=notices.show_errors(start),
    )
    return False


def _follow(job: Download, key: str) -> None:
    @st.fragment(run_every=0.5)
    def progress() -> None:
        if job.done.is_set():
            st.rerun()
        st.progress(job.share, "Stopping…" if job.cancel.is_set() else job.doing)
        if not state.visit().hosting.shared:  # There, other visitors are waiting for it too.
            st.button("Cancel", key=f"cancel-{key}", on_click=job.cancel.set)

    progress()
