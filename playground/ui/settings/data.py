"""Where the user's data is kept, and taking or deleting all of it."""

import streamlit as st

from playground.engine import running
from playground.features.lessons.rooms import seat_of
from playground.recording import delete_recordings, recordings
from playground.store import Workspace
from playground.ui import state
from playground.ui.widgets import dialogs, notices
from playground.ui.widgets.downloads import show_export


def show_data(workspace: Workspace) -> None:
    left, right = st.columns(2, gap="large")
    with left:
        st.markdown("#### Export")
        st.caption(
            "One file with every conversation, call, setting and lesson, and no keys. "
            "Import it from Chat, here or on another machine."
        )
        show_export("Export all my data", "context-playground-export.json", workspace)
    with right:
        st.markdown("#### Delete")
        st.caption("Removes all of that for good, with your spend history and caps.")
        st.button(
            "Delete all my data",
            icon=":material/delete_forever:",
            on_click=dialogs.open_dialog,
            args=("Delete all your data?", lambda: _confirm(workspace), "small"),
        )
        _offer_rebuild(workspace)
    notices.show(state.visit().where_data_lives())


def _offer_rebuild(workspace: Workspace) -> None:
    database = workspace.store.database
    if not database.is_sqlite:
        st.caption("PostgreSQL keeps deleted rows on its disk until it reuses the space.")
    elif database.path:
        st.caption("Deleting rebuilds the file, so that no fragment stays. If that was skipped, do it here.")
        if st.button("Rebuild the database file", icon=":material/cleaning_services:"):
            if on_disk := database.scrub(however_long=True):
                notices.show(on_disk, "warning")
            else:
                notices.show(
                    "The file has been rebuilt, and holds nothing that was deleted for good.", "success"
                )


def _confirm(workspace: Workspace) -> None:
    st.write("Every conversation, call and setting goes, and there is no undo.")
    is_local = not state.visit().hosting.shared
    if is_local and recordings():
        st.write("So do the calls that `playground record` saved.")
    if state.access().lent:
        st.caption(
            "Only the amount you spent on this server's key is kept, since it counts against its caps."
        )
    with st.container(horizontal=True):
        if st.button("Delete everything", type="primary"):
            _stop_work(workspace)
            if is_local:
                delete_recordings()
            if seat := seat_of(workspace):
                seat.leave()
            on_disk = workspace.erase()
            state.start_afresh()
            notices.later("All your data has been deleted.", "success")
            if on_disk:
                notices.later(on_disk, "warning")
            dialogs.close()
        if st.button("Keep it"):
            dialogs.close()


def _stop_work(workspace: Workspace) -> None:
    """A reply that went on after its conversation had gone would still be paid for, and a trial saved."""
    from playground.features.experiments.runner import running as experiment_running

    if runner := experiment_running(workspace):
        runner.cancel.set()
        runner.done.wait(5)
    for listed in workspace.listing(kind=None):
        if (chat := workspace.open(listed.id)) and (worker := running(chat)):
            worker.cancel.set()
            worker.done.wait(2)
