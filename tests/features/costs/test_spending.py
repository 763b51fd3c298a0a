from decimal import Decimal as D

from playground.core.billing import Usage
from playground.core.model import Model
from playground.features.costs.spending import Total, total, totals_by
from playground.store import Spend

PRICED, LOCAL = Model("openai", "gpt-4o"), Model("ollama", "smol")
SPEND = [
    Spend("a", "Trip", PRICED, "reply", True, 2, Usage(100), D("0.2"), 0),
    Spend("a", "Trip", PRICED, "summary", True, 1, Usage(50), D("0.1"), 0),
    Spend("a", "Trip", PRICED, "reply", False, 9, Usage(900), D(7), 0),
    Spend("b", "Trip", LOCAL, "reply", True, 4, Usage(10), D(0), 4),
]


def test_real_and_mock_are_never_summed():
    assert total(SPEND, live=True) == Total("", 7, Usage(160), D("0.3"), 4)
    assert total(SPEND, live=False) == Total("", 9, Usage(900), D(7), 0)


def test_calls_with_no_price_cost_unknown_and_not_zero():
    rows = totals_by("model", SPEND, live=True)
    assert [(row.label, row.cost) for row in rows] == [("openai:gpt-4o", D("0.3")), ("ollama:smol", None)]


def test_conversations_with_one_title_stay_apart():
    assert [row.calls for row in totals_by("conversation", SPEND, live=True)] == [3, 4]


def test_by_purpose():
    rows = totals_by("purpose", SPEND, live=True)
    assert [(row.label, row.calls, row.unpriced) for row in rows] == [("reply", 6, 4), ("summary", 1, 0)]


def test_a_failed_call_does_not_turn_an_unknown_cost_into_zero():
    one_failed = [Spend("b", "Trip", LOCAL, "reply", True, 5, Usage(10), D(0), 4)]
    assert total(one_failed, live=True).cost is None
