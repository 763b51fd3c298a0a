"""Agents' logs that we do not read. Taken for general ones, they would give wrong figures."""

from collections.abc import Callable, Sequence

from playground.core.errors import InputError
from playground.text.loose_json import Json, label, objects_in
from playground.transcripts.logs.messages import is_message
from playground.transcripts.logs.replies import facts_of
from playground.transcripts.logs.usage import read_usage

_FIX = "To see its calls, record them with the command: playground record"
_TOLD_WITHIN = 3


def check_records(records: Sequence[Json]) -> None:
    """Refuses a file from its first records, which no agent's own reader has recognised."""
    rows = [row for each in records for row in objects_in(each.get("messages"))[:10] or [each]]
    if any(label(each, "data/producer").startswith("copilot") for each in records) or any(
        each.get("type") in ("session.start", "assistant.turn_start") and "data" in each for each in records
    ):
        raise _refusal("a log of GitHub Copilot CLI")
    if any("modelInfo" in each or {"ts", "say"} <= each.keys() for each in rows):
        raise _refusal("a log of Cline")
    for row in rows:
        if row.get("role") == "assistant" and not facts_of(row).usage and (place := _usage_in(row)):
            raise _refusal(f"an agent's log with its token counts under {place[:60]!r}")


def check_general(records: Sequence[Json], recognises: Callable[[Json], bool]) -> None:
    """A stream of events is no list of runs, though one of them may hold some messages."""
    events = [each for each in records if isinstance(each.get("type"), str) and not is_message(each)]
    if len(records) >= _TOLD_WITHIN and 2 * sum(not recognises(each) for each in events) > len(records):
        raise _refusal("a log of some agent's events")


def check_text(line: str) -> None:
    if line.startswith("# aider chat started at"):
        raise _refusal("a chat history of Aider")


def _refusal(what: str) -> InputError:
    return InputError(f"This is {what}, which is a format that we do not read. {_FIX}")


def _usage_in(holder: Json, depth: int = 3) -> str:
    for name, value in holder.items() if depth else ():
        if isinstance(value, dict) and name not in ("content", "function_call"):
            if (usage := read_usage(value)) and usage.input and usage.output:
                return name
            if inner := _usage_in(value, depth - 1):
                return f"{name}.{inner}"
    return ""
