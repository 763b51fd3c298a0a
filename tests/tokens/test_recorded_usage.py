"""Counts held against what providers billed for real calls."""

from statistics import median

import pytest

from benchmarks.token_accuracy import measure
from playground.core.message import Text


@pytest.fixture(scope="module")
def rows(samples):
    return measure(samples / "openai-usage.jsonl")


@pytest.fixture(scope="module")
def bills(samples):
    return measure(samples / "billed-requests.jsonl")


@pytest.mark.parametrize(
    ("group", "most"), [("Claude", 0.03), ("Gemini", 0.06), ("Responses", 0.02), ("With images", 0.10)]
)
def test_median_error_on_recordings_that_nothing_was_fitted_to(bills, group, most):
    assert median(row.error for row in bills if row.held_out and row.group == group) <= most


def test_median_error_is_at_most_one_percent(rows):
    assert median(row.error for row in rows) <= 0.01
    assert median(row.error for row in rows if row.request.tools) <= 0.01


def test_no_call_is_far_out(rows):
    assert max(row.error for row in rows) <= 0.03


def test_no_count_marked_exact_is_wrong(rows, bills):
    assert {row.counted - row.reported for row in rows + bills if row.exact} == {0}


def test_plain_gpt_4o_conversations_are_marked_exact(rows):
    plain = [
        row
        for row in rows
        if row.request.model.name == "gpt-4o"
        and not row.request.tools
        and all([type(part) for part in message.parts] == [Text] for message in row.request.messages)
    ]
    assert {row.exact for row in plain} == {True}
