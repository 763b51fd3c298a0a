"""Messages as the rows of a table or a JSON log: which conversation each belongs to, and when it was."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from playground.core.errors import Notice
from playground.text.loose_json import as_text
from playground.transcripts.fields import find_role, read_times
from playground.transcripts.sheet import plain

TIME_NAMES = "timestamp time createdat created createtime datetime date sentat ts 时间"
CONVERSATION_NAMES = (
    "conversationid conversationuuid conversation convid convoid chatid threadid threadts sessionid "
    "dialogueid dialogid ticketid caseid chat thread session 会话 会话id"
)
_PERHAPS_CONVERSATION = ("id", "runid", "traceid", "episodeid", "taskid", "userid", "customerid", "user")

Fields = dict[str, Any]
"""A row's values under their plain names."""


def fields_of(row: object) -> Fields:
    if not isinstance(row, dict):
        return {}
    extra = row.get("metadata")
    named = (extra if isinstance(extra, dict) else {}) | row
    return dict(zip(plain(list(named)), named.values(), strict=True))


def split_rows(rows: Sequence[Fields], roles: Sequence[str]) -> tuple[dict[str, list[int]], list[Notice]]:
    """The positions of each conversation's rows, by its id. A row with none goes with the row above."""
    names = {name for row in rows for name, value in row.items() if value not in (None, "")}
    name = next((name for name in CONVERSATION_NAMES.split() if name in names), "")
    cautions: list[Notice] = []
    for other in () if name else (each for each in _PERHAPS_CONVERSATION if each in names):
        said = Counter(
            (as_text(row.get(other)), find_role(role)) for row, role in zip(rows, roles, strict=True)
        )
        asked = [
            count for (key, role), count in said.items() if key and role == "user" and said[key, "assistant"]
        ]
        if len(asked) > 1 and max(asked) > 1:
            name, cautions = other, []
            break
        if len(asked) > 1:
            cautions = [
                Notice(
                    f'Each "{other}" has one question and its reply, and all were read as one conversation. '
                    'If they are separate conversations, rename it "conversation_id".'
                )
            ]
    ids = [as_text(row.get(name)).strip() if name else "" for row in rows]
    key = next(filter(None, ids), "")
    conversations: dict[str, list[int]] = {}
    for position, given in enumerate(ids):
        conversations.setdefault(key := given or key, []).append(position)
    return conversations, cautions


def row_times(rows: Sequence[Fields], places: Sequence[str]) -> tuple[list[float | None], list[Notice]]:
    return read_times([(place, next(_times(row), None)) for place, row in zip(places, rows, strict=True)])


def _times(row: Fields) -> Iterator[object]:
    date, time = row.get("date"), row.get("time")
    if isinstance(date, str) and isinstance(time, str) and ":" in time[:3] and "timestamp" not in row:
        yield f"{date} {time}".strip()
    yield from (row[name] for name in TIME_NAMES.split() if row.get(name))
