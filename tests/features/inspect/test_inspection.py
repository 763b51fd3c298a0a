"""The call under inspection, debugging one of its instructions, and bare completions."""

import json
from dataclasses import replace
from decimal import Decimal

import httpx
import pytest

from playground.core.errors import CapReached, InputError, ProviderError
from playground.core.settings import Caps, Settings
from playground.engine import Access, complete, finish_turn
from playground.features.experiments.runner import start
from playground.features.experiments.tries import Tries
from playground.features.inspect import debugging
from playground.features.inspect.inspection import inspectable, next_call, stored_call
from playground.guards import guard_setup
from playground.store import Scratch
from tests.engine.scenes import new_chat
from tests.talk import assistant, calls, exchanges, result, said, system, user

MODELS = ["openai:gpt-4o", "openai-responses:gpt-4o", "anthropic:claude-haiku-4-5", "gemini:gemini-2.5-flash"]
ADDRESS = "http://127.0.0.1:8080/v1"


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("answer", ["Mild", '{"sky": "Mild"}'])
def test_each_message_is_found_in_the_body_of_the_next_call_and_of_a_stored_one(model, answer):
    messages = (
        system("user"),
        user('Say "user"\n你'),
        calls("a"),
        result("a", answer),
        assistant("user"),
        user("user"),
    )
    chat = new_chat(*messages, model=model)
    upcoming = next_call(chat, Access())
    finish_turn(chat, None, Access())
    for inspection in (upcoming, stored_call(chat, chat.calls[0])):
        body, places = inspection.indented_body, inspection.in_body
        assert json.loads(body) == json.loads(chat.workspace.body(chat.calls[0].id))
        found = [body[slice(*places[at][0])] for at in range(6)]
        assert [found[0], found[1], found[4], found[5]] == ["user", 'Say \\"user\\"\\n你', "user", "user"]
        assert ("Oslo" in found[2], "Mild" in found[3]) == (True, True)
        assert len({places[at][0] for at in range(6)}) == 6
        assert not any(body[: places[at][0][0]].endswith('"role": "') for at in range(6))


def test_a_message_costs_its_tokens_at_the_input_price():
    # Two tokens of text, one for the role and three around it, at $2.50 a million.
    assert next_call(new_chat(user("hello world")), Access()).cost_of(0) == (6, Decimal("0.000015"))


def test_an_instruction_that_the_policy_cut_is_not_sent_and_competes_with_nothing():
    chat = new_chat(system("Reply in English."), *exchanges("Reply in French.", "Why?"), policy="latest")
    sent = next_call(chat, Access()).request.messages
    english, french, _ = everything = debugging.suspects(chat.conversation)
    assert (debugging.sent_at(english, sent), debugging.sent_at(french, sent)) == (0, None)
    assert debugging.rivals(english, everything, sent) == ([], [])
    assert debugging.rivals(english, everything, list(chat.conversation)) == ([french], [])


def test_both_versions_are_sent_and_billed_and_the_conversation_is_untouched():
    chat = new_chat(system("Reply in English."), user("Reply in French. Why?"), assistant("Parce que."))
    before = said(chat.conversation)
    _, french, _ = debugging.suspects(chat.conversation)
    change = debugging.reword(french, "")
    before_and_after = debugging.versions_of(chat.conversation, change)[:2]
    openings = {
        name: Scratch(chat.workspace, chat.id, each, chat.setup)
        for name, each in zip("AB", before_and_after, strict=True)
    }
    start(Tries.of(chat, False, openings), Access()).wait()
    sent = [json.loads(chat.workspace.body(call.id))["messages"] for call in chat.aside]
    assert [messages[-1]["content"] for messages in sent] == ["Reply in French. Why?", "Why?"]
    assert (chat.calls, said(chat.conversation)) == ((), before)


def test_there_is_nothing_to_send_with_no_question():
    chat = new_chat(system("Be brief."))
    with pytest.raises(InputError, match="no question"):
        debugging.versions_of(
            chat.conversation, debugging.reword(debugging.suspects(chat.conversation)[0], "Hi.")
        )
    assert not chat.calls


def serving(seen, status=200, body=None):
    def answer(request):
        seen.append(request)
        usual = {"choices": [{"text": " a time"}], "usage": {"prompt_tokens": 2, "completion_tokens": 3}}
        return httpx.Response(status, json=body or usual)

    return Access(keys={"compatible": "local-key"}, transport=httpx.MockTransport(answer))


def test_a_completion_is_stored_as_a_call_with_the_bytes_that_were_sent():
    chat, seen = new_chat(user("Hi")), []
    call = complete(chat, serving(seen), ADDRESS, "", "Once upon")
    assert (str(seen[0].url), json.loads(seen[0].content)["prompt"]) == (
        f"{ADDRESS}/completions",
        "Once upon",
    )
    assert (call.reply.text, call.usage.output, call.standing) == (" a time", 3, "reported")
    assert (chat.workspace.body(call.id), inspectable(chat.calls)) == (seen[0].content, [])


def test_a_key_goes_only_to_its_own_server():
    chat, seen = new_chat(user("Hi")), []
    for address in (ADDRESS, "http://127.0.0.1:9090/v1"):
        complete(chat, serving(seen), address, "", "Once")
    assert [request.headers.get("authorization") for request in seen] == ["Bearer local-key", None]


def test_a_completion_obeys_the_listed_addresses_and_the_caps():
    chat, seen = new_chat(user("Hi")), []
    with pytest.raises(InputError, match="only the addresses"):
        complete(chat, replace(serving(seen), allowed_addresses=()), ADDRESS, "", "Once")
    chat.workspace.save_settings(Settings(caps=Caps(per_day=Decimal(1))))
    with pytest.raises(CapReached):
        complete(chat, serving(seen), ADDRESS, "", "Once")
    assert seen == []


@pytest.mark.parametrize(
    ("status", "body", "words"),
    [
        (401, {"error": {"message": "Bad local-key"}}, r"Bad \[key\]"),
        (200, {"choices": []}, "Check the address"),
    ],
)
def test_a_failed_completion_says_why_and_is_kept(status, body, words):
    chat = new_chat(user("Hi"))
    with pytest.raises(ProviderError, match=words):
        complete(chat, serving([], status, body), ADDRESS, "", "Once")
    assert [call.outcome for call in chat.calls] == ["failed"]


@pytest.mark.parametrize("model", MODELS)
def test_a_stored_request_is_numbered_as_its_conversation_was(model):
    messages = (system("Be kind."), *exchanges("Hi", "Hi", "Mail ada@example.com", "Bye"))
    chat = new_chat(*messages, model=model, policy="window:5", guards=(guard_setup("pii"),))
    expected = next_call(chat, Access()).numbering.positions
    finish_turn(chat, None, Access())
    finish_turn(chat, "Bye", Access())
    assert stored_call(chat, chat.calls[0]).numbering.positions == expected == (0, 3, 4, 5, 6, 7)
    chat.change(lambda now: now.replacing(now[7].with_text("Edited")))
    assert stored_call(chat, chat.calls[0]).numbering.name([5]) == "a message that is not in Chat's list"
