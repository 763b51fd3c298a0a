"""Times as logs and spreadsheets write them."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime
from itertools import pairwise

from dateutil import parser

from playground.core.notice import Notice
from playground.transcripts.fields import read_time

_DAY = 86_400
_NO_DATE = datetime(2000, 1, 1, tzinfo=UTC)
"""The day of a time that is written without one. Only the gaps between times are used."""
_SERIALS = (36_526, 55_000)
"""The years 2000 to 2050 as a spreadsheet counts them, in days."""
_SERIAL_OF_1970 = 25_569
_DAY_AND_MONTH = re.compile(r"(?<![\d/.:-])(\d\d?)[/.-](\d\d?)[/.-]\d{2,4}")
_CLOCK = re.compile(r"\d\d?:\d\d(:\d\d(\.\d+)?)? ?([ap]\.?m\.?)?", re.IGNORECASE)
_FIX = "Write times like 2024-01-31 10:00."


def read_times(written: Sequence[tuple[str, object]]) -> tuple[list[float | None], list[Notice]]:
    """A file's times in any spelling, each given with its place. One date can settle how to read the rest."""
    times = [read_time(value) for _, value in written]
    known = [at for at in times if at]
    if known and _SERIALS[0] < min(known) and max(known) < _SERIALS[1] and any(at % 1 for at in known):
        times = [at and round((at - _SERIAL_OF_1970) * _DAY) for at in times]
    spelled = {
        row: text
        for row, (_, value) in enumerate(written)
        if times[row] is None and isinstance(value, str) and (text := value.strip()) not in ("", "0")
    }
    read, cautions = _in_one_order([(written[row][0], text) for row, text in spelled.items()])
    for row, at in zip(spelled, read, strict=True):
        times[row] = at
    if lost := next((row for row in spelled if times[row] is None), -1) + 1:
        place, text = written[lost - 1][0], spelled[lost - 1][:40]
        cautions.append(Notice(f"{place} has the time {text!r}, which cannot be read or used. {_FIX}"))
    return times, cautions


def _in_one_order(spelled: list[tuple[str, str]]) -> tuple[list[float | None], list[Notice]]:
    dates = [(place, found) for place, text in spelled if (found := _DAY_AND_MONTH.search(text))]
    texts = [text for _, text in spelled]
    if not dates or any(int(number) > 12 for _, found in dates for number in found.groups()):
        return _parsed(texts, any(int(found[1]) > 12 for _, found in dates)), []
    readings = {"month": _parsed(texts, False), "day": _parsed(texts, True)}
    if _gaps(readings["month"]) == _gaps(readings["day"]):
        return readings["month"], []
    first = min(readings, key=lambda order: sum(map(abs, _gaps(readings[order]))))
    place, date = next((each for each in dates if int(each[1][1]) != int(each[1][2])), dates[0])
    return readings[first], [
        Notice(
            f"{place} has the date {date[0]}, in which the order of day and month is ambiguous. It was read "
            f"with the {first} first, which keeps the messages closest together. {_FIX}"
        )
    ]


def _parsed(texts: list[str], day_first: bool) -> list[float | None]:
    times: list[float | None] = []
    latest = 0.0
    for text in texts:
        at = _spelled_time(text, day_first and bool(_DAY_AND_MONTH.search(text)))
        if at and _CLOCK.fullmatch(text):  # It follows the time before it, perhaps past midnight.
            at += _DAY * max(0, (latest - at + _DAY * 0.75) // _DAY)
        latest = at or latest
        times.append(at)
    return times


def _spelled_time(text: str, day_first: bool) -> float | None:
    try:
        moment = parser.parse(
            text[:60], default=_NO_DATE, dayfirst=day_first, tzinfos=lambda _, offset: offset or 0
        )
        return read_time(moment.timestamp())
    except (ValueError, ArithmeticError):
        return None


def _gaps(times: list[float | None]) -> list[float]:
    return [later - earlier for earlier, later in pairwise(filter(None, times))]
