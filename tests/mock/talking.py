"""Holding a conversation with the mock's rules, without the wire in between."""

from playground.core.message import Message
from playground.core.model import Model
from playground.core.request import Request
from playground.core.setup import MockSetup
from playground.mock.reply import respond

MODEL = Model("openai", "gpt-4o")


def user(text):
    return Message.of("user", text)


def system(text):
    return Message.of("system", text)


def assistant(text):
    return Message.of("assistant", text)


def reply_to(*messages, tools=(), limit=None, **setup):
    """Plain strings are user messages. A token is a word here."""
    sent = tuple(user(message) if isinstance(message, str) else message for message in messages)
    request = Request(MODEL, sent, tuple(tools), limit)
    return respond(request, MockSetup(**setup), lambda text: len(text.split()))


def talk(*turns, **setup):
    """The whole conversation, with the mock's reply after each plain string."""
    messages = []
    for turn in turns:
        if isinstance(turn, str):
            messages.append(user(turn))
            turn = assistant(reply_to(*messages, **setup).text)
        messages.append(turn)
    return messages


def last_reply(*turns, **setup):
    return talk(*turns, **setup)[-1].text


def does_not_know(reply):
    return "not in this request" in reply or "这次请求里没有" in reply
