from decimal import Decimal as D

import pytest
from hypothesis import given
from hypothesis import strategies as st

from playground.core.billing import Prices, Rates, Tier, Usage, dollars


def test_cached_tokens_are_billed_once():
    rates = Rates(D("0.50"), D(3), cached=D("0.05"))
    assert rates.cost(Usage(input=20_212, cached=16_298, output=931)) == D("0.0055649")
    assert round(rates.cost(Usage(input=20_212, cached=16_298, output=931)), 6) == D("0.005565")


def test_cache_reads_and_writes_have_their_own_rates():
    rates = Rates(D(3), D(15), cached=D("0.30"), cache_write=D("3.75"))
    assert rates.cost(Usage(input=1200 + 500 + 300, cached=500, cache_write=300)) == D("0.004875")


def test_reasoning_is_part_of_output_and_not_billed_again():
    assert Rates(D(1), D(10)).cost(Usage(output=1000, reasoning=900)) == D("0.01")


def test_a_long_context_tier_reprices_the_whole_request():
    prices = Prices(Rates(D(3), D(15)), (Tier(200_000, Rates(D(6), D("22.5"))),))
    assert prices.cost(Usage(200_000, output=1000)) == D("0.615")
    assert prices.cost(Usage(200_001, output=1000)) == D("1.222506")


@given(*[st.integers(0, 10**6)] * 3)
def test_without_cache_rates_the_cache_changes_nothing(fresh, cached, written):
    rates, total = Rates(D("2.5"), D(10)), fresh + cached + written
    assert rates.cost(Usage(total, cached, cache_write=written)) == rates.cost(Usage(total))


@pytest.mark.parametrize(
    ("amount", "shown"),
    [(None, "unknown"), (0, "$0"), (D("0.3"), "$0.30"), (1204.5, "$1,204.50"), (D("8.25e-5"), "$0.0000825")],
)
def test_money_is_readable_at_any_size(amount, shown):
    assert dollars(amount) == shown


def test_a_write_kept_for_an_hour_has_its_own_rate():
    rates = Rates(D(3), D(15), cache_write=D("3.75"), cache_write_1h=D(6))
    assert rates.cost(Usage(100_010, output=10, cache_write=100_000, cache_write_1h=100_000)) == D("0.60018")
    assert rates.cost(Usage(2_000_000, cache_write=2_000_000, cache_write_1h=1_000_000)) == D("9.75")
