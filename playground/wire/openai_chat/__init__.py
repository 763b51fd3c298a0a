"""OpenAI Chat Completions, which DeepSeek, OpenRouter, Ollama, llama.cpp and vLLM also speak."""

from playground.wire.openai_chat import reply, request
from playground.wire.protocol import Protocol

PROTOCOL = Protocol(
    name="openai-chat",
    path="/chat/completions",
    key_header=("Authorization", "Bearer "),
    rules=request.RULES,
    write_request=request.write,
    read_request=request.read,
    reply=reply.ChatDecoder,
    write_reply=reply.write,
    write_error=reply.write_error,
    write_stream_error=reply.write_stream_error,
    write_overflow=reply.write_overflow,
)
