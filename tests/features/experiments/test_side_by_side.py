"""Versions of one conversation, which get the same messages until one is kept."""

import json
from dataclasses import replace

import pytest

from playground.analysis.ledger import Ledger
from playground.core.errors import InputError
from playground.core.message import Message, ToolResult
from playground.core.request import Tool
from playground.core.setup import CustomTool, MockSetup, ToolSetup
from playground.engine import Access, finish_turn
from playground.features.chat.growth import table
from playground.features.costs.spending import totals_by
from playground.features.experiments.side_by_side import SideBySide
from tests.engine.scenes import Server, new_chat
from tests.features.experiments.trying import finish
from tests.talk import assistant, said, system, user

RULES = system(
    "You run a shop. " + " ".join(f"Shelf {number} holds item {number * 7}." for number in range(300))
)
SIX = [
    "My name is Ada.",
    "I like tea.",
    "I have a cat.",
    "It is raining.",
    "I ride a bike.",
    "What is my name?",
]
INSTANT = MockSetup(words_per_second=0)


def three_turns():
    chat = new_chat(system("Be brief."), user("I am {{Ada}}.", pinned=True), assistant("Hello."))
    for text in ("Who am I?", "Thanks."):
        finish_turn(chat, text, Access())
    return chat


def tried(chat, factor, value, at=4, access=None):
    access = access or Access()
    versions = (SideBySide.open(chat) or SideBySide.at(chat, at)).adding(factor, value)
    finish(versions.tries(access.live), access)
    return SideBySide.open(chat)


def say_to_all(chat, text, access):
    finish_turn(chat, message := user(text), access)
    finish(SideBySide.open(chat).asking(message).tries(False), access)


def figures(chat):
    rows = table(Ledger(chat.calls)).drop(columns=["first token (s)", "in all (s)"]).to_dict("records")
    bodies = [chat.workspace.body(call.id) for call in chat.calls]
    return rows, bodies, [call.prefix_break for call in chat.calls], said(chat.conversation), chat.fingerprint


@pytest.mark.parametrize("model", ["openai:gpt-4o", "anthropic:claude-sonnet-4-5"])
@pytest.mark.parametrize("policy", ["window:4", "window:2,summary"])
@pytest.mark.parametrize(("kept", "parted"), [(0, 1), (1, 1), (1, 3)])
def test_after_keeping_every_figure_is_that_of_a_conversation_only_ever_run_that_way(
    model, policy, kept, parted
):
    chat, only = (new_chat(RULES, model=model, cache_control=True, mock=INSTANT) for _ in range(2))
    access, its_access = Access(), Access()
    for number, text in enumerate(SIX, 1):
        if number == parted and kept:
            only.configure(replace(only.setup, policy=policy))
        finish_turn(only, text, its_access)
        (finish_turn if number <= parted else say_to_all)(chat, text, access)
        if number == parted:
            tried(chat, "policy", policy, len(chat.conversation) - 1, access)
    versions = SideBySide.open(chat)
    if policy == "window:4":
        assert ["Ada" in each.results[-1].reply for each in versions.branches] == [True, False]
    other = sum(each.cost for each in versions.branches[1 - kept].results)
    versions.keep(kept, access)
    for each, its in ((chat, access), (only, its_access)):
        finish_turn(each, "And my drink?", its)
    assert figures(chat) == figures(only)
    assert any(call.usage.cached for call in chat.calls)
    assert (SideBySide.open(chat), Ledger(chat.aside).cost) == (None, other)
    spent = {each.label: each.cost for each in totals_by("conversation", chat.workspace.spend(), live=False)}
    assert spent == {SIX[0]: Ledger(only.calls).cost, f"{SIX[0]} (versions not kept)": other}


def test_the_same_payload_costs_the_same():
    chat, access = new_chat(RULES, mock=INSTANT), Access()
    for text in SIX[:3]:
        finish_turn(chat, text, access)
    own, other = (each.results[0] for each in tried(chat, "policy", "window:40", 5, access).branches)
    assert (other.usage, other.cost) == (own.usage, own.cost)
    assert own.usage.cached > 1000


