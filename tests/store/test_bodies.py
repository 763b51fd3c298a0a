"""Request bodies come back byte for byte, and what calls repeat is stored once."""

import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from playground.core.message import Message
from playground.core.model import Model
from playground.core.request import Request, Tool
from playground.store import chunks
from playground.wire import encode
from tests.store.making import body_of, pay

PIECES = st.sampled_from([b'[{"role"', b'},{"role"', b'},{"type"', b'}],"', b"\xff"]) | st.binary(max_size=3)


@given(st.lists(PIECES, max_size=200).map(b"".join))
def test_any_bytes_come_back_exactly(body):
    assert chunks.join(*chunks.split(body)) == body


@pytest.mark.parametrize(
    "body", [b"", b"\xff\0", body_of(["same"] * 900), body_of(map(str, range(1200)))], ids=len
)
def test_bytes_survive_the_database_and_an_export(workspace, body):
    call = pay(workspace.create(), "0", body=body)
    [copy] = workspace.restore(workspace.export())
    assert workspace.body(call.id) == workspace.body(copy.calls[0].id) == body


@pytest.mark.parametrize("provider", ["openai", "openai-responses", "anthropic", "gemini"])
@pytest.mark.parametrize("window", [20, 1000])
def test_a_call_adds_little_more_than_its_new_messages(provider, window):
    noise = random.Random(0)
    system = Message.of("system", noise.randbytes(2500).hex())
    tools = (Tool("lookup", noise.randbytes(2500).hex()),)
    said = [Message.of(("user", "assistant")[at % 2], noise.randbytes(250).hex()) for at in range(121)]
    stored = {}
    for stop in range(1, 122, 2):
        sent = (system, *said[max(0, stop - window - 1) : stop])
        stored |= chunks.split(encode(Request(Model(provider, "m"), sent, tools)).body)[1]
    size = sum(len(chunk) * (16 if isinstance(chunk, tuple) else 1) for chunk in stored.values())
    written_once = 5000 + 5000 + 121 * 500
    assert size < 2.5 * written_once
