"""How the ranking of the chosen policies changes when one thing about the replay does."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import streamlit as st

from playground.core.billing import dollars
from playground.features.compare.break_even import Curves, by_cached_price, by_length, by_pause
from playground.features.compare.outcome import Outcome
from playground.ui.compare.charts import MONEY, colours_of, legend, line_chart
from playground.ui.compare.markup import table
from playground.ui.compare.view import CompareView
from playground.ui.widgets import notices
from playground.ui.widgets.text import literal


class _Factor(NamedTuple):
    curves: Callable[[Sequence[Outcome]], Curves]
    axis: str
    worded: Callable[[int], str]


def _duration(seconds: int) -> str:
    return f"{seconds} s" if seconds < 60 else f"{seconds // 60} min"


_FACTORS = {
    "Cached price": _Factor(by_cached_price, "Price of a cached token, as % of a fresh one", "{}%".format),
    "Pause between turns": _Factor(by_pause, "Pause between turns", _duration),
    "Length": _Factor(by_length, "Calls in the conversation", "call {:,}".format),
}


def show_break_even(view: CompareView) -> None:
    name = st.segmented_control(
        "Change", list(_FACTORS), default="Cached price", required=True, label_visibility="collapsed"
    )
    factor = _FACTORS[name]
    with st.spinner("Pricing again…"):
        curves = view.kept((name, view.chosen), partial(factor.curves, view.chosen))
    if not curves.costs:
        notices.show(f"The price of {view.scenarios[0].facts.model} is unknown. Enter it in Settings.")
        return
    steps = [factor.worded(point) for point in curves.points] if factor.curves is by_pause else []
    count = len(view.scenarios)
    rows = [
        {"Policy": policy, "x": x, "y": float(cost / count), "shown": dollars(cost / count)}
        for policy, costs in curves.costs.items()
        for x, cost in zip(steps or curves.points, costs, strict=True)
    ]
    colours = colours_of(view.chosen)
    left, right = st.columns(2, gap="medium")
    left.altair_chart(line_chart(rows, colours, (factor.axis, "Cost of a conversation"), MONEY, steps=steps))
    ranked = (
        [
            " to ".join(dict.fromkeys(map(factor.worded, ends))),
            legend(colours, order),
        ]
        for *ends, order in curves.rankings()
    )
    right.html(table((name, "Cheapest first"), ranked, "cp-worded cp-scrolled"))
    right.caption(literal(f"This ranks by cost alone, whatever each policy forgets. {_today(view)}"))


def _today(view: CompareView) -> str:
    facts = view.scenarios[0].facts
    if facts.cache is None or facts.prices is None:
        return f"{facts.model} has no known prompt cache, so only the length matters."
    rates = facts.prices.rates
    share = rates.cached / rates.input if rates.cached is not None and rates.input else 1
    return (
        f"On {facts.model} a cached token costs {share:.0%} of a fresh one, and the cache is taken to last "
        f"{_duration(int(facts.cache.lifetime))} and to start at {facts.cache.minimum:,} tokens."
    )
