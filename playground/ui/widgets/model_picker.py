"""Choosing a model: the searchable list, and the download of a built-in one."""

from collections.abc import Callable

import streamlit as st

from playground.core.model import SMALL_MODEL, Model
from playground.families import retirement_notice
from playground.local.files import BUILT_IN, DOWNLOAD_MB, KEPT_MB, Download, missing_runtime, needs_download
from playground.pricing import FAVOURITES, catalogue
from playground.ui import state
from playground.ui.widgets import notices
from playground.ui.widgets.choices import bound
from playground.ui.widgets.text import literal

COSTS_NOTHING = "Your local model costs nothing, so the tokens are counted and priced on this one."
_LOCAL = (SMALL_MODEL, "compatible:local", "ollama:llama3.2")
"""The built-in model, and ways in to a server of one's own. No catalogue lists them."""


def pick_model(label: str, key: str, current: str, save: Callable[[str], object], blank: str = "") -> None:
    """`blank`, if given, names a first choice that is saved as the empty string."""
    options = dict.fromkeys(filter(None, (blank, *FAVOURITES, *_LOCAL, current, *catalogue())))
    st.selectbox(
        label,
        list(options),
        accept_new_options=True,
        filter_mode="contains",
        help="Favourites come first. Type to search, or enter any PROVIDER:NAME.",
        **bound(key, current or blank, lambda new: save("" if new == blank else str(Model.parse(new or "")))),
    )
    if current and (notice := retirement_notice(Model.parse(current))):
        st.caption(literal(notice))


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
