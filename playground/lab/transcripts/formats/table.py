"""CSV: a row for each message, with a column for the role and one for the content."""

import csv
import io
import re
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from playground.core.conversation import Conversation
from playground.core.errors import InputError
from playground.core.message import Message
from playground.lab.transcripts.decoding import unix_lines
from playground.lab.transcripts.fields import SPEAKERS, read_role, read_time
from playground.lab.transcripts.format import LINE_LOOKED_AT, Entry, TextFormat
from playground.lab.transcripts.limits import MAX_TEXT_BYTES
from playground.lab.transcripts.transcript import Transcript

_HEADER_WITHIN = 200
_SEPARATORS = ",;\t|"
_HEADERS = {
    "role": "role speaker sender from author who participant messagerole type 角色 发言人 说话人 发送者",
    "content": "content text message messagecontent messagetext value utterance body msg 内容 消息 文本",
    "time": "timestamp time createdat created createtime datetime date sentat 时间",
    "conversation": "conversationid conversation convid chatid threadid sessionid dialogueid 会话",
}
"""The names that each column goes by, the likeliest first."""


class _Layout(NamedTuple):
    separator: str
    width: int
    columns: dict[str, int]
    header: list[str]
    """Empty if the file has none."""


Row = tuple[int, list[str]]


def _plain(cells: list[str]) -> list[str]:
    return [re.sub(r"[\W_]", "", cell).lower() for cell in cells]


def _layout(line: str) -> _Layout | None:
    """Reads a header, or the first row of a file that starts straight with `user,Hello`."""
    for separator in _SEPARATORS:
        cells = next(csv.reader([line.rstrip("\n")], delimiter=separator, skipinitialspace=True), [])
        names = _plain(cells)
        columns = {
            column: names.index(name)
            for column, known in _HEADERS.items()
            for name in reversed(known.split())
            if name in names
        }
        if "role" in columns and "content" in columns:
            return _Layout(separator, len(cells), columns, names)
        if len(cells) == 2 and cells[0].strip().lower() in SPEAKERS and names[1] not in ("", *SPEAKERS):
            return _Layout(separator, 2, {"role": 0, "content": 1}, [])
    return None


def _read(text: str) -> Iterator[Entry]:
    # The module's limit on one cell is process-wide, and far below ours on one message.
    csv.field_size_limit(max(csv.field_size_limit(), MAX_TEXT_BYTES))
    lines = io.StringIO(unix_lines(text)).readlines()
    start, layout = _find_layout(lines)
    conversations: dict[str, list[Row]] = {}
    key = ""
    for number, cells in _rows(lines, start, layout):
        key = _cell(cells, layout, "conversation") or key
        conversations.setdefault(key, []).append((number, cells))
    for key, rows in (conversations or {"": []}).items():
        yield Entry("csv", partial(_transcript, rows, layout), key)


def _find_layout(lines: list[str]) -> tuple[int, _Layout]:
    """The header may follow a title. A file without one must start with a row, or a header was missed."""
    filled = [(at, line) for at, line in enumerate(lines[:_HEADER_WITHIN]) if line.strip()]
    found = [(at, layout) for at, line in filled if (layout := _layout(line[:LINE_LOOKED_AT]))]
    if headed := next((each for each in found if each[1].header), None):
        return headed
    if found and found[0][0] == filled[0][0]:
        return found[0]
    raise InputError('This CSV has no header that names its columns. Call two of them "role" and "content".')


def _rows(lines: list[str], start: int, layout: _Layout) -> Iterator[Row]:
    """Each filled row with the line that it starts on. The header is passed over wherever it recurs."""
    reader = csv.reader(lines[start:], delimiter=layout.separator, skipinitialspace=True, strict=True)
    number = start + 1
    try:
        for cells in reader:
            role = _plain([_cell(cells, layout, "role")])[0]
            is_header = layout.header and role == layout.header[layout.columns["role"]]
            if not is_header and any(cell.strip() for cell in cells):
                yield number, cells
            number = start + reader.line_num + 1
    except csv.Error:
        raise InputError(
            f"The row at line {number:,} has a quotation mark that is not closed at the end of its cell. "
            'Put the whole cell in quotes, and write each quote inside it as "".'
        ) from None


def _cell(cells: list[str], layout: _Layout, column: str) -> str:
    at = layout.columns.get(column, len(cells))
    return cells[at].strip() if at < len(cells) else ""


def _transcript(rows: list[Row], layout: _Layout) -> Transcript:
    return Transcript("", Conversation(_message(cells, layout, f"Line {number:,}") for number, cells in rows))


def _message(cells: list[str], layout: _Layout, place: str) -> Message:
    role = read_role(_cell(cells, layout, "role"), place)
    if any(cell.strip() for cell in cells[layout.width :]):
        raise InputError(
            f"{place} has {len(cells)} cells where {layout.width} were expected. "
            f"Put quotes around any text that holds {layout.separator!r}."
        )
    if len(cells) <= layout.columns["content"]:
        raise InputError(f"{place} ends before its content column.")
    return Message.of(role, _cell(cells, layout, "content"), at=read_time(_cell(cells, layout, "time")))


FORMAT = TextFormat("csv", "CSV", lambda line: _layout(line) is not None, _read)
