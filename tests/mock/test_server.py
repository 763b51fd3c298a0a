"""The mock behind the real client: every protocol, its bills, its refusals and its faults."""

import json
import time
from dataclasses import replace

import httpx
import pytest

from playground import wire
from playground.core.billing import CacheRules
from playground.core.errors import ProviderError
from playground.core.events import Finished, Retrying, TextDelta
from playground.core.message import Message, ToolResult
from playground.core.model import PROVIDERS, Model
from playground.core.request import Parameters, Request
from playground.core.setup import MockSetup
from playground.mock import MockServer, MockState
from playground.mock.state import MAX_TRANSCRIPTS
from playground.tokens import count_request, counter_for, truncation_warning
from tests.mock.talking import WEATHER, found_no_match
from tests.talk import assistant, system, user

MODELS = [
    Model("openai", "gpt-4o"),
    Model("openai-responses", "gpt-4o"),
    Model("anthropic", "claude-sonnet-4-5"),
    Model("gemini", "gemini-2.5-flash"),
]
ADA = (user("My name is Ada."), assistant("Got it."), user("What is my name?"))
every_protocol = pytest.mark.parametrize("model", MODELS, ids=lambda model: model.protocol)


def endpoint_for(model, *, window=None, cache=None, state=None, clock=time.time, **setup):
    setup = MockSetup(**{"words_per_second": 0} | setup)
    server = MockServer(
        model, window=window, cache=cache, state=state or MockState(), setup=setup, clock=clock
    )
    return wire.Endpoint(model.provider, PROVIDERS[model.provider].base_url, transport=server)


def events(request, **server):
    return wire.stream(endpoint_for(request.model, **server), request, wire.encode(request))


def send(request, **server):
    *_, finished = events(request, **server)
    assert isinstance(finished, Finished)
    return finished


def post(body, path="/v1/chat/completions"):
    with httpx.Client(transport=endpoint_for(MODELS[0]).transport) as client:
        return client.post(f"https://mock.invalid{path}", content=body)


@every_protocol
def test_it_knows_the_name_only_while_that_message_is_sent(model):
    reply = send(Request(model, (system("Be kind."), *ADA), parameters=Parameters(reply_limit=200))).message
    assert reply.text == "I was told “My name is Ada.”"
    without = send(Request(model, (ADA[1], ADA[2]), parameters=Parameters(reply_limit=200))).message.text
    assert found_no_match(without)
    assert "Ada" not in without


@every_protocol
def test_usage_is_the_count_of_what_was_sent_and_said(model):
    request = Request(model, (system("Be kind."), *ADA), (WEATHER,), parameters=Parameters(reply_limit=200))
    finished, counter = send(request), counter_for(model)
    assert finished.usage.input == count_request(request, counter)
    assert finished.usage.output == counter.text(finished.message.text)
    assert wire.can_count_remotely(model) == (model.protocol != "openai-chat")
    if wire.can_count_remotely(model):
        assert wire.count_remotely(endpoint_for(model), request) == finished.usage.input


@every_protocol
def test_it_lists_its_model_with_its_window(model):
    assert [(it.name, it.window) for it in wire.list_models(endpoint_for(model, window=8192))] == [
        (model.name, 8192)
    ]


@every_protocol
def test_a_request_that_just_fits_is_answered_and_one_token_more_is_refused(model):
    request = Request(model, ADA, parameters=Parameters(reply_limit=100))
    needed = count_request(request, counter_for(model)) + 100
    assert send(request, window=needed).stop_reason == "end"
    with pytest.raises(ProviderError, match="1 over") as refused:
        send(request, window=needed - 1)
    assert (refused.value.fault, refused.value.status) == ("overflow", 400)


@every_protocol
def test_the_reply_limit_cuts_the_reply(model):
    finished = send(Request(model, ADA, parameters=Parameters(reply_limit=40)), length="long")
    assert (finished.stop_reason, finished.usage.output) == ("length", 40)
    assert 35 <= counter_for(model).text(finished.message.text) <= 40


@every_protocol
def test_parallel_calls_go_out_and_their_results_come_back(model):
    asked = Request(
        model,
        (user("What's the weather in Tokyo and Paris?"),),
        (WEATHER,),
        parameters=Parameters(reply_limit=200),
    )
    first = send(asked)
    calls = first.message.tool_calls
    assert first.stop_reason == "tool_calls"
    assert [json.loads(call.arguments) for call in calls] == [{"city": "Tokyo"}, {"city": "Paris"}]
    results = [
        Message("tool", (ToolResult(call.id, json.dumps({"sky": sky}), call.name),))
        for call, sky in zip(calls, ("foggy", "windy"), strict=True)
    ]
    reply = send(replace(asked, messages=(*asked.messages, first.message, *results))).message.text
    assert '"sky": "foggy"' in reply
    assert '"sky": "windy"' in reply


CALL = {
    "role": "assistant",
    "tool_calls": [{"id": "a", "type": "function", "function": {"name": "f", "arguments": "{}"}}],
}
RESULT = {"role": "tool", "tool_call_id": "a", "content": "1"}
HELLO = {"role": "user", "content": "hello"}


