"""A recorded request comes out of `payload` as it went in, but for the harmless differences listed here."""

import json

import pytest

from playground.cli.choices import Choices, next_request
from playground.core.model import Model
from tests.needs import SAMPLES

BILLED = SAMPLES / "billed-requests.jsonl"


def as_expected(body, protocol):
    """The recording with each harmless difference, in the order that docs/providers.md lists them."""
    body = dict(body)
    if protocol != "gemini":
        body["stream"] = True
    if protocol == "openai-chat":
        body["stream_options"] = {"include_usage": True}
    if protocol == "openai-responses":
        if not (body.get("background") or body.get("conversation")):
            body.setdefault("store", False)
        if body["model"].startswith(("o", "gpt-5", "gpt-6")) and "chat" not in body["model"]:
            body.setdefault("include", ["reasoning.encrypted_content"])
        body["input"] = without_empty_text_before_calls(body["input"])
    if protocol == "gemini":
        body["contents"] = with_calls_joined(body["contents"])
    return body


def without_empty_text_before_calls(items):
    return [
        item
        for item, after in zip(items, [*items[1:], {}], strict=True)
        if item != {"role": "assistant", "content": ""} or after.get("type") != "function_call"
    ]


def with_calls_joined(turns):
    joined = turns[:1]
    for turn in turns[1:]:
        if turn["role"] == joined[-1]["role"] == "model" and "functionCall" in joined[-1]["parts"][-1]:
            joined[-1] = joined[-1] | {"parts": joined[-1]["parts"] + turn["parts"]}
        else:
            joined.append(turn)
    return joined


@pytest.mark.skipif(not BILLED.exists(), reason="the recorded requests are kept outside the project")
def test_every_recorded_request_is_sent_again_as_it_was(saved):
    rows = [json.loads(line) for line in BILLED.read_bytes().splitlines()]
    assert len(rows) > 400
    for row in rows:
        # Gemini's body names no model. The others' own is used.
        model = row["model"] if "contents" in row["request"] else None
        upcoming = next_request(Choices(saved(row["request"]), model=model))
        expected = as_expected(row["request"], upcoming.request.model.protocol)
        assert upcoming.request.model.protocol == Model.parse(row["model"]).protocol, row["source"]
        assert json.loads(upcoming.encoded.body) == expected, row["source"]
