"""The edits that a user can make to the list. Each gives a new Conversation."""

import base64
import json
from collections import defaultdict
from dataclasses import replace
from typing import Any

from playground.core.conversation import Conversation
from playground.core.errors import InputError
from playground.core.message import Message, Role, Text, ToolCall, ToolResult, check_size, new_id
from playground.text.decoding import json_fault
from playground.tools import unanswered
from playground.wire import read_messages, write_messages

_SHOWN_BYTES = 60


def delete(conversation: Conversation, message_id: str) -> Conversation:
    at = _find(conversation, message_id)
    return conversation.splice(at, at + 1)


def move(conversation: Conversation, message_id: str, to: int) -> Conversation:
    at = _find(conversation, message_id)
    to = max(0, min(to, len(conversation) - 1))
    return conversation.splice(at, at + 1).splice(to, to, [conversation[at]])


def set_flag(conversation: Conversation, message_id: str, flag: str, value: bool) -> Conversation:
    """Sets `enabled` or `pinned`."""
    message = conversation[_find(conversation, message_id)]
    change: dict[str, Any] = {flag: value}
    return (
        conversation
        if getattr(message, flag) == value
        else conversation.replacing(replace(message, **change))
    )


def insert(conversation: Conversation, at: int, message: Message, tool: str = "lookup") -> Conversation:
    """A tool result answers the open call before it; if there is none, a call to `tool` is added."""
    check_size(message.text)
    at = min(at, len(conversation))
    result = message.tool_result
    if result is None or result.call_id:
        return conversation.splice(at, at, [message])
    waiting = unanswered(conversation.upto(at))
    call = waiting[0] if waiting else ToolCall(f"call_{new_id()}", tool, "{}")
    answer = replace(message, parts=(replace(result, call_id=call.id, name=call.name),))
    return conversation.splice(at, at, [answer] if waiting else [Message("assistant", (call,)), answer])


def rewrite(conversation: Conversation, message: Message, role: Role, text: str, to: int) -> Conversation:
    """Changes a message's role, text and place at once. One that has been deleted meanwhile is put back."""
    if (at := conversation.position(message.id)) is not None:
        message, conversation = conversation[at], conversation.splice(at, at + 1)
    if role == message.role:
        message = message.with_text(text)
    else:
        part = ToolResult("", text) if role == "tool" else Text(text)
        message = replace(message, role=role, parts=(part, *message.media), call_id="")
    return insert(conversation, to, message)


def with_system_prompt(conversation: Conversation, prompt: str, greeting: str = "") -> Conversation:
    """Replaces the opening system message. A `greeting` replaces the old one, if no user has spoken yet."""
    if conversation and conversation[0].is_instruction:
        conversation = conversation.splice(0, 1, [replace(conversation[0].with_text(prompt), enabled=True)])
    else:
        conversation = conversation.splice(0, 0, [Message.of("system", prompt)])
    if not greeting or any(message.role == "user" for message in conversation):
        return conversation
    at = next((at for at, one in enumerate(conversation) if one.role == "assistant"), len(conversation))
    return conversation.splice(at, at + 1, [Message.of("assistant", greeting)])


def as_json(conversation: Conversation) -> str:
    """OpenAI's shape, one message to a line, with `enabled` and `pinned` where they are not the usual.

    The base64 of each image or file is folded to a short name, which `from_json` unfolds.
    """
    lines = (json.dumps(_entry(message), ensure_ascii=False) for message in conversation)
    text = "[\n" + ",\n".join(f"  {line}" for line in lines) + "\n]"
    for name, encoded in _folds(conversation).items():
        text = text.replace(f'{encoded}"', f'{name}"')
    return text


def from_json(text: str, before: Conversation) -> Conversation:
    """Reads what `as_json` wrote. An entry left as it was keeps what JSON cannot show, such as its Call."""
    try:
        json.loads(text)  # A fault's place is found in the text as it was shown.
        for name, encoded in _folds(before).items():
            text = text.replace(name, encoded)
        entries = json.loads(text)
    except json.JSONDecodeError as error:
        raise InputError(
            f"This is not JSON: {json_fault(error)}. Check the commas and quotes there."
        ) from None
    except (RecursionError, ValueError):
        raise InputError(
            "This JSON is nested too deeply, or holds too long a number, to be messages."
        ) from None
    if isinstance(entries, dict) and "messages" in entries:
        entries = entries["messages"]
    read = read_messages(entries) if entries != [] else []
    if len(read) != len(entries):
        return Conversation(read)
    unchanged = defaultdict(list)
    for message in reversed(before):
        unchanged[json.dumps(_entry(message), sort_keys=True)].append(message)
    messages = []
    for number, (entry, message) in enumerate(zip(entries, read, strict=True), 1):
        enabled, pinned = entry.get("enabled", True), entry.get("pinned", False)
        if not (isinstance(enabled, bool) and isinstance(pinned, bool)):
            raise InputError(
                f'Message {number}: "enabled" and "pinned" must be true or false, without quotes.'
            )
        same = unchanged[json.dumps(entry, sort_keys=True)]
        messages.append(same.pop() if same else replace(message, enabled=enabled, pinned=pinned))
    return Conversation(messages)


def _folds(conversation: Conversation) -> dict[str, str]:
    return {
        f"(folded {media.sha256[:12]})": base64.b64encode(media.data).decode()
        for message in conversation
        for media in message.media
        if len(media.data) > _SHOWN_BYTES
    }


def _entry(message: Message) -> dict[str, Any]:
    flags = ({} if message.enabled else {"enabled": False}) | ({"pinned": True} if message.pinned else {})
    return write_messages([message])[0] | flags


def _find(conversation: Conversation, message_id: str) -> int:
    at = conversation.position(message_id)
    if at is None:
        raise InputError("That message is no longer in the list. It may have been deleted in another tab.")
    return at
