"""OpenAI Chat Completions, which DeepSeek, OpenRouter, Ollama, llama.cpp and vLLM also speak."""

from playground.wire.openai_chat import reply, request, serving
from playground.wire.protocol import Protocol

PROTOCOL = Protocol(
    name="openai-chat",
    path="/chat/completions",
    key_header=("Authorization", "Bearer "),
    rules=request.RULES,
    write_request=request.write,
    read_request=request.read,
    reply=reply.ChatDecoder,
    write_reply=serving.write,
    write_error=serving.write_error,
    write_stream_error=serving.write_stream_error,
    write_overflow=serving.write_overflow,
)
