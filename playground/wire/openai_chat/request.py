"""A Chat Completions request. Roles may come in any order, so the list goes almost as it was composed."""

import re
from collections.abc import Iterator
from dataclasses import replace

from playground.core.media import Media
from playground.core.message import Message, Part, Text
from playground.core.request import Request
from playground.text.loose_json import Fields, Json, numbered, present
from playground.wire.arrange import Rules
from playground.wire.changes import Adjustment, Adjustments
from playground.wire.extras import LOG_KEYS, leftover
from playground.wire.openai_chat.keys import chat_keys
from playground.wire.openai_chat.messages import (
    MESSAGE_KEYS,
    read_message,
    split_tools,
    write_message,
    write_tools,
)
from playground.wire.parameters import write_parameters
from playground.wire.reading import Contents

RULES = Rules(call_id=re.compile(r".{1,40}"), keys=chat_keys, has_names=True)
NO_CONTENT = "no content"
_NOT_IN_A_NAME = re.compile(r"[\s<|\\/>]")


def write(request: Request, messages: list[Message], changes: Adjustments) -> Json:
    provider = request.model.provider
    body = present(
        model=request.model.name,
        messages=[
            _write_message(each, provider, changes) for each in _media_after_results(messages, changes)
        ],
        tools=write_tools(request.tools, as_sent=True) or None,
    )
    if alternatives := request.parameters.logprobs:
        body |= {"logprobs": True, "top_logprobs": alternatives}
    body = write_parameters(body, request, chat_keys(request.model), changes)
    return body | {"stream": True, "stream_options": {"include_usage": True}}


def _media_after_results(messages: list[Message], changes: Adjustments) -> Iterator[Message]:
    """A tool message holds only text, so its media follow the last result, in a user message."""
    moved: list[Part] = []
    for message in messages:
        if moved and message.role != "tool":
            yield Message("user", tuple(moved))
            moved = []
        result = message.tool_result
        if result and any(media.extra is None for media in message.media):
            changes.note(Adjustment.MEDIA_MOVED)
            moved += [Text(f"[attached to the result of {result.call_id}]"), *message.media]
            message = replace(message, parts=tuple(p for p in message.parts if not isinstance(p, Media)))
        yield message
    if moved:
        yield Message("user", tuple(moved))


def _write_message(message: Message, provider: str, changes: Adjustments) -> Json:
    written = write_message(message, as_sent=True)
    if provider == "openai":
        if message.name and "name" in written and _NOT_IN_A_NAME.search(message.name):
            changes.note(Adjustment.NAME_CHANGED)
            written["name"] = _NOT_IN_A_NAME.sub("_", message.name)
    elif message.role == "developer":
        changes.note(Adjustment.DEVELOPER)
        written["role"] = "system"
    if message.role == "tool" and message.tool_result and message.tool_result.is_error:
        changes.note(Adjustment.ERROR_FLAG)
    if message.extra and NO_CONTENT in message.extra.spelling and written["content"] is None:
        del written["content"]
    if provider == "deepseek" and message.tool_calls:
        written.setdefault("reasoning_content", "")  # Its thinking models refuse a call without the field.
    return written


def read(body: Fields, whole: bool) -> Contents:
    messages = []
    for entry in numbered(body.sequence("messages", required=True), "Message"):
        message = read_message(entry)
        if len(entry.raw) > 2 or "content" not in entry:
            mark = "" if "content" in entry else NO_CONTENT
            message = replace(
                message, extra=leftover("openai-chat", entry, f"{MESSAGE_KEYS} {LOG_KEYS}", mark)
            )
        messages.append(message)
    return Contents(
        messages, *split_tools(body.sequence("tools") or body.sequence("functions"), "openai-chat")
    )
