"""An image's bytes are stored once, and go with their last use."""

import base64
import io
import json
import random

import pytest
from PIL import Image

from playground.core.conversation import Conversation
from playground.core.errors import InputError
from playground.core.media import Media
from playground.core.message import Message, Text
from playground.store import Store, schema
from playground.transcripts import read_transcripts
from tests.store.making import pay


def noise(seed):
    file = io.BytesIO()
    Image.frombytes("L", (300, 200), random.Random(seed).randbytes(60_000)).save(file, "PNG")
    return Media.of(file.getvalue(), name="noise.png")


IMAGE = noise(0)
ENCODED = base64.b64encode(IMAGE.data).decode()
BODIES = [
    json.dumps({"messages": [{"role": "user", "content": [part]}], "n": turn}, separators=(",", ":")).encode()
    for turn, part in enumerate(
        [
            {"type": "image_url", "image_url": {"url": f"data:image/png;base64,{ENCODED}"}},
            {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": ENCODED}},
            {"inlineData": {"mimeType": "image/png", "data": ENCODED}},
        ]
    )
]


def with_image(workspace):
    chat = workspace.create(
        Conversation([Message("user", (Text("Look."), IMAGE)), Message("user", (IMAGE,))])
    )
    chat.change(lambda old: old.replacing(old[0].with_text("Look again.")))
    for body in BODIES:
        pay(chat, "0", body=body)
    return chat


def copies_in(store):
    """The size of all that the tables hold, in images."""
    with store.database.read() as connection:
        rows = [
            row for table in schema.metadata.tables.values() for row in connection.execute(table.select())
        ]
    return sum(len(cell) for row in rows for cell in row if isinstance(cell, str | bytes)) // len(IMAGE.data)


def test_messages_versions_forks_and_requests_share_one_copy(workspace, connect, url):
    chat = with_image(workspace)
    fork = chat.fork(2)
    assert copies_in(workspace.store) == 1
    again = connect(url).workspace()
    assert [message.media[0].data for message in again.open(fork.id).conversation] == [IMAGE.data] * 2
    assert [again.body(call.id) for call in chat.calls] == BODIES


def test_an_export_holds_one_copy_and_opens_whole(workspace):
    with_image(workspace).fork(2)
    exported = workspace.export(deleted_text=True)
    assert len(exported) < 1.3 * len(ENCODED)
    other = Store.in_memory().workspace()
    chat, fork = other.restore(exported)
    assert (fork.conversation[1].media[0].data, copies_in(other.store)) == (IMAGE.data, 1)
    assert [other.body(call.id) for call in chat.calls] == BODIES
    assert read_transcripts(exported).transcripts[1].conversation[0].media[0].data == IMAGE.data


def test_the_bytes_go_with_their_last_use(workspace):
    chat, theirs = with_image(workspace), with_image(workspace.store.workspace("other"))
    fork = chat.fork(2)
    workspace.delete(chat.id)
    assert copies_in(workspace.store) == 2
    workspace.delete(fork.id)
    assert copies_in(workspace.store) == 1
    theirs.workspace.erase()
    assert copies_in(workspace.store) == 0


def test_a_deleted_image_leaves_exports_and_can_be_erased(workspace):
    chat = with_image(workspace)
    chat.change(lambda old: old.upto(1))
    chat.erase_deleted()
    assert workspace.body(chat.calls[1].id) == BODIES[1]
    chat.change(lambda old: old.replacing(old[0].without_media()))
    assert len(workspace.export()) < len(ENCODED) / 5
    chat.erase_deleted()
    assert copies_in(workspace.store) == 0
    assert json.loads(workspace.body(chat.calls[1].id))["n"] == 1


def test_a_file_cannot_lie_about_an_image():
    workspace = Store.in_memory().workspace()
    file = json.loads(workspace.export([with_image(workspace).id]))
    file["conversations"][0]["messages"][1]["parts"][0]["width"] = 1
    assert workspace.restore(json.dumps(file).encode())[0].conversation[1].media[0].width == 300
    for media in ({}, {IMAGE.sha256: base64.b64encode(noise(1).data).decode()}):
        with pytest.raises(InputError, match="media"):
            workspace.restore(json.dumps(file | {"media": media}).encode())
