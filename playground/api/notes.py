"""Summaries and facts, as the JSON values that a program keeps between calls."""

from collections.abc import Mapping
from typing import Any

from playground.api.result import Json
from playground.core.context import Context
from playground.core.errors import InputError
from playground.core.message import well_formed
from playground.core.note import Note
from playground.memory import fact_lines, is_partial

_NOTE_FIELDS = {"kind": str, "text": str, "upto": int, "covers": str, "recipe": str}
_NOTES_KEPT = 4
"""Of each kind, besides the one in use, so that an edit rolls on from an earlier one."""


def read_notes(notes: list[Any], facts: list[Any]) -> list[Note]:
    return _with_facts(list(map(_read_note, notes)), facts)


def write_notes(notes: list[Note], context: Context) -> list[Json]:
    return [{name: getattr(note, name) for name in _NOTE_FIELDS} for note in _worth_keeping(notes, context)]


def _read_note(raw: object) -> Note:
    if (
        not isinstance(raw, Mapping)
        or not all(isinstance(raw.get(name), kind) for name, kind in _NOTE_FIELDS.items())
        or raw["kind"] not in ("summary", "facts")
    ):
        raise InputError("notes must be the `notes` of an earlier result. Leave it out to start afresh.")
    return Note(raw["kind"], well_formed(raw["text"]), raw["upto"], raw["covers"], raw["recipe"])


def _with_facts(notes: list[Note], facts: list[Any]) -> list[Note]:
    """A list that was rolled forward from other typed facts no longer holds."""
    if not all(isinstance(fact, str) for fact in facts):
        raise InputError('facts must be a list of text, such as ["We use Vue 3."].')
    text = "\n".join(fact_lines(well_formed("\n".join(facts))))
    if text == next((note.text for note in notes if note.kind == "facts" and note.upto == 0), ""):
        return notes
    others = [note for note in notes if note.kind != "facts"]
    return [*others, Note("facts", text)] if text else others


def _worth_keeping(notes: list[Note], context: Context) -> list[Note]:
    whole = [note for note in notes if not is_partial(note)]
    wanted = {note.id for note in (*context.notes, *(note for note in notes if note.upto == 0))}
    for kind in ("summary", "facts"):
        wanted.update([note.id for note in whole if note.kind == kind][-_NOTES_KEPT - 1 :])
    return [note for note in notes if note.id in wanted]
