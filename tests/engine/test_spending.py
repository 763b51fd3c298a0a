from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal

import pytest

from playground.core.billing import Rates, Usage
from playground.core.extra import Extra
from playground.core.message import ToolCall
from playground.core.settings import Caps, Loan, Override, Routing
from playground.core.setup import ToolSetup
from playground.engine import Access, LentKey, finish_turn
from playground.store import Store
from tests.engine.scenes import Server, new_chat, settings

FOR_EVER = ToolSetup(builtin=("calculator",), max_rounds=50)


def runaway_server():
    """Each call costs $0.001025, and asks for another."""
    return Server(Usage(10, output=100), (ToolCall("c", "calculator", '{"expression":"1+1"}'),))


@pytest.mark.parametrize("cap", ["per_conversation", "per_day"])
def test_a_cap_stops_a_runaway_tool_loop(cap):
    chat, server = new_chat(tools=FOR_EVER, reply_limit=100), runaway_server()
    settings(chat, caps=Caps(**{cap: Decimal("0.01")}))
    turn = finish_turn(chat, "Go", server.access())
    assert turn.outcome == "failed"
    assert "cap" in turn.error
    assert 5 <= len(server.requests) <= 9
    assert chat.workspace.spent_today() == len(server.requests) * Decimal("0.001025")


def test_two_tabs_at_once_share_one_cap(tmp_path):
    url, server = f"sqlite:///{tmp_path}/shared.db", runaway_server()
    tabs = [new_chat(workspace=Store(url).workspace(), tools=FOR_EVER, reply_limit=100) for _ in range(2)]
    for chat in tabs:
        settings(chat, caps=Caps(per_day=Decimal("0.02")))
    with ThreadPoolExecutor() as pool:
        turns = list(pool.map(lambda chat: finish_turn(chat, "Go", server.access()), tabs))
    assert all("cap" in turn.error for turn in turns)
    assert 10 <= len(server.requests) <= 19


def test_the_mock_is_never_capped():
    chat = new_chat()
    settings(chat, caps=Caps(per_day=Decimal(0)))
    assert finish_turn(chat, "Hello", Access()).outcome == "complete"


def test_the_same_request_is_answered_from_the_response_cache_for_nothing():
    first, server = new_chat(), Server()
    settings(first, response_cache=True, caps=Caps(per_day=Decimal(1)))
    second, other = new_chat(workspace=first.workspace), new_chat(workspace=first.workspace)
    finish_turn(first, "Hello", server.access())
    assert finish_turn(second, "Hello", server.access()).reply == "Hello there"
    assert (len(server.requests), second.calls[0].reused, second.calls[0].cost) == (1, True, 0)
    finish_turn(other, "Hello!", server.access())
    assert len(server.requests) == 2


def test_a_mock_answer_is_never_reused_as_a_real_one():
    first, server = new_chat(), Server()
    settings(first, response_cache=True)
    finish_turn(first, "Hello", Access())
    assert finish_turn(new_chat(workspace=first.workspace), "Hello", server.access()).reply == "Hello there"


@pytest.mark.parametrize(
    ("text", "model"),
    [
        ("Thanks!", "gpt-4o-mini"),
        ("谢谢", "gpt-4o-mini"),
        ("Explain monads", "gpt-4o"),
        ("word " * 30, "gpt-4o"),
    ],
)
def test_only_short_simple_turns_are_routed_and_the_reason_is_kept(text, model):
    chat = new_chat()
    settings(chat, routing=Routing("openai:gpt-4o-mini"))
    finish_turn(chat, text, Access())
    call = chat.calls[0]
    assert call.model.name == model
    assert any(remark.kind == "routed" for remark in call.remarks) == (model != "gpt-4o")


def test_a_lent_key_ignores_a_visitors_address_and_prices():
    chat, server = new_chat(reply_limit=100), Server()
    free = Override(Rates(Decimal(0), Decimal(0)))
    settings(chat, addresses={"openai": "http://127.0.0.1:1/v1"}, overrides={"openai:gpt-4o": free})
    access = server.access(keys={}, lent=LentKey("openai", "sk-lent", ("gpt-4o",), Loan(Decimal("0.004"))))
    assert finish_turn(chat, "One", access).outcome == "complete"
    assert finish_turn(chat, "Two", access).outcome == "failed"
    assert [request.url.host for request in server.requests] == ["api.openai.com"]


def test_a_lent_key_serves_only_its_listed_models_and_its_own_provider():
    server = Server()
    access = server.access(keys={}, lent=LentKey("openai", "sk-lent", ("gpt-4o-mini",)))
    assert "only for gpt-4o-mini" in finish_turn(new_chat(), "Hello", access).error
    finish_turn(new_chat(model="compatible:gpt-4o-mini"), "Hello", access)
    assert "sk-lent" not in str(server.requests[0].headers.raw)


@pytest.mark.parametrize(
    ("extra", "sent"),
    [
        (Extra("openai-chat", '{"service_tier": "priority"}'), False),
        (Extra("openai-responses", '{"service_tier": "priority"}'), False),
        (Extra("openai-chat", '{"n": 1}'), True),
        (Extra("anthropic", '{"top_k": 4}'), True),
    ],
)
def test_a_lent_key_is_not_sent_with_keys_that_could_change_the_bill(extra, sent):
    server = Server()
    access = server.access(keys={}, lent=LentKey("openai", "sk-lent", ("gpt-4o",)))
    turn = finish_turn(new_chat(model="openai:gpt-4o", extra=extra), "Hello", access)
    assert (bool(server.requests), "service_tier" in turn.error) == (sent, not sent)


def test_a_request_with_no_reply_limit_sets_aside_the_longest_reply():
    server = Server()
    access = server.access(keys={}, lent=LentKey("openai", "sk-lent", ("gpt-4o",), Loan(Decimal("0.1"))))
    assert finish_turn(new_chat(model="openai:gpt-4o", reply_limit=None), "Hello", access).outcome == "failed"
    assert finish_turn(new_chat(model="openai:gpt-4o"), "Hello", access).outcome == "complete"


def test_an_unlisted_address_is_not_called():
    server = Server()
    turn = finish_turn(new_chat(model="compatible:x"), "Hello", server.access(allowed_addresses=()))
    assert "operator has listed" in turn.error
    assert not server.requests
