"""Variables, images and rubrics in an experiment."""

import base64
import io
import json
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from playground.core.errors import InputError
from playground.engine import Access
from playground.features.experiments.checking import cautions
from playground.features.experiments.expectations import fill
from playground.features.experiments.file import read_experiment
from playground.features.experiments.saving import write_experiment
from tests.engine.scenes import Server
from tests.features.experiments.trying import Echo, ran

HEAD = "version: 1\nmodel: openai:gpt-4o\nvariants: [{name: A}]\n"
PROMPT = f"{HEAD}system: You guide people in {{{{city}}}}.\ninput: I am {{{{ first_name }}}}.\n"


def read(text, **files):
    return read_experiment(text.encode(), lambda name: files[name.replace(".", "_")])[0]


def sent(experiment):
    server = Echo()
    ran(experiment, server.access())
    return [[each["content"] for each in body["messages"]] for body in server.bodies]


@pytest.mark.parametrize(
    "rows",
    [
        "city,first_name\nOslo,Ada\nLima,{{city}}\n",
        "\ufeffFirst Name;CITY\r\nAda;Oslo\r\n\r\n{{city}};Lima\r\n",
        "My test cases\n\ncity\tfirst_name\tnotes\nOslo\tAda\tx\nLima\t{{city}}\ty",
    ],
)
def test_a_csvs_columns_fill_the_prompt_however_it_was_saved(rows):
    assert sent(read(f"{PROMPT}inputs: rows.csv", rows_csv=rows.encode())) == [
        ["You guide people in Oslo.", "I am Ada."],
        ["You guide people in Lima.", "I am {{city}}."],
    ]


@given(st.text(), st.text())
def test_a_value_stays_text(one, other):
    assert fill("<{{a}}|{{b}}>", (("a", one + "{{b}}"), ("b", other))) == f"<{one}{{{{b}}}}|{other}>"


def test_a_value_is_sent_as_it_was_written():
    inputs = "inputs: [{vars: {city: NO, first_name: 007}}, {vars: {city: 1.50, first_name: true}}]"
    assert sent(read(PROMPT + inputs)) == [
        ["You guide people in NO.", "I am 007."],
        ["You guide people in 1.50.", "I am true."],
    ]


def test_a_missing_variable_is_named_before_anything_is_sent():
    with pytest.raises(InputError, match=r"inputs\[2\]: there is no value for \{\{city\}\}"):
        read(PROMPT + "inputs: [{vars: {city: Oslo, first_name: Ada}}, {vars: {first_name: Bo}}]")


def test_a_file_without_vars_is_sent_as_it_stands_with_a_warning():
    experiment = read(f"{HEAD}system: Write {{{{name}}}}.\ninputs: [Hello]")
    assert sent(experiment) == [["Write {{name}}.", "Hello"]]
    assert "{{name}} is sent as it is written" in cautions(experiment)[0]


def test_an_image_is_sent_and_survives_saving():
    Image.new("RGB", (40, 30)).save(png := io.BytesIO(), "PNG")
    experiment = read(f"{HEAD}inputs: [{{input: Describe it., images: a.png}}]", a_png=png.getvalue())
    again = read_experiment(write_experiment(experiment).encode())[0]
    server = Server()
    ran(again, server.access())
    assert base64.b64encode(png.getvalue()) in server.requests[0].content


@pytest.mark.parametrize(("verdict", "passed"), [("PASS: kind", True), ("FAIL: rude", False), ("Hm", None)])
def test_a_rubric_is_judged_by_the_chosen_model_in_a_billed_call(verdict, passed):
    replies = iter(["Go away.", verdict])
    server = Server(deltas=lambda: [next(replies)])
    run = ran(
        read(f"{HEAD}judge: openai:gpt-4.1\nexpect: {{rubric: Is polite}}\ninputs: [Hi]"), server.access()
    )
    [result], asked = run.results.values(), json.loads(server.requests[1].content)
    assert (result.passed, asked["model"]) == (passed, "gpt-4.1")
    assert "Is polite" in str(asked) and "Go away." in str(asked)
    assert run.workspace.call(result.judge_call_ids[0]).purpose == "judge"
    assert (result.cost, result.judge_cost) == (Decimal("0.0035"), Decimal("0.0028"))
    assert run.spent() == Decimal("0.0063")


@pytest.mark.parametrize(("word", "passed"), [("sorry", False), ("away", None)])
def test_a_reply_that_missed_an_expectation_stays_failed_when_the_judge_is_unclear(word, passed):
    replies = iter(["Go away.", "Hard to say."])
    server = Server(deltas=lambda: [next(replies)])
    expect = f"expect: {{contains: {word}, rubric: Is polite}}"
    run = ran(read(f"{HEAD}judge: openai:gpt-4.1\n{expect}\ninputs: [Hi]"), server.access())
    [result] = run.results.values()
    assert (result.passed, bool(result.error)) == (passed, passed is None)
    assert "neither PASS nor FAIL" in result.error + result.remark


def test_the_mock_passes_no_rubric():
    run = ran(read(f"{HEAD}expect: {{rubric: Is polite}}\ninputs: [Hi]"), Access())
    assert [result.passed for result in run.results.values()] == [None]
