"""Flattens messages with a template, and reports what the template did to them."""

import json
import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

from playground.analysis.numbering import AS_LISTED, Numbering
from playground.analysis.templates.layout import (
    ROLE_WORD,
    Placement,
    Prompt,
    TaggedText,
    TemplateChange,
    lay_out,
    tag,
    trace,
)
from playground.analysis.templates.template import Template
from playground.core.message import Message
from playground.core.request import Tool
from playground.text.wording import opening


def observe(
    prompt: Prompt, pieces: Sequence[TaggedText], places: Sequence[Placement], tools: Sequence[Tool]
) -> tuple[TemplateChange, ...]:
    return (
        *_dropped(prompt, pieces, places, tools),
        *_added(prompt),
        *_merged(prompt, places),
        *_moved(prompt, places),
        *_renamed(prompt, places),
        *_trimmed(prompt, places),
        *_server_rewrites(prompt),
    )


def _dropped(
    prompt: Prompt, pieces: Sequence[TaggedText], places: Sequence[Placement], tools: Sequence[Tool]
) -> Iterator[TemplateChange]:
    kept = {id(place.piece): place for place in places}
    lost: defaultdict[str, list[int]] = defaultdict(list)
    reasoning = []
    for piece in pieces:
        message, place = prompt.messages[piece.message], kept.get(id(piece))
        if place and place.whole:
            continue
        if place and message.role == "assistant" and "</think>" in piece.text:
            reasoning.append(piece.message)
        elif place:
            lost["Part of {} is lost"].append(piece.message)
        elif piece.is_call:
            lost["A tool call in {} is lost"].append(piece.message)
        else:
            what = "tool result in" if message.role == "tool" else f"{message.role} text of"
            lost[f"The {what} {{}} is lost"].append(piece.message)
    for wording, positions in lost.items():
        text = f"{wording.format(prompt.name(positions))}: the model never reads it."
        yield TemplateChange("dropped", text, tuple(dict.fromkeys(positions)), lost=True)
    if tools and not all(tool.name in _written(prompt) for tool in tools):
        yield TemplateChange(
            "dropped", "The tool definitions are lost: the model never reads them.", lost=True
        )
    if reasoning:
        yield TemplateChange(
            "dropped", f"The reasoning in {prompt.name(reasoning)} is cut out.", tuple(reasoning)
        )


def _written(prompt: Prompt) -> str:
    return "".join(prompt.text[each.start : each.stop] for each in prompt.stretches if each.message is None)


def _added(prompt: Prompt) -> Iterator[TemplateChange]:
    added = (prompt.text[each.start : each.stop] for each in prompt.stretches if each.kind == "added")
    for text in dict.fromkeys(added):
        role, _, rest = text.partition("\n")
        shown = opening(rest if ROLE_WORD.fullmatch(role) else text, 160)
        yield TemplateChange("added", f"Text that nobody sent: “{shown}”")
    if prompt.text.rstrip().endswith("<think>") and prompt.stretches[-1].message is None:
        yield TemplateChange("added", "The reply is opened with <think>, so the model reasons first.")
    spoken = sum(bool(each.text.strip()) for each in prompt.messages if each.role == "user")
    empty = re.search(r"\[INST\]\s*\[/INST\]|\buser\n+<(?:\|im_end\||end_of_turn)>", _written(prompt))
    if empty and spoken == sum(each.role == "user" for each in prompt.messages):
        yield TemplateChange("added", "An empty user turn, so that the roles alternate.")


def _merged(prompt: Prompt, places: Sequence[Placement]) -> Iterator[TemplateChange]:
    markers = [each.start for each in prompt.stretches if each.kind == "marker"]
    groups: list[list[int]] = []
    for before, after in pairwise(places):
        first, second = before.piece.message, after.piece.message
        marked = bisect_left(markers, before.stop) < bisect_left(markers, after.start)
        if first == second or marked or ROLE_WORD.search(prompt.text, before.stop, after.start):
            continue
        if groups and groups[-1][-1] == first:
            groups[-1].append(second)
        else:
            groups.append([first, second])
    for group in groups[:3]:
        text = f"No role marker stands between {prompt.name(group)}, so they run together."
        yield TemplateChange("merged", text, tuple(group))
    if rest := [position for group in groups[3:] for position in group]:
        yield TemplateChange("merged", f"So do {prompt.name(rest)}, each with its neighbours.", tuple(rest))


def _moved(prompt: Prompt, places: Sequence[Placement]) -> Iterator[TemplateChange]:
    """Of the messages that are out of order, the fewest that explain it."""
    order = list(dict.fromkeys(place.piece.message for place in places))
    early, late, lowest, highest = [], [], len(order) and max(order), 0
    for position in reversed(order):
        if position > lowest:
            early.append(position)
        lowest = min(lowest, position)
    for position in order:
        if position < highest:
            late.append(position)
        highest = max(highest, position)
    if early:
        moved, where = (
            (sorted(early), "ahead of earlier") if len(early) <= len(late) else (late, "after later")
        )
        yield TemplateChange(
            "moved", f"The text of {prompt.name(moved)} is moved {where} messages.", tuple(moved)
        )


