"""CSV: a row for each message, with a column for the role and one for the content."""

from collections.abc import Iterator
from functools import partial

from playground.core.conversation import Conversation
from playground.core.errors import InputError
from playground.core.message import Message
from playground.transcripts import sheet
from playground.transcripts.fields import SPEAKERS, read_role
from playground.transcripts.rows import row_times, split_rows
from playground.transcripts.sheet import Layout, Row
from playground.transcripts.transcript import Candidate, Found, TextFormat, Transcript

_HEADERS = {
    "role": "role speaker sender from author who participant messagerole type 角色 发言人 说话人 发送者",
    "content": "content text message messagecontent messagetext value utterance body msg 内容 消息 文本",
}
"""The names that each column goes by, the likeliest first."""


def _layout(line: str) -> Layout | None:
    """Reads a header, or the first row of a file that starts straight with `user,Hello`."""
    for layout in sheet.layouts(line, _HEADERS):
        if "role" in layout.columns and "content" in layout.columns:
            return layout
        cells, names = layout.header, sheet.plain(layout.header)
        if len(cells) == 2 and cells[0].strip().lower() in SPEAKERS and names[1] not in ("", *SPEAKERS):
            return Layout(layout.separator, 2, {"role": 0, "content": 1}, [])
    return None


def _read(text: str) -> Iterator[Found]:
    lines = sheet.lines_of(text)
    start, layout = _find_layout(lines)
    rows = list(sheet.rows(lines, start, layout, ["role"]))
    names = {
        name: at for at, name in enumerate(sheet.plain(layout.header)) if at not in layout.columns.values()
    }
    fields = [{name: cells[at].strip() for name, at in names.items() if at < len(cells)} for _, cells in rows]
    conversations, cautions = split_rows(fields, [layout.cell(cells, "role") for _, cells in rows])
    times, untimed = row_times(fields, [f"Line {number:,}" for number, _ in rows])
    yield from (*cautions, *untimed)
    for key, positions in (conversations or {"": []}).items():
        yield Candidate("csv", partial(_transcript, [(rows[at], times[at]) for at in positions], layout), key)


def _find_layout(lines: list[str]) -> tuple[int, Layout]:
    """The header may follow a title. A file without one must start with a row, or a header was missed."""
    filled = sheet.opening(lines)
    found = [(at, layout) for at, line in filled if (layout := _layout(line))]
    if headed := next((each for each in found if each[1].header), None):
        return headed
    if found and found[0][0] == filled[0][0]:
        return found[0]
    raise InputError('This CSV has no header that names its columns. Call two of them "role" and "content".')


def _transcript(rows: list[tuple[Row, float | None]], layout: Layout) -> Transcript:
    return Transcript("", Conversation(_message(row, at, layout) for row, at in rows))


def _message(row: Row, at: float | None, layout: Layout) -> Message:
    place, cells = f"Line {row[0]:,}", row[1]
    role = read_role(layout.cell(cells, "role"), place)
    layout.check_width(cells, place)
    if len(cells) <= layout.columns["content"]:
        raise InputError(f"{place} ends before its content column.")
    return Message.of(role, layout.text(cells, "content"), at=at)


FORMAT = TextFormat("csv", "CSV", lambda line: _layout(line) is not None, _read)