@pytest.mark.parametrize(
    ("messages", "why"),
    [
        ([HELLO, RESULT], "Message 2 is a tool result that answers no tool call"),
        ([HELLO, CALL, RESULT, RESULT], "Message 4 is a tool result"),
        ([HELLO, CALL], "Message 2 makes a tool call that has no result"),
        ([HELLO, CALL, HELLO, RESULT], "Message 2 makes a tool call"),
        ([], "message"),
    ],
)
def test_it_refuses_what_a_provider_would(messages, why):
    response = post(json.dumps({"model": "gpt-4o", "messages": messages}))
    assert response.status_code == 400
    assert why in response.json()["error"]["message"]


def test_bytes_that_are_no_request_get_an_error_body():
    assert post(b"{not json").status_code == 400
    assert "does not serve" in post(b"{}", "/v1/embeddings").json()["error"]["message"]


def test_a_stored_transcript_is_read_and_billed_in_full():
    model, state = MODELS[1], MockState()
    first = send(
        Request(model, (system("Be kind."), ADA[0]), parameters=Parameters(stored_transcript=True)),
        state=state,
    )
    second = send(
        Request(
            model,
            ADA[2:],
            parameters=Parameters(stored_transcript=True),
            previous_response_id=first.response_id,
        ),
        state=state,
    )
    whole = Request(model, (system("Be kind."), ADA[0], first.message, ADA[2]))
    assert "Ada" in second.message.text
    assert second.usage.input == count_request(whole, counter_for(model))


def test_a_response_that_was_not_stored_cannot_be_continued():
    model, state = MODELS[1], MockState()
    first = send(Request(model, ADA[:1]), state=state)
    with pytest.raises(ProviderError, match="not found") as refused:
        send(
            Request(
                model,
                ADA[2:],
                parameters=Parameters(stored_transcript=True),
                previous_response_id=first.response_id,
            ),
            state=state,
        )
    assert refused.value.status == 400


def test_the_oldest_transcripts_are_forgotten():
    state = MockState()
    for number in range(MAX_TRANSCRIPTS + 1):
        state.keep(str(number), ADA)
    assert (state.transcript("0"), state.transcript("1")) == (None, ADA)


@every_protocol
def test_a_repeated_opening_is_cached_until_it_expires(model):
    now = [0]
    server = {"cache": CacheRules(100, lifetime=300), "state": MockState(), "clock": lambda: now[0]}
    opening = (system("Be kind. " * 100), ADA[0])
    longer = Request(model, (*opening, *ADA[1:]), parameters=Parameters(reply_limit=99))
    assert send(Request(model, opening, parameters=Parameters(reply_limit=99)), **server).usage.cached == 0
    assert send(longer, **server).usage.cached == sum(map(counter_for(model).message, opening))
    now[0] = 301
    assert send(longer, **server).usage.cached == 0


@pytest.mark.parametrize("marked", [False, True])
def test_an_opt_in_cache_needs_the_breakpoint(marked):
    server = {"cache": CacheRules(100, opt_in=True, bills_writes=True), "state": MockState()}
    request = Request(
        MODELS[2],
        (system("Be kind. " * 100), *ADA),
        parameters=Parameters(reply_limit=99, cache_control=marked),
    )
    first, second = send(request, **server).usage, send(request, **server).usage
    assert (first.cache_write > 300, second.cached > 300) == (marked, marked)


def test_it_streams_word_by_word_at_its_pace(monkeypatch):
    pauses = []
    monkeypatch.setattr("playground.mock.server.time.sleep", pauses.append)
    *deltas, finished = (
        e for e in events(Request(MODELS[0], ADA), words_per_second=50) if isinstance(e, TextDelta | Finished)
    )
    assert [delta.text.strip() for delta in deltas] == finished.message.text.split()
    assert pauses.count(0.02) == len(deltas)


@every_protocol
def test_a_rate_limit_passes_on_the_retry(model):
    seen = list(events(Request(model, ADA, parameters=Parameters(reply_limit=99)), fault="rate"))
    assert sum(isinstance(event, Retrying) for event in seen) == 1
    assert "Ada" in seen[-1].message.text


@every_protocol
@pytest.mark.parametrize(
    ("fault", "reported", "retried", "partial"),
    [
        ("key", "key", False, False),
        ("server", "server", True, False),
        ("cut", "cut", False, True),
        ("stream-error", "server", False, True),
    ],
)
def test_each_fault_fails_as_it_would_for_real(model, fault, reported, retried, partial):
    seen = []
    with pytest.raises(ProviderError) as failed:
        seen.extend(events(Request(model, ADA, parameters=Parameters(reply_limit=99)), fault=fault))
    assert failed.value.fault == reported
    assert any(isinstance(event, Retrying) for event in seen) == retried
    assert any(isinstance(event, TextDelta) for event in seen) == partial


def test_a_timeout_is_a_timeout():
    with pytest.raises(ProviderError) as failed:
        send(Request(MODELS[0], ADA), fault="timeout")
    assert failed.value.fault == "timeout"


@every_protocol
def test_usage_can_be_left_out(model):
    assert send(Request(model, ADA, parameters=Parameters(reply_limit=99)), fault="no-usage").usage is None


def test_silent_truncation_loses_the_oldest_fact_and_shows_in_the_usage():
    request = Request(MODELS[0], (*ADA[:2], *(user("Nice day."), assistant("Got it.")) * 10, ADA[2]))
    finished = send(request, fault="truncate", window=100)
    assert found_no_match(finished.message.text)
    assert truncation_warning(count_request(request, counter_for(MODELS[0])), finished.usage.input)
