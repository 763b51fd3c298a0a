import json
import threading
from dataclasses import replace
from decimal import Decimal

import pytest

from playground.analysis import editing
from playground.core.errors import InputError
from playground.core.events import TextDelta
from playground.core.message import Message
from playground.engine import Access, finish_turn, preview, run_turn, running, start
from tests.engine.scenes import INSTANT, KEY, ONE_OF_EACH, Server, configure, new_chat


@pytest.mark.parametrize("model", ONE_OF_EACH)
def test_a_name_is_known_only_while_its_message_is_sent(model):
    chat, access = new_chat(model=model), Access()
    finish_turn(chat, "My name is Ada.", access)
    assert "Ada" in finish_turn(chat, "What is my name?", access).reply
    for message in [message for message in chat.conversation if "Ada" in message.text]:
        chat.change(lambda conversation, gone=message.id: editing.delete(conversation, gone))
    assert "Ada" not in finish_turn(chat, "What is my name?", access).reply


def test_a_conversation_can_change_provider_midway():
    chat, access = new_chat(), Access()
    finish_turn(chat, "My name is Ada.", access)
    for model in ONE_OF_EACH:
        configure(chat, model=model)
        assert "Ada" in finish_turn(chat, "What is my name?", access).reply


@pytest.mark.parametrize("model", ONE_OF_EACH)
def test_the_payload_previewed_is_the_payload_sent_and_stored(model):
    chat, server = (
        new_chat(Message.of("system", "Be brief."), Message.of("user", "你好 😀"), model=model),
        Server(),
    )
    shown = preview(chat, server.access())
    assert not chat.calls
    finish_turn(chat, None, server.access())
    assert server.requests[0].content == shown.encoded.body == chat.workspace.body(chat.calls[0].id)
    assert str(server.requests[0].url) == shown.url


def test_a_call_is_stored_before_it_is_sent():
    chat, seen = new_chat(), []
    server = Server(deltas=lambda: seen.extend(call.outcome for call in chat.calls) or ["Hi"])
    finish_turn(chat, "Hello", server.access())
    assert seen == ["running"]


def test_a_live_call_is_billed_at_its_reported_usage_and_keeps_its_prices():
    chat = new_chat()
    finish_turn(chat, "Hello", Server().access())
    call = chat.calls[0]
    assert (call.standing, call.cost, call.prices.rates.input) == (
        "reported",
        Decimal("0.0035"),
        Decimal("2.5"),
    )


def test_an_unknown_price_is_not_zero():
    chat = new_chat(model="compatible:whatever")
    finish_turn(chat, "Hello", Server().access())
    assert chat.calls[0].cost is None


def test_the_second_call_resends_every_message_of_the_first():
    chat, access = new_chat(Message.of("system", "Be brief.")), Access()
    finish_turn(chat, "One", access)
    finish_turn(chat, "Two", access)
    first, second = chat.calls
    assert first.resent == 0
    assert second.resent == first.estimate - 3  # less the tokens that open a reply
    assert second.prefix_break == ""


def test_a_sliding_window_names_the_message_that_broke_the_prefix():
    chat, access = new_chat(Message.of("system", "Be brief."), policy="window:3"), Access()
    for text in ("One", "Two", "Three"):
        finish_turn(chat, text, access)
    assert chat.calls[-1].prefix_break.startswith("message 2 of the request (user: “Two”)")


def test_the_mock_refuses_an_overflow_that_the_preview_explained():
    chat = new_chat(Message.of("user", "word " * 100), window=100, reply_limit=20)
    explained = preview(chat, Access()).obstacle
    turn = finish_turn(chat, None, Access())
    assert "over the 100 window" in explained
    assert (turn.outcome, turn.error, chat.calls[0].cost) == ("failed", explained, 0)


def test_a_small_window_holds_for_a_real_server_too():
    chat, server = new_chat(window=100, reply_limit=20), Server()
    assert "over the 100 window" in finish_turn(chat, "word " * 100, server.access()).error
    assert not server.requests


