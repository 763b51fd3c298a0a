"""A reply as a log keeps it: a provider's body or stream, a framework's message, or only its text."""

import re
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Any

from playground import wire
from playground.core.billing import Usage
from playground.core.errors import InputError
from playground.core.message import Message
from playground.core.model import ProtocolName
from playground.text.loose_json import as_text, first, label, money, unquoted
from playground.transcripts.logs.langchain import langchain_fields
from playground.transcripts.logs.messages import is_message, read_turn, turns
from playground.transcripts.logs.usage import read_usage

USAGE_KEYS = (
    "usage_metadata",
    "usage",
    "extra/response/usage",
    "response_metadata/token_usage",
    "response_metadata/usage",
    "llm_output/token_usage",
    "metadata/usage",
)
_MODEL_KEYS = (
    "extra/response/model",
    "response_metadata/model_name",
    "response_metadata/model",
    "model",
    "model_version",
)
_BLOCKS = ("text", "tool_use", "thinking", "redacted_thinking")
_STREAM = re.compile(r"\s*(?::.*\s+)*(?:event|data|id):")
_STREAM_MARKS: dict[ProtocolName, str] = {
    "openai-responses": r'"type":\s*"response\.',
    "anthropic": r'"type":\s*"message_start"',
    "gemini": r'"candidates":',
    "openai-chat": r'"choices":',
}


@dataclass(frozen=True, slots=True)
class LoggedReply:
    message: Message | None = None
    usage: Usage | None = None
    cost: Decimal | None = None
    model: str = ""
    id: str = ""
    error: str = ""


def read_reply(value: Any, provider: str = "") -> LoggedReply:
    """What is in no shape that we know is the reply's text."""
    if value in (None, "", {}, []):
        return LoggedReply()
    body = unquoted(value)
    if protocol := _protocol_of(body):
        decoded = wire.decode_reply(protocol, body, provider)
        said = decoded.message.text or decoded.message.tool_calls or not decoded.error
        if said or isinstance(body, str) or not _entries(body):
            return LoggedReply(
                decoded.message if said else None,
                decoded.usage or read_usage(first(body, *USAGE_KEYS)),
                decoded.cost,
                decoded.model or label(body, *_MODEL_KEYS),
                decoded.id,
                # Frameworks trim the fields that mark a reply as complete, so only a stream is cut short.
                decoded.error if isinstance(body, str) or not said else "",
            )
    entries = _entries(body)
    if not entries and isinstance(body, dict) and body.get("error"):
        return LoggedReply(error=as_text(first(body, "error/message", "error")))
    try:
        spoken = [each for turn in turns(entries) for each in read_turn(turn) if each.role == "assistant"]
    except InputError:
        spoken = []
    about = facts_of(entries[-1] if entries and not first(body, *USAGE_KEYS) else body)
    return replace(about, message=spoken[-1] if spoken else Message.of("assistant", as_text(value)))


def _entries(body: Any) -> list[Any]:
    """A framework's reply as messages, or none."""
    if is_message(body):
        return [body]
    if isinstance(body, dict):
        inner = first(body, "generations", "choices", "candidates", "message", "messages", "content")
        if found := _entries(inner[:1] if isinstance(inner, list) and "messages" not in body else inner):
            return found if "content" not in body or is_message(inner) else [body | {"role": "assistant"}]
        return [body | {"role": "assistant"}] if first(body, "content", "tool_calls") else []
    if not isinstance(body, list) or not body:
        return []
    if all(map(is_message, body)):
        return body
    if all(label(entry, "toolCallId", "function/name") for entry in body):
        return [{"role": "assistant", "tool_calls": body}]
    if all(label(entry, "type") in _BLOCKS for entry in body):
        return [{"role": "assistant", "content": body}]
    return (
        _entries(body[0]) if isinstance(body[0], list) or first(body[0], "message", "content/parts") else []
    )


def facts_of(raw: Any) -> LoggedReply:
    """What a framework wrote beside a reply's text."""
    fields = langchain_fields(raw) or raw
    usages = (read_usage(first(fields, key)) for key in USAGE_KEYS)
    return LoggedReply(
        usage=next(filter(None, usages), None) or read_usage(fields if first(fields, "eval_count") else None),
        cost=money(first(fields, "extra/cost", "cost", "cost_usd", "usage/cost/total", "usage/cost")),
        model=label(fields, *_MODEL_KEYS),
        id=label(fields, "extra/response/id", "response_metadata/id"),
        error=label(fields, "errorMessage"),
    )


def _protocol_of(body: Any) -> ProtocolName | None:
    """Gateways answer in another protocol than they were asked in, so the reply's own shape decides."""
    if isinstance(body, str):
        marked = (name for name, mark in _STREAM_MARKS.items() if re.search(mark, body))
        return next(marked, None) if _STREAM.match(body) else None
    head = body[0] if isinstance(body, list) and body else body
    if not isinstance(head, dict):
        return None
    kind = label(head, "type")
    if "choices" in head:
        return "openai-chat"
    if "candidates" in head:  # Google's SDK dumps a reply with its own spelling of the keys.
        return None if "usage_metadata" in head else "gemini"
    if kind.startswith("response.") or (head is body and isinstance(head.get("output"), list)):
        return "openai-responses"
    return "anthropic" if kind == "message_start" or (head is body and "stop_reason" in head) else None
