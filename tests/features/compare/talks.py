"""Small conversations to replay."""

import json

from playground.analysis.replay import Replayer
from playground.core.conversation import Conversation
from playground.core.message import Message, ToolCall, ToolResult, new_id
from playground.core.request import Parameters
from playground.core.setup import Setup
from playground.features.compare.comparison import Comparison
from playground.transcripts import Transcript


def words(role, count, word="cat", at=None):
    """Exactly `count` tokens, and 4 of overhead."""
    return Message.of(role, word + f" {word}" * (count - 1), at=at)


def talk(turns, filler=60):
    """The user's name comes first, and then nothing that matters."""
    messages = [Message.of("user", "My name is Ada."), Message.of("assistant", "Hello.")]
    for turn in range(1, turns):
        messages += [Message.of("user", f"Go on with part {turn}?"), words("assistant", filler)]
    return messages


def round_of(tool, output, **arguments):
    call = ToolCall(new_id(), tool, json.dumps(arguments))
    return [Message("assistant", (call,)), Message("tool", (ToolResult(call.id, output),))]


def replayer(messages, **setup):
    """As from a request body, whose last message takes a call though it has no reply."""
    setup = Setup(**{"model": "openai:gpt-4o", **setup})
    return Replayer(
        Transcript("", Conversation(messages), model="gpt-4o", setup=setup, parameters=Parameters())
    )


def comparing(messages, probes=(), **setup):
    return Comparison([replayer(messages, **setup)], [probes])