def test_a_stopped_reply_keeps_its_text_and_an_estimated_cost():
    chat, cancel = new_chat(mock=replace(INSTANT, length="long", words_per_second=200)), threading.Event()
    for event in run_turn(chat, "Hello", Access(), cancel):
        if isinstance(event, TextDelta):
            cancel.set()
    call = chat.calls[0]
    assert (event.outcome, call.outcome, call.standing) == ("stopped", "stopped", "estimated")
    assert chat.conversation[-1].text == call.reply.text != ""
    assert call.cost > 0


@pytest.mark.parametrize("fault", ["key", "server", "timeout", "cut", "stream-error"])
def test_a_failure_keeps_what_was_typed_and_what_arrived(fault):
    chat = new_chat(mock=replace(INSTANT, fault=fault))
    turn = finish_turn(chat, "My name is Ada.", Access())
    assert turn.outcome == "failed"
    assert turn.error == chat.calls[-1].error != ""
    assert chat.conversation[0].text == "My name is Ada."
    assert len(chat.conversation) == (2 if fault in ("cut", "stream-error") else 1)


def test_a_server_that_truncates_is_warned_of():
    chat = new_chat(mock=replace(INSTANT, fault="truncate"))
    finish_turn(chat, "word " * 3000, Access())
    assert chat.calls[0].warning


def test_a_missing_key_names_its_variable_and_makes_no_call():
    chat, server = new_chat(), Server()
    assert "OPENAI_API_KEY" in finish_turn(chat, "Hello", server.access(keys={})).error
    assert not server.requests
    assert not chat.calls


def test_the_key_reaches_the_server_and_nothing_that_is_kept():
    chat, server = new_chat(), Server()
    finish_turn(chat, "Hello", server.access())
    assert server.requests[0].headers["authorization"] == f"Bearer {KEY}"
    assert KEY not in chat.workspace.export().decode() + repr(server.access())


def test_an_oversized_message_is_refused_before_it_is_added():
    chat = new_chat()
    with pytest.raises(InputError, match="limit"):
        start(chat, Access(), ["x" * 500_001])
    assert not chat.conversation
    assert running(chat) is None


def test_a_stored_transcript_shrinks_the_request_but_not_the_bill():
    def second_call(stored):
        chat, access = new_chat(model="openai-responses:gpt-4o", stored_transcript=stored), Access()
        finish_turn(chat, "My name is Ada.", access)
        assert "Ada" in finish_turn(chat, "What is my name?", access).reply
        return chat.calls[-1].usage.input, len(json.loads(chat.workspace.body(chat.calls[-1].id))["input"])

    (billed, sent), (billed_whole, sent_whole) = second_call(True), second_call(False)
    assert (billed, sent, sent_whole) == (billed_whole, 1, 3)


def test_a_transcript_that_the_provider_has_lost_is_sent_again_whole():
    chat = new_chat(model="openai-responses:gpt-4o", stored_transcript=True)
    finish_turn(chat, "My name is Ada.", Access())
    assert "Ada" in finish_turn(chat, "What is my name?", Access()).reply
    assert [call.outcome for call in chat.calls] == ["complete", "failed", "complete"]


def test_a_worker_finishes_with_nobody_watching_and_refuses_a_second_turn_meanwhile():
    chat, release = new_chat(), threading.Event()
    access = Server(deltas=lambda: release.wait(30) and ["Done"]).access()
    worker = start(chat, access, ["Hello"])
    with pytest.raises(InputError, match="still being written"):
        start(chat, access, ["Again"])
    release.set()
    assert worker.done.wait(30)
    assert [message.text for message in chat.conversation] == ["Hello", "Done"]


def test_one_undo_takes_back_a_whole_turn():
    chat = new_chat(Message.of("system", "Be brief."))
    finish_turn(chat, "Hello", Access())
    chat.undo()
    assert [message.role for message in chat.conversation] == ["system"]
