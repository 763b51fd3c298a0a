"""Small things that every format has in its own spelling: roles, times and a tool's output."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime
from itertools import pairwise

from dateutil import parser

from playground.core.errors import InputError, Notice
from playground.core.message import Attachment, Role
from playground.text.loose_json import as_text

_SPEAKERS: dict[Role, str] = {
    "system": "system, system prompt, 系统, 系統",
    "developer": "developer, 开发者, 開發者",
    "user": "user, human, 用户, 用戶, 使用者, 人类, 人類",
    "assistant": "assistant, ai, bot, chatbot, gpt, chatgpt, claude, gemini, "
    "助手, 助理, ai助手, 机器人, 機器人",
    "tool": "tool, 工具",
}
_LOOSE_SPEAKERS: dict[Role, str] = {
    "user": "you, me, customer, client, prompter, q, question, 我, 问, 問, 客户, 客戶, 顾客",
    "assistant": "model, agent, support, a, answer, bing, bard, copilot, deepseek, 答, 模型, 客服",
    "tool": "function, observation, function_response, tool_result, tool_response",
}
SPEAKERS = {name: role for role, names in _SPEAKERS.items() for name in names.split(", ")}
LOOSE_SPEAKERS = {name: role for role, names in _LOOSE_SPEAKERS.items() for name in names.split(", ")}
"""Words that name a speaker where one is expected, but that open ordinary lines too."""

MODEL_NAME = (
    r"(?:[\w-]{1,30}/)?(?:(?:chat)?gpt|claude|gemini|gemma|llama|mistral|mixtral|qwen|deepseek|grok|kimi|glm"
    r"|phi(?=-?\d)|o[1-9]|sonnet(?=[ -]\d)|opus(?=[ -]\d)|haiku(?=[ -]\d))"
    r"(?:[-\d][\w.-]{0,40})?(?:[ ](?:[vr]?\d[\w.]{0,8}|opus|sonnet|haiku|pro"
    r"|flash|mini|turbo|large|code)){0,3}"
)
_MODEL_NAME = re.compile(MODEL_NAME)
_YEAR_5000 = 1e11


def find_role(name: str) -> Role | None:
    name = name.strip().rstrip(":：").lower()
    role = SPEAKERS.get(name) or LOOSE_SPEAKERS.get(name)
    return role or ("assistant" if _MODEL_NAME.fullmatch(name) else None)


def read_role(name: object, place: str) -> Role:
    if role := find_role(name) if isinstance(name, str) else None:
        return role
    fault = f"has the role {str(name)[:40]!r}" if name else "has no role"
    raise InputError(f"{place} {fault}. Use system, developer, user, assistant or tool.")


def read_time(value: object) -> float | None:
    """Unix seconds, from those, a finer unit of them, or ISO 8601. Anything else is no time."""
    if isinstance(value, bool) or not isinstance(value, int | float | str):
        return None
    try:
        seconds = float(value)
    except OverflowError:
        return None
    except ValueError:
        try:
            moment = datetime.fromisoformat(str(value).strip())
        except ValueError:
            return None
        seconds = moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    in_each_unit = (seconds / per_second for per_second in (1, 1e3, 1e6, 1e9))
    return next((each for each in in_each_unit if 0 < each < _YEAR_5000), None)


def text_of_blocks(value: object) -> str:
    """A tool's output: text, or a list of blocks that mostly hold some."""
    if not isinstance(value, list):
        return as_text(value)
    return "\n".join(_text_of_block(block) for block in value)


def _text_of_block(block: object) -> str:
    if isinstance(block, dict) and "image" in as_text(block.get("type")):
        return Attachment().placeholder
    return as_text(block.get("text", block) if isinstance(block, dict) else block)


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
