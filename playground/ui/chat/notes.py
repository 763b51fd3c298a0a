"""Reading and editing the summary and the facts that a conversation carries."""

from dataclasses import replace
from functools import partial

import streamlit as st

from playground.core.message import check_size
from playground.core.note import Note, NoteKind
from playground.engine import preview
from playground.features.chat.facts import edit_facts
from playground.store import Chat
from playground.ui import state
from playground.ui.widgets import dialogs, notices
from playground.ui.widgets.binding import bound


def draw_summary(chat: Chat) -> None:
    note, stale = _in_force(chat, "summary")
    if stale:
        notices.show(
            "The latest summary is stale: a message that it covers has changed. Sending remakes it.",
            "warning",
        )
    if note is None:
        st.caption("No summary is being sent. One is made when messages first have to be left out.")
        return
    st.text_area(
        f"Summary of messages 1 to {note.upto:,}",
        height=200,
        **bound("summary", note.text, partial(_edit, chat, note)),
    )
    st.caption(
        _origin(
            note,
            "The mock's summary is extractive: it copies sentences, where a real model would write its own.",
        )
    )


def draw_facts(chat: Chat) -> None:
    note, stale = _in_force(chat, "facts")
    if stale:
        notices.show(
            "A message that the latest facts came from has changed. Facts that you typed are still sent.",
            "warning",
        )
    text = note.text if note else ""
    st.text_area(
        "Standing facts and rules, one to a line",
        height=200,
        placeholder="This project uses Vue 3.\nAnswer in Chinese.",
        **bound("facts", text, lambda new: edit_facts(chat, note, check_size(new))),
    )
    st.caption(
        _origin(note, "Extracted by the mock, by rules.")
        if note
        else "What you type here is always sent. Under Options, facts can be extracted for you."
    )
    if st.button("Carry into a new conversation", disabled=not text.strip()):
        carried = Note("facts", text, edited=True)
        state.open_chat(chat.workspace.create(setup=chat.setup, notes=(carried,)))
        notices.later(
            "This is a new conversation. Its facts came along, and are sent with every call.", "success"
        )
        dialogs.close()


def _in_force(chat: Chat, kind: NoteKind) -> tuple[Note | None, bool]:
    """The stored Note that the next call carries, and whether a later one has gone stale."""
    context = preview(chat, state.access(chat.setup.model)).context
    stored = [note for note in chat.notes if note.kind == kind]
    sent = {note.id for note in context.notes}
    in_force = next((note for note in stored if note.id in sent), None)
    return in_force, bool(stored) and stored[-1].upto > 0 and stored[-1].is_stale(context.conversation)


def _origin(note: Note, by_mock: str) -> str:
    return "Edited by you." if note.edited else by_mock if note.by_mock else "Written by a real model."


def _edit(chat: Chat, note: Note, text: str) -> None:
    chat.save_note(replace(note, text=check_size(text), edited=True))
