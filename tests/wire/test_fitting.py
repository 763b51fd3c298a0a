"""Requests are fitted to what their model takes, and a remark says what was changed."""

import json
import re

import pytest

from playground.core.message import Message
from playground.core.request import Tool
from playground.wire import encode
from playground.wire.parameters import at
from tests.wire.calling import HELLO, SCHEMA, body_of, calling, remarks_on, request_for, result

TOOLS = (Tool("look"),)


def asking(model, *messages, **settings):
    provider, _, name = model.partition(":")
    return request_for(provider, *messages, model=name, **{"reply_limit": 500} | settings)


@pytest.mark.parametrize(
    ("model", "settings", "path", "sent", "remark"),
    [
        ("openai:gpt-6-luna", {"tools": TOOLS}, "reasoning_effort", "none", "openai-responses:gpt-6-luna"),
        ("openai-responses:gpt-6-luna", {"tools": TOOLS}, "reasoning", None, ""),
        ("openai:gpt-6-luna", {"temperature": 0}, "reasoning_effort", "none", "set to `none`"),
        ("openai:gpt-6-luna", {"temperature": 0, "effort": "high"}, "temperature", None, "while it reasons"),
        ("openai:gpt-6.2-sol", {"effort": "none"}, "reasoning_effort", "low", "nearest"),
        ("openai:gpt-4o", {"effort": "high"}, "reasoning_effort", None, "does not reason"),
        ("openai:gpt-6-luna", {"thinking_budget": 8000}, "reasoning_effort", "medium", "as an effort"),
        ("anthropic:claude-haiku-4-5", {"effort": "low"}, "thinking.budget_tokens", 2048, "as a budget"),
        ("anthropic:claude-haiku-4-5", {"thinking_budget": 10}, "max_tokens", 1524, "raised to 1,024"),
        ("anthropic:claude-opus-4-8", {"effort": "none"}, "thinking.type", "disabled", ""),
        ("anthropic:claude-opus-4-8", {"top_p": 0.5}, "top_p", None, "top_p was left out"),
        (
            "anthropic:claude-opus-5-5",
            {"tools": TOOLS, "tool_choice": "look"},
            "tool_choice.type",
            "auto",
            "auto",
        ),
        ("openai:gpt-4o", {"tool_choice": "required"}, "tool_choice", None, "no tools are offered"),
        ("gemini:gemini-3.5-flash", {"cache_lifetime": "1h"}, "cache_lifetime", None, "lifetime of 1h"),
        ("compatible:unknown", {"effort": "xhigh", "temperature": 0}, "reasoning_effort", "xhigh", ""),
    ],
)
def test_a_parameter_is_fitted_and_the_change_is_told(model, settings, path, sent, remark):
    request = asking(model, **settings)
    assert at(body_of(request), path) == sent
    assert remark in remarks_on(request)
    assert bool(remark) == bool(remarks_on(request))


@pytest.mark.parametrize(
    ("model", "settings", "fix"),
    [
        ("openai:gpt-6.2-sol", {"tools": TOOLS}, "openai-responses:gpt-6.2-sol"),
        ("openai:gpt-3.5-turbo", {"output_schema": json.dumps(SCHEMA)}, "newer"),
        ("openai:gpt-4o", {"tools": TOOLS, "tool_choice": "lok"}, "`lok`"),
    ],
)
def test_what_cannot_be_fitted_is_a_refusal_that_names_the_fix(model, settings, fix):
    (remark,) = encode(asking(model, **settings)).changes
    assert remark.kind == "refusal"
    assert fix in remark.text


@pytest.mark.parametrize(
    ("model", "roles"),
    [
        ("anthropic:claude-opus-4-8", ["user", "assistant", "user", "system"]),
        ("anthropic:claude-haiku-4-5", ["user", "assistant", "user"]),
    ],
)
def test_a_later_system_message_stays_in_the_conversation_where_claude_takes_it(model, roles):
    request = asking(model, HELLO, Message.of("assistant", "Hi"), HELLO, Message.of("system", "Be brief."))
    assert [turn["role"] for turn in body_of(request)["messages"]] == roles
    assert ("system" in body_of(request)) == ("system" not in roles)


@pytest.mark.parametrize("model", ["compatible:mistral-large-latest", "openrouter:mistralai/devstral-2"])
def test_mistral_gets_ids_of_nine_letters_or_digits(model):
    ids = ("toolu_01AbCdEfGhIjKlMnOpQrStUv", "call_1", "aB3dE6gH9")
    request = asking(model, HELLO, calling(*ids), *(result(each, "plums") for each in ids))
    _, asked, *answers = body_of(request)["messages"]
    sent = [call["id"] for call in asked["tool_calls"]]
    assert sent == [answer["tool_call_id"] for answer in answers]
    assert all(re.fullmatch("[A-Za-z0-9]{9}", each) for each in sent)
    assert (len(set(sent)), sent[2]) == (3, "aB3dE6gH9")


@pytest.mark.parametrize("combinator", ["anyOf", "oneOf", "allOf"])
def test_a_combinator_at_a_schemas_root_is_folded_into_one_object(combinator):
    branches = [{"properties": {name: {"type": "string"}}, "required": [name]} for name in ("path", "url")]
    request = asking(
        "anthropic:claude-haiku-4-5", tools=(Tool("attach", "", json.dumps({combinator: branches})),)
    )
    schema = body_of(request)["tools"][0]["input_schema"]
    assert (combinator in schema, schema["type"], list(schema["properties"])) == (
        False,
        "object",
        ["path", "url"],
    )
    assert schema.get("required") == (["path", "url"] if combinator == "allOf" else None)
    assert "`attach` was made one object" in remarks_on(request)
