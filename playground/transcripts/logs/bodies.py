"""A request's body in a log, read so that what it shares with other requests is held once."""

from dataclasses import dataclass, field, replace
from typing import Any

from playground.core.model import ProtocolName
from playground.core.request import Parameters, Tool
from playground.text.loose_json import Json, as_object, plain_key
from playground.transcripts.formats.request import protocol_of
from playground.transcripts.logs.messages import is_message
from playground.transcripts.logs.pool import Pool, Said

BODY_KEYS = """model messages input contents system instructions systemInstruction system_instruction tools
    functions tool_choice toolConfig temperature top_p max_tokens max_completion_tokens max_output_tokens
    generationConfig response_format reasoning_effort thinking cache_control previous_response_id stop seed
    """.split()  # noqa: SIM905
"""What belongs to the request, where a log mixes its fields with its own."""
_LISTS = ("messages", "input", "contents")
_CREDENTIALS = ("apikey", "authorization", "authorizationtoken", "headers", "secretfields", "accesstoken")
_GATEWAY_KEYS = (
    "litellm",
    "userapikey",
    "aws",
    "azuread",
    "vertexcredentials",
    "proxyserverrequest",
    "apibase",
    "baseurl",
)
_SCHEMAS = ("properties", "$defs")


@dataclass(frozen=True, slots=True)
class LoggedBody:
    sent: list[Said]
    tools: tuple[Tool, ...] = ()
    parameters: Parameters = field(default_factory=Parameters)
    model: str = ""
    protocol: ProtocolName | None = None
    body: Json | None = None


def holds_messages(body: Json) -> bool:
    listed = next((body[key] for key in _LISTS if body.get(key)), None)
    if isinstance(listed, list):
        return any(
            is_message(entry) or (isinstance(entry, dict) and "parts" in entry) for entry in listed[:3]
        )
    return isinstance(body.get("input"), str) and "model" in body and "embed" not in str(body["model"])


def read_body(body: Json, pool: Pool, protocol: ProtocolName | None = None, path: str = "") -> LoggedBody:
    name = next((key for key in _LISTS if body.get(key)), "")
    if not name:
        return LoggedBody([])
    shape = protocol_of(body)
    protocol = (
        protocol if protocol and name == "messages" and protocol in ("anthropic", "openai-chat") else shape
    )
    given = body[name]
    listed = pool.listed(given if isinstance(given, list) else [given], protocol)
    rest = _without_credentials({key: value for key, value in body.items() if key != name})
    rest = {key: pool.shared(value) for key, value in rest.items()}
    head = pool.head(protocol, rest | {name: []}, path)
    parameters = head.parameters
    if listed.cache_marks:
        for_an_hour = any(as_object(mark).get("ttl") == "1h" for mark in listed.cache_marks)
        lifetime = "1h" if for_an_hour else parameters.cache_lifetime
        parameters = replace(parameters, cache_control=True, cache_lifetime=lifetime)
    kept = rest | {name: listed.entries if isinstance(given, list) else given}
    sent = [*map(pool.said, head.messages), *listed.said]
    whole = {key: kept[key] for key in body if key in kept}
    return LoggedBody(sent, pool.tools(head.tools), parameters, head.model.name, protocol, whole)


def _without_credentials(value: Any) -> Any:
    """A gateway logs its key among the settings, and a remote tool's token is in its definition."""
    if isinstance(value, list):
        return [_without_credentials(entry) for entry in value]
    if not isinstance(value, dict):
        return value
    return {
        key: inner if key in _SCHEMAS else _without_credentials(inner)
        for key, inner in value.items()
        if not plain_key(key).endswith(_CREDENTIALS) and not plain_key(key).startswith(_GATEWAY_KEYS)
    }
