"""A conversation to send from, and a stand-in for a real server."""

from dataclasses import replace

import httpx

from playground.core.billing import Usage
from playground.core.conversation import Conversation
from playground.core.model import PROVIDERS
from playground.core.setup import MockSetup, Setup
from playground.engine import Access
from playground.store import Store
from playground.wire import protocol_at, reply_stream

INSTANT = MockSetup(words_per_second=0)
ONE_OF_EACH = [
    "openai:gpt-4o",
    "openai-responses:gpt-4o",
    "anthropic:claude-haiku-4-5",
    "gemini:gemini-2.5-flash",
]
KEY = "sk-test-0123456789abcdef"


def new_chat(*messages, workspace=None, attached=(), **setup):
    workspace = workspace or Store.in_memory().workspace()
    return workspace.create(
        Conversation(messages),
        setup=Setup(**{"model": "openai:gpt-4o", "mock": INSTANT, **setup}),
        documents=attached,
    )


def configure(chat, **changes):
    chat.configure(replace(chat.setup, **changes))


def settings(chat, **changes):
    chat.workspace.save_settings(replace(chat.workspace.settings(), **changes))


class Server:
    """Answers every live call alike, and keeps what it was sent."""

    def __init__(self, usage=None, tool_calls=(), deltas=lambda: ["Hello", " there"]):
        self.usage, self.tool_calls, self.deltas = usage or Usage(1000, output=100), tool_calls, deltas
        self.requests = []

    def __call__(self, request):
        self.requests.append(request)
        stop = "tool_calls" if self.tool_calls else "end"
        events = reply_stream(
            protocol_at(request.url.path), "m", self.deltas(), self.tool_calls, self.usage, stop, "r1"
        )
        return httpx.Response(200, headers={"content-type": "text/event-stream"}, content=events)

    def access(self, **more):
        keys = dict.fromkeys(PROVIDERS, KEY)
        return Access(**{"live": True, "keys": keys, "transport": httpx.MockTransport(self), **more})
