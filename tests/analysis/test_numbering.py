"""A stored request's messages go by the numbers that those very messages have in the list."""

import random
from dataclasses import replace

import pytest

from playground.analysis import editing
from playground.analysis.numbering import by_id
from playground.core.conversation import Conversation
from playground.core.message import Message
from playground.core.setup import ToolSetup
from playground.engine import Access, finish_turn, preview
from playground.features.inspect.inspection import stored_call
from playground.store import Scratch
from tests.ui.test_chat import stored

POLICIES = ["full", "window:3", "window:3,first=1", "window:5,first=2", "tokens:150,first=1", "retrieve:150"]


def talked(policy, chance):
    """A conversation of alike messages, and what each of its calls was sent, with ids."""
    chat, sent = stored(policy=policy), []
    for turn in range(8):
        if turn == 4:
            chat.change(lambda now: editing.set_flag(now, now[2].id, "pinned", True))
        finish_turn(chat, chance.choice(["Who am I?", "Who am I?", "I am Ada.", "Go on."]), Access())
        before = chat.conversation.upto(len(chat.conversation) - 1)
        sent.append(preview(Scratch(chat.workspace, chat.id, before, chat.setup), Access()).request.messages)
    return chat, sent


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("policy", POLICIES)
def test_alike_messages_keep_their_own_numbers_whatever_is_chosen_later(policy, seed):
    chat, sent = talked(policy, random.Random(seed))
    for at, flag, value in ((2, "pinned", False), (6, "pinned", True), (12, "enabled", False)):
        chat.change(lambda now, at=at, to=(flag, value): editing.set_flag(now, now[at].id, *to))
    chat.configure(replace(chat.setup, policy="window:2", tools=ToolSetup(("get_weather",))))
    for call, messages in zip(chat.calls, sent, strict=True):
        assert stored_call(chat, call).numbering == by_id(messages, chat.conversation)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("policy", POLICIES)
@pytest.mark.parametrize("change", ["edit", "delete", "move"])
def test_a_changed_message_moves_no_number_to_one_that_was_not_sent(change, policy, seed):
    chat, sent = talked(policy, chance := random.Random(seed))
    target = chat.conversation[at := chance.randrange(15)]
    other = replace(Message.of(target.role, "Something else"), id=target.id)
    changes = {
        "edit": lambda now: now.splice(at, at + 1, [other]),
        "delete": lambda now: editing.delete(now, target.id),
        "move": lambda now: editing.move(now, target.id, at + 1),
    }
    chat.change(changes[change])
    for call, messages in zip(chat.calls, sent, strict=True):
        unchanged = [each for each in messages if change == "move" or each.id != target.id]
        named = set(stored_call(chat, call).numbering.positions) - {None}
        assert named == set(by_id(unchanged, chat.conversation).positions) - {None}


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("policy", POLICIES[:-1])
def test_each_message_is_followed_through_several_moves_and_deletions(policy, seed):
    chat, sent = talked(policy, chance := random.Random(seed))
    for _ in range(3):
        moved, gone = (each.id for each in chance.sample(list(chat.conversation), 2))
        chat.change(lambda now, id=moved: editing.move(now, id, chance.randrange(len(now))))
        chat.change(lambda now, id=gone: editing.delete(now, id))
    for call, messages in zip(chat.calls, sent, strict=True):
        assert stored_call(chat, call).numbering == by_id(messages, chat.conversation)


def test_a_long_run_is_numbered_whole_from_the_ids_at_its_ends():
    chat = stored()
    chat.change(lambda _: Conversation(Message.of(("user", "assistant")[at % 2], "Same") for at in range(40)))
    finish_turn(chat, "Same", Access())
    chat.change(lambda now: editing.delete(now, now[0].id))
    assert stored_call(chat, chat.calls[0]).numbering.positions == (None, *range(40))


def test_a_call_from_an_older_release_is_numbered_by_its_text():
    said = [
        Message.of("assistant" if at % 2 else "user", "Noted." if at % 2 else f"Fact {at}") for at in range(8)
    ]
    chat = stored(policy="window:3,first=1")
    chat.change(lambda _: Conversation(said))
    finish_turn(chat, "Go on.", Access())
    assert stored_call(chat, replace(chat.calls[0], held=())).numbering.positions == (0, 1, 6, 7, 8)


def test_an_imported_call_still_knows_which_messages_it_held():
    chat, sent = talked("window:3,first=1", random.Random(0))
    (copy,) = chat.workspace.restore(chat.workspace.export([chat.id]))
    assert stored_call(copy, copy.calls[-1]).numbering == by_id(sent[-1], chat.conversation)
