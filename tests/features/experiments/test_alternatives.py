"""One turn of a Chat, made again with one thing changed."""

import json

import pytest

from playground.core.errors import InputError
from playground.engine import Access, finish_turn
from playground.features.experiments.alternatives import Alternative, AskedTurn
from tests.engine.scenes import Server, new_chat
from tests.features.experiments.trying import finish
from tests.talk import assistant, said, system, user


def three_turns():
    chat = new_chat(system("Be brief."), user("I am {{Ada}}.", pinned=True), assistant("Hello."))
    for text in ("Who am I?", "Thanks."):
        finish_turn(chat, text, Access())
    return chat


def tried(chat, factor, value, at=4):
    server = Server(deltas=lambda: ["Another reply."])
    turn = AskedTurn.around(chat, chat.conversation, at)
    return finish(Alternative.of(turn, factor, value, True), server.access()), server


@pytest.mark.parametrize(
    ("factor", "value", "model", "texts"),
    [
        ("model", "openai:gpt-4.1", "gpt-4.1", ["Be brief.", "I am {{Ada}}.", "Hello.", "Who am I?"]),
        ("policy", "latest", "gpt-4o", ["Be brief.", "I am {{Ada}}.", "Who am I?"]),
        ("system", "Rhyme.", "gpt-4o", ["Rhyme.", "I am {{Ada}}.", "Hello.", "Who am I?"]),
        ("system", "", "gpt-4o", ["I am {{Ada}}.", "Hello.", "Who am I?"]),
    ],
)
def test_only_the_one_thing_changes_and_the_conversation_is_left_alone(factor, value, model, texts):
    chat = three_turns()
    before = chat.conversation, chat.setup
    run, server = tried(chat, factor, value)
    body = json.loads(server.requests[0].content)
    assert (body["model"], [each["content"] for each in body["messages"]]) == (model, texts)
    assert (chat.conversation, chat.setup) == before
    assert run.result.cost == chat.calls[-1].cost > 0
    assert run.turn.result.usage == chat.calls[0].usage


def test_keeping_replaces_that_turn_only_and_can_be_undone():
    chat = three_turns()
    before = said(chat.conversation)
    tried(chat, "system", "Rhyme.")[0].keep()
    assert said(chat.conversation) == [
        ("system", "Rhyme."),
        *before[1:4],
        ("assistant", "Another reply."),
        *before[5:],
    ]
    assert chat.conversation[4].call_id == chat.calls[-1].id
    chat.undo()
    assert said(chat.conversation) == before
    tried(chat, "effort", "high")[0].keep()
    assert chat.setup.effort == "high"


def test_keeping_is_refused_once_the_conversation_has_moved_on():
    chat = three_turns()
    run, _ = tried(chat, "policy", "latest")
    chat.append(user("From another tab."))
    with pytest.raises(InputError, match="has changed"):
        run.keep()
    assert (chat.setup.policy, len(chat.conversation)) == ("full", 8)
