from datetime import UTC, datetime
from decimal import Decimal as D

import genai_prices
import pytest

from playground.core.billing import CacheRules, Rates, Usage
from playground.core.model import Model
from playground.core.settings import Override, Settings
from playground.pricing import FAVOURITES, catalogue, facts_for
from playground.pricing.price_list import SELLERS

DAY = datetime(2026, 12, 1, 12, tzinfo=UTC)


def facts(model, settings=None, at=DAY):
    return facts_for(Model.parse(model), settings, at.timestamp())


def test_prices_come_with_their_source_and_date():
    found = facts("openai:gpt-4o")
    assert (found.prices.rates, found.window) == (Rates(D("2.5"), D(10), D("1.25")), 128_000)
    assert "genai-prices" in found.prices.source
    assert "2026-12-01" in found.prices.source


@pytest.mark.parametrize("model", FAVOURITES)
def test_a_favourite_is_listed_with_everything_known(model):
    found = facts(model)
    assert model in catalogue()
    assert found.prices and found.window and found.cache


@pytest.mark.parametrize("size", [10_000, 200_000, 300_000])
def test_every_direct_model_is_billed_as_genai_prices_bills_it(size):
    ours = Usage(size, cached=4000, output=700, cache_write=1000)
    theirs = genai_prices.Usage(
        input_tokens=size, cache_read_tokens=4000, output_tokens=700, cache_write_tokens=1000
    )
    models = [Model.parse(name) for name in catalogue() if not name.startswith("openrouter")]
    priced = [(model, prices) for model in models if (prices := facts(str(model)).prices)]
    assert len(priced) > 100
    for model, prices in priced:
        bill = genai_prices.calc_price(
            theirs, model.name, provider_id=SELLERS[model.provider], genai_request_timestamp=DAY
        )
        assert prices.cost(ours) == bill.total_price, model


@pytest.mark.parametrize(
    "model",
    [
        "openai:gpt-99",
        "ollama:gpt-4o",
        "compatible:gpt-4o",
        "anthropic:claude-opus-4-10",
        "gemini:gemini-3.8-flash-ultra",
        "gemini:my-gemini-1.5-pro",
        "deepseek:deepseek-chat-v9",
        "gemini:mistral-ocr-2505",
        "openrouter:openrouter/auto",
    ],
)
def test_an_unknown_price_is_none_and_not_a_neighbours(model):
    assert facts(model).prices is None


@pytest.mark.parametrize(
    ("alias", "model"),
    [
        ("anthropic:claude-haiku-4-5-20251001", "anthropic:claude-haiku-4-5"),
        ("openai-responses:GPT-4o-2024-08-06", "openai:gpt-4o"),
        ("gemini:models/gemini-2.5-pro-preview-05-06", "gemini:gemini-2.5-pro"),
    ],
)
def test_a_snapshot_has_its_models_prices(alias, model):
    assert facts(alias).prices == facts(model).prices is not None


def test_only_a_model_sold_as_free_costs_nothing():
    prices = {name: facts(name).prices for name in catalogue()}
    free = [name for name, known in prices.items() if known and known.cost(Usage(1000, output=1000)) == 0]
    assert free
    assert all(name.endswith(":free") for name in free)


def test_an_embedding_model_is_priced_by_its_input():
    assert facts("openai:text-embedding-3-small").prices.cost(Usage(1_000_000)) == D("0.02")


def test_prices_follow_the_date():
    assert facts("openai:o3", at=datetime(2025, 5, 1, tzinfo=UTC)).prices.rates.input == 10
    assert facts("openai:o3").prices.rates.input == 2


def test_prices_that_change_by_the_hour_say_so():
    day = [facts("deepseek:deepseek-v4-flash", at=DAY.replace(hour=hour)).prices for hour in range(24)]
    assert len({prices.rates for prices in day}) > 1
    assert "time of day" in day[0].source


def test_an_override_replaces_only_what_it_gives():
    own = Rates(D(1), D(2))
    settings = Settings(
        overrides={
            "ollama:smol": Override(rates=Rates(D(0), D(0)), window=2048, cache=CacheRules(1)),
            "anthropic:claude-sonnet-4-5": Override(rates=own),
        }
    )
    local, claude = facts("ollama:smol", settings), facts("anthropic:claude-sonnet-4-5", settings)
    assert (local.prices.cost(Usage(99)), local.window, local.cache) == (0, 2048, CacheRules(1))
    assert (claude.prices.rates_for(900_000), claude.window, claude.cache.minimum) == (own, 200_000, 1024)


@pytest.mark.parametrize(
    ("model", "minimum", "block", "opt_in", "bills_writes"),
    [
        ("openai:gpt-4o", 1024, 128, False, False),
        ("openai:gpt-5-2025-08-07", 1024, 128, False, False),
        ("openai:gpt-5.5", 1024, 128, False, False),
        ("openai-responses:gpt-5.6-sol", 1024, 1, False, True),
        ("openai:gpt-6-luna", 1024, 1, False, True),
        ("anthropic:claude-sonnet-4-5", 1024, 1, True, True),
        ("anthropic:claude-sonnet-5", 1024, 1, True, True),
        ("anthropic:claude-sonnet-5-5", 512, 1, True, True),
        ("anthropic:claude-opus-4-6", 4096, 1, True, True),
        ("anthropic:claude-opus-4-7", 2048, 1, True, True),
        ("anthropic:claude-opus-4-8", 1024, 1, True, True),
        ("anthropic:claude-opus-5", 512, 1, True, True),
        ("openrouter:anthropic/claude-haiku-4.5", 4096, 1, True, True),
        ("gemini:gemini-2.5-flash", 2048, 1, False, False),
        ("gemini:gemini-3.5-flash", 4096, 1, False, False),
        ("deepseek:deepseek-v4-pro", 128, 128, False, False),
    ],
)
def test_cache_rules_follow_the_provider(model, minimum, block, opt_in, bills_writes):
    rules = facts(model).cache
    assert rules == CacheRules(minimum, block, rules.lifetime, opt_in, bills_writes)


@pytest.mark.parametrize("model", ["openai:gpt-4", "openai:gpt-3.5-turbo", "ollama:smol", "openrouter:x/y"])
def test_no_cache_is_assumed_where_none_is_known(model):
    assert facts(model).cache is None
