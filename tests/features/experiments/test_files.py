import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as some

from playground.core.document import Document
from playground.core.errors import InputError
from playground.core.message import Message, ToolCall, ToolResult
from playground.core.request import Tool
from playground.core.setup import CustomTool, GuardSetup, MockSetup, Setup, ToolSetup
from playground.features.experiments.checking import check
from playground.features.experiments.expectations import Expectation
from playground.features.experiments.experiment import Input, Variant
from playground.features.experiments.file import read_experiment
from playground.features.experiments.inputs import read_inputs
from playground.features.experiments.saving import write_experiment
from playground.wire import encode
from tests.features.experiments.trying import plan

LEAST = "version: 1\nvariants: [{name: A}]\ninputs: [Hi]\n"


def read(text):
    return read_experiment(text.encode())[0]


def test_everything_survives_saving():
    experiment = plan(
        name="All of it",
        system="Two\nlines ",
        messages=(
            Message.of("user", "007", pinned=True),
            Message("assistant", (ToolCall("c", "f", '{"a": 1}'),)),
            Message("tool", (ToolResult("c", "ok", "f"),)),
        ),
        instruction="no",
        position="25%",
        filler=3,
        repeats=2,
        facts=("Likes tea",),
        documents=(Document("a.md", "Text"),),
        variants=(
            Variant("1", system="", temperature=0),
            Variant("2", model="ollama:llama3:8b"),
        ),
        inputs=(
            Input("Hi", (Expectation("json"), Expectation("max_words", "9"))),
            Input("~"),
        ),
        expect=(
            Expectation("contains", "a"),
            Expectation("contains", "b"),
            Expectation("schema", "{}"),
        ),
        setup=Setup(
            "anthropic:claude-haiku-4-5",
            "window:4",
            roles_off=("tool",),
            window=900,
            reply_limit=50,
            temperature=0.5,
            tools=ToolSetup(("calculator",), (CustomTool(Tool("f"), "ok"),)),
            guards=(GuardSetup("pii", "redact"),),
            mock=MockSetup(gullible=True),
        ),
    )
    assert read(write_experiment(experiment)) == experiment


@given(
    some.text(min_size=1).filter(str.strip) | some.sampled_from(["null", "a\n b\n\n", "\x85x", "{a}", "1e3"])
)
def test_any_text_survives_saving(text):
    experiment = plan(system=text, inputs=(Input(text, (Expectation("contains", text),)),))
    assert read(write_experiment(experiment)) == experiment


def test_values_are_read_as_typed_but_a_schema_keeps_its_numbers():
    experiment = read(
        LEAST + "expect:\n  contains: [no, 007, 12:30, 1.10]\n  schema: {minimum: 3}\n  json: false"
    )
    assert [each.value for each in experiment.expect] == ["no", "007", "12:30", "1.10", '{"minimum": 3}']


def test_json_is_read_too():
    fields = {
        "version": 1,
        "variants": [{"name": 1}],
        "inputs": ["😀"],
        "expect": {"json": True, "max_words": 5},
    }
    experiment = read(json.dumps(fields, indent="\t"))
    assert experiment.inputs == (Input("😀"),)
    assert experiment.expect == (Expectation("json"), Expectation("max_words", "5"))


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("", "not an experiment file"),
        ("[1]", "not an experiment file"),
        (LEAST.replace("1", "2"), "Upgrade"),
        (LEAST.replace("variants", "varients"), "varients: there is no such field"),
        (LEAST.replace("name: A", "name: A, sytem: x"), "variants[1].sytem: there is no such field"),
        (LEAST.replace("name: A", "system: x"), "variants[1].name: it is missing"),
        (LEAST.replace("A}", "A}, {name: A}"), "variants[2].name: two variants"),
        (LEAST.replace("A}", "A, policy: windw}"), "variants[1].policy:"),
        (LEAST.replace("A}", "A, temperature: nan}"), "variants[1].temperature:"),
        (LEAST.replace("A}", "A, position: 120%}"), "variants[1].position:"),
        (LEAST.replace("A}", "A}, {name: B, role: user}"), "instruction: its role varies"),
        (LEAST.replace("Hi", "{input: Hi, expect: {pattern: '('}}"), "inputs[1].expect.pattern:"),
        (LEAST.replace("Hi", "' '"), "inputs[1]: it is empty"),
        (LEAST.replace("[Hi]", "cases.csv"), "only the command"),
        (LEAST + "api_key: sk-1", "api_key: there is no such field"),
        (LEAST + "setup: {base_url: x}", "setup.base_url: there is no such field"),
        (LEAST + "setup: {guards: [{name: nope, action: flag}]}", "setup.guards[1]:"),
        (LEAST + "setup: {window: 0}", "setup.window:"),
        (LEAST + "model: gpt-4o", "model:"),
        (LEAST + "repeats: 21", "repeats: an experiment takes from 1 to 20"),
        (LEAST + "repeats: many", "repeats:"),
        (LEAST + "messages: [{role: robot, content: x}]", "messages:"),
        (LEAST + "expect: {contain: x}", "expect.contain: There is no expectation"),
        (LEAST + "expect:\n  contains:  # 1", "expect.contains: it needs a value"),
        (LEAST + "expect:\n  contains: a\n  contains: b", "Line 6 gives contains again"),
        (LEAST + "system: Rule: be brief", "Line 4 is not valid YAML"),
        (LEAST + "system: &a x\nabout: *a", "Line 5 uses a YAML alias"),
        pytest.param(LEAST + "about: " + "[" * 50 + "]" * 50, "nested more than", id="deep"),
        pytest.param(LEAST + "about: " + "[" * 100_000, "Line 4", id="deeper"),
        pytest.param(LEAST.replace("Hi", ",".join(map(str, range(201)))), "over 200 inputs", id="many"),
    ],
)
def test_a_faulty_file_is_refused_by_field(text, said):
    with pytest.raises(InputError, match=re.escape(said)):
        read(text)


