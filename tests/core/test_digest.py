import hashlib
from dataclasses import dataclass, field

from playground.core.message import Message, Text, ToolResult


@dataclass(frozen=True)
class LaterText:
    """What `Text` might grow into."""

    language: str = ""
    kind: str = "text"
    text: str = ""
    preview: bytes = field(default=b"", compare=False)


def test_a_digest_is_the_hash_of_canonical_json():
    written = b'["user","Ada",[{"kind":"text","text":"caf\\u00e9"}]]'
    expected = hashlib.blake2b(written, digest_size=10).hexdigest()
    assert Message("user", (Text("café"),), name="Ada").digest == expected


def test_a_new_field_changes_a_digest_only_when_it_is_used():
    today = Message.of("user", "Hello").digest
    assert Message("user", (LaterText(text="Hello"),)).digest == today
    assert Message("user", (LaterText(text="Hello", preview=b"x"),)).digest == today
    assert Message("user", (LaterText(text="Hello", language="en"),)).digest != today


def test_messages_that_are_sent_differently_have_different_digests():
    messages = [
        Message("user", (Text("ab"),)),
        Message("user", (Text("a"), Text("b"))),
        Message("user", (Text("ab"),), name="a"),
        Message("assistant", (Text("ab"),)),
        Message("tool", (ToolResult("1", "ab"),)),
        Message("tool", (ToolResult("1", "ab", is_error=True),)),
    ]
    assert len({message.digest for message in messages}) == len(messages)
