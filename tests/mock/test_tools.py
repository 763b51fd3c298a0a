"""Choosing tools, filling their arguments, and answering from results and passages."""

import json

import pytest

from playground.core.document import Passage
from playground.core.message import Message, ToolResult
from playground.core.request import Tool
from playground.text.framing import frame_passages
from tests.mock.talking import (
    CALCULATOR,
    ORDERS,
    SEARCH,
    WEATHER,
    found_no_match,
    last_reply,
    reply_to,
    talk,
    tool,
)
from tests.talk import user

TOOLS = (
    WEATHER,
    CALCULATOR,
    ORDERS,
    SEARCH,
    tool("get_stock_price", "The latest price of a stock.", symbol="string"),
    tool("convert_currency", "Convert money.", amount="number", from_currency="string", to_currency="string"),
    tool(
        "bookTable",
        "Reserve a table.",
        ["seating"],
        people="integer",
        time="string",
        seating={"enum": ["inside", "outside"]},
    ),
)
PASSAGES = frame_passages(
    [
        Passage(
            "bikes.md", 1, "# Hire\n\nA bike costs $9 a day. Helmets are free. We deliver to Leeds and York."
        ),
        Passage(
            "bikes.md", 2, "The tandem seats two. Book it 3 days ahead. A deposit is returned within 5 days."
        ),
    ]
)


def calls(*messages, tools=TOOLS, **setup):
    return [
        (call.name, *json.loads(call.arguments).values())
        for call in reply_to(*messages, tools=tools, **setup).calls
    ]


def with_result(question, content, is_error=False):
    (call,) = reply_to(question, tools=TOOLS).calls
    return (
        user(question),
        Message("assistant", (call,)),
        Message("tool", (ToolResult("", content, is_error=is_error),)),
    )


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("What's the weather in Tokyo?", [("get_weather", "Tokyo")]),
        ("weather in new york and são paulo", [("get_weather", "New York"), ("get_weather", "São Paulo")]),
        ("Is it raining in Rio de Janeiro today?", [("get_weather", "Rio de Janeiro")]),
        ("北京和上海今天天气怎么样？", [("get_weather", "北京"), ("get_weather", "上海")]),
        ("The weather is nice today.", []),
        ("What is 17 * 23?", [("calculator", "17 * 23")]),
        ("what's 15% of 80", [("calculator", "15% of 80")]),
        ("What's the weather in Oslo and what is 6*7?", [("get_weather", "Oslo"), ("calculator", "6*7")]),
        ("帮我查下杭州这周末会不会下雨", [("get_weather", "杭州")]),
        ("my birthday is 3/4/1990", []),
        ("my number is 555-0134", []),
        ("we won 3-1 yesterday", []),
        ("i want to order a pizza", []),
        ("track my package 1002", [("lookup_order", "1002")]),
        ("my order id is 1001, where is it", [("lookup_order", "1001")]),
        ("show me order #4471", [("lookup_order", "4471")]),
        ("How long does a refund take?", [("search_documents", "How long does a refund take?")]),
        ("thanks", []),
        ("What is my name?", []),
        ("What's the stock price of AAPL?", [("get_stock_price", "AAPL")]),
        ("Convert 100 USD to EUR", [("convert_currency", 100, "USD", "EUR")]),
        ("Book a table outside for 4 at 7pm", [("bookTable", 4, "7pm", "outside")]),
    ],
)
def test_the_question_picks_the_tool_and_fills_its_arguments(text, expected):
    assert calls(text) == expected


def test_a_missing_argument_is_asked_for():
    assert "a value for city" in reply_to("What's the weather like?", tools=[WEATHER]).text


def test_a_result_is_reported_and_stays_evidence():
    exchange = with_result("Where is order 7?", '{"order_id": "7", "status": "shipped", "total": "$59"}')
    assert '"status": "shipped"' in reply_to(*exchange, tools=TOOLS).text
    later = reply_to(*exchange, "What was the total?").text
    assert "$59" in later


def test_an_error_is_reported_as_one():
    reply = reply_to(*with_result("Where is order 7?", "No such order.", is_error=True), tools=TOOLS).text
    assert "failed" in reply
    assert "No such order" in reply


def test_endless_tools_calls_again_after_every_result():
    assert calls(*with_result("Weather in Oslo?", "cold"), endless_tools=True) == [("get_weather", "Oslo")]


@pytest.mark.parametrize(
    "schema", ["true", "{}", '{"properties": {"a": true, "b": {"type": []}}, "required": ["a", "b"]}']
)
def test_any_schema_can_be_called(schema):
    assert calls("Ping Oslo and Lima?", tools=[Tool("ping", "", schema)])[0][0] == "ping"


@pytest.mark.parametrize(
    ("question", "words", "label"),
    [
        ("How much does a bike cost?", "$9", "[bikes.md#1]"),
        ("Are helmets included?", "Helmets are free", "[bikes.md#1]"),
        ("How long until I get my deposit back?", "5 days", "[bikes.md#2]"),
        ("When should I book the tandem?", "3 days ahead", "[bikes.md#2]"),
    ],
)
def test_a_passage_is_quoted_and_cited_however_it_was_fetched(question, words, label):
    searched = reply_to(user(question), Message("assistant", ()), Message.of("tool", PASSAGES)).text
    for reply in (last_reply(PASSAGES + question), searched):
        assert words in reply
        assert label in reply


@pytest.mark.parametrize("passages", [PASSAGES, frame_passages([])])
def test_with_no_passage_on_the_question_it_cites_none(passages):
    reply = last_reply(passages + "Who won the cup?")
    assert found_no_match(reply)
    assert "[" not in reply


def test_a_passage_that_only_a_reply_still_quotes_is_not_cited():
    _, answer = talk(PASSAGES + "How much does a bike cost?")
    reply = reply_to("How much does a bike cost?", answer, "How much does a bike cost?").text
    assert reply == "My earlier reply says “A bike costs $9 a day.”"
