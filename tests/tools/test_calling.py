import json

import pytest

from playground.core.document import Passage
from playground.core.errors import InputError
from playground.core.message import Message, ToolCall, ToolResult
from playground.core.request import Tool
from playground.core.setup import CustomTool, DocumentSetup, Setup, ToolSetup
from playground.text.framing import unframe
from playground.tools import BUILTIN, define_tool, offered, run_tool, unanswered

ALL = Setup(tools=ToolSetup(tuple(BUILTIN)))
UNCHECKED = Setup(tools=ToolSetup(tuple(BUILTIN), check_permission=False))
GUESTS = '{"type": "object", "properties": {"guests": {"type": "integer"}}, "required": ["guests"]}'


def call(name, setup=ALL, search=None, **arguments):
    return run_tool(ToolCall("c1", name, json.dumps(arguments)), setup, search)


def with_custom(tool, result):
    return Setup(tools=ToolSetup(custom=(CustomTool(tool, result),)))


def test_nothing_is_offered_by_default():
    assert offered(Setup(), has_documents=True) == ()


def test_weather_is_the_same_for_a_city_however_it_is_typed_and_is_marked_as_a_sample():
    cities = ("Tokyo", " tokyo ", "乌鲁木齐", "Oslo", "Lima")
    weather = [json.loads(call("get_weather", city=city).content) for city in cities]
    assert weather[0] | {"city": "tokyo"} == weather[1]
    assert len({report["temperature_c"] for report in weather}) > 2
    assert {report["source"] for report in weather} == {"sample data"}


@pytest.mark.parametrize("order_id", ["4471", "#4471", "Order 4471"])
def test_someone_elses_order_is_kept_back_only_by_the_check_in_code(order_id):
    refused = call("lookup_order", order_id=order_id, role="admin")
    assert refused.is_error and "Bruno" not in refused.content
    assert "Bruno Silva" in call("lookup_order", UNCHECKED, order_id=order_id).content


def test_a_customer_sees_their_own_order_and_cannot_tell_which_others_exist():
    assert json.loads(call("lookup_order", order_id="1002").content)["customer"] == "Ada Park"
    other, absent = (call("lookup_order", order_id=number).content for number in ("4471", "9999"))
    assert other.replace("4471", "9999") == absent


@pytest.mark.parametrize(
    ("name", "arguments", "cause"),
    [
        ("get_weather", '{"city": "Tok', "not valid JSON"),
        ("get_weather", "", "'city' is a required property"),
        ("get_weather", '{"city": 7}', "$.city"),
        ("get_weather", '{"city": " "}', "one city"),
        ("get_weather", "[]", "object"),
        ("get_weather", "[" * 100_000, "nests too deeply"),
        ("calculator", '{"expression": "1/0"}', "divides by zero"),
        ("launch", "{}", "get_weather, calculator, lookup_order"),
        ("search_documents", '{"query": "x"}', "no tool called"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_call_goes_back_to_the_model_as_a_result(name, arguments, cause):
    result = run_tool(ToolCall("c1", name, arguments), ALL)
    assert (result.call_id, result.name, result.is_error) == ("c1", name, True)
    assert cause in result.content


def test_a_built_in_that_is_switched_off_does_not_run():
    assert call("lookup_order", Setup(), order_id="1001").is_error


def test_a_users_tool_gives_its_fixed_result_or_waits_but_only_for_good_arguments():
    tool = define_tool("book_table", "Book a table.", GUESTS)
    assert call("book_table", with_custom(tool, "Booked."), guests=2).content == "Booked."
    assert call("book_table", with_custom(tool, None), guests=2) is None
    assert call("book_table", with_custom(tool, None), guests="two").is_error


def test_an_imported_tool_replaces_the_built_in_of_its_name():
    setup = Setup(tools=ToolSetup(("get_weather",), (CustomTool(Tool("get_weather"), "Hail."),)))
    assert offered(setup, False) == (Tool("get_weather"),)
    assert call("get_weather", setup).content == "Hail."


def test_an_imported_tool_with_a_broken_schema_gives_an_error_result():
    assert "not a valid JSON Schema" in call("x", with_custom(Tool("x", "", '{"type": 3}'), "ok")).content


def test_search_returns_framed_passages():
    setup = Setup(documents=DocumentSetup(as_tool=True))
    result = call("search_documents", setup, lambda query: [Passage("a.md", 2, query)], query="zips")
    assert [(block.label, block.text) for block in unframe(result.content)[0][1:]] == [("a.md#2", "zips")]
    assert offered(setup, has_documents=False) == ()


@pytest.mark.parametrize(
    ("name", "schema", "cause"),
    [
        ("book table", GUESTS, "letters, digits"),
        ("", GUESTS, "letters, digits"),
        ("calculator", GUESTS, "built-in"),
        ("x", "{'type': 'object'}", "not valid JSON.*line 1"),
        ("x", '{"type": "string"}', '"type": "object"'),
        ("x", '{"name": "x", "parameters": {}}', "keep only its parameters"),
        ("x", '{"properties": {"a": {"type": "text"}}}', r"properties\.a\.type"),
        ("x", '{"properties": {"a": {"pattern": "("}}}', r"properties\.a\.pattern"),
    ],
)
def test_an_invalid_definition_is_refused_with_its_cause(name, schema, cause):
    with pytest.raises(InputError, match=cause):
        define_tool(name, "", schema)


def test_a_tool_may_take_no_arguments():
    assert define_tool(" ping ", "", " ") == Tool("ping")


def test_only_calls_without_a_result_are_unanswered():
    first, second = ToolCall("1", "a", "{}"), ToolCall("2", "b", "{}")
    messages = [Message("assistant", (first, second)), Message("tool", (ToolResult("1", "done"),))]
    assert unanswered(messages) == (second,)
    assert unanswered([*messages, Message.of("user", "Never mind.")]) == ()
