"""Each policy's cost against what it keeps, and its requests call by call."""

from collections.abc import Iterable, Sequence
from functools import partial

import streamlit as st
from markupsafe import Markup

from playground.analysis.replay import FULL
from playground.core.billing import dollars
from playground.features.compare.advice import monthly, percent
from playground.features.compare.outcome import Outcome
from playground.features.compare.tables import call_rows
from playground.text.spreadsheet import as_csv
from playground.text.table import table_html
from playground.text.wording import evenly
from playground.ui.compare.charts import COUNT, MONEY, colours_of, frontier_chart, legend, line_chart
from playground.ui.compare.payload import open_call
from playground.ui.compare.policies import download_table, open_policy
from playground.ui.compare.view import CompareView
from playground.ui.widgets.clickable import clickable
from playground.ui.widgets.downloads import download
from playground.ui.widgets.text import counted, literal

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
    if not any(each.can_be_judged for each in view.outcomes):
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
        "Cost": list(map(cost, chosen)),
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
