"""OpenAI Responses: a list of items, which the provider can be asked to store."""

from playground.wire.openai_chat.serving import write_error, write_overflow
from playground.wire.openai_responses import reply, request, serving
from playground.wire.protocol import CountEndpoint, Protocol

PROTOCOL = Protocol(
    name="openai-responses",
    path="/responses",
    key_header=("Authorization", "Bearer "),
    rules=request.RULES,
    write_request=request.write,
    read_request=request.read,
    reply=reply.ResponsesDecoder,
    write_reply=serving.write,
    write_error=write_error,
    write_stream_error=serving.write_stream_error,
    write_overflow=write_overflow,
    counting=CountEndpoint("/responses/input_tokens", request.for_counting, "input_tokens"),
)
