import json

import pytest

from tests.cli.running import run

TYPICAL = ["forecast", "--model", "openai:gpt-4o", "--calls", "20", "--input", "4000", "--output", "500"]


def printed(*options):
    result = run(*TYPICAL, *options, "--json")
    assert result.exit_code == 0, result.stderr
    return json.loads(result.stdout)


def test_a_conversation_a_day_and_a_month():
    found = printed()
    assert (found["cost_usd"], found["cost_per_day_usd"], found["cost_per_month_usd"]) == (0.3, 300, 9000)
    text = run(*TYPICAL, "--per-day", "10").stdout
    assert "$0.30 a conversation" in text
    assert "$3.00 a day" in text


def test_an_unknown_price_is_null_with_a_hint():
    result = run(*TYPICAL, "--model", "ollama:smol", "--json")
    assert (result.exit_code, json.loads(result.stdout)["cost_usd"]) == (0, None)
    assert "--input-price" in result.stderr


def test_own_prices_replace_the_listed_ones():
    own = ["--model", "ollama:smol", "--input-price", "1", "--output-price", "2"]
    assert printed(*own)["cost_usd"] == 0.1
    assert printed(*own, "--cached-price", "0", "--cached-share", "0.5")["cost_usd"] == 0.06


def test_levers():
    found = printed(
        *["--route-to", "openai:gpt-4o-mini", "--routed-share", "0.5"],
        *["--hit-rate", "0.5", "--batch-discount", "0.5"],
    )
    assert found["cost_usd"] == pytest.approx((0.3 + 0.018) / 8)
    assert found["cost_without_levers_usd"] == 0.3


@pytest.mark.parametrize(
    ("options", "named"),
    [
        (["--calls", "0"], "--calls"),
        (["--input", "9" * 40], "Input tokens"),
        (["--hit-rate", "30"], "--hit-rate"),
        (["--hit-rate", "nan"], "--hit-rate"),
        (["--routed-share", "0.5"], "--route-to"),
        (["--input-price", "1"], "--output-price"),
        (["--input-price", "inf", "--output-price", "1"], "price"),
        (["--model", "gpt-4o"], "PROVIDER:NAME"),
    ],
)
def test_bad_options_name_the_cause(options, named):
    result = run(*TYPICAL, *options)
    assert (result.exit_code, result.stdout) == (2, "")
    assert named in result.stderr
