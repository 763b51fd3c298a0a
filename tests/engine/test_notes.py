import json
from dataclasses import replace

import httpx

from playground.core.message import Message
from playground.engine import Access, finish_turn, preview
from tests.engine.scenes import INSTANT, Server, configure, new_chat, settings


def long_chat(**setup):
    messages = [Message.of("user", "My dog is called Pixel."), Message.of("assistant", "Noted.")]
    for number in range(30):
        messages += [
            Message.of("user", f"Please go over point {number} with me once more, slowly and with care."),
            Message.of("assistant", "Gladly. We can take it at whatever pace suits you best today."),
        ]
    return new_chat(*messages, **setup)


def test_a_preview_says_that_a_summary_is_due_and_does_not_make_it():
    chat = long_chat(policy="summary:400")
    assert preview(chat, Access()).context.awaits == ("summary",)
    assert not chat.calls


def test_a_summary_is_a_billed_call_to_the_chosen_model_and_carries_an_old_fact():
    chat = long_chat(policy="summary:400", summary_model="openai:gpt-4o-mini")
    assert "Pixel" in finish_turn(chat, "What is my dog called?", Access()).reply
    summary, reply = chat.calls
    assert (summary.purpose, summary.model.name, reply.purpose) == ("summary", "gpt-4o-mini", "reply")
    assert summary.cost > 0
    assert reply.estimate <= 400
    assert chat.notes[0].by_mock


def test_a_failed_summary_loses_nothing_and_can_be_retried():
    chat = long_chat(policy="summary:400", mock=replace(INSTANT, fault="key"))
    assert finish_turn(chat, "What is my dog called?", Access()).error.startswith("The summary call failed.")
    assert (len(chat.conversation), len(chat.notes)) == (63, 0)
    configure(chat, mock=INSTANT)
    assert "Pixel" in finish_turn(chat, None, Access()).reply


def test_endpoint_embeddings_are_billed_once_per_text_and_never_for_a_preview():
    chat, replies, embedded = long_chat(policy="retrieve:300,embed"), Server(), []
    settings(chat, embedding_model="openai:text-embedding-3-small")

    def serve(request):
        if not request.url.path.endswith("/embeddings"):
            return replies(request)
        texts = json.loads(request.content)["input"]
        embedded.extend(texts)
        data = [{"index": at, "embedding": [1.0, float("dog" in text)]} for at, text in enumerate(texts)]
        return httpx.Response(200, json={"data": data, "usage": {"prompt_tokens": 50}})

    access = replies.access(transport=httpx.MockTransport(serve))
    chat.append(Message.of("user", "What is my dog called?"))
    assert preview(chat, access).remarks
    assert not embedded
    assert finish_turn(chat, None, access).outcome == "complete"
    assert len(embedded) == len(set(embedded)) > 30
    assert chat.calls[0].purpose == "embedding"
    assert chat.calls[0].cost > 0
    assert b"Pixel" in replies.requests[0].content