def test_too_many_trials_are_refused():
    with pytest.raises(InputError, match="8,000 trials"):
        check(plan(200, repeats=20))


CASES = (
    Input("Hi, you", (Expectation("contains", "007"),)),
    Input("Two\nlines"),
)


@pytest.mark.parametrize(
    "data",
    [
        b'input,contains\n"Hi, you",007\n"Two\nlines",\n',
        b'\xef\xbb\xbfQuestion;Must contain\r\nHi, you;007\r\n;\r\n"Two\r\nlines"\r\n',
        b'Test inputs,\n\n Expected , INPUT\n007, "Hi, you"\nExpected,Input\n,"Two\nlines"',
        b'Questions\nFrom March\ninput;contains\nHi, you;007\n"Two\nlines";\n',
        b'```csv\ninput,contains\n"Hi, you",007\n"Two\nlines",\n```\n',
        'input\tcontains\nHi, you\t007\n"Two\nlines"\t\nHi, you\t007'.encode("utf-16"),
    ],
)
def test_a_csv_reads_the_same_however_it_was_saved(data):
    assert read_inputs(data) == (CASES, "")


def test_one_column_needs_no_quotes_and_may_have_a_title():
    inputs, _ = read_inputs(b"Questions\n\ninput\nHi, you; there\nBye\n")
    assert inputs == (Input("Hi, you; there"), Input("Bye"))


def test_an_input_that_looks_like_a_header_loses_no_rows():
    inputs, _ = read_inputs(b"input\nFirst\nRead this question, answer, and stop\nLast\n")
    assert [each.text for each in inputs] == ["First", "Read this question, answer, and stop", "Last"]
    inputs, _ = read_inputs(b"input\nFirst\nQuestion, answer, repeat\n")
    assert [each.text for each in inputs] == ["First", "Question, answer, repeat"]


def test_a_column_that_is_not_used_is_named():
    assert "not used: contians." in read_inputs(b"input,contians\nHi,x")[1]


@pytest.mark.parametrize(
    ("data", "said"),
    [
        (b"Hi\nBye", "no header"),
        (b"", "is empty"),
        (b"\xef\xbb\xbf \r\n", "is empty"),
        (b"input,contains\n", "no rows"),
        (b"input,contains\nHi, you,x", "Line 2 has 3 cells"),
        (b"input,contains\n,x", "Line 2: its input is empty"),
        (b"input;max_words\nHi;1.000", "Line 2, max_words"),
        (b"input\ncaf\xe9", "Line 2 is not UTF-8"),
    ],
)
def test_an_unclear_csv_is_refused_by_line(data, said):
    with pytest.raises(InputError, match=said):
        read_inputs(data)


def test_a_variant_sets_any_parameter_and_survives_saving():
    experiment = read("""
version: 1
model: compatible:m
inputs: [Hi]
setup: {seed: 7, extra: {min_p: 0.1}}
variants:
  - {name: A, effort: Low, stop: END, extra: {top_k: 40}}
  - {name: B, top_p: 0.5, seed: 8, reply_limit: 64, output_schema: {type: object, maxProperties: 2}}
""")
    first, second = (
        json.loads(encode(experiment.setup_of(each).request([Message.of("user", "Hi")])).body)
        for each in experiment.variants
    )
    assert {"reasoning_effort": "low", "stop": ["END"], "top_k": 40, "seed": 7}.items() <= first.items()
    assert {"top_p": 0.5, "seed": 8, "max_tokens": 64, "min_p": 0.1}.items() <= second.items()
    assert second["response_format"]["json_schema"]["schema"] == {"type": "object", "maxProperties": 2}
    assert "top_k" not in second
    assert read(write_experiment(experiment)) == experiment


@pytest.mark.parametrize("field", ["effort: hard", "top_p: 3", "extra: '{'", "output_schema: {type: strng}"])
def test_a_variants_bad_parameter_is_refused_by_field(field):
    with pytest.raises(InputError, match=rf"variants\[1\]\.{field.partition(':')[0]}: "):
        read(f"version: 1\ninputs: [Hi]\nvariants: [{{name: A, {field}}}]")
