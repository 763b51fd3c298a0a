"""A breakpoint is hit only where an earlier request marked the same prefix."""

from dataclasses import replace

import pytest

from playground.core.message import Message
from playground.core.model import Model
from playground.wire import decode_request, encode
from playground.wire.breakpoints import marked
from tests.wire.calling import HELLO, body_of, calling, remarks_on, request_for, result

SYSTEM = Message.of("system", "Be brief.")
CLAUDES = [("anthropic", "claude-sonnet-5-5"), ("openrouter", "anthropic/claude-sonnet-5.5")]
MODELS = [*CLAUDES, ("openai", "gpt-6-luna"), ("openai-responses", "gpt-6-luna")]


def turn(number):
    """Facts are joined to the newest message, and so it is not the same on the next call."""
    history = [Message.of(role, f"{role} {n}") for n in range(1, number) for role in ("user", "assistant")]
    return SYSTEM, *history, Message.of("user", f"<facts/> user {number}")


def marks(provider, model, messages, **settings):
    body = body_of(request_for(provider, *messages, model=model, **{"cache_control": True} | settings))
    return [holder.get("text", "the end") for holder in marked(body)]


@pytest.mark.parametrize(("provider", "model"), MODELS)
@pytest.mark.parametrize("number", [2, 3, 9])
def test_the_next_turn_marks_the_history_that_this_one_did(provider, model, number):
    now, later = (marks(provider, model, turn(each)) for each in (number, number + 1))
    last = "user" if provider == "openai-responses" else "assistant"
    assert {"Be brief.", f"{last} {number - 1}"} <= set(now) & set(later)
    assert len(later) == (4 if "claude" in model else 3)  # OpenAI adds the fourth itself.


@pytest.mark.parametrize(("provider", "model"), CLAUDES)
def test_each_round_of_a_turn_marks_its_end(provider, model):
    messages = (*turn(3), calling("c1"), result("c1", "plums"))
    assert marks(provider, model, messages)[1:] == [
        "assistant 1",
        "assistant 2",
        "plums" if "/" in model else "the end",
    ]


@pytest.mark.parametrize(("provider", "model"), MODELS)
def test_nothing_is_marked_unless_it_is_asked_for(provider, model):
    assert marks(provider, model, turn(3), cache_control=False) == []


@pytest.mark.parametrize("model", ["openai:gpt-4o", "gemini:gemini-3.5-flash", "openrouter:qwen/qwen3"])
def test_a_model_that_takes_no_markers_gets_none(model):
    assert marks(*model.split(":"), turn(3)) == []


@pytest.mark.parametrize(("provider", "model"), CLAUDES)
def test_a_bodys_lifetime_of_an_hour_is_sent_to_claude_anywhere(provider, model):
    hour = {"type": "ephemeral", "ttl": "1h"}
    body = {"system": [{"type": "text", "text": "Hi", "cache_control": hour}], "max_tokens": 9}
    request = decode_request(
        "anthropic", body | {"messages": [{"role": "user", "content": "Hi"}]}, imported=True
    )
    request = replace(request, model=Model(provider, model))
    markers = [holder["cache_control"] for holder in marked(body_of(request))]
    assert markers == [hour] * (1 if provider == "anthropic" else 2)
    assert remarks_on(request) == ""


@pytest.mark.parametrize(("lifetime", "on"), [("24h", True), ("1h", False)])
def test_a_lifetime_that_is_not_sent_is_named(lifetime, on):
    request = request_for("anthropic", SYSTEM, HELLO, cache_control=on, cache_lifetime=lifetime)
    assert b"ttl" not in encode(request).body
    assert f"lifetime of {lifetime}" in remarks_on(request)
