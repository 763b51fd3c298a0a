"""`playground forecast`: the cost of a conversation, a day and a month, from typed averages."""

from dataclasses import replace
from decimal import Decimal
from typing import Annotated, Any

from typer import Option

from playground.cli.options import JsonOption, ModelOption
from playground.cli.output import print_json, say, warn
from playground.core.billing import Prices, Rates, dollars
from playground.core.errors import InputError
from playground.core.model import DEFAULT_MODEL, Model

MAX_PRICE = 1_000_000


def _price(flag: str, tokens: str) -> Any:
    return Option(flag, metavar="USD", help=f"Your own price for a million {tokens}.")


def _share(flag: str, about: str) -> Any:
    return Option(flag, metavar="0..1", min=0, max=1, help=about)


def forecast(
    calls: Annotated[int, Option("--calls", metavar="N", min=1, help="Calls in one conversation.")],
    input_tokens: Annotated[
        int, Option("--input", metavar="N", min=0, help="Input tokens in an average call, history included.")
    ],
    output_tokens: Annotated[
        int, Option("--output", metavar="N", min=0, help="Output tokens in an average call.")
    ],
    model: ModelOption = None,
    per_day: Annotated[int, Option("--per-day", metavar="N", min=0, help="Conversations a day.")] = 1000,
    input_price: Annotated[float | None, _price("--input-price", "input tokens")] = None,
    output_price: Annotated[float | None, _price("--output-price", "output tokens")] = None,
    cached_price: Annotated[float | None, _price("--cached-price", "tokens read from the cache")] = None,
    cached_share: Annotated[float, _share("--cached-share", "Input read from the prompt cache.")] = 0,
    route_to: Annotated[
        str | None, Option("--route-to", metavar="PROVIDER:NAME", help="A cheaper model.")
    ] = None,
    routed_share: Annotated[float, _share("--routed-share", "Calls that go to the cheaper model.")] = 0,
    hit_rate: Annotated[float, _share("--hit-rate", "Calls answered from a response cache.")] = 0,
    batch_discount: Annotated[float, _share("--batch-discount", "Taken off every price.")] = 0,
    as_json: JsonOption = False,
) -> None:
    """Forecast the cost of a conversation, a day and a month."""
    from playground.core.billing import DAYS_IN_MONTH
    from playground.features.costs.forecast import Averages, Forecast, Levers
    from playground.pricing import facts_for

    if bool(route_to) != bool(routed_share):
        raise InputError("--route-to and --routed-share go together. Give both, or neither.")
    facts = facts_for(Model.parse(model or DEFAULT_MODEL))
    facts = replace(facts, prices=_prices(facts.prices, input_price, output_price, cached_price))
    result = Forecast(
        Averages(calls, input_tokens, output_tokens, _exact(cached_share)),
        facts,
        per_day,
        Levers(
            _exact(routed_share),
            facts_for(Model.parse(route_to)) if route_to else None,
            _exact(hit_rate),
            _exact(batch_discount),
        ),
    )
    for caution in result.cautions():
        warn(caution)
    if facts.prices is None:
        warn("Give your own with --input-price and --output-price.", "Hint")
    steps = result.by_lever()
    if as_json:
        print_json(
            {
                "cost_usd": result.cost,
                "cost_per_day_usd": result.daily,
                "cost_per_month_usd": result.monthly,
                "cost_without_levers_usd": steps[0][1].cost,
                "conversations_per_day": per_day,
                "model": str(facts.model),
                "price_source": facts.prices.source if facts.prices else None,
            }
        )
        return
    say(f"{facts.model}: {calls:,} × {input_tokens:,} tokens in and {output_tokens:,} out")
    say(f"  {dollars(result.cost)} a conversation")
    say(f"  {dollars(result.daily)} a day, at {per_day:,} a day")
    say(f"  {dollars(result.monthly)} a month of {DAYS_IN_MONTH} days")
    if len(steps) > 1:
        say("A month, as each lever is added:")
        for name, step in steps:
            say(f"  {name:<16}{dollars(step.monthly):>16}")
    if facts.prices:
        say(f"Prices: {facts.prices.source}")


def _exact(number: float) -> Decimal:
    return Decimal(str(number))


def _prices(listed: Prices | None, *typed: float | None) -> Prices | None:
    """`typed` are the input, output and cached prices."""
    if all(price is None for price in typed):
        return listed
    if not all(price is None or 0 <= price <= MAX_PRICE for price in typed):
        raise InputError(f"A price is dollars for a million tokens, from 0 to {MAX_PRICE:,}.")
    fresh, output, cached = (None if price is None else _exact(price) for price in typed)
    if fresh is None or output is None:
        raise InputError(
            "Your own prices replace the listed ones. Give both --input-price and --output-price."
        )
    return Prices(Rates(fresh, output, cached), source="your own prices")
