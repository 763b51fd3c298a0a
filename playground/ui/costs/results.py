"""A forecast: its three figures, then by lever, by length and by model."""

from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import TYPE_CHECKING, Any

import streamlit as st

from playground.analysis.assumptions import PAUSE
from playground.core.billing import DAYS_IN_MONTH, dollars
from playground.core.model import Model
from playground.core.settings import Settings
from playground.core.sources import NEUTRAL
from playground.families import retirement_notice
from playground.features.costs.forecast import Averages, Forecast
from playground.pricing import FAVOURITES, facts_for
from playground.text.tables import as_csv
from playground.text.wording import counted
from playground.ui.widgets import notices
from playground.ui.widgets.downloads import download
from playground.ui.widgets.text import literal

Row = Mapping[str, object]


def show_table(name: str, rows: Sequence[Row], money: Sequence[str]) -> None:
    """`money` names the columns that hold dollars, or None for an unknown price."""
    import pandas as pd

    frame = pd.DataFrame(
        [{key: _number(value) if key in money else value for key, value in row.items()} for row in rows]
    )
    styled = frame.style.format(thousands=",").format(_dollars, subset=list(money))
    st.dataframe(
        styled, hide_index=True, height="content" if len(rows) <= 12 else "auto", placeholder="unknown"
    )
    offer_csv(name, rows, money)


def offer_csv(name: str, rows: Sequence[Row], money: Sequence[str]) -> None:
    download("Download CSV", f"{name}.csv", lambda: to_csv(rows, money))


def to_csv(rows: Sequence[Row], money: Sequence[str]) -> bytes:
    header = [f"{column} (USD)" if column in money else column for column in rows[0]]
    return as_csv(header, ([_tidy(value) for value in row.values()] for row in rows))


def _tidy(value: object) -> object:
    return value.normalize() if isinstance(value, Decimal) else value


def _number(value: object) -> float:
    return float(value) if isinstance(value, Decimal) else float("nan")


def _dollars(value: object) -> str:
    return dollars(value if isinstance(value, float) and value == value else None)


MONEY = ("A conversation", "A day", "A month")


def show_forecast(forecast: Forecast, settings: Settings) -> None:
    with st.spinner("Replaying the conversation…"):
        steps = forecast.by_lever()
        plain, cost = steps[0][1].cost, forecast.cost
    _show_figures(forecast, cost, plain)
    beside_the_model = retirement_notice(forecast.facts.model)
    for caution in (each for each in forecast.cautions() if each != beside_the_model):
        notices.show(caution + (" Enter your own in Settings." if "unknown" in caution else ""), "warning")
    models, length, levers = st.tabs(
        ["Across models", "By length", "By lever"], key="costs-view", on_change="rerun"
    )
    with st.spinner("Replaying the conversation…"):
        if models.open:
            with models:
                _show_models(forecast, settings)
        if length.open:
            with length:
                _show_length(forecast, steps[0][1] if len(steps) > 1 else None)
        if levers.open:
            with levers:
                _show_levers(steps)


def _show_figures(forecast: Forecast, cost: Decimal | None, plain: Decimal | None) -> None:
    labels = ("A conversation", "A day", f"A month of {DAYS_IN_MONTH} days")
    change = (
        f"{cost / plain - 1:+.0%} against full history, uncached"
        if plain and cost is not None and cost != plain
        else None
    )
    for column, label, amount in zip(
        st.columns(3), labels, (cost, forecast.daily, forecast.monthly), strict=True
    ):
        column.metric(
            label,
            literal(dollars(amount)),
            change if label == labels[0] else None,
            "inverse",
            border=True,
            height="stretch",
        )
    basis = "An estimate."
    if not isinstance(forecast.shape, Averages):
        basis = (
            f"An estimate, with mock summaries, {PAUSE} seconds between calls that have no time, "
            "and no hidden reasoning."
        )
    if prices := forecast.facts.prices:
        rates = prices.rates
        basis += f" A million tokens cost {dollars(rates.input)} in and {dollars(rates.output)} out"
        if prices.tiers:
            basis += f", more above {prices.tiers[0].above:,}"
        basis += f" ({prices.source})."
    st.caption(literal(basis))


def _figures(forecast: Forecast) -> dict[str, object]:
    return dict(zip(MONEY, (forecast.cost, forecast.daily, forecast.monthly), strict=True))


