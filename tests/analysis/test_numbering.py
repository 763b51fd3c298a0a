"""A stored request's messages get the numbers that they had in the list when it was sent."""

import random

import pytest

from playground.analysis.numbering import by_id
from playground.engine import Access, finish_turn, preview
from playground.features.inspect.inspection import stored_call
from playground.store import Scratch
from tests.ui.test_chat import stored


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(
    "policy",
    ["full", "window:3", "window:3,first=1", "window:5,first=2", "tokens:150,first=1", "retrieve:150"],
)
def test_messages_that_read_alike_keep_their_own_numbers(policy, seed):
    chance, chat = random.Random(seed), stored(policy=policy)
    for _ in range(8):
        finish_turn(chat, chance.choice(["Who am I?", "Who am I?", "I am Ada.", "Go on."]), Access())
        before = chat.conversation.upto(len(chat.conversation) - 1)
        sent = preview(Scratch(chat.workspace, chat.id, before, chat.setup), Access()).request.messages
        assert stored_call(chat, chat.calls[-1]).numbering == by_id(sent, before)
