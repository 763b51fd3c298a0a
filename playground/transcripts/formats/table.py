"""CSV: a row for each message, with a column for the role and one for the content."""

from collections.abc import Iterator
from functools import partial

from playground.core.conversation import Conversation
from playground.core.errors import InputError
from playground.core.message import Message
from playground.transcripts import sheet
from playground.transcripts.fields import SPEAKERS, read_role, read_time
from playground.transcripts.format import Candidate, TextFormat
from playground.transcripts.sheet import Layout, Row
from playground.transcripts.transcript import Transcript

_HEADERS = {
    "role": "role speaker sender from author who participant messagerole type 角色 发言人 说话人 发送者",
    "content": "content text message messagecontent messagetext value utterance body msg 内容 消息 文本",
    "time": "timestamp time createdat created createtime datetime date sentat 时间",
    "conversation": "conversationid conversation convid chatid threadid sessionid dialogueid 会话",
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


def _read(text: str) -> Iterator[Candidate]:
    lines = sheet.lines_of(text)
    start, layout = _find_layout(lines)
    conversations: dict[str, list[Row]] = {}
    key = ""
    for number, cells in sheet.rows(lines, start, layout, ["role"]):
        key = layout.cell(cells, "conversation") or key
        conversations.setdefault(key, []).append((number, cells))
    for key, rows in (conversations or {"": []}).items():
        yield Candidate("csv", partial(_transcript, rows, layout), key)


def _find_layout(lines: list[str]) -> tuple[int, Layout]:
    """The header may follow a title. A file without one must start with a row, or a header was missed."""
    filled = sheet.opening(lines)
    found = [(at, layout) for at, line in filled if (layout := _layout(line))]
    if headed := next((each for each in found if each[1].header), None):
        return headed
    if found and found[0][0] == filled[0][0]:
        return found[0]
    raise InputError('This CSV has no header that names its columns. Call two of them "role" and "content".')


def _transcript(rows: list[Row], layout: Layout) -> Transcript:
    return Transcript("", Conversation(_message(cells, layout, f"Line {number:,}") for number, cells in rows))


def _message(cells: list[str], layout: Layout, place: str) -> Message:
    role = read_role(layout.cell(cells, "role"), place)
    layout.check_width(cells, place)
    if len(cells) <= layout.columns["content"]:
        raise InputError(f"{place} ends before its content column.")
    return Message.of(role, layout.cell(cells, "content"), at=read_time(layout.cell(cells, "time")))


FORMAT = TextFormat("csv", "CSV", lambda line: _layout(line) is not None, _read)
