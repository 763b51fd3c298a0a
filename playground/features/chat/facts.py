"""Editing the list of facts, so that what someone typed does not depend on any message or policy."""

from dataclasses import replace

from playground.core.message import new_id
from playground.core.note import Note
from playground.memory.notes import fact_lines
from playground.store import Chat


def edit_facts(chat: Chat, shown: Note | None, text: str) -> None:
    """`text` is the edited form of `shown`.

    An extracted list goes stale with its messages, and only some policies send one. So the typed lines
    are also kept in a Note that covers no message, which is sent whenever no extracted list is.
    """
    typed = next((note for note in reversed(chat.notes) if note.kind == "facts" and not note.upto), None)
    so_far, before = (note.text if note else "" for note in (typed, shown))
    is_extracted = shown is not None and shown.upto > 0
    if so_far == before and not is_extracted:
        standing = text
    else:  # Line by line, which also keeps what another tab has typed meanwhile.
        old, new = fact_lines(before), fact_lines(text)
        lines = [line for line in fact_lines(so_far) if line in new or line not in old]
        standing = "\n".join(dict.fromkeys(lines + [line for line in new if line not in old]))
    if standing != so_far:
        _make_newest(chat, typed or Note("facts", ""), standing)
    if shown and is_extracted:
        _make_newest(chat, shown, text)


def _make_newest(chat: Chat, note: Note, text: str) -> None:
    """Of the Notes that are valid, the newest is the one that is sent."""
    chat.save_note(replace(note, text=text, edited=True, id=new_id()))
    chat.drop_note(note.id)