@pytest.mark.parametrize(
    ("factor", "value", "model", "texts"),
    [
        ("model", "openai:gpt-4.1", "gpt-4.1", ["Be brief.", "I am {{Ada}}.", "Hello.", "Who am I?"]),
        ("policy", "latest", "gpt-4o", ["Be brief.", "I am {{Ada}}.", "Who am I?"]),
        ("system", "Rhyme.", "gpt-4o", ["Rhyme.", "I am {{Ada}}.", "Hello.", "Who am I?"]),
        ("system", "", "gpt-4o", ["I am {{Ada}}.", "Hello.", "Who am I?"]),
    ],
)
def test_only_one_thing_differs_from_the_turn_as_it_was_sent(factor, value, model, texts):
    chat, server = three_turns(), Server(deltas=lambda: ["Another reply."])
    chat.configure(replace(chat.setup, model="openai:gpt-4o-mini", policy="window:2", temperature=0.5))
    before = chat.conversation, chat.setup, chat.calls
    tried(chat, factor, value, access=server.access())
    body = json.loads(server.requests[0].content)
    assert (body["model"], [each["content"] for each in body["messages"]]) == (model, texts)
    assert "temperature" not in body
    assert (chat.conversation, chat.setup, chat.calls) == before


def test_keeping_an_older_turn_replaces_only_it_and_undo_brings_back_the_model_too():
    chat = three_turns()
    before, setup = figures(chat), chat.setup
    server = Server(deltas=lambda: ["Another reply."])
    tried(chat, "model", "openai:gpt-4.1", access=server.access()).keep(1, Access())
    after = figures(chat)
    assert said(chat.conversation) == [*before[3][:4], ("assistant", "Another reply."), *before[3][5:]]
    assert [call.model.name for call in chat.calls] == ["gpt-4.1", "gpt-4o"]
    chat.undo()
    assert (figures(chat), chat.setup) == (before, setup)
    chat.redo()
    assert (figures(chat), chat.setup.model) == (after, "openai:gpt-4.1")
    chat.undo()
    chat.append(user("Something else."))
    chat.undo()
    assert chat.setup == setup


def test_a_third_version_leaves_the_others_and_a_second_click_pays_nothing():
    chat = three_turns()
    for policy in ("latest", "window:2", "window:4", "window:4"):
        versions = tried(chat, "policy", policy)
    assert ([len(each.results) for each in versions.branches], len(chat.aside)) == ([1] * 4, 3)
    finish(versions.caught_up().tries(False), Access())
    assert [len(each.results) for each in SideBySide.open(chat).branches] == [2] * 4
    experiment = SideBySide.open(chat).as_experiment()
    assert [each.policy for each in experiment.variants] == ["full", "latest", "window:2", "window:4"]
    assert [each.text for each in experiment.inputs[0].turns] == ["Who am I?", "Thanks."]


def test_a_version_gets_the_result_that_the_same_tool_call_had_and_cannot_be_kept_without_one():
    tool = CustomTool(Tool("weather", "The weather in a city.", '{"type": "object"}'))
    chat = new_chat(tools=ToolSetup(custom=(tool,)), mock=INSTANT)
    assert finish_turn(chat, "What is the weather?", Access()).outcome == "waiting"
    versions = tried(chat, "policy", "latest", 0)
    assert "has no result" in versions.branches[1].error
    with pytest.raises(InputError, match="cannot be kept"):
        versions.keep(1, Access())

    chat.append(Message("tool", (ToolResult(chat.conversation[-1].tool_calls[0].id, "Sleet.", "weather"),)))
    finish_turn(chat, None, Access())
    assert [len(turn.calls) for turn in Ledger(chat.calls).turns] == [2]
    finish(SideBySide.open(chat).tries(False), Access())
    own, other = (each.results[0] for each in SideBySide.open(chat).branches)
    assert (other.reply, other.usage) == (own.reply, own.usage)


def test_versions_end_when_the_messages_that_they_share_are_changed():
    chat = three_turns()
    tried(chat, "policy", "latest")
    chat.change(lambda conversation: conversation.splice(0, 1))
    assert SideBySide.open(chat) is None
    assert [len(each.results) for each in tried(chat, "effort", "high", 3).branches] == [1, 1]


def test_each_later_turn_is_sent_with_the_choices_that_it_had():
    chat = three_turns()
    chat.configure(replace(chat.setup, model="openai:gpt-4.1"))
    finish_turn(chat, "And now?", Access())
    finish(tried(chat, "policy", "latest").caught_up().tries(False), Access())
    assert [call.model.name for call in chat.aside] == ["gpt-4o", "gpt-4o", "gpt-4.1"]
