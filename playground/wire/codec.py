"""The list of protocols, and requests to and from their bytes."""

import json
import re
from dataclasses import dataclass, replace
from typing import Any
from urllib.parse import quote, unquote

from playground.core.errors import InputError, Notice
from playground.core.message import Message, ProviderState
from playground.core.model import Model, ProtocolName
from playground.core.request import Request
from playground.text.decoding import json_fault
from playground.text.loose_json import Fields, Json, to_bytes
from playground.wire import anthropic, breakpoints, gemini, openai_chat, openai_responses
from playground.wire.arrange import arrange
from playground.wire.changes import Adjustment, Adjustments
from playground.wire.extras import stamped, without_stale_state
from playground.wire.fitting import fitted
from playground.wire.parameters import at, read_parameters, untranslated
from playground.wire.reading import check_sizes, linked

PROTOCOLS = {
    protocol.name: protocol
    for protocol in (
        openai_chat.PROTOCOL,
        openai_responses.PROTOCOL,
        anthropic.PROTOCOL,
        gemini.PROTOCOL,
    )
}
_MODEL_IN_PATH = re.compile(r"models/([^/:?]+)")


@dataclass(frozen=True, slots=True)
class Encoded:
    path: str
    """Follows the base URL, and starts with a slash."""
    body: bytes
    changes: tuple[Notice, ...] = ()
    """What was merged, moved, renamed, added or left out, and why the request would be refused."""
    most_output: int | None = None
    """The most tokens that the reply can be billed for; None if the request sets no limit."""


def encode(request: Request) -> Encoded:
    """The exact bytes of a streaming request. The same request always gives the same bytes."""
    changes = Adjustments()
    body = body_of(request, changes)
    path = path_for(PROTOCOLS[request.model.protocol].path, request.model.name)
    limit = fitted(request, Adjustments()).parameters.reply_limit
    replies = body.get("n") or at(body, "generationConfig.candidateCount")
    most = limit and limit * (replies if type(replies) is int and replies > 0 else 1)
    return Encoded(path, to_bytes(body), changes.remarks(), most)


def messages_sent(request: Request) -> list[Message]:
    """The messages as `encode` writes them, without reasoning whose signature no longer fits."""
    arranged = arrange(request, PROTOCOLS[request.model.protocol].rules, Adjustments())
    return without_stale_state(request, arranged, Adjustments())


def body_of(request: Request, changes: Adjustments) -> Json:
    parameters, protocol = request.parameters, PROTOCOLS[request.model.protocol]
    parameters.check()
    messages = without_stale_state(request, arrange(request, protocol.rules, changes), changes)
    if (extra := parameters.extra) and extra.protocol != protocol.name:
        keys = PROTOCOLS[extra.protocol].rules.keys(_model(extra.protocol, ""))
        for name in untranslated(parameters, keys, protocol.name):
            changes.note(Adjustment.KEY_DROPPED, name[:60])
    body = protocol.write_request(fitted(request, changes), messages, changes)
    breakpoints.place(body, request, changes)
    has_key = any(key.parameter == "cache_lifetime" for key in protocol.rules.keys(request.model))
    if lifetime := parameters.cache_lifetime:
        is_stated = has_key or breakpoints.states_lifetime(body, lifetime)
        changes.note(Adjustment.LIFETIME, lifetime, times=not is_stated)
    return body


def unstreamed_body(request: Request) -> Json:
    """For a program that sends it with its own client."""
    return {
        key: value for key, value in body_of(request, Adjustments()).items() if not key.startswith("stream")
    }


def other_keys(request: Request) -> list[str]:
    """The extra keys that are sent and that we know nothing about, so that they could do anything."""
    extra, protocol = request.parameters.extra, request.model.protocol
    if extra is None:
        return []
    keys = PROTOCOLS[extra.protocol].rules.keys(_model(extra.protocol, ""))
    lost = [] if extra.protocol == protocol else list(untranslated(request.parameters, keys, protocol))
    return [name for name in untranslated(request.parameters, keys, None) if name not in lost]


