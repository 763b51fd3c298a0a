import json
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from playground.core.message import Attachment, Message, Text, ToolCall
from playground.core.model import Model
from playground.core.request import Request, Tool
from playground.families import family_of
from playground.tokens import count_request, counter_for
from playground.tokens.definitions import as_json, as_namespace

GPT_4O = Model.parse("openai:gpt-4o")
HELLO = Message.of("user", "hello world")
CLOCK = Tool("clock", "Tells the time.", '{"properties": {"zone": {"type": "string"}}}')


def calling(*arguments):
    return Message("assistant", tuple(ToolCall(f"c{n}", "clock", text) for n, text in enumerate(arguments)))


def test_a_plain_request_is_three_a_message_plus_role_and_text_plus_three():
    request = Request(GPT_4O, (Message.of("system", "hello"), HELLO))
    assert count_request(request, counter_for(GPT_4O)) == (3 + 1 + 1) + (3 + 1 + 2) + 3


def test_a_name_costs_its_tokens_and_one_more():
    assert counter_for(GPT_4O).message(replace(HELLO, name="hello")) == (3 + 1 + 2) + 1 + 1


@pytest.mark.parametrize(
    ("model", "family", "exact"),
    [
        ("openai:gpt-4o", "gpt-4o", True),
        ("openai:GPT-4o-mini-2024-07-18", "gpt-4o", True),
        ("openai:gpt-4.1-nano", "gpt-4o", True),
        ("openai:gpt-4o-search-preview", "gpt-4o", False),
        ("openai:ft:gpt-4o-2024-08-06:acme::1", "gpt-4o", False),
        ("openai-responses:gpt-4o", "gpt-4 responses", False),
        ("openrouter:openai/gpt-4o", "gpt-4o", False),
        ("compatible:gpt-4o", "gpt-4o", False),
        ("openai:gpt-4-turbo", "gpt-4", False),
        ("openai:gpt-3.5-turbo", "gpt-4", False),
        ("openai:gpt-5.4-mini", "gpt-5", False),
        ("openai:gpt-6-luna", "gpt-5", False),
        ("openai-responses:gpt-5.5", "gpt-5 responses", False),
        ("openai:o3-mini", "o-series", False),
        ("openai:o1-mini", "o1-mini", False),
        ("anthropic:claude-3-5-sonnet-20241022", "claude", False),
        ("anthropic:claude-haiku-4-5", "claude", False),
        ("anthropic:claude-opus-4-7", "newer claude", False),
        ("openrouter:anthropic/claude-sonnet-5", "newer claude", False),
        ("gemini:anything", "gemini", False),
        ("ollama:olmo2:7b", "other", False),
    ],
)
def test_a_model_is_counted_by_its_family(model, family, exact):
    assert family_of(Model.parse(model)).name == family
    assert counter_for(Model.parse(model)).is_exact(HELLO) is exact


@pytest.mark.parametrize(
    "message",
    [
        replace(HELLO, name="ada"),
        Message.of("developer", "Be brief."),
        Message.of("tool", "12:00"),
        Message.of("user", ""),
        Message("user", (Text("one"), Text("two"))),
        Message("user", (Attachment(),)),
        calling("{}"),
    ],
)
def test_only_plain_messages_are_exact(message):
    assert not counter_for(GPT_4O).is_exact(message)


def test_older_models_use_their_own_vocabulary():
    text = "我的名字是艾达，我住在伦敦。"
    assert counter_for(Model.parse("openai:gpt-4")).text(text) > counter_for(GPT_4O).text(text)


def test_correction_scales_estimates_and_leaves_exact_counts():
    plain, doubled = counter_for(GPT_4O), counter_for(GPT_4O, 2)
    assert count_request(Request(GPT_4O, (HELLO,)), doubled) == 9
    assert doubled.tools([CLOCK], False) == 2 * plain.tools([CLOCK], False)
    local = Model.parse("ollama:smol")
    assert counter_for(local, 2).message(HELLO) == 2 * counter_for(local).message(HELLO)


def test_keys_are_equal_only_for_counters_that_count_alike():
    assert counter_for(GPT_4O).key == counter_for(Model.parse("openai:gpt-4.1")).key
    others = ["openai:gpt-4o", "compatible:gpt-4o", "openai:gpt-5", "openai-responses:gpt-5", "openai:o3"]
    assert len({counter_for(Model.parse(model), factor).key for model in others for factor in (1, 1.1)}) == 10


def test_no_tools_cost_nothing_and_a_system_message_shares_their_wrapping():
    counter = counter_for(GPT_4O)
    assert counter.tools([], True) == 0
    assert counter.tools([CLOCK], False) > counter.tools([CLOCK], True) > 0


def test_spaces_in_arguments_are_free_and_broken_arguments_still_count():
    counter = counter_for(GPT_4O)
    assert counter.message(calling('{ "zone" :  "UTC" }')) == counter.message(calling('{"zone":"UTC"}'))
    assert counter.message(calling("[" * 100_000)) > 10_000


def test_definitions_are_shown_as_typescript():
    schema = {
        "$defs": {"Seat": {"properties": {"row": {"type": "integer"}}, "required": ["row"]}},
        "properties": {
            "seats": {"type": "array", "items": {"$ref": "#/$defs/Seat"}, "description": "Which."},
            "meal": {"enum": ["veg", "fish"], "default": "veg"},
            "note": {"type": ["string", "null"]},
        },
        "required": ["seats"],
    }
    assert as_namespace([Tool("book", "Books.\n\n   Once.", json.dumps(schema)), Tool("ping")]) == (
        "namespace functions {\n\n// Books.\n// Once.\ntype book = (_: {\n"
        "// Which.\nseats: { row: number }[],\n"
        'meal?: "veg" | "fish", // default: "veg"\n'
        "note?: string | null,\n}) => any;\n\n"
        "type ping = () => any;\n\n} // namespace functions"
    )


def test_references_cannot_multiply():
    node = {"properties": {f"p{n}": {"$ref": "#/$defs/Node"} for n in range(30)}}
    schema = json.dumps({**node, "$defs": {"Node": node}})
    assert len(as_namespace([Tool("tree", parameters=schema)])) < len(schema)


KEYWORDS = ["properties", "required", "items", "type", "enum", "anyOf", "$ref", "$defs", "default", "a"]
SCHEMAS = st.recursive(
    st.none() | st.integers() | st.sampled_from(["array", "object", "a"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYWORDS), inner, max_size=4),
)


@given(SCHEMAS.map(lambda schema: json.dumps({"properties": {"x": schema}})) | st.text())
def test_any_schema_can_be_shown(parameters):
    tools = [Tool("odd", parameters=parameters)]
    assert "odd" in as_namespace(tools)
    assert "odd" in as_json(tools[0])
