from dataclasses import replace
from decimal import Decimal as D

import pytest

from playground.core.billing import Usage
from playground.core.conversation import Conversation
from playground.core.errors import InputError
from playground.core.message import Message
from playground.core.model import Model
from playground.core.setup import MockSetup, Setup, ToolSetup
from playground.engine import Access, finish_turn
from playground.features.costs.forecast import Forecast, Replayed
from playground.pricing import facts_for
from playground.store import Store
from playground.transcripts import Transcript

GPT_4O = facts_for(Model.parse("openai:gpt-4o"))


def words(role, count):
    """Exactly `count` tokens, and 4 of overhead."""
    return Message.of(role, "cat" + " cat" * (count - 1))


def transcript(*messages):
    return Transcript("", Conversation(messages), setup=Setup())


def exchange(system=96):
    return transcript(words("system", system), words("user", 6), words("assistant", 86))


def test_each_call_resends_the_turns_before_it():
    each = Replayed(exchange()).projection(GPT_4O, 3)
    assert each.usage == Usage(113 + 213 + 313, output=3 * 86)
    assert each.cost == (639 * D("2.5") + 258 * 10) / 10**6


def test_a_policy_flattens_the_curve():
    steps = Forecast(Replayed(exchange(), policy="latest"), GPT_4O).by_lever()
    assert [(name, step.projection(10).usage.input) for name, step in steps] == [
        ("No levers", 1130 + 4500),
        ("Memory policy", 1130),
    ]


def test_a_repeated_turn_is_not_mistaken_for_a_cached_one():
    long = transcript(words("user", 2000), words("assistant", 10))
    assert Replayed(long, policy="latest", prompt_cache=True).projection(GPT_4O, 5).usage.cached == 0
    assert Replayed(long, policy="full", prompt_cache=True).projection(GPT_4O, 2).usage.cached == 1920


def test_a_greeting_and_a_message_switched_off_are_not_calls():
    off = replace(words("assistant", 5), enabled=False)
    shape = Replayed(transcript(words("assistant", 1), words("user", 1), off, words("assistant", 2)))
    assert (shape.calls, shape.projection(GPT_4O, 1).usage) == (1, Usage(13, output=2))


def test_overflow_is_marked_from_the_call_that_does_not_fit():
    narrow = replace(GPT_4O, window=1024 + 213)
    demonstration = replace(exchange(), setup=Setup(window=10))
    assert [Replayed(demonstration).projection(narrow, calls).fits for calls in (1, 2, 3)] == [
        True,
        True,
        False,
    ]


def test_a_conversation_without_a_reply_says_so():
    with pytest.raises(InputError, match="no reply yet"):
        Forecast(Replayed(transcript(words("user", 1))), GPT_4O).projection()


@pytest.mark.parametrize(
    ("model", "policy"),
    [
        ("openai:gpt-4o", "full"),
        ("openai:gpt-4o", "window:4"),
        ("anthropic:claude-sonnet-5-5", "full"),
        ("openai:gpt-4o", "summary:2500"),
    ],
)
def test_a_replay_costs_what_sending_the_turns_did(model, policy):
    setup = Setup(
        model,
        policy,
        cache_control=True,
        tools=ToolSetup(("calculator",)),
        mock=MockSetup(words_per_second=0),
    )
    chat = Store.in_memory().workspace().create(Conversation([words("system", 1200)]), setup=setup)
    access = Access()
    for turn in range(8):
        text = "What is 6 * 7?" if turn == 2 else f"My pet number {turn} is a cat." + " It naps." * 100
        assert finish_turn(chat, text, access).outcome == "complete"
    shape = Replayed(Transcript.of_chat(chat), policy=policy, prompt_cache=True)
    each = Forecast(shape, facts_for(Model.parse(model))).projection()
    assert policy.startswith("summary") == any(call.purpose == "summary" for call in chat.calls)
    assert each.usage.cached > 0
    assert each.usage == sum((call.usage for call in chat.calls), Usage())
    assert each.cost == sum(call.cost for call in chat.calls)
