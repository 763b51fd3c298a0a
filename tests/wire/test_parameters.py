"""Parameters: kept whole in their own protocol, translated to the others, and named where they are lost."""

import json
from dataclasses import replace

import pytest

from playground.core.errors import InputError
from playground.core.message import Message
from playground.core.model import Model
from playground.core.request import Parameters
from playground.wire import decode_request, encode, with_values
from tests.wire.calling import PROVIDER_OF, SCHEMA, body_of, remarks_on, request_for

CLOSED = SCHEMA | {"additionalProperties": False}
ASKED = [{"role": "user", "content": "Hi"}]
TOOL = {"name": "look", "parameters": CLOSED}
MODELS = {
    "openai-chat": "gpt-5.4",
    "openai-responses": "gpt-5.4",
    "anthropic": "claude-opus-4-8",
    "gemini": "gemini-3.5-flash",
}
SAID = {
    "openai-chat": {
        "messages": ASKED,
        "tools": [{"type": "function", "function": TOOL}],
        "max_completion_tokens": 900,
        "reasoning_effort": "low",
        "tool_choice": {"type": "function", "function": {"name": "look"}},
        "response_format": {
            "type": "json_schema",
            "json_schema": {"name": "reply", "strict": True, "schema": CLOSED},
        },
    },
    "openai-responses": {
        "input": ASKED,
        "tools": [{"type": "function", **TOOL, "strict": False}],
        "max_output_tokens": 900,
        "reasoning": {"effort": "low"},
        "tool_choice": {"type": "function", "name": "look"},
        "text": {"format": {"type": "json_schema", "name": "reply", "strict": True, "schema": CLOSED}},
    },
    "anthropic": {
        "messages": ASKED,
        "tools": [{"name": "look", "input_schema": CLOSED}],
        "max_tokens": 900,
        "output_config": {"effort": "low", "format": {"type": "json_schema", "schema": CLOSED}},
        "tool_choice": {"type": "tool", "name": "look"},
    },
    "gemini": {
        "contents": [{"role": "user", "parts": [{"text": "Hi"}]}],
        "tools": [{"functionDeclarations": [{"name": "look", "parametersJsonSchema": CLOSED}]}],
        "toolConfig": {"functionCallingConfig": {"mode": "ANY", "allowedFunctionNames": ["look"]}},
        "generationConfig": {
            "maxOutputTokens": 900,
            "thinkingConfig": {"thinkingLevel": "LOW"},
            "responseJsonSchema": CLOSED,
            "responseMimeType": "application/json",
        },
    },
}
"""One request, as each provider's reference would have it written."""


def moved(body, source, target):
    request = decode_request(source, body, imported=True)
    return replace(request, model=Model(PROVIDER_OF[target], MODELS[target]))


@pytest.mark.parametrize("target", SAID)
@pytest.mark.parametrize("source", SAID)
def test_parameters_are_translated_between_any_two_protocols(source, target):
    request = moved(SAID[source], source, target)
    sent = body_of(request)
    for key in SAID[target].keys() - {"input", "tools"}:
        assert sent[key] == SAID[target][key]
    assert remarks_on(request) == ""


@pytest.mark.parametrize("target", SAID)
@pytest.mark.parametrize("source", SAID)
def test_an_unknown_key_is_kept_in_its_protocol_and_named_in_any_other(source, target):
    request = moved(SAID[source] | {"new_knob": {"level": 3}}, source, target)
    assert body_of(request).get("new_knob") == ({"level": 3} if source == target else None)
    assert ("`new_knob`" in remarks_on(request)) == (source != target)


@pytest.mark.parametrize(
    ("provider", "lost"),
    [("openai", ()), ("gemini", ()), ("anthropic", ("seed",)), ("openai-responses", ("seed", "stop"))],
)
def test_a_parameter_with_no_field_is_named(provider, lost):
    request = request_for(provider, seed=77, stop=("END",), reply_limit=50)
    for name, value in (("seed", b"77"), ("stop", b"END")):
        assert (f"`{name}`" in remarks_on(request), value in encode(request).body) == (
            name in lost,
            name not in lost,
        )


