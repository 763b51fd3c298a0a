"""Four provider protocols: requests to bytes and back, and reply streams to events."""

from playground.wire.breakpoints import takes_breakpoints
from playground.wire.charges import charges_in, claude_usage
from playground.wire.codec import (
    Encoded,
    decode_request,
    encode,
    messages_sent,
    other_keys,
    protocol_of,
    read_turns,
    unstreamed_body,
)
from playground.wire.decoding import DecodedReply, decode_reply, read_usage
from playground.wire.endpoint import Endpoint, KeyMask
from playground.wire.exchange import stream
from playground.wire.faults import BAD_NETWORK_SETTINGS, ReplyDiscarded
from playground.wire.fitting import USUAL_REASONING, reasoning_tokens
from playground.wire.openai_chat.messages import read_messages, read_tools, write_messages, write_tools
from playground.wire.overrides import with_values
from playground.wire.reading import linked
from playground.wire.services import (
    EMBEDDINGS_PATH,
    LocalServer,
    ServedModel,
    can_count_remotely,
    completion_body,
    count_remotely,
    embed,
    embedding_body,
    list_models,
)
from playground.wire.serving import delivery, error_body, protocol_at, reply_stream, stream_error
from playground.wire.snippets import as_curl, as_python

__all__ = [
    "BAD_NETWORK_SETTINGS",
    "EMBEDDINGS_PATH",
    "USUAL_REASONING",
    "DecodedReply",
    "Encoded",
    "Endpoint",
    "KeyMask",
    "LocalServer",
    "ReplyDiscarded",
    "ServedModel",
    "as_curl",
    "as_python",
    "can_count_remotely",
    "charges_in",
    "claude_usage",
    "completion_body",
    "count_remotely",
    "decode_reply",
    "decode_request",
    "delivery",
    "embed",
    "embedding_body",
    "encode",
    "error_body",
    "linked",
    "list_models",
    "messages_sent",
    "other_keys",
    "protocol_at",
    "protocol_of",
    "read_messages",
    "read_tools",
    "read_turns",
    "read_usage",
    "reasoning_tokens",
    "reply_stream",
    "stream",
    "stream_error",
    "takes_breakpoints",
    "unstreamed_body",
    "with_values",
    "write_messages",
    "write_tools",
]
