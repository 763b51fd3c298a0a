"""Short ways to write the conversations that the tests of templates and checks need."""

from playground.core.conversation import Conversation
from playground.core.message import Message, ToolCall, ToolResult


def system(text):
    return Message.of("system", text)


def developer(text):
    return Message.of("developer", text)


def user(text):
    return Message.of("user", text)


def assistant(text):
    return Message.of("assistant", text)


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
