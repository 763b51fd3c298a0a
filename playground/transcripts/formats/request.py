"""A request body in any of the four protocols. Fine-tuning lines and bare messages are OpenAI's, cut down."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from playground import wire
from playground.core.conversation import Conversation
from playground.core.message import Message
from playground.core.model import ProtocolName
from playground.transcripts.fields import read_time
from playground.transcripts.file_setup import kept_parameters
from playground.transcripts.transcript import JsonFormat, Transcript

_ANTHROPIC_KEYS = ("system", "stop_sequences", "output_config", "mcp_servers", "context_management")
_CHAT_KEYS = ("response_format", "max_completion_tokens", "reasoning_effort", "stop", "seed", "functions")


def _dicts(value: object) -> list[dict[str, Any]]:
    return [entry for entry in value if isinstance(entry, dict)] if isinstance(value, list) else []


def _is_anthropic(body: dict[str, Any]) -> bool:
    """Plain text reads alike in both protocols that have `messages`, so only what differs is looked for."""
    messages, tools = _dicts(body.get("messages")), _dicts(body.get("tools"))
    blocks = [block for message in messages for block in _dicts(message.get("content"))]
    may_be_chat = (
        any(key in body for key in _CHAT_KEYS)
        or any("function" in tool for tool in tools)
        or any(each.keys() - {"role", "content"} or each.get("role") == "developer" for each in messages)
        or any(block.get("type") in ("image_url", "file", "input_audio") for block in blocks)
    )
    return "messages" in body and (
        any(body.get(key) for key in _ANTHROPIC_KEYS)
        or wire.protocol_of(messages, tools) == "anthropic"
        or (str(body.get("model")).startswith("claude") and "max_tokens" in body and not may_be_chat)
    )


def _is_responses(body: dict[str, Any]) -> bool:
    """Instruction data sets have an `input` too, beside an `output`."""
    return "input" in body and "output" not in body


def _is_chat(body: dict[str, Any]) -> bool:
    return "messages" in body and "model" in body


def _read(protocol: ProtocolName, body: dict[str, Any]) -> Transcript:
    aliases = [key.lower() for key in body if key != key.lower()]  # The reader adds these for our use.
    given = {key: value for key, value in body.items() if key not in aliases}
    request = wire.decode_request(protocol, given, imported=True)
    parameters, unused = kept_parameters(request.parameters)
    if "model" not in body and protocol != "gemini":  # A saved conversation, whose other keys are its own.
        parameters = replace(parameters, extra=None)
    return Transcript(
        "",
        Conversation(_timed(request.messages, _dicts(body.get("messages")))),
        request.tools,
        request.model.name,
        protocol=protocol,
        parameters=parameters,
        unused=unused,
    )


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


def protocol_of(body: dict[str, Any]) -> ProtocolName:
    if "messages" in body:
        return "anthropic" if _is_anthropic(body) else "openai-chat"
    return "gemini" if "contents" in body else "openai-responses"
