"""A recorded call as JSON to read, and as a conversation to try a change on."""

import json

from playground.analysis.breakdown import Breakdown
from playground.core.conversation import Conversation
from playground.core.model import DEFAULT_MODEL, UNKNOWN_MODEL
from playground.core.setup import CustomTool, Setup, ToolSetup
from playground.wire import write_messages, write_tools

PIECED_TOGETHER = "The log does not hold this request itself. These are its messages, in OpenAI's shape."


def body_of(call: Breakdown) -> bytes:
    """The request as it was recorded, without spacing. Failing that, what the log holds of it."""
    recorded = call.request
    body = recorded.body
    if body is None:
        body = {"model": recorded.model_name} if recorded.model_name else {}
        body |= {"tools": write_tools(recorded.tools)} if recorded.tools else {}
        body |= {"messages": write_messages(list(recorded.messages))}
    return json.dumps(body, ensure_ascii=False, separators=(",", ":")).encode(errors="backslashreplace")


def as_chat(call: Breakdown) -> tuple[Conversation, Setup]:
    """What would make this request again."""
    recorded, model = call.request, call.facts.model
    tools = ToolSetup(custom=tuple(map(CustomTool, recorded.tools)))
    setup = Setup(DEFAULT_MODEL if model == UNKNOWN_MODEL else str(model), tools=tools)
    return Conversation(recorded.messages), setup.with_parameters(recorded.parameters)
