"""Small requests and replies that were once sent, counted or priced wrongly, each with its right value."""

import json
import re

import pytest

from playground import apply_policy
from tests.cli.running import run
from tests.cli.test_parameters import HI, payload
from tests.needs import SAMPLES

FAULTS = SAMPLES / "faults"
pytestmark = pytest.mark.skipif(not FAULTS.exists(), reason="the samples are kept outside the project")


def printed(*arguments):
    return json.loads(run(*arguments, "--json").stdout)


@pytest.mark.parametrize("name", ["names-claude.json", "response-schema.json", "cache-1h.json"])
def test_a_sample_body_is_sent_whole(name):
    assert json.loads((FAULTS / name).read_bytes()).items() <= payload(FAULTS / name).items()


def test_the_samples_that_a_model_would_refuse_are_fitted():
    _, asked, answer = payload(FAULTS / "mistral-ids.json", "--model", "compatible:mistral-small")["messages"]
    assert re.fullmatch("[A-Za-z0-9]{9}", answer["tool_call_id"])
    assert asked["tool_calls"][0]["id"] == answer["tool_call_id"]
    (tool,) = payload(FAULTS / "root-anyof.json", "--model", "anthropic:claude-haiku-4-5")["tools"]
    assert "anyOf" not in tool["input_schema"]


def test_a_files_own_model_its_schema_and_its_images_are_counted():
    assert printed("count", FAULTS / "names-claude.json")["model"] == "anthropic:claude-opus-4-1"
    schema = printed("count", FAULTS / "response-schema.json")
    assert (schema["input_tokens"], schema["exact"]) == (pytest.approx(180, rel=0.05), False)
    assert printed("count", FAULTS / "images.json", "--model", "openai:gpt-4o")["input_tokens"] == 3124


def test_reasoning_that_is_sent_is_counted():
    body = json.loads((FAULTS / "reasoning.json").read_bytes())
    asked = {"tools": body.get("tools"), "model": "deepseek:deepseek-flash"}
    whole, cut = (apply_policy(body["messages"], policy, **asked) for policy in ("full", "tokens:1000"))
    assert whole.tokens > 531 + 1500
    assert cut.tokens <= 1000
    assert len(json.dumps(cut.messages)) < len(json.dumps(whole.messages)) / 2


@pytest.mark.parametrize(
    ("name", "model", "expected"),
    [
        ("cache-1h", "anthropic:claude-sonnet-4-5", {"cost_usd": 0.60018}),
        ("openrouter-cost", "openrouter:openai/gpt-4o", {"cost_usd": 0.00425}),
        ("choice-usage", "compatible:m", {"usage": {"input": 1400, "cached": 1280, "output": 30}}),
        ("think", "compatible:m", {"reply": "Hello!"}),
    ],
)
def test_a_sample_reply_is_read_and_priced(saved, server, name, model, expected):
    server.body = (FAULTS / f"{name}.sse").read_text("utf-8")
    assert expected.items() <= printed("send", saved(HI), "--model", model, *server.options).items()


def test_a_calls_signature_is_sent_back_with_it(saved, server):
    server.body = (FAULTS / "signature.sse").read_text("utf-8")
    run(
        "send",
        saved(HI),
        "--model",
        "compatible:m",
        "--tool",
        "get_weather",
        "--max-rounds",
        1,
        *server.options,
    )
    first, second = json.loads(server.received[1].body)["messages"][1]["tool_calls"]
    assert first["extra_content"] == {"google": {"thought_signature": "U0lHLU9ORQ=="}}
    assert second.get("extra_content") != first["extra_content"]
