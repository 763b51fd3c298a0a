"""The probes: edit them, upload others, or take them away."""

from collections.abc import Sequence
from functools import partial
from html import escape

import streamlit as st

from playground.core.errors import InputError
from playground.core.message import Message
from playground.features.compare import SUGGESTED, Probe, probes_in, read_probes, write_probes
from playground.ui.compare.markup import table
from playground.ui.compare.own_probes import forget_probes, has_own_probes, keep_probes
from playground.ui.compare.question import CompareChoices
from playground.ui.compare.view import CompareView
from playground.ui.widgets import notices
from playground.ui.widgets.downloads import download
from playground.ui.widgets.text import counted, opening

_COLUMNS = {
    "Question": "Asked after the last message.",
    "Evidence": "The numbers of the messages that must all be sent, such as 3, 17.",
    "Answer": "Optional: the words of a right answer, to find in summaries and a real model's replies.",
    "Outdated": "Optional: messages with an old value that the evidence corrects.",
}
_MOST_MESSAGES = 30
_UPLOADS = "compare-probe-uploads"


def show_probes(view: CompareView) -> None:
    st.caption(
        "A probe is a question and the messages that answer it. "
        + (f"{SUGGESTED} Reword them as your users would ask." if view.suggested else "")
    )
    place = view.pick_place()
    editor, finder = st.columns([3, 2], gap="medium")
    with editor:
        _show_files(view)
        _show_editor(view, place)
    with finder:
        _show_messages(view.scenarios[place].conversation)


def _show_editor(view: CompareView, place: int) -> None:
    import pandas as pd

    probes, transcript = view.work.probes[place], view.question.transcripts[place]
    with st.form(f"compare-probes-{hash((view.question.name_of(transcript), probes))}", border=False):
        edited = st.data_editor(
            pd.DataFrame(map(_row, probes), columns=list(_COLUMNS), dtype="string"),
            column_config={name: st.column_config.TextColumn(help=about) for name, about in _COLUMNS.items()},
            num_rows="dynamic",
            hide_index=True,
            height=250,
        )
        with st.container(horizontal=True, vertical_alignment="center"):
            if st.form_submit_button("Apply edits"):
                with notices.shown_here():
                    rows = enumerate(edited.fillna("").to_dict("records"), 1)
                    entries = ((f"Row {number}", {str(k): v for k, v in row.items()}) for number, row in rows)
                    keep_probes(
                        view.question, probes_in(entries, {transcript.number: len(transcript.conversation)})
                    )
                    st.rerun()


def _show_files(view: CompareView) -> None:
    by_number = {each.number: probes for each, probes in zip(view.scenarios, view.work.probes, strict=True)}
    with st.container(horizontal=True, gap="xsmall"):
        with st.popover("Upload probes", icon=":material/upload:"), notices.shown_here():
            st.code('[{"question": "Where do I live?", "evidence": [3, 17]}]', "json")
            key = f"compare-probe-file-{st.session_state.setdefault(_UPLOADS, 0)}"
            label = "JSON, or CSV with the columns question and evidence"
            if upload := st.file_uploader(label, key=key, max_upload_size=5):
                _take(view.question, upload.getvalue())
                st.session_state[_UPLOADS] += 1
                st.rerun()
        download("Download probes", "probes.json", partial(write_probes, by_number))
        if has_own_probes(view.question):
            st.button("Restore the first probes", on_click=forget_probes, args=(view.question,))


def _row(probe: Probe) -> tuple[str, ...]:
    evidence, outdated = (", ".join(str(at + 1) for at in each) for each in (probe.evidence, probe.outdated))
    return probe.question, evidence, probe.answer, outdated


def _take(question: CompareChoices, data: bytes) -> None:
    strays: list[int] = []
    read = read_probes(
        data, {each.number: len(each.conversation) for each in question.transcripts}, strays.append
    )
    if not any(read.values()):
        raise InputError("That file has no probe for what is being compared, so nothing was changed.")
    keep_probes(question, read)
    if strays:
        notices.later(f"Left out: {counted(len(strays), 'probe')} about other conversations.", "warning")


def _show_messages(messages: Sequence[Message]) -> None:
    wanted = st.text_input(
        "Find a message's number",
        placeholder="Find a message by its words or number",
        label_visibility="collapsed",
    )
    wanted = wanted.strip().casefold()
    found = [
        (number, message)
        for number, message in enumerate(messages, 1)
        if wanted == str(number) or wanted in message.text.casefold()
    ]
    found.sort(key=lambda each: str(each[0]) != wanted)
    rows = ((str(n), each.role, escape(opening(each.text, 160))) for n, each in found[:_MOST_MESSAGES])
    st.html(table(("No.", "Role", f"{len(found):,} found"), rows, "cp-worded cp-scrolled"))
