import json
from dataclasses import replace
from decimal import Decimal

import httpx
import pytest

from playground.core.billing import Usage
from playground.core.message import Message
from playground.core.setup import GuardSetup, ToolSetup
from playground.engine import Access, finish_turn, preview, reasoning_of
from playground.wire import reply_stream
from tests.engine.scenes import Server, new_chat, settings
from tests.engine.test_notes import long_chat

HELLO = Message.of("user", "Hello")
ANSWER = "PASS: The user is planning a trip with a dog called Pixel."


class Thinker(Server):
    """Thinks for so many tokens before it answers, and is cut at the request's limit. A word is a token."""

    def __init__(self, thinks, answer=ANSWER):
        super().__init__()
        self.thinks, self.answer, self.limits = thinks, answer, []

    def __call__(self, request):
        body = json.loads(request.content)
        self.limits.append(limit := body.get("max_tokens") or body["max_completion_tokens"])
        words = ["<think>", *["hm"] * (self.thinks - 2), "</think>"] * bool(self.thinks) + self.answer.split()
        stop = "length" if len(words) > limit else "end"
        usage = Usage(1000, output=len(words[:limit]))
        return httpx.Response(
            200, content=reply_stream("openai-chat", "m", [" ".join(words[:limit])], (), usage, stop)
        )


def limit_sent(**setup):
    upcoming = preview(new_chat(HELLO, **setup), Access())
    limit = json.loads(upcoming.encoded.body)["max_completion_tokens"]
    assert upcoming.context.reply_reserve == limit
    assert any("room for reasoning" in remark.text for remark in upcoming.remarks) == (limit > 1024)
    return limit


@pytest.mark.parametrize(
    ("setup", "limit"),
    [
        ({}, 1024 + 8192),
        ({"effort": "low"}, 1024 + 2048),
        ({"effort": "none"}, 1024),
        ({"tools": ToolSetup(builtin=("calculator",))}, 1024),
        ({"model": "openai:gpt-4o"}, 1024),
        ({"model": "openai:gpt-4o", "effort": "high"}, 1024),
        ({"reply_limit": 50}, 50),
        ({"room_for_reasoning": False}, 1024),
        ({"window": 8000}, 2000),
        ({"window": 2000}, 1024),
    ],
)
def test_only_the_default_reply_limit_grows_and_only_for_a_model_that_will_reason(setup, limit):
    assert limit_sent(**{"model": "openai:gpt-6-luna", **setup}) == limit


def test_an_unknown_model_gets_room_once_it_has_been_seen_to_reason():
    chat, server = new_chat(model="compatible:mine"), Thinker(1500)
    assert finish_turn(chat, "Hello", server.access()).reply == ""
    assert finish_turn(chat, "Hello?", server.access()).reply == ANSWER


@pytest.mark.parametrize(("model", "calls"), [("openai:gpt-6-luna", 1), ("compatible:mine", 2)])
@pytest.mark.parametrize("thinks", [65, 3000])
def test_a_summariser_that_reasons_gets_room_to_finish(model, calls, thinks):
    chat = long_chat(policy="summary:400", model="openai:gpt-4o", summary_model=model)
    turn = finish_turn(chat, "What is my dog called?", Thinker(thinks).access())
    assert [note.text for note in chat.notes] == [ANSWER]
    assert [step.label for step in turn.steps] == ["summary"] * calls + ["reply"]


@pytest.mark.parametrize("policy", ["summary:400", "window:4,facts"])
@pytest.mark.parametrize("thinks", [0, 100])
def test_a_note_that_is_cut_twice_is_never_used_and_a_retry_asks_again(policy, thinks):
    chat, server = long_chat(policy=policy, model="compatible:mine"), Thinker(thinks, "word " * 30_000)
    settings(chat, response_cache=True)
    turn = finish_turn(chat, "What is my dog called?", server.access())
    assert "cut short" in turn.error
    assert (turn.outcome, len(server.limits), len(chat.notes)) == ("failed", 2, 0)
    server.answer = ANSWER
    assert finish_turn(chat, None, server.access()).outcome == "complete"


def test_a_judge_that_reasons_gets_room_for_its_verdict():
    guard = GuardSetup("injection", "block", judge="compatible:mine")
    turn = finish_turn(new_chat(guards=(guard,)), "Hello", Thinker(600).access())
    assert (turn.outcome, turn.steps[0].label) == ("complete", "injection: passed")


def test_reasoning_has_its_tokens_and_its_share_of_the_cost():
    chat = new_chat(model="openai:gpt-4o")
    finish_turn(chat, "Hello", Thinker(102).access())
    [call] = chat.calls
    shown = reasoning_of(call)
    assert (shown.text, shown.tokens, shown.estimated) == (" ".join(["hm"] * 100), 100, True)
    hidden = reasoning_of(replace(call, reasoning="", usage=Usage(10, output=700, reasoning=640)))
    assert (hidden.tokens, hidden.estimated, hidden.cost) == (640, False, Decimal("0.0064"))
    assert reasoning_of(replace(call, prices=None)).cost is None
    assert reasoning_of(replace(call, reasoning="")) is None
