import json
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest

from playground.core.errors import InputError
from playground.text import patterns
from playground.text.patterns import matches, schema_problem

SLOW, BAIT = "^(a+)+$", "a" * 60 + "!"
FAN_OUT = {
    "$defs": {f"d{n}": {"allOf": [{"$ref": f"#/$defs/d{n + 1}"}] * 2} for n in range(40)} | {"d40": {}},
    "$ref": "#/$defs/d0",
}


def test_a_pattern_is_searched_for_anywhere():
    assert matches(r"\d+元", "共 12元\n")
    assert not matches("^yes$", "yes, but")


def test_threads_get_their_own_answers():
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda n: matches("[02468]$", str(n)), range(40))) == [True, False] * 20


@pytest.mark.parametrize(
    ("schema", "value"),
    [
        ({"pattern": SLOW}, BAIT),
        ({"additionalProperties": False, "patternProperties": {SLOW: {}}}, {BAIT: 1}),
        (FAN_OUT, 1),
    ],
    ids=["pattern", "property names", "references that fan out"],
)
def test_a_slow_schema_is_stopped(schema, value, monkeypatch):
    patterns.check_schema(json.dumps(schema))
    monkeypatch.setattr(patterns, "SECONDS", 0.2)
    with pytest.raises(InputError, match="was stopped"):
        schema_problem(json.dumps(schema), json.dumps(value))


def test_a_slow_pattern_is_stopped_and_the_next_one_works(monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(InputError, match="was stopped"):
        patch.setattr(patterns, "SECONDS", 0.2)
        matches(SLOW, BAIT)
    assert matches(SLOW, "aaa")


@pytest.mark.parametrize(
    ("pattern", "cause"), [("(", "not valid"), ("(" * 999 + ")" * 999, "nests")], ids=["open", "deep"]
)
def test_an_invalid_pattern_is_refused(pattern, cause):
    with pytest.raises(InputError, match=cause):
        matches(pattern, "")


def test_a_reference_is_never_fetched():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        address = f"http://127.0.0.1:{listener.getsockname()[1]}/a.json"
        with pytest.raises(InputError, match="nothing is fetched"):
            schema_problem(json.dumps({"properties": {"a": {"$ref": address}}}), '{"a": 1}')
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()


def test_a_reference_inside_the_schema_is_followed_and_the_fault_is_placed():
    schema = '{"$defs": {"n": {"type": "number"}}, "items": {"$ref": "#/$defs/n"}}'
    assert schema_problem(schema, "[1, 2.5]") == ""
    assert schema_problem(schema, '[1, "Ada"]') == "At $[1]: the value is not of type 'number'."
    assert "not valid JSON" in schema_problem(schema, "[NaN]")


def test_a_schema_that_only_refers_to_itself_is_refused():
    with pytest.raises(InputError, match="refers to itself"):
        schema_problem('{"$ref": "#"}', "1")
