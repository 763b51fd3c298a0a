from decimal import Decimal as D

import pytest
from hypothesis import given
from hypothesis import strategies as st

from playground.core.billing import CacheRules, Prices, Rates, Tier
from playground.core.errors import InputError
from playground.core.model import Model
from playground.features.costs.forecast import Averages, Forecast, Levers
from playground.pricing import ModelFacts


def model(*rates, tiers=(), window=128_000, cache=None):
    prices = Prices(Rates(*map(D, rates)), tiers) if rates else None
    return ModelFacts(Model("compatible", "m"), prices, window, cache)


DEAR = model("2.5", "10", "1.25", cache=CacheRules(1024))
CHEAP = model("0.25", "1")
TYPICAL = Averages(20, 4000, 500)


def test_a_conversation_a_day_and_a_month():
    forecast = Forecast(TYPICAL, DEAR, 1000)
    assert (forecast.cost, forecast.daily, forecast.monthly) == (D("0.30"), 300, 9000)
    assert forecast.cautions() == []


def test_each_lever_applies_to_what_the_last_one_left():
    levers = Levers(D("0.5"), CHEAP, hit_rate=D("0.2"), batch_discount=D("0.5"))
    forecast = Forecast(Averages(20, 4000, 500, D("0.5")), DEAR, levers=levers)
    assert [(name, step.cost) for name, step in forecast.by_lever()] == [
        ("No levers", D("0.30")),
        ("Prompt cache", D("0.25")),
        ("Cheaper model", D("0.14")),
        ("Response cache", D("0.112")),
        ("Batch discount", D("0.056")),
    ]


def test_the_tier_goes_by_one_call_and_not_by_their_sum():
    tiered = model("1", "0", tiers=(Tier(100_000, Rates(D(2), D(0))),))
    assert Forecast(Averages(100, 10_000, 0), tiered).cost == 1
    assert Forecast(Averages(5, 200_000, 0), tiered).cost == 2


def test_a_cache_that_bills_writes_bills_them_for_the_rest():
    claude = model("3", "15", "0.3", "3.75", cache=CacheRules(1024, opt_in=True, bills_writes=True))
    assert Forecast(Averages(1, 10_000, 0, D("0.8")), claude).cost == D("0.0024") + D("0.0075")


def test_nothing_is_saved_below_the_caches_minimum():
    forecast = Forecast(Averages(1, 1000, 0, D("0.9")), DEAR)
    assert forecast.cost == D("0.0025")
    assert "under 1,024 tokens" in forecast.cautions()[0]


def test_an_unknown_price_is_never_a_number():
    assert Forecast(TYPICAL, model()).monthly is None
    assert Forecast(TYPICAL, model(), levers=Levers(hit_rate=D(1))).cost is None
    routed = Forecast(TYPICAL, DEAR, levers=Levers(D("0.1"), model()))
    assert routed.cost is None
    assert "unknown" in routed.cautions()[0]


def test_calls_that_cannot_fit_are_pointed_out():
    assert "do not fit" in Forecast(TYPICAL, model("1", "1", window=4499)).cautions()[0]
    assert not Forecast(TYPICAL, model("1", "1", window=4500)).cautions()


def test_the_curve_passes_through_the_forecast_in_few_points():
    curve = dict(Forecast(Averages(777_777, 4000, 500), DEAR).by_length())
    assert curve[1].cost == D("0.015")
    assert curve[777_777].cost == D("0.015") * 777_777
    assert len(curve) < 110


SHARES = st.integers(0, 100).map(lambda percent: D(percent) / 100)


@given(SHARES, SHARES, SHARES, SHARES)
def test_levers_only_lower_the_cost_and_end_at_the_forecast(cached, routed, hits, batch):
    forecast = Forecast(Averages(20, 4000, 500, cached), DEAR, levers=Levers(routed, CHEAP, hits, batch))
    costs = [step.cost for _, step in forecast.by_lever()]
    assert costs == sorted(costs, reverse=True)
    assert costs[-1] == forecast.cost >= 0


@pytest.mark.parametrize(
    "make",
    [
        lambda: Averages(0, 1, 1),
        lambda: Averages(1, -1, 1),
        lambda: Averages(1, 1, 10**30),
        lambda: Averages(1, 1, 1, D("NaN")),
        lambda: Levers(hit_rate=D(30)),
        lambda: Levers(routed_share=D("0.5")),
        lambda: Forecast(TYPICAL, DEAR, -1),
    ],
)
def test_impossible_numbers_are_refused(make):
    with pytest.raises(InputError):
        make()
