"""The probes: edit them, upload others, or take them away."""

from functools import partial
from html import escape

import streamlit as st

from playground.core.errors import InputError
from playground.features.compare import SUGGESTED, Probe, probes_in, read_probes, write_probes
from playground.ui.compare.markup import table
from playground.ui.compare.view import CompareView, own_probes
from playground.ui.widgets import notices
from playground.ui.widgets.downloads import download
from playground.ui.widgets.text import opening

_COLUMNS = {
    "Question": "Asked after the last message.",
    "Evidence": "The numbers of the messages that must all be sent, such as 3, 17.",
    "Answer": "Optional: the words of a right answer, to find in summaries and a real model's replies.",
    "Outdated": "Optional: messages with an old value that the evidence corrects.",
}
_MOST_MESSAGES = 30


def show_probes(view: CompareView) -> None:
    import pandas as pd

    probes, content = view.comparison.probes, view.question.content
    st.caption(
        "A probe is a question and the messages that answer it. "
        + (f"{SUGGESTED} Reword them as your users would ask." if view.suggested else "")
    )
    editor, finder = st.columns([3, 2], gap="medium")
    with editor.form(f"compare-probes-{hash((content, probes))}", border=False):
        edited = st.data_editor(
            pd.DataFrame(map(_row, probes), columns=list(_COLUMNS), dtype="string"),
            column_config={name: st.column_config.TextColumn(help=about) for name, about in _COLUMNS.items()},
            num_rows="dynamic",
            hide_index=True,
            height=250,
        )
        if st.form_submit_button("Apply edits"):
            with notices.shown_here():
                rows = enumerate(edited.fillna("").to_dict("records"), 1)
                entries = ((f"Row {number}", {str(k): v for k, v in row.items()}) for number, row in rows)
                own_probes()[content] = probes_in(entries, _lengths(view))[view.question.transcript.number]
                st.rerun()
    with finder:
        _show_messages(view)
    with editor.container(horizontal=True, gap="xsmall"):
        with st.popover("Upload probes", icon=":material/upload:"):
            st.file_uploader(
                "JSON, or CSV with the columns question and evidence",
                key="compare-probe-file",
                on_change=notices.show_errors(partial(_upload, view)),
                max_upload_size=5,
            )
            st.code('[{"question": "Where do I live?", "evidence": [3, 17]}]', "json")
        download("Download probes", "probes.json", partial(write_probes, probes))
        if content in own_probes():
            st.button("Restore the first probes", on_click=_restore, args=(view,))


def _row(probe: Probe) -> tuple[str, ...]:
    evidence, outdated = (", ".join(str(at + 1) for at in each) for each in (probe.evidence, probe.outdated))
    return probe.question, evidence, probe.answer, outdated


def _lengths(view: CompareView) -> dict[int, int]:
    return {view.question.transcript.number: len(view.scenario.conversation)}


def _restore(view: CompareView) -> None:
    own_probes().pop(view.question.content, None)


def _upload(view: CompareView) -> None:
    if upload := st.session_state["compare-probe-file"]:
        (probes,) = read_probes(upload.getvalue(), _lengths(view)).values()
        if not probes:
            raise InputError("That file has no probe for this conversation, so nothing was changed.")
        own_probes()[view.question.content] = probes


def _show_messages(view: CompareView) -> None:
    wanted = st.text_input(
        "Find a message's number",
        placeholder="Find a message by its words or number",
        label_visibility="collapsed",
    )
    wanted = wanted.strip().casefold()
    found = [
        (number, message)
        for number, message in enumerate(view.scenario.conversation, 1)
        if wanted == str(number) or wanted in message.text.casefold()
    ]
    found.sort(key=lambda each: str(each[0]) != wanted)
    rows = ((str(n), each.role, escape(opening(each.text, 160))) for n, each in found[:_MOST_MESSAGES])
    st.html(table(("No.", "Role", f"{len(found):,} found"), rows, "cp-worded cp-scrolled"))
