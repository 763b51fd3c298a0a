from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from playground.core.conversation import Conversation
from playground.core.message import Message


class Texts:
    def __init__(self):
        self.seen = []

    def add(self, message):
        self.seen.append(message.text)


@given(
    st.lists(st.tuples(st.sampled_from(["append", "upto", "delete"]), st.integers(0, 50), st.integers(0, 9)))
)
def test_every_version_reads_like_a_plain_list_whatever_is_done_to_the_others(steps):
    versions = [(Conversation(), [])]
    for number, (verb, which, at) in enumerate(steps):
        conversation, plain = versions[which % len(versions)]
        message = Message.of("user", str(number))
        versions.append(
            {
                "append": lambda c, p, m, i: (c.append(m), [*p, m]),
                "upto": lambda c, p, m, i: (c.upto(i), p[:i]),
                "delete": lambda c, p, m, i: (c.splice(i, i + 1), p[:i] + p[i + 1 :]),
            }[verb](conversation, plain, message, at)
        )
        versions[-1][0].derive(Texts, Texts)
    for conversation, plain in versions:
        assert list(conversation) == plain
        assert conversation[-2:] == plain[-2:]
        assert conversation.derive(Texts, Texts).seen[: len(plain)] == [message.text for message in plain]
        assert conversation.digest(len(plain)) == Conversation(plain).digest(len(plain))


def test_an_index_sees_each_message_once_as_the_conversation_grows():
    conversation = Conversation()
    for text in "abc":
        conversation = conversation.append(Message.of("user", text))
        index = conversation.derive(Texts, Texts)
    assert index.seen == ["a", "b", "c"]


def test_branches_share_the_index_of_their_common_past():
    base = Conversation([Message.of("user", "a")])
    first, second = base.append(Message.of("user", "b")), base.append(Message.of("user", "c"))
    assert first.upto(1).derive(Texts, Texts) is second.upto(1).derive(Texts, Texts)


def test_an_earlier_version_cannot_reach_later_messages():
    with pytest.raises(IndexError):
        Conversation([Message.of("user", "a"), Message.of("user", "b")]).upto(1)[1]


def test_the_digest_follows_what_is_sent_and_not_pins():
    message = Message.of("user", "a")

    def digest(message):
        return Conversation([message]).digest(1)

    assert digest(replace(message, pinned=True)) == digest(message)
    assert (
        len({digest(message), digest(message.with_text("b")), digest(replace(message, enabled=False))}) == 3
    )
