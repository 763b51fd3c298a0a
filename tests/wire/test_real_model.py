"""Three protocols against llama.cpp's own server."""

import pytest

from playground.core.events import TextDelta
from playground.core.message import Message
from playground.wire import Endpoint, ServedModel, count_remotely, encode, list_models
from tests.local_model import MODEL_NAME, MODEL_WINDOW
from tests.wire.calling import attempt, calling, request_for, result

pytestmark = pytest.mark.model
served = pytest.mark.parametrize("provider", ["compatible", "openai-responses", "anthropic"])
BRIEF = Message.of("system", "Be brief.")


@served
def test_a_conversation_is_streamed_and_its_history_reaches_the_model(model_proxy, provider):
    def say(*messages):
        request = request_for(provider, BRIEF, *messages, model=MODEL_NAME, reply_limit=16, temperature=0)
        events, error = attempt(Endpoint(provider, model_proxy.url, timeout=300), request)
        assert error is None
        assert model_proxy.bodies[-1] == encode(request).body
        assert "".join(e.text for e in events if isinstance(e, TextDelta)) == events[-1].message.text != ""
        return events[-1]

    told, asked = Message.of("user", "My name is Ada."), Message.of("user", "What is my name?")
    first = say(told)
    second = say(told, first.message, asked)
    alone = say(asked)
    assert second.usage.input > first.usage.input + first.usage.output
    assert second.usage.cached >= first.usage.input - 1
    assert "Ada" not in alone.message.text
    if provider != "anthropic":  # Messages takes no temperature, so its wording is left to chance.
        assert "Ada" in second.message.text


@served
def test_a_disorderly_list_is_accepted(model_server, provider):
    messages = (calling("a.b", arguments="{}"), Message.of("developer", "Hm"), result("x", "7"), BRIEF)
    request = request_for(provider, *messages, Message.of("user", "Hi"), model=MODEL_NAME, reply_limit=1)
    assert attempt(Endpoint(provider, model_server, timeout=300), request)[1] is None


@served
def test_overflow_becomes_our_message_with_the_servers_numbers(model_server, provider):
    request = request_for(provider, Message.of("user", "word " * 3000), model=MODEL_NAME, reply_limit=16)
    _, error = attempt(Endpoint(provider, model_server), request)
    assert error.fault == "overflow"
    assert "over the 2,048 window" in str(error)


def test_the_server_lists_its_model_and_window(model_server):
    assert list_models(Endpoint("compatible", model_server)) == [ServedModel(MODEL_NAME, MODEL_WINDOW)]


def test_the_remote_count_is_what_the_call_is_billed(model_server):
    endpoint, request = Endpoint("anthropic", model_server), request_for("anthropic", reply_limit=1)
    assert count_remotely(endpoint, request) == attempt(endpoint, request)[0][-1].usage.input
