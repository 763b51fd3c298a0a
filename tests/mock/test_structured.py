"""The mock honours an output schema and a tool choice."""

import datetime
import enum
import json
import uuid
from decimal import Decimal
from typing import Annotated, Literal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from jsonschema import validate
from pydantic import BaseModel, Field

from playground.core.errors import InputError
from tests.mock.talking import ORDERS, WEATHER, last_reply, reply_to, talk, tool
from tests.talk import system

ADA, ASK = "My name is Ada.", "What is my name?"
PERSON = {"type": "object", "properties": {"name": {"type": "string"}, "age": {"type": "integer"}}}


class Colour(enum.Enum):
    RED, BLUE = "red", "blue"


class Cat(BaseModel):
    kind: Literal["cat"]
    lives: int = Field(gt=0, le=9)


class Dog(BaseModel):
    kind: Literal["dog"]


class Record(BaseModel):
    id: uuid.UUID
    code: str = Field(pattern=r"^[A-Z]{3}-\d+$", min_length=7)
    title: str = Field(min_length=3, max_length=10)
    when: datetime.datetime
    day: datetime.date | None
    price: Decimal
    share: float = Field(gt=0, lt=1)
    colours: set[Colour] = Field(min_length=2)
    pair: tuple[int, str]
    scores: dict[str, float]
    pet: Annotated[Cat | Dog, Field(discriminator="kind")]


class Tree(BaseModel):
    label: str
    children: "list[Tree]"
    parent: "Tree | None"


class Sum(BaseModel):
    left: "Sum | int"
    right: "Sum | int"


@pytest.mark.parametrize("shape", [Record, Tree, Sum])
def test_a_program_can_parse_the_reply_into_its_own_class(shape):
    reply = last_reply(ADA, ASK, schema=shape.model_json_schema())
    validate(json.loads(reply), shape.model_json_schema())
    shape.model_validate_json(reply)


NUMBERS = st.builds(
    lambda kind, low, span, ends: {"type": kind, ends[0]: low, ends[1]: low + span},
    st.sampled_from(["integer", "number"]),
    st.integers(-20, 20) | st.floats(-20, 20).map(lambda number: round(number, 2)),
    st.integers(2, 9),
    st.tuples(
        st.sampled_from(["minimum", "exclusiveMinimum"]), st.sampled_from(["maximum", "exclusiveMaximum"])
    ),
)
LEAVES = NUMBERS | st.sampled_from(
    [
        {"type": "string", "minLength": 90},
        {"type": ["null", "boolean"]},
        {"type": "integer", "multipleOf": 5, "minimum": 11},
        {"enum": [3, "x"]},
        {},
    ]
)
SCHEMAS = st.recursive(
    LEAVES,
    lambda inner: st.one_of(
        st.builds(
            lambda items, n: {"type": "array", "items": items, "minItems": n}, inner, st.integers(0, 3)
        ),
        st.builds(lambda one, other: {"anyOf": [one, other]}, inner, inner),
        st.dictionaries(st.sampled_from("abc"), inner).map(
            lambda it: {"type": "object", "properties": it, "required": [*it], "additionalProperties": False}
        ),
    ),
    max_leaves=8,
)


@settings(max_examples=100, derandomize=True, deadline=None)
@given(SCHEMAS.filter(bool))
def test_the_reply_fits_the_schema(schema):
    validate(json.loads(reply_to(ADA, ASK, schema=schema).text), schema)


@pytest.mark.parametrize("style", ["Be kind.", "Answer in JSON.", "Write at least 200 words."])
def test_its_strings_hold_the_quotation(style):
    reply = last_reply(system(style), ADA, ASK, schema=PERSON)
    assert json.loads(reply) == {"name": "I was told “My name is Ada.”", "age": 0}


def test_only_the_quotations_in_such_a_reply_are_evidence():
    answer = talk(ADA, ASK, schema=PERSON)[-1]
    assert reply_to(answer, ASK).text == "My earlier reply says “My name is Ada.”"
    assert "says" not in reply_to(answer, "What is my age?").text


@pytest.mark.parametrize(
    "schema",
    [
        {"$ref": "#"},
        {"$ref": "#/$defs/missing"},
        {"properties": {"again": {"$ref": "#"}}, "required": ["again"]},
        {"type": "array", "minItems": 10**9},
        {"type": "string", "minLength": 10**12},
        {"type": 7},
    ],
)
def test_a_schema_that_cannot_be_filled_is_refused(schema):
    with pytest.raises(InputError, match="schema"):
        reply_to(ADA, schema=schema)


def test_a_tool_is_still_called_before_the_shaped_reply():
    assert reply_to("What is the weather in Oslo?", tools=[WEATHER], schema=PERSON).calls


def test_tool_choice_forbids_or_forces_a_call():
    assert not reply_to("What is the weather in Oslo?", tools=[WEATHER], choice="none").calls
    (call,) = reply_to("Weather in Oslo?", tools=[ORDERS, WEATHER], choice="required").calls
    assert (call.name, call.arguments) == ("get_weather", '{"city": "Oslo"}')
    extract = tool("extract", "", who="string", age={"type": "integer", "minimum": 18})
    (call,) = reply_to(ADA, ASK, tools=[WEATHER, extract], choice="extract").calls
    assert json.loads(call.arguments) == {"who": "I was told “My name is Ada.”", "age": 18}
