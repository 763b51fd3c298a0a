"""Anthropic Messages: system text at the top, then user and assistant turns made of blocks."""

from playground.wire.anthropic import reply, request, serving
from playground.wire.anthropic.request import beta_headers
from playground.wire.protocol import CountEndpoint, Protocol

PROTOCOL = Protocol(
    name="anthropic",
    path="/messages",
    key_header=("x-api-key", ""),
    rules=request.RULES,
    write_request=request.write,
    read_request=request.read,
    reply=reply.AnthropicDecoder,
    write_reply=serving.write,
    write_error=serving.write_error,
    write_stream_error=serving.write_stream_error,
    write_overflow=serving.write_overflow,
    headers=(("anthropic-version", "2026-10-21"),),
    headers_for=beta_headers,
    models_path="/models?limit=1000",
    counting=CountEndpoint("/messages/count_tokens", request.for_counting, "input_tokens"),
)
