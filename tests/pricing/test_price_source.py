import json
import os
from datetime import date
from decimal import Decimal

import pytest

from playground.core.errors import InputError
from playground.core.model import Model
from playground.core.settings import data_folder
from playground.families import table
from playground.features.costs.forecast import Averages, Forecast
from playground.pricing import catalogue, facts_for, price_data, update_prices
from playground.pricing.price_list import SELLERS
from tests.cli.running import run
from tests.loopback import recording_server, send_events

LUNA = Model.parse("openai:gpt-6-luna")


@pytest.fixture(autouse=True)
def forget_downloads():
    yield
    price_data.cache_clear()


def price_list(prices):
    models = [{"id": LUNA.name, "match": {"equals": LUNA.name}, "prices": prices}]
    sellers = [{"id": name, "name": name, "api_pattern": name, "models": models} for name in SELLERS.values()]
    return json.dumps(sellers).encode()


def serving(body, status=200):
    return recording_server(lambda handler, _: send_events(handler, body, status))


def input_price():
    return facts_for(LUNA).prices.rates.input


def test_an_update_is_used_at_once_and_after_a_restart():
    assert input_price() != 7
    with serving(price_list({"input_mtok": 7, "output_mtok": 9})) as server:
        assert "a download" in run("prices", "--update", "--url", server.url).stdout
    assert input_price() == 7
    price_data.cache_clear()
    assert input_price() == 7


@pytest.mark.parametrize(
    ("body", "status"), [(b"<html>", 200), (b"[]", 200), (b'{"a": 1}', 200), (b"[1]", 200), (b"[]", 503)]
)
def test_a_bad_download_changes_nothing(body, status):
    before = input_price()
    with serving(body, status) as server, pytest.raises(InputError, match="present prices stay"):
        update_prices(server.url)
    assert (input_price(), list(data_folder().glob("*"))) == (before, [])


def test_a_download_older_than_the_package_is_passed_over():
    with serving(price_list({"input_mtok": 7, "output_mtok": 9})) as server:
        update_prices(server.url)
    os.utime(data_folder() / "prices.json", (0, 0))
    price_data.cache_clear()
    assert input_price() != 7


@pytest.mark.parametrize(("today", "mentioned"), [("2030-01-01", 0), ("2030-02-10", 1), ("2030-03-01", 0)])
def test_a_forecast_mentions_a_price_change_within_its_month(monkeypatch, today, mentioned):
    later = {"constraint": {"start_date": "2030-03-01"}, "prices": {"input_mtok": 2, "output_mtok": 6}}
    with serving(price_list([{"prices": {"input_mtok": 1, "output_mtok": 3}}, later])) as server:
        update_prices(server.url)
    monkeypatch.setattr(table, "today", lambda: date.fromisoformat(today))
    cautions = Forecast(Averages(1, 10, 10, Decimal(0)), facts_for(LUNA)).cautions()
    assert (
        sum("changes on 2030-03-01: a million tokens go from $1.00 to $2.00" in c for c in cautions)
        == mentioned
    )


def test_a_model_leaves_the_catalogue_on_the_day_that_it_retires(monkeypatch):
    assert "openai:gpt-4o" in catalogue()
    assert "anthropic:claude-opus-4-1" not in catalogue()
    monkeypatch.setattr(table, "today", lambda: date(2027, 1, 14))
    assert "openai:gpt-4o" not in catalogue()
    assert facts_for(Model.parse("openai:gpt-4o")).prices
