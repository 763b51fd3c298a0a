"""Gemini: a system instruction, then `user` and `model` turns made of parts. The model is in the path."""

from playground.wire.gemini import reply, request, serving
from playground.wire.protocol import CountEndpoint, Protocol

PROTOCOL = Protocol(
    name="gemini",
    path="/models/{model}:streamGenerateContent?alt=sse",
    key_header=("x-goog-api-key", ""),
    rules=request.RULES,
    write_request=request.write,
    read_request=request.read,
    reply=reply.GeminiDecoder,
    write_reply=serving.write,
    write_error=serving.write_error,
    write_stream_error=serving.write_stream_error,
    write_overflow=serving.write_overflow,
    models_path="/models?pageSize=1000",
    counting=CountEndpoint("/models/{model}:countTokens", request.for_counting, "totalTokens"),
)
