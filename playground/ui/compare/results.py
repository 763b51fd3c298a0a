"""Cost against recall, and each policy turn by turn."""

from functools import partial

import streamlit as st

from playground.core.billing import dollars
from playground.features.compare import Outcome, call_rows, evenly, monthly, percent
from playground.text.spreadsheet import as_csv
from playground.ui.compare.charts import COUNT, MONEY, colours_of, frontier_chart, legend, line_chart
from playground.ui.compare.markup import table
from playground.ui.compare.payload import open_turn
from playground.ui.compare.view import CompareView
from playground.ui.widgets.downloads import download
from playground.ui.widgets.text import counted, literal

_MOST_TURNS_DRAWN = 400


def show_cost_and_recall(view: CompareView) -> None:
    goal, colours = view.question.goal, colours_of(view.chosen)
    priced = all(outcome.cost is not None for outcome in view.outcomes)
    frontier = goal.frontier(view.outcomes)
    rows = [
        {
            "Policy": str(each.policy),
            "x": float(each.expense if priced else each.usage.input),
            "kept": goal.score(each),
            "frontier": each in frontier,
            "fits": each.first_overflow is None,
            "Cost": dollars(each.cost),
            "Kept": percent(goal.score(each)),
        }
        for each in view.outcomes
    ]
    if view.comparison.askings:
        chart, figures = st.columns([2, 3], gap="medium")
        axis = ("Cost of the conversation", MONEY) if priced else ("Input tokens", COUNT)
        chart.altair_chart(frontier_chart(rows, colours, goal.share, *axis))
    else:
        figures = st.container()
    figures.html(_figures(view, colours))
    about = (
        "Recall is the share of probes whose evidence was sent. Stale: an old value was sent without its "
        "correction. Costs include the calls that summarise."
    )
    if view.comparison.askings:
        about += (
            f" The chart has all {len(rows)} policies tried. Its solid line is the frontier, the most that "
            "each cost can keep, and its dashed line is your goal."
        )
        about += " A cross overflows the window." * (not all(row["fits"] for row in rows))
    figures.caption(about)


def _figures(view: CompareView, colours: dict[str, str]) -> str:
    def row(each: Outcome) -> list[str]:
        cost = dollars(each.cost)
        if each.notes:
            cost += f"<small>{dollars(each.notes_cost)} to summarise</small>"
        overflow = "no" if each.first_overflow is None else f"<b>turn {each.first_overflow:,}</b>"
        return [
            legend(colours, [str(each.policy)]),
            percent(each.calls_intact),
            percent(each.recall.sent),
            dollars(monthly(each, view.question.per_day)),
            cost,
            f"{each.usage.input:,}",
            *map(percent, (each.cached_share, each.recall.in_summary, each.recall.stale)),
            overflow,
        ]

    header = (
        "Policy",
        "Calls intact",
        "Recall",
        "A month",
        "Cost",
        "Tokens in",
        "Cached",
        "In a summary",
        "Stale",
        "Overflows",
    )
    return table(header, map(row, view.chosen))


def show_turns(view: CompareView) -> None:
    colours, scenario = colours_of(view.chosen), view.scenario
    turns = [view.kept(("turns", each), partial(call_rows, each)) for each in view.chosen]
    drawn = [row for rows in turns for row in evenly(rows, _MOST_TURNS_DRAWN)]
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
    overflows = scenario.window and any(each.first_overflow for each in view.chosen)
    room = scenario.window - scenario.setup.reply_reserve if scenario.window and overflows else None
    st.html(legend(colours))
    left, right = st.columns(2, gap="medium")
    left.altair_chart(line_chart(tokens, colours, ("Call", "Tokens in the request"), COUNT, room))
    if costs:
        right.altair_chart(line_chart(costs, colours, ("Call", "Cost so far"), MONEY))
    else:
        right.caption(literal(f"The price of {scenario.facts.model} is unknown. Enter it in Settings."))
    with st.container(horizontal=True, vertical_alignment="center"):
        last = view.chosen[0].replays[0].replies[-1]
        st.button("Open a turn's payload", on_click=open_turn, args=(view, view.chosen[0], last.cue.turn))
        rows = [list(row.values()) for each in turns for row in each]
        download("CSV by turn", "turns.csv", lambda: as_csv(list(turns[0][0]), rows))
        if room is not None:
            st.caption(f"The red line is the window less the reply reserve: {counted(room, 'token')}.")
