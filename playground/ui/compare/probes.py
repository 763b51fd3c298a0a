"""The probes: edit them, upload others, or take them away."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import streamlit as st

from playground.core.errors import InputError
from playground.core.message import Message, new_id
from playground.features.compare.advice import SUGGESTED
from playground.features.compare.probes import Probe, probes_in, read_probes, write_probes
from playground.features.compare.suggesting import suggest_probes
from playground.text.wording import counted, opening
from playground.ui.compare.own_probes import (
    Rows,
    draft_of,
    drop_draft,
    forget_probes,
    has_own_probes,
    keep_draft,
    keep_probes,
    own_probes,
)
from playground.ui.compare.question import CompareChoices
from playground.ui.compare.results import table
from playground.ui.compare.view import CompareView
from playground.ui.widgets import notices
from playground.ui.widgets.choices import empty_upload, upload_key
from playground.ui.widgets.downloads import download

_COLUMNS = {
    "Question": "Asked after the last message.",
    "Evidence": "The numbers of the messages that must all be sent, such as 3, 17.",
    "Answer": "Optional: the words of a right answer, to find in summaries and a real model's replies.",
    "Outdated": "Optional: messages with an old value that the evidence corrects.",
}
_MOST_MESSAGES = 30
_TABLE = "compare-probe-table"


def show_probes(view: CompareView) -> None:
    st.caption(
        "A probe is a question and the messages that answer it. Policies are judged by those that you apply."
    )
    place = view.pick_place()
    editor, finder = st.columns([3, 2], gap="medium")
    with editor:
        _show_files(view, place)
        _show_editor(view, place)
    with finder:
        _show_messages(view.replayers[place].conversation)


def _show_editor(view: CompareView, place: int) -> None:
    import pandas as pd

    question, transcript = view.question, view.question.transcripts[place]
    applied = list(map(_row, view.work.probes[place]))
    draft = draft_of(question, transcript)
    rows = applied if draft is None else draft
    if is_suggested := draft is None and not applied and not has_own_probes(question, transcript):
        suggest = partial(suggest_probes, view.replayers[place], len(view.replayers))
        rows = list(map(_row, view.kept(("suggested", place), suggest)))
    with st.container():
        if is_suggested and rows:
            notices.show(
                f"These are drafts, and count only once you apply them. {SUGGESTED} Reword them as your "
                "users would ask."
            )
    # The table reports changes against the rows that it was first given, so those must stay while it does.
    key, first, last = st.session_state.get(_TABLE, ("none", [], None))
    if key not in st.session_state or last != (question.name_of(transcript), rows):
        key, first = f"compare-probes-{new_id()}", rows
    st.session_state[_TABLE] = key, first, (question.name_of(transcript), rows)

    def edited() -> None:
        now = _with_changes(first, st.session_state[key])
        keep_draft(question, transcript, now)
        st.session_state[_TABLE] = key, first, (question.name_of(transcript), now)

    st.data_editor(
        pd.DataFrame(first, columns=list(_COLUMNS), dtype="string"),
        column_config={name: st.column_config.TextColumn(help=about) for name, about in _COLUMNS.items()},
        num_rows="dynamic",
        hide_index=True,
        height=250,
        key=key,
        on_change=notices.show_errors(edited),
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        is_asked = st.button("Apply edits", type="secondary" if rows == applied else "primary")
        if rows != applied and not is_suggested:
            st.button("Discard them", on_click=notices.show_errors(drop_draft), args=(question, transcript))
            st.caption("Your edits are kept, and are not in the results until you apply them.")
    if is_asked:
        with notices.shown_here():
            entries = ((f"Row {number}", row) for number, row in enumerate(rows, 1))
            keep_probes(question, probes_in(entries, {transcript.number: len(transcript.conversation)}))
            st.rerun()


def _with_changes(rows: Rows, changes: Mapping[str, Any]) -> Rows:
    """`changes` is the state of Streamlit's table editor."""
    edited = (row | changes["edited_rows"].get(at, {}) for at, row in enumerate(rows))
    kept = [row for at, row in enumerate(edited) if at not in changes["deleted_rows"]]
    return [{name: row.get(name) or "" for name in _COLUMNS} for row in (*kept, *changes["added_rows"])]


def _show_files(view: CompareView, place: int) -> None:
    by_number = {each.number: probes for each, probes in zip(view.replayers, view.work.probes, strict=True)}
    with st.container(horizontal=True, gap="xsmall"):
        with st.popover("Upload probes", icon=":material/upload:"), notices.shown_here():
            st.code('[{"question": "Where do I live?", "evidence": [3, 17]}]', "json")
            label = "JSON, or CSV with the columns question and evidence. They join any probes of your own."
            if upload := st.file_uploader(label, key=upload_key("probes"), max_upload_size=5):
                _take(view.question, upload.getvalue())
                empty_upload("probes")
                st.rerun()
        download("Download probes", "probes.json", partial(write_probes, by_number))
        if has_own_probes(view.question, transcript := view.question.transcripts[place]):
            forget = notices.show_errors(forget_probes)
            with st.popover("Remove my probes"):
                st.caption("This removes the probes that you wrote or uploaded for this conversation.")
                st.button("Restore the first probes", on_click=forget, args=(view.question, transcript))


def _row(probe: Probe) -> dict[str, str]:
    evidence, outdated = (", ".join(str(at + 1) for at in each) for each in (probe.evidence, probe.outdated))
    return dict(zip(_COLUMNS, (probe.question, evidence, probe.answer, outdated), strict=True))


def _take(question: CompareChoices, data: bytes) -> None:
    """They replace drafts, and join the user's own."""
    strays: list[int] = []
    read = read_probes(
        data, {each.number: len(each.conversation) for each in question.transcripts}, strays.append
    )
    if not any(read.values()):
        raise InputError("That file has no probe for what is being compared, so nothing was changed.")
    for transcript, own in zip(question.transcripts, own_probes(question), strict=True):
        if not (added := read.get(transcript.number)):
            continue
        draft, asked = draft_of(question, transcript), {probe.question for probe in added}
        kept = [probe for probe in own or () if probe.question not in asked]
        keep_probes(question, {transcript.number: (*kept, *added)})
        if draft is not None:
            edited = [row for row in draft if row["Question"] not in asked]
            keep_draft(question, transcript, [*edited, *map(_row, added)])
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
    rows = ((str(n), each.role, opening(each.text, 160)) for n, each in found[:_MOST_MESSAGES])
    st.html(table(("No.", "Role", f"{len(found):,} found"), rows, "cp-worded cp-scrolled"))
