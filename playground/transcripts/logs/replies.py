"""A reply as a log keeps it: a provider's body or stream, a framework's message, or only its text."""

import re
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from playground import wire
from playground.core.billing import Usage
from playground.core.message import Message
from playground.core.model import ProtocolName
from playground.transcripts.fields import as_text
from playground.transcripts.logs.langchain import langchain_fields
from playground.transcripts.logs.messages import is_message, read_turn, turns
from playground.transcripts.logs.usage import read_usage
from playground.transcripts.logs.values import as_list, first, label, money, unquoted

USAGE_KEYS = (
    "usage_metadata",
    "usage",
    "extra/response/usage",
    "response_metadata/token_usage",
    "response_metadata/usage",
    "llm_output/token_usage",
    "metadata/usage",
)
_MODEL_KEYS = ("extra/response/model", "response_metadata/model_name", "response_metadata/model", "model")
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
    if value in (None, "", {}, []):
        return LoggedReply()
    body = unquoted(value)
    if protocol := _protocol_of(body):
        decoded = wire.decode_reply(protocol, body, provider)
        said = decoded.message.text or decoded.message.tool_calls or not decoded.error
        return LoggedReply(
            decoded.message if said else None,
            decoded.usage or read_usage(first(body, *USAGE_KEYS)),
            decoded.cost,
            decoded.model,
            decoded.id,
            # Frameworks trim the fields that mark a reply as complete, so only a stream can be cut short.
            decoded.error if isinstance(body, str) or not said else "",
        )
    if isinstance(body, dict) and body.get("error"):
        return LoggedReply(error=as_text(first(body, "error/message", "error")))
    inner = first(body, "generations", "message", "messages") if not is_message(body) else None
    while isinstance(inner, list) and inner and isinstance(inner[0], list):
        inner = inner[0]
    entries = as_list(inner or body) or [inner or body]
    entries = [entry if is_message(entry) else first(entry, "message") for entry in entries]
    if isinstance(body, dict) and not any(entries) and first(body, "content", "tool_calls"):
        entries = [body | {"role": "assistant"}]
    if not all(map(is_message, entries)):
        return LoggedReply(Message.of("assistant", as_text(value)))
    said_by_model = (m for turn in turns(entries) for m in read_turn(turn) if m.role == "assistant")
    about = facts_of(body if first(body, *USAGE_KEYS) else entries[0])
    return LoggedReply(next(said_by_model, None), about.usage, about.cost, about.model, about.id)


def facts_of(raw: Any) -> LoggedReply:
    """What a framework wrote beside a reply's text."""
    fields = langchain_fields(raw) or raw
    usages = (read_usage(first(fields, key)) for key in USAGE_KEYS)
    return LoggedReply(
        usage=next(filter(None, usages), None) or read_usage(fields if first(fields, "eval_count") else None),
        cost=money(first(fields, "extra/cost", "cost", "cost_usd", "usage/cost/total", "usage/cost")),
        model=label(fields, *_MODEL_KEYS),
        id=label(fields, "extra/response/id", "response_metadata/id"),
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
    if "choices" in head or "candidates" in head:
        return "openai-chat" if "choices" in head else "gemini"
    if kind.startswith("response.") or (head is body and isinstance(head.get("output"), list)):
        return "openai-responses"
    return "anthropic" if kind == "message_start" or (head is body and "stop_reason" in head) else None
