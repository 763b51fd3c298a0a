"""Short ways to build a request, and to answer it without a network."""

import io
import json

import httpx
import pytest
from PIL import Image

from playground.core.errors import ProviderError
from playground.core.media import Media
from playground.core.message import Message, ToolCall, ToolResult
from playground.core.model import Model
from playground.core.request import PARAMETER_NAMES, Parameters, Request
from playground.wire import Endpoint, encode, stream

PROVIDER_OF = {
    "openai-chat": "openai",
    "openai-responses": "openai-responses",
    "anthropic": "anthropic",
    "gemini": "gemini",
}
every_provider = pytest.mark.parametrize("provider", PROVIDER_OF.values())
HELLO = Message.of("user", "Hello")
SCHEMA = {"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]}
PDF = Media.of(b"%PDF-1.4 not much of one", name="note.pdf")


def picture(size=(8, 8), kind="PNG"):
    Image.new("1", size).save(saved := io.BytesIO(), kind)
    return Media.of(saved.getvalue(), f"image/{kind.lower()}")


def request_for(provider, *messages, model="m", **settings):
    asked = Parameters(**{name: settings.pop(name) for name in PARAMETER_NAMES if name in settings})
    return Request(Model(provider, model), messages or (HELLO,), parameters=asked, **settings)


def calling(*ids, name="look", arguments="{}"):
    return Message("assistant", tuple(ToolCall(call_id, name, arguments) for call_id in ids))


def result(call_id, content, name="look"):
    return Message("tool", (ToolResult(call_id, content, name),))


def body_of(request):
    return json.loads(encode(request).body)


def remarks_on(request):
    """Those that say more than the protocol's usual shape, as one text."""
    return " ".join(each.text for each in encode(request).changes if each.kind != "routine")


def sse(content):
    return httpx.Response(200, headers={"content-type": "text/event-stream"}, content=content)


def events_of(*chunks):
    texts = (chunk if isinstance(chunk, str) else json.dumps(chunk, ensure_ascii=False) for chunk in chunks)
    return sse("".join(f"data: {text}\n\n" for text in texts).encode())


def answered(request, *responses, key=""):
    """The events and the failure of a call whose attempts get these responses. All must be asked for."""
    waiting = list(responses)

    def respond(sent):
        assert sent.content == encode(request).body
        if isinstance(response := waiting.pop(0), Exception):
            raise response
        return response

    outcome = attempt(
        Endpoint(request.model.provider, "", key, transport=httpx.MockTransport(respond)), request
    )
    assert not waiting
    return outcome


def attempt(endpoint, request):
    events = []
    try:
        for event in stream(endpoint, request, encode(request)):
            events.append(event)
    except ProviderError as error:
        return events, error
    return events, None
