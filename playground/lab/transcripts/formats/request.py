"""A request body in any of the four protocols. Fine-tuning lines and bare messages are OpenAI's, cut down."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from playground import wire
from playground.core.conversation import Conversation
from playground.core.message import Message
from playground.core.model import ProtocolName
from playground.lab.transcripts.fields import read_time
from playground.lab.transcripts.format import JsonFormat
from playground.lab.transcripts.transcript import Transcript

_ANTHROPIC_BLOCKS = ("tool_use", "tool_result", "thinking", "redacted_thinking", "server_tool_use")
_UNUSED = ("temperature", "max_tokens", "max_completion_tokens", "max_output_tokens", "generationConfig")
"""A Transcript has no place for these, so a placeholder in one is no reason to refuse the file."""


def _dicts(value: object) -> list[dict[str, Any]]:
    return [entry for entry in value if isinstance(entry, dict)] if isinstance(value, list) else []


def _is_anthropic(body: dict[str, Any]) -> bool:
    """Plain text reads alike in both protocols that have `messages`, so only what differs is looked for."""
    blocks = (block for message in _dicts(body.get("messages")) for block in _dicts(message.get("content")))
    return "messages" in body and (
        bool(body.get("system"))
        or any("input_schema" in tool for tool in _dicts(body.get("tools")))
        or any(block.get("type") in _ANTHROPIC_BLOCKS or "source" in block for block in blocks)
    )


def _is_responses(body: dict[str, Any]) -> bool:
    """Instruction data sets have an `input` too, beside an `output`."""
    return "input" in body and "output" not in body


def _is_chat(body: dict[str, Any]) -> bool:
    return "messages" in body and "model" in body


def _read(protocol: ProtocolName, body: dict[str, Any]) -> Transcript:
    used = {key: value for key, value in body.items() if key not in _UNUSED}
    request = wire.decode_request(protocol, used, imported=True)
    messages = _timed(request.messages, _dicts(body.get("messages")))
    return Transcript("", Conversation(messages), request.tools, request.model.name)


def _timed(messages: Sequence[Message], raw: list[dict[str, Any]]) -> Sequence[Message]:
    """No protocol has a time for a message, but an application's own log often does."""
    times = [read_time(entry.get("timestamp") or entry.get("created_at")) for entry in raw]
    if len(times) != len(messages) or not any(times):
        return messages
    return [replace(message, at=at) for message, at in zip(messages, times, strict=True)]


FORMATS = (
    JsonFormat("anthropic-request", "Anthropic request", _is_anthropic, partial(_read, "anthropic")),
    JsonFormat("openai-request", "Chat Completions request", _is_chat, partial(_read, "openai-chat")),
    JsonFormat("messages", "Messages", lambda body: "messages" in body, partial(_read, "openai-chat")),
    JsonFormat("gemini-request", "Gemini request", lambda body: "contents" in body, partial(_read, "gemini")),
    JsonFormat("responses-request", "Responses request", _is_responses, partial(_read, "openai-responses")),
)