def path_for(template: str, model_name: str) -> str:
    return template.format(model=quote(model_name.removeprefix("models/"), safe="", errors="replace"))


def decode_request(
    protocol: ProtocolName, body: bytes | dict[str, Any], path: str = "", *, imported: bool = False
) -> Request:
    """Reads a request as a server would, keeping all that is needed to send it again.

    Each text block of a turn becomes a message, which undoes the encoder's merging. With `imported`,
    for a file that another program wrote, a turn stays one message and the size limit applies.
    """
    fields, rules = Fields(_parse(body), "The request"), PROTOCOLS[protocol].rules
    read, tools, other_tools = PROTOCOLS[protocol].read_request(fields, imported)
    messages = check_sizes(linked(read)) if imported else linked(read)
    in_path = _MODEL_IN_PATH.search(path) if protocol == "gemini" else None
    model = _model(protocol, unquote(in_path[1]) if in_path else fields.text("model"))
    previous = "" if imported else fields.text("previous_response_id")
    given = {
        key: value for key, value in fields.raw.items() if not (previous and key == "previous_response_id")
    }
    parameters = read_parameters(protocol, given, rules.keys(model), other_tools, imported)
    parameters = breakpoints.with_cache_of(fields.raw, parameters)
    if protocol == "openai-responses" and not imported:  # A server stores unless it is told not to.
        parameters = replace(parameters, stored_transcript=fields.get("store") is not False)
    request = Request(model, tuple(messages), tuple(tools), parameters, previous)
    if protocol == "anthropic" and any(isinstance(p, ProviderState) for m in messages for p in m.parts):
        return stamped(request, arrange(request, rules, Adjustments()))
    return request


def read_turns(protocol: ProtocolName, turns: list[Any]) -> list[Message]:
    """Reads part of a request's list of messages. Tool calls are not linked, and no size is refused."""
    name = {"gemini": "contents", "openai-responses": "input"}.get(protocol, "messages")
    return PROTOCOLS[protocol].read_request(Fields({name: turns}, "The request"), True).messages


def _model(protocol: ProtocolName, name: str) -> Model:
    """A body does not say who serves it, so the protocol's own maker is assumed."""
    return Model(
        protocol.removesuffix("-chat"), name.removeprefix("models/") if protocol == "gemini" else name
    )


def _parse(body: object) -> object:
    try:
        return json.loads(body) if isinstance(body, bytes) else body
    except json.JSONDecodeError as error:
        raise InputError(f"The request is not valid JSON at {json_fault(error)}.") from None
    except (ValueError, RecursionError):
        raise InputError(
            "The request cannot be read. It must be UTF-8 JSON, without extreme nesting or numbers."
        ) from None


_ANTHROPIC_BLOCKS = (
    "tool_use",
    "tool_result",
    "thinking",
    "redacted_thinking",
    "server_tool_use",
    "mcp_tool_use",
    "compaction",
)
_RESPONSES_BLOCKS = ("input_text", "output_text", "input_image", "input_file")


def protocol_of(messages: object, tools: object = None) -> ProtocolName | None:
    """None if nothing tells them apart, as plain text does not."""
    turns = _objects(messages)
    blocks = [block for turn in turns for block in _objects(turn.get("content"))]
    if any(turn.get("tool_calls") or turn.get("tool_call_id") for turn in turns):
        return "openai-chat"
    if any(block.get("type") in _ANTHROPIC_BLOCKS or "source" in block for block in blocks):
        return "anthropic"
    if any(block.get("type") in _RESPONSES_BLOCKS for block in blocks) or any(map(_is_item, turns)):
        return "openai-responses"
    return "anthropic" if any("input_schema" in tool for tool in _objects(tools)) else None


def _is_item(turn: dict[str, Any]) -> bool:
    return "role" not in turn and str(turn.get("type")).endswith(
        ("reasoning", "_call", "_output", "compaction", "_request")
    )


def _objects(value: object) -> list[dict[str, Any]]:
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []
