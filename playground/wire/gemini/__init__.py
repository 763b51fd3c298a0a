"""Gemini: a system instruction, then `user` and `model` turns made of parts. The model is in the path."""

from playground.wire.gemini import reply, request
from playground.wire.protocol import Counting, Protocol

PROTOCOL = Protocol(
    name="gemini",
    path="/models/{model}:streamGenerateContent?alt=sse",
    key_header=("x-goog-api-key", ""),
    rules=request.RULES,
    write_request=request.write,
    read_request=request.read,
    reply=reply.GeminiDecoder,
    write_reply=reply.write,
    write_error=reply.write_error,
    write_stream_error=reply.write_stream_error,
    write_overflow=reply.write_overflow,
    models_path="/models?pageSize=1000",
    counting=Counting("/models/{model}:countTokens", request.for_counting, "totalTokens"),
)