def _renamed(prompt: Prompt, places: Sequence[Placement]) -> Iterator[TemplateChange]:
    renamed: defaultdict[tuple[str, str], list[int]] = defaultdict(list)
    floor = 0
    for place in places:
        position = place.piece.message
        role = prompt.messages[position].role
        header = prompt.text[max(floor, prompt.extents[position][0]) : place.start]
        names = ROLE_WORD.findall(header.replace("to=assistant", "").lower())
        if names and role not in names and not place.piece.is_call:
            renamed[role, names[0]].append(position)
        floor = place.stop
    for (was, name), positions in renamed.items():
        yield TemplateChange(
            "renamed", f"The role {was} becomes {name} in {prompt.name(positions)}.", tuple(positions)
        )


def _trimmed(prompt: Prompt, places: Sequence[Placement]) -> Iterator[TemplateChange]:
    trimmed = [
        place.piece.message
        for place in places
        if not place.piece.is_call
        and len(said := prompt.messages[place.piece.message].text) > len(place.piece.text)
        and place.stop - place.start == len(place.piece.text)
        and prompt.find(place.piece.message, said) is None
    ]
    if trimmed:
        yield TemplateChange(
            "trimmed", f"Whitespace is cut from the ends of {prompt.name(trimmed)}.", tuple(trimmed)
        )


def _server_rewrites(prompt: Prompt) -> Iterator[TemplateChange]:
    """What llama.cpp does to a request before any template sees it."""
    if prompt.template.name == "base":
        return
    developers = tuple(at for at, message in enumerate(prompt.messages) if message.role == "developer")
    if developers and not prompt.template.served and "<|channel|>" not in prompt.template.source:
        text = f"A llama.cpp server would first turn developer into system in {prompt.name(developers)}."
        yield TemplateChange("server", text, developers)
    if prompt.messages and prompt.messages[-1].role == "assistant":
        does = "the server continues" if prompt.template.served else "a llama.cpp server would continue"
        text = f"No new message follows the last reply, so {does} that reply instead of starting one."
        yield TemplateChange("server", text, (len(prompt.messages) - 1,))


def render(
    template: Template,
    messages: Sequence[Message],
    tools: Sequence[Tool] = (),
    numbering: Numbering = AS_LISTED,
) -> Prompt:
    """The prompt for the next reply. Messages that the template will not take give a `refusal`.

    Raises InputError for a template that is broken or breaks a limit.
    """
    messages = tuple(messages)
    tagged, pieces = tag(messages)

    # Most templates want a call's arguments as an object. Servers, and a few templates, want the JSON.
    for parsed in (False,) if template.served else (True, False):
        plain, traced = template.run([_variables(each, tools, parsed) for each in (messages, tagged)])
        if not (plain.crashed and any(message.tool_calls for message in messages)):
            break
    if plain.refusal:
        refusal = f"{template.label} refused these messages. {plain.refusal}"
        return Prompt(
            template, messages, changes=(TemplateChange("refused", refusal, lost=True),), refusal=refusal
        )

    places = trace(plain.text, traced.text, pieces)
    stretches = tuple(lay_out(plain.text, places, messages, tools, template))
    prompt = Prompt(template, messages, plain.text, stretches, numbering=numbering)
    # With no trace to go by, every message would look lost.
    if traced.refusal:
        unknown = TemplateChange("unknown", "The messages could not be followed through this template.")
        return replace(prompt, changes=(unknown,))
    changes = observe(prompt, pieces, places, tools)
    if tools and not (bare := render(template, messages)).refusal:
        # Definitions and added text run together, so what is added shows best without them.
        added = [change for change in bare.changes if change.kind == "added"]
        changes = (*(change for change in changes if change.kind != "added"), *added)
    return replace(prompt, changes=changes)


def _variables(messages: Sequence[Message], tools: Sequence[Tool], parsed: bool) -> dict[str, Any]:
    definitions = [
        {
            "type": "function",
            "function": {"name": tool.name, "description": tool.description, "parameters": tool.schema},
        }
        for tool in tools
    ]
    return {
        "messages": [_entry(message, parsed) for message in messages],
        "tools": definitions or None,
        "add_generation_prompt": True,
    }


def _entry(message: Message, parsed: bool) -> dict[str, Any]:
    entry: dict[str, Any] = {"role": message.role, "content": message.text}
    result = message.tool_result
    if name := result.name if result else message.name:
        entry["name"] = name
    if result:
        entry["tool_call_id"] = result.call_id
    if message.tool_calls:
        entry["tool_calls"] = [
            {
                "id": call.id,
                "type": "function",
                "function": {
                    "name": call.name,
                    "arguments": _object(call.arguments) if parsed else call.arguments,
                },
            }
            for call in message.tool_calls
        ]
    return entry


def _object(arguments: str) -> Any:
    try:
        return json.loads(arguments)
    except (ValueError, RecursionError):
        return arguments
