"""Finds the conversations in JSON: one alone, a list of them, or one to a line."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import islice
from typing import Any, NoReturn

from playground.core.errors import InputError
from playground.text.loose_json import as_text, lower_keys
from playground.transcripts.decoding import filled_lines, json_value, json_values
from playground.transcripts.limits import check_depth
from playground.transcripts.rows import fields_of, row_times, split_rows
from playground.transcripts.transcript import (
    Candidate,
    Found,
    JsonFormat,
    NotATranscript,
    TextFormat,
    Transcript,
)

WholeFile = Callable[[Any], list[Candidate] | None]
"""Reads a format that is a whole file, not a conversation, or says None if this is not it."""

FINE_TUNING = "openai-finetune"
"""What plain messages are called when they come one conversation to a line."""

_OPENING = re.compile(r'\{|\[\s*(?:[\[\]{"]|$|null|\d+,)')
_WRAPPERS = ("conversations", "chats", "data", "body", "request", "params")
_LISTS = ("messages", "contents", "input", "conversations")
_CALLS = ("tool_calls", "function_call")
_EXPECTED = (
    'Expected a list of messages, or an object with "messages", "contents", "input" or "conversations".'
)


def json_text(formats: Sequence[JsonFormat], whole_file: WholeFile) -> TextFormat:
    """For JSON that could not be read record by record. This finds the fault, or reads round it."""

    def read(text: str) -> list[Found]:
        return conversations_in(_values(text), formats, whole_file)

    return TextFormat("json", "JSON", lambda line: bool(_OPENING.match(line)), read)


def conversations_in(
    values: list[tuple[int, Any]], formats: Sequence[JsonFormat], whole_file: WholeFile
) -> list[Found]:
    """`values` are a file's, each with its line."""
    if len(values) > 1 and any(_is_message(value) for _, value in values):
        values = [(1, [_sound(value) for _, value in values])]
    entries: list[Found] = []
    for line, value in values:
        entries += whole_file(value) or _entries(value, f"line {line:,}" if len(values) > 1 else "", formats)
    if not any(isinstance(entry, Candidate) and entry.format for entry in entries):
        first = next((value for _, value in values if isinstance(value, InputError)), None)
        raise first or NotATranscript(_unknown(values[0][1]))
    return entries


def is_plain_transcript(record: dict[str, Any]) -> bool:
    """Whether it has a key under which this module looks for conversations."""
    return any(
        key.lower() in (*_LISTS, *_WRAPPERS) and isinstance(record[key], dict | list) for key in record
    )


def _values(text: str) -> list[tuple[int, Any]]:
    """Each value with its line. In JSONL a broken line is its error, so that the others can be read."""
    try:
        return list(json_values(text))
    except InputError:
        if not _is_jsonl(text):
            raise
    lines = filled_lines(text)
    return [(number, _line(line, number)) for number, line in lines if not line.startswith(("//", "#"))]


def _is_jsonl(text: str) -> bool:
    """One broken value can have whole objects on some of its lines too, but its first line is left open."""
    lines = [line.rstrip() for _, line in islice(filled_lines(text), 20)]
    if len(lines) < 2:
        return False
    values = [_line(line, 1) for line in lines]
    whole = [isinstance(value, dict | list) and bool(value) and not _is_message(value) for value in values]
    if lines[0].endswith(("[", "{", ",")):
        return not lines[0].startswith("[") and all(whole[1:])
    return any(whole)


def _line(line: str, number: int) -> Any:
    try:
        return json_value(line, number)
    except InputError as error:
        return InputError(str(error))  # A new one, since the first holds on to the frames it came through.


def _sound(value: Any) -> Any:
    if isinstance(value, InputError):
        raise value
    return value


def _is_message(value: Any) -> bool:
    if not isinstance(value, dict):
        return False
    keys = {key.lower() for key in value}
    speaks = "role" in keys or {"from", "value"} <= keys
    return speaks and keys.isdisjoint(("messages", "conversations", "mapping", "chat", "chat_messages"))


