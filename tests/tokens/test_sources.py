"""Reasoning, media and parameters: counted where they are read, alike by running totals and afresh."""

import json
import random
from dataclasses import replace

import pytest

from playground.core.conversation import Conversation
from playground.core.extra import Extra
from playground.core.media import Media
from playground.core.message import Message, ProviderState
from playground.core.model import Model
from playground.core.request import Parameters, Request, Tool
from playground.memory import PRESETS, AssemblyInputs, assemble, parse_policy, runs_of
from playground.tokens import caveats_in, count_by_source, count_request, counter_for
from tests.memory.making import call, result, with_notes
from tests.memory.test_properties import any_policy, messy_messages
from tests.talk import assistant, user

SCHEMA = '{"type": "object", "properties": {"city": {"type": "string"}}}'
PARTS = (Media("image", width=600, height=400), Media("image", address="https://a.example"), Media("audio"))


def thinking(message, provider, words=100):
    state = ProviderState(provider, json.dumps({"reasoning_content": " ".join(["cat"] * words)}))
    return replace(message, parts=(state, *message.parts))


def reasoning_in(model, messages):
    model = Model.parse(model)
    return count_by_source(Request(model, tuple(messages)), counter_for(model))["reasoning"]


def two_turns(provider):
    first = [user("a"), thinking(call("1"), provider), result("1"), thinking(assistant("b"), provider)]
    return [*first, user("c"), thinking(call("2"), provider), result("2")]


def test_reasoning_is_counted_for_as_long_as_the_model_reads_it():
    assert reasoning_in("openai-responses:gpt-6-luna", two_turns("openai-responses")) == 300
    assert reasoning_in("openai-responses:gpt-5.4", two_turns("openai-responses")) == 100


def test_reasoning_that_is_not_sent_is_not_counted():
    assert reasoning_in("openai-responses:gpt-6-luna", two_turns("anthropic")) == 0


def test_a_longer_signature_stands_for_more_reasoning():
    def signed(length):
        state = ProviderState("gemini", json.dumps({"thoughtSignature": "x" * length}))
        return reasoning_in("gemini:gemini-3.8-flash", [user("a"), Message("assistant", (state,))])

    assert 0 == signed(44) < signed(1000) < signed(4000) < 4000 / 4


def test_an_output_schema_is_counted_and_never_exact():
    counted = counter_for(Model.parse("openai:gpt-4o")).parameters(Parameters(output_schema=SCHEMA), False)
    assert counted.tokens > 10 and not counted.exact


def test_a_providers_own_tools_make_a_lower_bound_only_in_their_protocol():
    parameters = Parameters(extra=Extra("anthropic", '{"tools": [{"type": "web_search_20250305"}]}'))
    for model, expected in (("anthropic:claude-opus-5", [True]), ("openai:gpt-4o", [])):
        caveats = counter_for(Model.parse(model)).parameters(parameters, False).caveats
        assert [caveat.kind == "uncounted" for caveat in caveats] == expected


@pytest.mark.parametrize("name", PRESETS)
def test_running_totals_agree_with_counting_the_request_afresh(name):
    for seed in range(15):
        dice = random.Random(seed)
        model = Model("gemini", dice.choice(("gemini-3-pro", "gemini-3.8-flash")))
        messages = []
        for message in messy_messages(dice):
            if message.role == "assistant" and dice.random() < 0.7:
                message = thinking(message, "gemini", dice.randint(1, 30))
            elif message.role in ("user", "tool") and dice.random() < 0.15:
                message = replace(message, parts=(*message.parts, dice.choice(PARTS)))
            messages.append(message)
        counter, policy = counter_for(model), any_policy(dice, name, without=("embed",))
        parameters, tools = Parameters(output_schema=SCHEMA), (Tool("look"),)
        given = AssemblyInputs(counter, tools, parameters=counter.parameters(parameters, True))
        conversation = Conversation(messages)
        context = assemble(conversation, parse_policy(policy), with_notes(conversation, policy, given))
        request = Request(model, context.messages(), tools, parameters)
        afresh = count_by_source(request, counter)
        assert [context.by_source[s] for s in ("media", "reasoning")] == [
            afresh["media"],
            afresh["reasoning"],
        ]
        assert context.tokens == count_request(request, counter)
        assert set(context.caveats) == set(caveats_in(request, counter))
        in_runs = sum(run.totals[run.stop] - run.totals[run.start] for run in runs_of(context, counter))
        assert in_runs + counter.priming == context.tokens
