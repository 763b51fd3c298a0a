"""Images and PDFs, from any protocol's body to any other's."""

import base64
import socket
from dataclasses import replace

import pytest

from playground.core import media as limits
from playground.core.errors import InputError
from playground.core.media import Media
from playground.core.message import Message, Text, ToolResult
from playground.core.model import Model
from playground.wire import decode_request, encode
from tests.wire.calling import (
    HELLO,
    PDF,
    PROVIDER_OF,
    calling,
    every_provider,
    picture,
    remarks_on,
    request_for,
)

ADDRESS = "https://example.com/a.png"


def with_image(url):
    return {"messages": [{"role": "user", "content": [{"type": "image_url", "image_url": {"url": url}}]}]}


@every_provider
@pytest.mark.parametrize("source", PROVIDER_OF)
def test_media_in_a_message_and_a_tool_result_reach_every_protocol(source, provider):
    asked, shot = picture((3, 4)), picture((5, 6))
    answer = Message("tool", (ToolResult("c1", "Taken.", "look"), shot))
    written = request_for(
        PROVIDER_OF[source], Message("user", (Text("See."), asked, PDF)), calling("c1"), answer
    )
    request = decode_request(source, encode(written).body, imported=True)
    found = [media for message in request.messages for media in message.media]
    assert [(each.form, each.width, each.height) for each in found] == [
        ("image", 3, 4),
        ("pdf", 0, 0),
        ("image", 5, 6),
    ]
    body = encode(replace(request, model=Model(provider, "m"))).body
    assert [body.count(base64.b64encode(each.data)) for each in (asked, PDF, shot)] == [1, 1, 1]


@every_provider
def test_an_address_is_passed_on_and_never_fetched(provider, monkeypatch):
    for name in ("socket", "getaddrinfo"):
        monkeypatch.setattr(socket, name, lambda *_, **__: pytest.fail("the network was used"))
    request = decode_request("openai-chat", with_image(ADDRESS), imported=True)
    assert ADDRESS.encode() in encode(replace(request, model=Model(provider, "m"))).body


@pytest.mark.parametrize(("limit", "cause"), [("MAX_MEDIA_BYTES", "bytes"), ("MAX_PIXELS", "pixels")])
def test_an_image_past_a_limit_is_refused_by_its_place(limit, cause, monkeypatch):
    url = "data:image/png;base64," + base64.b64encode(picture().data).decode()
    monkeypatch.setattr(limits, limit, 50)
    with pytest.raises(InputError, match=f"Message 1, part 1: .* {cause} and the limit is 50"):
        decode_request("openai-chat", with_image(url), imported=True)


@pytest.mark.parametrize(
    ("provider", "model", "media", "remark"),
    [
        ("openai", "gpt-3.5-turbo", picture(), "placeholder"),
        ("anthropic", "claude-x", Media.of(b"RIFF", "audio/wav"), "placeholder"),
        ("anthropic", "claude-x", Media("image", address="file-123"), "placeholder"),
        ("anthropic", "claude-x", picture((8001, 1)), "will be refused"),
        ("openai", "gpt-6-luna", picture(kind="BMP"), "Convert it to PNG"),
    ],
)
def test_media_that_a_model_cannot_take_is_remarked_on(provider, model, media, remark):
    request = request_for(provider, replace(HELLO, parts=(*HELLO.parts, media)), model=model, reply_limit=50)
    assert remark in remarks_on(request)
    assert (b"not included" in encode(request).body) == (remark == "placeholder")
