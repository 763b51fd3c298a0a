"""Our bodies, held against the request types of each provider's own SDK."""

import json
from collections.abc import Iterator
from functools import cache

import pytest
from pydantic import ConfigDict, TypeAdapter, ValidationError

from playground.core.message import Message, Text, ToolResult
from playground.core.model import Model
from playground.core.request import Tool
from playground.core.setup import Setup
from playground.pricing import FAVOURITES
from playground.wire import encode
from tests.wire.calling import PDF, SCHEMA, calling, picture


@cache
def sdk_type(protocol):
    if protocol == "openai-chat":
        from openai.types.chat.completion_create_params import CompletionCreateParamsStreaming as Body
    elif protocol == "openai-responses":
        from openai.types.responses.response_create_params import ResponseCreateParamsStreaming as Body
    else:
        from anthropic.types.message_create_params import MessageCreateParamsStreaming as Body
    # Inside a list, the SDK's TypedDicts take this configuration for their own.
    return TypeAdapter(list[Body], config=ConfigDict(extra="forbid", arbitrary_types_allowed=True))


def read_through(value):
    """Pydantic validates an Iterable only as it is read."""
    if isinstance(value, dict | list | Iterator):
        for each in value.values() if isinstance(value, dict) else value:
            read_through(each)


def validate(protocol, body):
    if protocol != "gemini":
        read_through(sdk_type(protocol).validate_python([body]))
        return
    from google.genai import types

    config = {key: value for key, value in body.items() if key not in ("contents", "generationConfig")}
    types.GenerateContentConfig.model_validate_json(json.dumps(config | body["generationConfig"]))
    for turn in body["contents"]:
        types.Content.model_validate_json(json.dumps(turn))


def encoded_for(name, **parameters):
    messages = (
        Message.of("system", "Be brief."),
        Message("user", (Text("Which city is this?"), picture(), PDF)),
        calling("call_1", arguments='{"city": "Oslo"}'),
        Message("tool", (ToolResult("call_1", "A map.", "look"), picture())),
        Message.of("assistant", "Oslo."),
        Message.of("user", "Are you sure?"),
    )
    setup = Setup(name, output_schema=json.dumps(SCHEMA), **parameters)
    return encode(setup.request(messages, (Tool("look", "Looks a city up.", json.dumps(SCHEMA)),)))


ALL_SET = {"effort": "low", "tool_choice": "look", "top_p": 0.5, "stop": ("END",), "seed": 1}


@pytest.mark.parametrize("parameters", [{}, ALL_SET | {"cache_control": True}], ids=["usual", "all set"])
@pytest.mark.parametrize("name", FAVOURITES)
def test_a_request_with_tools_an_image_and_a_schema_is_of_the_sdks_type(name, parameters):
    encoded, model = encoded_for(name, **parameters), Model.parse(name)
    body = json.loads(encoded.body)
    assert encoded.body.count(b'"properties":{"city"') == 2
    assert b"image/png" in encoded.body or "cannot read" in str(encoded.changes)
    assert [remark for remark in encoded.changes if remark.kind == "refusal"] == []
    if model.provider == "deepseek":  # Its own addition to OpenAI's type.
        assert body["messages"][2].pop("reasoning_content") == ""
    validate(model.protocol, body)


@pytest.mark.parametrize(
    "name", ["openai:gpt-6-luna", "openai-responses:gpt-6-luna", "anthropic:claude-x", "gemini:gemini-x"]
)
@pytest.mark.parametrize("misspelt", [b'"role"', b'"name"'])
def test_the_check_refuses_a_misspelt_key(name, misspelt):
    body = json.loads(encoded_for(name).body.replace(misspelt, b'"rolle"'))
    with pytest.raises(ValidationError):
        validate(Model.parse(name).protocol, body)
