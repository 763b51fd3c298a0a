"""Zipped exports, and the limits on size and nesting."""

import io
import json
import struct
import zipfile

import pytest

from playground.core.errors import InputError
from playground.transcripts import limits, read_transcripts
from tests.transcripts.said import chat, read, refusal, said


def zipped(files, compression=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", compression) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def export(*texts):
    return json.dumps([{"chat_messages": [{"sender": "human", "text": text}]} for text in texts])


def with_header_field(data, offset, value):
    """Rewrites four bytes of the first member's entry in the zip's directory."""
    at = data.index(b"PK\x01\x02") + offset
    return data[:at] + struct.pack("<I", value) + data[at + 4 :]


def test_an_export_in_several_files_is_numbered_straight_through():
    files = {
        "user.json": '{"email": "ada@example.com"}',
        "conversations-000.json": export("one", ""),
        "uploads/data.jsonl": json.dumps({"messages": chat("an upload, not a conversation")}),
        "__MACOSX/._conversations-000.json": b"\x00\x05",
        "conversations-001.json": export("three"),
        "photo.png": b"\x89PNG",
    }
    imported = read(zipped(files))
    assert [(t.number, t.conversation[0].text) for t in imported.transcripts] == [(1, "one"), (3, "three")]
    (reason,) = imported.skipped
    assert reason.startswith("Conversation 2 (conversations-000.json) was skipped.")


def test_any_transcripts_may_be_zipped_and_a_broken_one_is_named():
    files = {
        "README.txt": "About",
        "a.csv": "role,content\nuser,one",
        "b.json": '[\n{"',
        "c.txt": "User: two",
    }
    imported = read(zipped(files))
    assert [t.conversation[0].text for t in imported.transcripts] == ["one", "two"]
    (reason,) = imported.skipped
    assert reason.startswith("b.json was skipped. The JSON is broken at line 2")


def test_a_zip_may_hold_a_zip_but_no_deeper():
    inner = zipped({"conversations.json": export("one")})
    assert said(zipped({"export.zip": inner})) == [("user", "one")]
    assert "nested more than 2" in refusal(zipped({"a.zip": zipped({"b.zip": inner})}))


GOOD = zipped({"conversations.json": export("one " * 100)})


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (GOOD[:-30], "cut short"),
        (zipped({"photo.png": b"x", "user.json": "{}"}), "no conversations.json"),
        (zipped({}), "no conversations.json"),
        (with_header_field(GOOD, 24, 3_000_000_000), "unzips to 3,000 MB"),
        (with_header_field(GOOD, 24, 10), "damaged"),
        (with_header_field(GOOD, 8, 1), "password"),
        (zipped({"a.json": "[]"}, zipfile.ZIP_BZIP2), "Deflate"),
    ],
    ids=["cut", "no transcript", "empty", "too large", "understated", "locked", "bzip2"],
)
def test_a_bad_zip_is_refused_with_its_cause(data, words):
    assert words in refusal(data)


def test_the_limit_is_on_all_that_is_unzipped_and_not_on_images(monkeypatch):
    monkeypatch.setattr(limits, "MAX_TEXT_BYTES", 1000)
    long = "User: " + "x" * 600
    assert read(zipped({"a.txt": long, "photo.png": bytes(5000)}, zipfile.ZIP_STORED)).total == 1
    assert "limit" in refusal(zipped({"a.txt": long, "b.zip": zipped({"b.txt": long})}))
    assert "limit" in refusal(long * 2)


def test_a_shared_server_can_lower_the_limit_on_what_is_unzipped():
    data = zipped({"conversations.json": export(*["x" * 400_000] * 5)})
    assert read_transcripts(data, most_unzipped=3_000_000).total == 5
    with pytest.raises(InputError, match="unzips to 2 MB and the limit is 1 MB"):
        read_transcripts(data, most_unzipped=1_000_000)
