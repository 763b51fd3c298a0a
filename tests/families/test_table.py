import re
from dataclasses import asdict
from datetime import date

import pytest
from pydantic import TypeAdapter

from playground.core.model import PROVIDERS, Model
from playground.families import Family, family_of
from playground.families.table import table, with_row


def family(model):
    return family_of(Model.parse(model))


def test_every_row_has_a_source_and_values_of_the_right_type():
    adapter = TypeAdapter(Family)
    for maker in (*table()["makers"], "other", "any"):
        for row in table()[maker]:
            applied = with_row(Family(), row)
            assert applied.sources
            assert adapter.validate_python(asdict(applied)) == applied
            assert set(row.get("providers", ())) <= set(PROVIDERS)
            re.compile(row.get("names", "") + row.get("whole_name", ""))


@pytest.mark.parametrize(
    ("model", "unasked", "at_none", "at_high"),
    [
        ("openai:gpt-4o", False, False, False),
        ("openai:gpt-5.4-mini", False, False, True),
        ("openai:gpt-5.1-codex", True, True, True),
        ("openai:gpt-6-luna", True, False, True),
        ("openai-responses:gpt-6.2-sol", True, True, True),
        ("anthropic:claude-haiku-4-5", False, False, True),
        ("anthropic:claude-sonnet-5-5", True, False, True),
        ("openrouter:anthropic/claude-opus-5.5", True, True, True),
        ("compatible:us.anthropic.claude-sonnet-5-6", True, True, True),
        ("gemini:models/gemini-3.8-flash", True, True, True),
        ("gemini:gemini-2.0-flash", False, False, False),
        ("ollama:smol", False, False, True),
    ],
)
def test_which_models_reason(model, unasked, at_none, at_high):
    assert [family(model).reasons(effort) for effort in (None, "none", "high")] == [unasked, at_none, at_high]


def test_a_model_retires_on_its_day_and_only_at_its_own_provider():
    assert not family("openai:gpt-4o").is_retired(date(2027, 1, 13))
    assert family("openai-responses:gpt-4o").is_retired(date(2027, 1, 14))
    assert family("openai:gpt-4o-2024-05-13").retires == date(2026, 10, 23)
    assert family("compatible:gpt-4o").retires is None
    assert family("openai:gpt-5.4").retires is None


@pytest.mark.parametrize("name", ["mistral-large", "mistralai/codestral", "ministral-8b", "open-mixtral"])
def test_mistrals_models_want_ids_of_nine_characters(name):
    assert re.fullmatch(family(f"compatible:{name}").call_id, "abcDEF123")