def _show_models(forecast: Forecast, settings: Settings) -> None:
    """The chosen model, then the favourites and those with the user's own prices, cheapest first."""
    models = dict.fromkeys(map(Model.parse, (*FAVOURITES, *settings.overrides)))
    others = [forecast.on_model(facts_for(m, settings)) for m in models if m != forecast.facts.model]
    if not isinstance(forecast.shape, Averages):
        _replay_each(others)
    others.sort(key=lambda other: (other.cost is None, other.cost))
    rows = [{"Model": str(forecast.facts.model), **_figures(forecast), "Change": "chosen"}]
    for other in others:
        change = _change(forecast.cost, other.cost) if other.projection().fits else "overflows"
        rows.append({"Model": str(other.facts.model), **_figures(other), "Change": change})
    show_table("forecast-by-model", rows, MONEY)


def _replay_each(forecasts: list[Forecast]) -> None:
    """A long conversation takes seconds a model. Drawing between them also lets a click interrupt."""
    progress = st.empty()
    for done, forecast in enumerate(forecasts):
        progress.progress(done / len(forecasts), literal(f"Replaying on {forecast.facts.model}"))
        forecast.projection()
    progress.empty()


def _change(before: Decimal | None, after: Decimal | None) -> str:
    if not before or after is None:
        return ""
    return (
        "same" if after == before else f"{abs(after / before - 1):.1%} {'more' if after > before else 'less'}"
    )


def _show_length(forecast: Forecast, plain: Forecast | None) -> None:
    lines = {"With levers": forecast, "No levers": plain} if plain else {"No levers": forecast}
    curves = {name: line.by_length() for name, line in lines.items()}
    rows = [
        {"Calls": calls, "Levers": name, "A conversation": each.cost}
        for name, curve in curves.items()
        for calls, each in curve
        if each.fits and each.cost is not None
    ]
    if not rows:
        notices.show("There is no curve without a known price and calls that fit the window.")
        return
    st.altair_chart(length_chart(rows, forecast.shape.calls))
    if isinstance(forecast.shape, Averages):
        about = "Averages give a straight line. A real conversation's bends upward as it resends its history."
    else:
        about = (
            f"Past the dashed line, this conversation's {counted(forecast.shape.calls, 'call')} are repeated."
        )
    if not all(each.fits for curve in curves.values() for _, each in curve):
        about += " A line ends where it overflows the window."
    with st.container(horizontal=True, vertical_alignment="center"):
        offer_csv("forecast-by-length", rows, MONEY)
        st.caption(about)


def _show_levers(steps: list[tuple[str, Forecast]]) -> None:
    rows, before = [], None
    for name, step in steps:
        cost = step.cost
        rows.append({"Lever": name, **_figures(step), "Change": _change(before, cost)})
        before = cost
    show_table("forecast-by-lever", rows, MONEY)
    if len(steps) > 1:
        st.caption("Each row adds its lever to those above it.")
    else:
        st.caption("Move a lever under “What if” to see what it saves.")


if TYPE_CHECKING:
    from playground.ui.widgets.charting import alt

SOURCE_COLOURS = {"No levers": NEUTRAL, "With levers": "#3573b9"}
_DASHES = {"No levers": [2, 3], "With levers": [1, 0]}


def length_chart(rows: Sequence[dict[str, Any]], calls: int) -> "alt.LayerChart":
    """A dashed line marks the forecast's own length, `calls`."""
    from playground.ui.widgets.charting import alt, pd

    frame = pd.DataFrame(
        {**row, "A conversation": float(row["A conversation"]), "Cost": dollars(row["A conversation"])}
        for row in rows
    )
    names = list(frame["Levers"].unique())
    legend = (
        alt.Legend(title=None, orient="top-left", symbolOpacity=1, symbolType="stroke")
        if len(names) > 1
        else None
    )
    lines = (
        alt.Chart(frame)
        .mark_line(point=alt.OverlayMarkDef(size=60, opacity=0), strokeWidth=2.5)
        .encode(
            alt.X("Calls:Q", title="Calls in the conversation", axis=alt.Axis(tickMinStep=1, format=",d")),
            alt.Y("A conversation:Q", title="Cost of the conversation", axis=alt.Axis(format="$,~r")),
            alt.Color(
                "Levers:N",
                scale=alt.Scale(domain=names, range=[SOURCE_COLOURS[name] for name in names]),
                legend=legend,
            ),
            alt.StrokeDash(
                "Levers:N",
                scale=alt.Scale(
                    domain=names, range=[_DASHES[name] if len(names) > 1 else [1, 0] for name in names]
                ),
                legend=legend,
            ),
            tooltip=["Calls:Q", "Levers:N", "Cost:N"],
        )
    )
    own = (
        alt.Chart(pd.DataFrame({"Calls": [calls]}))
        .mark_rule(strokeDash=[4, 4], color=NEUTRAL)
        .encode(x="Calls:Q")
    )
    return alt.LayerChart(layer=[lines, own], height=280)
