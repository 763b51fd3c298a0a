"""A request body in any of the four protocols. Fine-tuning lines and bare messages are OpenAI's, cut down."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from playground import wire
from playground.core.conversation import Conversation
from playground.core.message import Message
from playground.core.model import ProtocolName
from playground.transcripts.fields import read_time
from playground.transcripts.format import JsonFormat
from playground.transcripts.transcript import Transcript

_ANTHROPIC_BLOCKS = ("tool_use", "tool_result", "thinking", "redacted_thinking", "server_tool_use")
_LIMITS = ("max_completion_tokens", "max_tokens", "max_output_tokens", "maxOutputTokens")
_GROUPS = ("generationConfig", "generation_config", "generationconfig")
_READ_APART = ("temperature", *_LIMITS, *_GROUPS)
"""A placeholder in one of these is no reason to refuse the file."""
_NOT_SENT = """
    top_p top_k topP topK n seed stop stop_sequences stopSequences frequency_penalty presence_penalty
    logit_bias response_format text output_config responseMimeType responseSchema tool_choice toolConfig
    parallel_tool_calls reasoning reasoning_effort thinking thinkingConfig safetySettings
    previous_response_id cachedContent
""".split()  # noqa: SIM905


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
    used = {key: value for key, value in body.items() if key not in _READ_APART}
    request = wire.decode_request(protocol, used, imported=True)
    messages = _timed(request.messages, _dicts(body.get("messages")))
    given = body | next(iter(_dicts([body.get(name) for name in _GROUPS])), {})
    given = {name: value for name, value in given.items() if value is not None}
    usable = {name: given[name] for name in ("temperature", *_LIMITS) if _is_usable(name, given.get(name))}
    return Transcript(
        "",
        Conversation(messages),
        request.tools,
        request.model.name,
        protocol=protocol,
        reply_limit=next((int(usable[name]) for name in _LIMITS if name in usable), None),
        temperature=usable.get("temperature"),
        cache_control=request.parameters.cache_control,
        unused=(
            *(name for name in given if name in (*_NOT_SENT, "temperature", *_LIMITS) and name not in usable),
            *(f"the tool {kind[:60]}" for kind in _other_tools(body, {tool.name for tool in request.tools})),
        ),
    )


def _other_tools(body: dict[str, Any], kept: set[str]) -> Iterator[str]:
    """Those that are not functions, such as a provider's web search. Gemini names one by its key."""
    for tool in _dicts(body.get("tools")):
        if "contents" in body:
            yield from (key for key in tool if not key.lower().startswith("function"))
        elif "function" not in tool and str(tool.get("name")) not in kept:
            yield str(tool.get("name") or tool.get("type"))


def _is_usable(name: str, value: Any) -> bool:
    if type(value) not in (int, float):
        return False
    return bool(0 <= value <= 2 if name == "temperature" else 1 <= value < 1e9 and value == int(value))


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
