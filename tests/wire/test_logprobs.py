import json
import math

import httpx
import pytest

from playground.core.conversation import Conversation
from playground.core.events import ReplyToken
from playground.core.message import Message
from playground.core.model import Model
from playground.core.setup import MockSetup, Setup
from playground.engine import Access, finish_turn
from playground.store import Store
from playground.wire import encode

HALF, QUARTER = math.log(0.5), math.log(0.25)
OPENAI = [
    {
        "token": "Hi",
        "logprob": HALF,
        "top_logprobs": [{"token": "Hi", "logprob": HALF}, {"token": "Yo", "logprob": QUARTER}],
    }
]
GEMINI = [{"token": "Hi", "logProbability": HALF}, {"token": "Yo", "logProbability": QUARTER}]
CASES = {
    "openai:gpt-4o": (
        {"logprobs": True, "top_logprobs": 2},
        [
            {
                "choices": [
                    {"delta": {"content": "Hi"}, "logprobs": {"content": OPENAI}, "finish_reason": "stop"}
                ]
            }
        ],
    ),
    "openai-responses:gpt-4o": (
        {"top_logprobs": 2, "include": ["message.output_text.logprobs"]},
        [
            {"type": "response.output_text.delta", "delta": "Hi", "logprobs": OPENAI},
            {"type": "response.completed", "response": {}},
        ],
    ),
    "gemini:gemini-2.0-flash": (
        {"generationConfig": {"responseLogprobs": True, "logprobs": 2, "maxOutputTokens": 9}},
        [
            {
                "candidates": [
                    {
                        "content": {"parts": [{"text": "Hi"}]},
                        "finishReason": "STOP",
                        "logprobsResult": {
                            "chosenCandidates": GEMINI[:1],
                            "topCandidates": [{"candidates": GEMINI}],
                        },
                    }
                ]
            }
        ],
    ),
}


def answered(model):
    def answer(request):
        text = "".join(f"data: {json.dumps(event)}\n\n" for event in CASES[model][1])
        return httpx.Response(200, text=text, headers={"content-type": "text/event-stream"})

    chat = Store.in_memory().workspace().create(setup=Setup(model, logprobs=2, reply_limit=9))
    keys = {Model.parse(model).provider: "k"}
    finish_turn(chat, "My code is Zanzibar77.", Access(True, keys, transport=httpx.MockTransport(answer)))
    return chat


@pytest.mark.parametrize("model", CASES)
def test_each_protocol_asks_for_them_and_reads_them(model):
    (call,) = (chat := answered(model)).calls
    body = json.loads(chat.workspace.body(call.id))
    assert {key: body[key] for key in CASES[model][0]} == CASES[model][0]
    assert call.tokens == (ReplyToken("Hi", 0.5, (("Hi", 0.5), ("Yo", 0.25))),)


@pytest.mark.parametrize("model", ["anthropic:claude-sonnet-5-5", "openai:o3"])
def test_a_model_that_gives_none_is_not_asked_and_says_so(model):
    encoded = encode(Setup(model, logprobs=2).request([Message.of("user", "Hi")]))
    assert b"logprobs" not in encoded.body
    assert any("Probabilities were not asked for" in each.text for each in encoded.changes)


def test_the_mock_says_that_it_has_none():
    setup = Setup("openai:gpt-4o", logprobs=2, mock=MockSetup(words_per_second=0))
    finish_turn(chat := Store.in_memory().workspace().create(setup=setup), "Hi", Access())
    assert (chat.calls[0].tokens, chat.calls[0].remarks[-1].text) == ((), "The mock gave no probabilities.")


@pytest.mark.parametrize("deleted", [0, 1])
def test_alternatives_are_exported_and_go_with_erased_text(deleted):
    chat = answered("openai:gpt-4o")
    assert b'"Yo"' in chat.workspace.export()
    chat.change(lambda said: Conversation([said[1 - deleted]]))
    assert b'"Yo"' not in chat.workspace.export()
    chat.erase_deleted()
    assert chat.calls[0].tokens == ()