@pytest.mark.parametrize("target", SAID)
def test_a_providers_own_blocks_and_tools_go_only_to_that_provider(target):
    search = {"type": "server_tool_use", "id": "s1", "name": "web_search", "input": {"query": "plums"}}
    reply = {"role": "assistant", "content": [search, {"type": "text", "text": "Found."}]}
    body = {"messages": [*ASKED, reply, *ASKED], "tools": [{"type": "web_search_1", "name": "web_search"}]}
    request = moved(body, "anthropic", target)
    if target == "anthropic":
        assert body.items() <= body_of(request).items()
    else:
        assert b"web_search" not in encode(request).body
        assert "`server_tool_use`" in remarks_on(request)
        assert "`tools.web_search`" in remarks_on(request)


def test_imported_thinking_is_sent_back_until_what_it_signs_is_edited():
    thinking = {"type": "thinking", "thinking": "Hm.", "signature": "c2ln"}
    reply = {"role": "assistant", "content": [thinking, {"type": "text", "text": "Hello."}]}
    body = {"model": "claude-opus-4-8", "messages": [*ASKED, reply, *ASKED]}
    request = decode_request("anthropic", body, imported=True)
    assert body_of(request)["messages"][1] == reply
    edited = replace(request, messages=(Message.of("user", "Bye"), *request.messages[1:]))
    assert b"c2ln" not in encode(edited).body
    assert "reasoning was left out" in remarks_on(edited)


def test_a_new_value_replaces_the_bodys_own_spelling_of_the_old():
    body = {"messages": ASKED, "thinking": {"type": "enabled", "budget_tokens": 2000}, "max_tokens": 9000}
    request = moved(body, "anthropic", "anthropic")
    sent = body_of(
        replace(request, parameters=with_values(request.parameters, {"effort": "Max"}, request.model))
    )
    assert (sent["thinking"], sent["output_config"]) == ({"type": "adaptive"}, {"effort": "max"})


def test_extra_keys_join_those_there_and_set_the_fields_that_they_stand_for():
    model = Model("compatible", "m")
    first = with_values(Parameters(), {"extra": '{"top_k": 4, "min_p": 0.1}'}, model)
    second = with_values(first, {"extra": {"min_p": None, "reasoning_effort": "low", "n": 2}}, model)
    assert (second.effort, second.extra.values) == ("low", {"n": 2, "top_k": 4})


@pytest.mark.parametrize(
    "written",
    [SCHEMA, json.dumps(SCHEMA), {"name": "x", "schema": SCHEMA}, {"json_schema": {"schema": SCHEMA}}],
)
def test_an_output_schema_may_be_pasted_in_its_sdks_wrapper(written):
    parameters = with_values(Parameters(), {"output_schema": written}, Model("openai", "m"))
    assert json.loads(parameters.output_schema) == SCHEMA


@pytest.mark.parametrize(
    ("values", "complaint"),
    [
        ({"effort": "hard"}, "one of none, minimal"),
        ({"top_p": 2}, "from 0 to 1"),
        ({"cache_lifetime": "2h"}, "one of 5m"),
        ({"extra": "{top_k: 1}"}, "not valid JSON at line 1"),
        ({"extra": "[1]"}, "should be a JSON object"),
        ({"extra": '{"a": NaN}'}, "finite numbers"),
        ({"extra": "[" * 100_000}, "should be a JSON object"),
        ({"extra": {"model": "other"}}, "cannot set `model`"),
        ({"output_schema": {"type": "strng"}}, "not a valid JSON Schema"),
    ],
)
def test_a_bad_value_is_refused_with_its_fix(values, complaint):
    with pytest.raises(InputError, match=complaint):
        with_values(Parameters(), values, Model("openai", "m"))


def test_a_key_beside_a_translated_value_is_named():
    body = SAID["anthropic"] | {"tool_choice": {"type": "any", "disable_parallel_tool_use": True}}
    request = moved(body, "anthropic", "gemini")
    assert body_of(request)["toolConfig"] == {"functionCallingConfig": {"mode": "ANY"}}
    assert "`tool_choice.disable_parallel_tool_use`" in remarks_on(request)
