"""Each policy's cost against what it keeps, and its requests call by call."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from html import escape
from typing import TYPE_CHECKING, Any

import streamlit as st
from markupsafe import Markup

from playground.analysis.replay import FULL
from playground.core.billing import dollars
from playground.core.sources import ALERT, NEUTRAL, POLICY_COLOURS
from playground.features.compare.advice import monthly, percent
from playground.features.compare.outcome import Outcome
from playground.features.compare.report import call_rows
from playground.text.tables import as_csv, table_html
from playground.text.wording import counted, evenly
from playground.ui.compare.payload import open_call
from playground.ui.compare.policies import download_table, open_policy
from playground.ui.compare.view import CompareView
from playground.ui.widgets.downloads import download
from playground.ui.widgets.scripts import clickable
from playground.ui.widgets.text import literal

if TYPE_CHECKING:
    from playground.ui.widgets.charting import alt


_INK = "#111"
HEIGHT = 290
MONEY, COUNT = "$,~r", ",~f"

Rows = Sequence[Mapping[str, Any]]


def colours_of(outcomes: Sequence[Outcome]) -> dict[str, str]:
    return {each.label: colour for each, colour in zip(outcomes, POLICY_COLOURS, strict=False)}


def frontier_chart(
    rows: Rows, colours: Mapping[str, str], goal: float, title: str, form: str
) -> "alt.LayerChart":
    """For rows of `Policy`, `x`, `kept`, `frontier`, `fits`, and the tooltip's texts."""
    from playground.ui.widgets.charting import alt

    base = alt.Chart(alt.Data(values=list(rows))).encode(  # type: ignore[no-untyped-call]
        alt.X("x:Q", title=title, axis=alt.Axis(format=form, tickCount=5)),
        alt.Y(
            "kept:Q",
            title="Share kept",
            axis=alt.Axis(format="%", tickCount=5),
            scale=alt.Scale(domain=[0, 1]),
        ),
    )
    shape = alt.Shape("fits:N", scale=alt.Scale(domain=[True, False], range=["circle", "cross"]), legend=None)
    points = base.encode(tooltip=["Policy:N", "Cost:N", "Calls intact:N", "Recall:N"])
    chosen = [row for row in rows if row["Policy"] in colours]
    layers = [
        alt.Chart(alt.Data(values=[{"kept": goal}]))  # type: ignore[no-untyped-call]
        .mark_rule(strokeDash=[4, 4], color=NEUTRAL)
        .encode(y="kept:Q"),
        base.transform_filter("datum.frontier").mark_line(color=NEUTRAL, interpolate="step-after"),
        points.mark_point(filled=True, size=45, color=NEUTRAL, opacity=0.6).encode(shape),
        *_badges(points.properties(data=_numbered(chosen, colours)), colours, shape),
    ]
    return alt.LayerChart(layer=layers, height=HEIGHT)


