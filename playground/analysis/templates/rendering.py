"""Flattens messages with a template, and reports what the template did to them."""

import json
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from playground.analysis.numbering import AS_LISTED, Numbering
from playground.analysis.templates.changes import observe
from playground.analysis.templates.layout import lay_out
from playground.analysis.templates.prompt import Prompt, TemplateChange
from playground.analysis.templates.template import Template
from playground.analysis.templates.tracing import tag, trace
from playground.core.message import Message
from playground.core.request import Tool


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
