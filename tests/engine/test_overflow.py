import re

import pytest

from playground.core.message import Message
from playground.engine import Access, finish_turn, preview
from tests.engine.scenes import configure, new_chat

TALK = [Message.of(role, "word " * 40) for role in ("user", "assistant") * 6] + [Message.of("user", "And?")]


def advice(chat):
    return preview(chat, Access()).obstacle.partition(" window. ")[2]


def number_after(words, text):
    return int(re.search(rf"{words} ([\d,]+)", text)[1].replace(",", ""))


@pytest.mark.parametrize(
    ("policy", "words", "then"),
    [
        ("full", "Choose the memory policy Token budget, with", "tokens:{}"),
        ("window:12", "Change to the memory policy Token budget, with", "tokens:{}"),
        ("tokens:4000,first=1", "Lower the memory policy's size to", "tokens:{},first=1"),
        ("retrieve:4000", "Lower the memory policy's size to", "retrieve:{}"),
    ],
)
def test_the_policy_that_is_advised_makes_it_fit(policy, words, then):
    chat = new_chat(*TALK, policy=policy, window=400, reply_limit=80)
    assert "reply limit" not in advice(chat)
    configure(chat, policy=then.format(number_after(words, advice(chat))))
    assert finish_turn(chat, None, Access()).outcome == "complete"


def test_the_reply_limit_that_is_advised_makes_it_fit():
    chat = new_chat(*TALK, window=800, reply_limit=800)
    assert "policy" not in advice(chat)
    configure(chat, reply_limit=number_after("Lower the reply limit to", advice(chat)))
    assert finish_turn(chat, None, Access()).outcome == "complete"


@pytest.mark.parametrize(
    ("role", "remedy"), [("system", "Shorten the system prompt"), ("user", "Shorten the latest message")]
)
def test_what_no_policy_may_cut_is_named(role, remedy):
    chat = new_chat(Message.of(role, "word " * 500), policy="tokens:300", window=400, reply_limit=80)
    turn = finish_turn(chat, "Hi" if role == "system" else None, Access())
    assert turn.error.endswith(f"No memory policy can make it fit. {remedy}, or choose a larger window.")
    assert turn.foreseen