def line_chart(
    rows: Rows,
    colours: Mapping[str, str],
    titles: tuple[str, str],
    form: str,
    limit: int | None = None,
) -> "alt.LayerChart":
    """For rows of `Policy`, `x`, `y` and `shown`. `limit` is a line."""
    from playground.ui.widgets.charting import alt

    x = alt.X("x:Q", title=titles[0], axis=alt.Axis(tickMinStep=1, format=",d"), scale=alt.Scale(nice=False))
    base = alt.Chart(alt.Data(values=list(rows))).encode(  # type: ignore[no-untyped-call]
        x,
        alt.Y("y:Q", title=titles[1], axis=alt.Axis(format=form, tickCount=5)),
        tooltip=["Policy:N", alt.Tooltip("x:N", title=titles[0]), alt.Tooltip("shown:N", title=titles[1])],
    )
    lines = ([row for row in rows if row["Policy"] == name] for name in colours)
    # Each line's number stands at its own distance along it, since lines often run together.
    marked = [each[len(each) - 1 - at * len(each) // 12] for at, each in enumerate(lines) if each]
    layers = [
        base.mark_line(point=alt.OverlayMarkDef(size=60, opacity=0), strokeWidth=2.2).encode(
            _colour(colours)
        ),
        *_badges(base.properties(data=_numbered(marked, colours)), colours),
    ]
    if limit is not None:
        line = alt.Chart(alt.Data(values=[{"y": limit}]))  # type: ignore[no-untyped-call]
        layers.append(line.mark_rule(strokeDash=[4, 4], color=ALERT).encode(y="y:Q"))
    return alt.LayerChart(layer=layers, height=HEIGHT - 30)


def legend(colours: Mapping[str, str], names: Iterable[str] | None = None) -> str:
    """Of all the policies, or of `names` in their order."""
    return "".join(
        f'<span class="cp-key cp-policy"><i style="background:{colours[name]}" aria-hidden="true">'
        f"{_number(name, colours)}</i>{escape(name)}</span>"
        for name in (colours if names is None else names)
    )


def _number(name: str, colours: Mapping[str, str]) -> int:
    return list(colours).index(name) + 1


def _numbered(rows: Rows, colours: Mapping[str, str]) -> dict[str, Rows]:
    """Last first, so that the first policy is drawn on top."""
    numbered = [{**row, "number": _number(row["Policy"], colours)} for row in rows]
    return {"values": sorted(numbered, key=lambda row: -row["number"])}


def _badges(points: "alt.Chart", colours: Mapping[str, str], *more: "alt.Shape") -> "list[alt.Chart]":
    return [
        points.mark_point(filled=True, size=300, opacity=1).encode(_colour(colours), *more),
        points.mark_text(color=_INK, fontWeight="bold", fontSize=11, dy=1).encode(text="number:N"),
    ]


def _colour(colours: Mapping[str, str]) -> "alt.Color":
    from playground.ui.widgets.charting import alt

    return alt.Color(
        "Policy:N", scale=alt.Scale(domain=list(colours), range=list(colours.values())), legend=None
    )


_MOST_CALLS_DRAWN = 400


def show_policies(view: CompareView) -> None:
    goal, colours = view.question.goal, colours_of(view.chosen)
    priced = all(outcome.cost is not None for outcome in view.outcomes)
    frontier = goal.frontier(view.outcomes)
    rows = [
        {
            "Policy": each.label,
            "x": float(each.expense if priced else each.usage.input) / len(view.replayers),
            "kept": goal.score(each),
            "frontier": each in frontier,
            "fits": each.first_overflow is None and not each.drops_task,
            "Cost": dollars(each.cost_each),
            "Calls intact": percent(each.calls_intact),
            "Recall": percent(goal.kept(each.recall)),
        }
        for each in view.outcomes
    ]
    about = (
        "Each row is the policy on its own. Click one for its code, or to use it in Chat. "
        "**Calls intact**: the request held all that its reply went on to copy. "
    )
    if view.comparison.askings:
        about += "**Recall**: the probes' facts that would be sent if asked for at the end."
    if not any(each.can_be_judged for each in view.outcomes) or len({row["kept"] for row in rows}) == 1:
        figures = st.container()
    else:
        chart, figures = st.columns([2, 3], gap="medium")
        axis = ("Cost of a conversation", MONEY) if priced else ("Input tokens", COUNT)
        chart.altair_chart(frontier_chart(rows, colours, goal.share, *axis))
        about += " The chart shows what is kept by every policy tried, and your goal as a dashed line."
        if not all(row["fits"] for row in rows):
            about += " A cross overflows the window or drops the task."
    with figures:
        clickable(
            _figures(view, colours),
            "compare-rows",
            lambda row: open_policy(view, view.chosen[int(row)].policy or FULL),
        )
        st.caption(about)
        download_table(view)


def table(header: Sequence[str], rows: Iterable[Sequence[str]], kind: str = "") -> str:
    return f'<div class="cp-outcomes {kind}" tabindex="0">{table_html(header, rows)}</div>'


def _figures(view: CompareView, colours: dict[str, str]) -> str:
    """A column that would say nothing is left out."""
    chosen, per_day = view.chosen, view.question.per_day

    def name(row: int, each: Outcome) -> str:
        if each.policy is None:
            return Markup(legend(colours, [each.label]))
        link = Markup('<button class="cp-link" data-action="{}">{}</button>').format(row, each.in_words)
        return link + Markup(f"<small>{legend(colours, [each.label])}</small>")

    def cost(each: Outcome) -> str:
        parts = (("{} of it to summarise", each.notes), ("and {} to fetch again", each.refetches))
        said = (words.format(dollars(part.cost / len(each.replays))) for words, part in parts if part.cost)
        return Markup(dollars(each.cost_each) + "".join(f"<small>{text}</small>" for text in said))

    columns = {
        "Policy": [name(*each) for each in enumerate(chosen)],
        "Cost" if len(view.replayers) == 1 else "Cost of a conversation": list(map(cost, chosen)),
        "A month": [dollars(monthly(each, per_day)) for each in chosen if per_day],
        "Calls intact": [percent(each.calls_intact) for each in chosen],
        "Recall": [percent(each.recall.sent) for each in chosen if each.recall.states],
        "Tokens in": [f"{each.usage.input // len(each.replays):,}" for each in chosen],
        "Cached": [f"{each.cached_share:.0%}" for each in chosen],
    }
    if any(each.recall.in_summary for each in chosen):
        columns["In a summary"] = [percent(each.recall.in_summary) for each in chosen]
    if any(each.recall.stale for each in chosen):
        columns["Stale"] = [percent(each.recall.stale) for each in chosen]
    if any(each.first_overflow for each in chosen):
        overflows = (each.first_overflow for each in chosen)
        columns["Overflows"] = [Markup(f"<b>turn {turn:,}</b>") if turn else "no" for turn in overflows]
    if any(each.drops_task for each in chosen):
        columns["The task"] = [Markup("<b>dropped</b>") if each.drops_task else "kept" for each in chosen]
    columns = {name: cells for name, cells in columns.items() if cells}
    return table(list(columns), zip(*columns.values(), strict=True))


def show_calls(view: CompareView) -> None:
    colours, place = colours_of(view.chosen), view.pick_place()
    replayer, parts = view.replayers[place], [each.parts[place] for each in view.chosen]
    if not replayer.pauses:
        st.caption("This conversation has no user message, so it made no call.")
        return
    calls = [view.kept(("calls", each), partial(call_rows, each)) for each in parts]
    drawn = [row for rows in calls for row in evenly(rows, _MOST_CALLS_DRAWN)]
    tokens = [
        {
            "Policy": row["policy"],
            "x": row["call"],
            "y": (size := row["request_tokens"]),
            "shown": f"{size:,}",
        }
        for row in drawn
    ]
    costs = [
        {"Policy": row["policy"], "x": row["call"], "y": float(cost), "shown": dollars(cost)}
        for row in drawn
        if (cost := row["running_cost_usd"]) is not None
    ]
    overflows = replayer.window and any(each.first_overflow for each in parts)
    room = replayer.window - replayer.setup.reply_reserve if replayer.window and overflows else None
    st.html(legend(colours))
    left, right = st.columns(2, gap="medium")
    left.altair_chart(line_chart(tokens, colours, ("Call", "Tokens in the request"), COUNT, room))
    if costs:
        right.altair_chart(line_chart(costs, colours, ("Call", "Cost so far"), MONEY))
    else:
        right.caption(literal(f"The price of {replayer.facts.model} is unknown. Enter it in Settings."))
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button("Open a request", on_click=open_call, args=(parts, parts[0], len(calls[0])))
        rows = [list(row.values()) for each in calls for row in each]
        download("CSV by call", "calls.csv", lambda: as_csv(list(calls[0][0]), rows))
        if room is not None:
            st.caption(f"The red line is the window less the reply reserve: {counted(room, 'token')}.")
