"""Short ways to write messages and conversations."""

from playground.core.conversation import Conversation
from playground.core.message import Message, Text, ToolCall, ToolResult


def system(text="Be brief", **flags):
    return Message("system", (Text(text),), **flags)


def developer(text, **flags):
    return Message("developer", (Text(text),), **flags)


def user(text, **flags):
    return Message("user", (Text(text),), **flags)


def assistant(text, **flags):
    return Message("assistant", (Text(text),), **flags)


def calls(*ids, name="look_up", arguments='{"city": "Oslo"}'):
    return Message("assistant", tuple(ToolCall(id, name, arguments) for id in ids))


def result(id, text="12 degrees"):
    return Message("tool", (ToolResult(id, text, "look_up"),))


def talk(*messages):
    return Conversation(messages)


def exchanges(*questions):
    """Each question, with a reply between one and the next."""
    return [message for question in questions for message in (user(question), assistant("Noted."))][:-1]


def said(conversation):
    return [(message.role, message.text) for message in conversation if message.enabled]