def _entries(value: Any, place: str, formats: Sequence[JsonFormat]) -> list[Found]:
    if isinstance(value, dict) and not _is_message(value) and not _format_of(value, formats):
        value = next((value[key] for key in _WRAPPERS if isinstance(value.get(key), dict | list)), value)
    several = isinstance(value, list) and value and not any(map(_is_message, value))
    return [found for record in (value if several else [value]) for found in _split(record, place, formats)]


def _split(value: Any, place: str, formats: Sequence[JsonFormat]) -> Iterator[Found]:
    """An application's own log can hold many conversations' messages, each with an id and a time."""
    record = _record(value) or {}
    key = next((key for key in record if key.lower() in _LISTS and isinstance(record[key], list)), "")
    rows = record.get(key, []) if key else []
    if not any(_is_message(row) and len(row) > 2 for row in rows):
        yield _entry(value, place, formats)
        return
    fields = [fields_of(row) for row in rows]
    conversations, cautions = split_rows(fields, [as_text(row.get("role")) for row in fields])
    where = f" on {place}" if place else ""
    times, untimed = row_times(fields, [f"Message {at + 1:,}{where}" for at in range(len(rows))])
    yield from (*cautions, *untimed)
    for name, positions in conversations.items():
        messages = [_with_time(rows[at], times[at]) for at in positions]
        yield _entry(
            record | {key: messages} | ({"title": name} if len(conversations) > 1 else {}), place, formats
        )


def _with_time(row: Any, at: float | None) -> Any:
    """LangChain also leaves a reply's tool calls under a key of its own."""
    if not isinstance(row, dict):
        return row
    extra = row.get("additional_kwargs")
    calls = {key: extra.get(key) for key in _CALLS if not row.get(key)} if isinstance(extra, dict) else {}
    return row | calls | ({"timestamp": at} if at is not None or "timestamp" in row else {})


def _entry(value: Any, place: str, formats: Sequence[JsonFormat]) -> Candidate:
    record = _record(value)
    if record is None or not (found := _format_of(record, formats)):
        return Candidate("", partial(_refuse, value), _title(record or {}), place)
    name = FINE_TUNING if found.name == "messages" and place else found.name
    return Candidate(name, partial(_read, found, record), _title(record), place)


def _record(value: Any) -> dict[str, Any] | None:
    """Bare messages are put under the key that their format keeps them in."""
    if _is_message(value):
        value = [value]
    if isinstance(value, dict):
        return value
    if not isinstance(value, list) or (value and not any(map(_is_message, value))):
        return None
    keys = {key.lower() for message in value if isinstance(message, dict) for key in message}
    if "from" in keys and "role" not in keys:
        return {"conversations": value}
    if "parts" in keys and "content" not in keys:
        return {"contents": value}
    return {"input" if "call_id" in keys or "encrypted_content" in keys else "messages": value}


def _format_of(record: dict[str, Any], formats: Sequence[JsonFormat]) -> JsonFormat | None:
    spelled = _spelled(record)
    return next((each for each in formats if each.recognises(spelled)), None)


def _spelled(record: dict[str, Any]) -> dict[str, Any]:
    """Answers to its keys in lower case too."""
    return lower_keys(record) | record


def _read(found: JsonFormat, record: dict[str, Any]) -> Transcript:
    check_depth(record)
    return found.read(_spelled(record))


def _title(record: dict[str, Any]) -> str:
    title = record.get("title") or record.get("name")
    return title if isinstance(title, str) else ""


def _refuse(value: Any) -> NoReturn:
    raise InputError(_unknown(_sound(value)))


def _unknown(value: Any) -> str:
    record = value[0] if isinstance(value, list) and value else value
    keys = ", ".join(repr(key[:30]) for key in islice(record, 8)) if isinstance(record, dict) else ""
    return f"This JSON is not a conversation{keys and f': its keys are {keys}'}. {_EXPECTED}"
