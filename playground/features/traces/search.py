"""Answers "when did the model stop seeing this?" from the text of each request."""

import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache

from playground.analysis.breakdown import Breakdown, PieceIndex
from playground.core.errors import InputError
from playground.core.message import Message
from playground.core.request import Tool
from playground.features.traces.analysis import changes_in
from playground.text.matching import fold

_MOST_RANGES = 6


@dataclass(frozen=True, slots=True)
class Sighting:
    calls: tuple[int, ...]
    """The numbers of the calls that were sent the text."""
    lost_at: int | None
    """The first call that lacked it although the one before had it, or had written it."""
    answer: str


def search(calls: Sequence[Breakdown], text: str) -> Sighting:
    """Letter case and spacing do not count."""
    if not (sought := _plain(text)):
        raise InputError("Give some text to search for.")

    @cache
    def holds(message: Message) -> bool:
        arguments = [form for call in message.tool_calls for form in (call.name, *_forms(call.arguments))]
        return any(sought in _plain(each) for each in (message.text, message.reasoning, *arguments))

    @cache
    def first_in(index: PieceIndex) -> int:
        return next((at for at, each in enumerate(index.messages) if holds(each)), len(index.messages))

    @cache
    def defines(tools: tuple[Tool, ...]) -> bool:
        return any(sought in _plain(f"{tool.name} {tool.description} {tool.parameters}") for tool in tools)

    def was_sent(call: Breakdown) -> bool:
        return first_in(call.index) < call.length or defines(call.request.tools)

    def wrote(call: Breakdown) -> bool:
        return call.call.reply is not None and holds(call.call.reply)

    sent = tuple(call.number for call in calls if was_sent(call))
    writer = next((call for call in calls if wrote(call)), None)
    if sent:
        said = [f"It was sent in {numbered_calls(sent)}."]
    elif writer:
        said = [f"The model wrote it in call {writer.number:,}, and no call was sent it."]
    else:
        said = ["No call was sent this text."]
    lost = next(
        (
            call
            for call in calls
            if call.before and not was_sent(call) and (was_sent(call.before) or wrote(call.before))
        ),
        None,
    )
    if lost:
        gone = next((each for each in changes_in(lost) if each.old and holds(each.old)), None)
        why = f"{gone.place} was {gone.kind}" if gone else "the reply that held it was not sent back"
        if not gone and lost.before and was_sent(lost.before):
            why = "the tool definitions changed"
        said.append(f"The model stopped seeing it at call {lost.number:,}, where {why}.")
    elif sent and sent[-1] == calls[-1].number:
        said.append("The last call still had it.")
    elif sent:
        said.append("The later calls begin afresh or belong to other conversations.")
    if any(call.missing for call in calls) and (lost or not sent):
        said.append("The part of each request that is not in the log cannot be searched.")
    return Sighting(sent, lost.number if lost else None, " ".join(said))


def numbered_calls(numbers: Sequence[int]) -> str:
    """Such as "call 2" or "calls 1–4, 7 and 9–12"."""
    ranges: list[list[int]] = []
    for number in sorted(set(numbers)):
        if ranges and ranges[-1][1] == number - 1:
            ranges[-1][1] = number
        else:
            ranges.append([number, number])
    names = [f"{first}" if first == last else f"{first}–{last}" for first, last in ranges]
    if len(names) > _MOST_RANGES:
        rest = sum(last - first + 1 for first, last in ranges[_MOST_RANGES - 1 :])
        names[_MOST_RANGES - 1 :] = [f"{rest:,} more"]
    listed = f"{', '.join(names[:-1])} and {names[-1]}" if names[1:] else names[0]
    return f"call{'s' if len(set(numbers)) > 1 else ''} {listed}"


def _plain(text: str) -> str:
    return " ".join(fold(text).casefold().split())


def _forms(arguments: str) -> list[str]:
    """The JSON as it was written, and its strings without their escapes."""
    forms = [arguments]
    with suppress(ValueError, RecursionError):
        json.loads(arguments, object_hook=lambda fields: forms.extend(map(str, fields.values())))
    return forms
