"""The chart that is always in view, and the table behind it."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from decimal import Decimal
from functools import cache, partial
from typing import Any

import streamlit as st

from playground.analysis.ledger import Ledger
from playground.core.billing import dollars
from playground.core.sources import ALERT, NEUTRAL, SOURCE_COLOURS
from playground.features.chat.growth import table
from playground.ui.chat.view import ChatView, pick_call
from playground.ui.widgets.dialogs import close, open_dialog
from playground.ui.widgets.downloads import download_csv
from playground.ui.widgets.notices import showing_progress
from playground.ui.widgets.text import literal

PICK, FULL_HISTORY = "turn", "full history"
_PARTS: dict[str, dict[Any, str]] = {
    "Tokens": SOURCE_COLOURS,
    "Resent": {
        "resent, cached": NEUTRAL,
        "resent": SOURCE_COLOURS["history"],
        "not cached": SOURCE_COLOURS["history"],
        "new": SOURCE_COLOURS["new message"],
    },
    "Cost": {"this turn": "#2f9aa8", "this call": "#2f9aa8", "running total": "#c2762b"},
    "Time": {"to first token": "#2f9aa8", "rest of the turn": NEUTRAL},
}
_UNITS = {"Tokens": "input tokens", "Resent": "input tokens", "Cost": "dollars", "Time": "seconds"}
CHARTS = tuple(_PARTS)


@cache
def spec(chart: str, parts: tuple[str, ...], unit: str = "turn") -> dict[str, Any]:
    """For rows of `turn`, `part`, `value`, `shown` and `mark` (bar, line or outline) that hold `parts`."""
    from playground.ui.widgets.charting import alt

    colours = {**_PARTS[chart], "window": ALERT, FULL_HISTORY: NEUTRAL}
    base = alt.Chart().encode(
        x=alt.X(
            "turn:O",
            title=unit,
            axis=alt.Axis(labelAngle=0, labelOverlap="parity", labelPadding=3, titlePadding=0),
        ),
        y=alt.Y(
            "value:Q",
            title=_UNITS[chart],
            axis=alt.Axis(format="$~f" if chart == "Cost" else ",~f", tickCount=4),
        ),
        color=alt.Color(
            "part:N",
            scale=alt.Scale(domain=list(parts), range=[colours[part] for part in parts]),
            legend=alt.Legend(
                values=parts[::-1],  # As they are stacked, so that they can be matched without colour.
                title=None,
                orient="right",
                labelFontSize=12,
                symbolOpacity=1,
                symbolStrokeWidth=0,
                rowPadding=1,
                offset=8,
            ),
        ),
        tooltip=[
            alt.Tooltip("turn:O", title=unit),
            alt.Tooltip("part:N", title="part"),
            alt.Tooltip("shown:N", title=_UNITS[chart]),
        ],
    )
    bars = (
        base.transform_filter(alt.datum.mark == "bar")
        .mark_bar(cursor="pointer")
        .encode(order="order:Q")
        .add_params(alt.selection_point(name=PICK, fields=["turn"], toggle=False))
    )
    layers: list[alt.Chart] = [bars]
    if FULL_HISTORY in parts:
        behind = base.transform_filter(alt.datum.mark == "outline")
        layers.insert(0, behind.mark_bar(fillOpacity=0.25, stroke=NEUTRAL, strokeDash=[3, 2]))
    if "window" in parts:
        layers.append(
            base.transform_filter(alt.datum.mark == "line").mark_tick(thickness=2, width={"band": 1})
        )
    elif chart == "Cost":
        layers.append(base.transform_filter(alt.datum.mark == "line").mark_line(point=True))
    built = (
        alt.layer(*layers)
        .properties(padding={"left": 2, "top": 6, "right": 2, "bottom": 2})
        .to_dict(validate=False)
    )
    for part in (built, *built["layer"]):
        for unwanted in ("data", "datasets", "config"):
            part.pop(unwanted, None)
    return built


_TURNS_SHOWN = 30
_WINDOW_IN_VIEW = 12
"""The window is drawn once the tallest bar is at least a twelfth of it; before that it would flatten them."""
Mark = tuple[str, str, float, str]


def show_chart(view: ChatView) -> None:
    ledger = view.ledger if view.ledger.turns else _simulated(view)
    turns = ledger.turns[-_TURNS_SHOWN:]
    if not turns:
        st.html('<div class="cp-placeholder">Tokens and cost per turn are charted here.</div>')
        return
    with st.container(horizontal=True, vertical_alignment="center", gap="small", wrap=False, key="chart_bar"):
        chart = st.segmented_control(
            "Chart",
            CHARTS,
            default=CHARTS[0],
            required=True,
            key="chart",
            label_visibility="collapsed",
            size="small",
        )
        tallest = max(turn.reply.estimate for turn in turns)
        st.caption(_caption(chart, view, tallest), help=literal(" ".join(map(str, ledger.notices))) or None)
        st.button(
            "Table",
            size="small",
            on_click=open_dialog,
            args=("Every turn", partial(_show_table, view, ledger), "large"),
        )
    first = len(ledger.turns) - len(turns)
    marks = {
        at + 1: _marks(chart, turn, ledger.running_costs[at], tallest) for at, turn in enumerate(turns, first)
    }
    draw_chart(chart, marks, f"chart-{chart}", partial(_pick, view) if view.ledger.turns else None)


def draw_chart(
    chart: str,
    marks: Mapping[int, Iterable[Mark]],
    key: str,
    on_pick: Callable[[int], object] | None,
    unit: str = "turn",
) -> None:
    """`marks` are by the number of each turn or call, and `on_pick` is told the one that is clicked."""
    rows: list[dict[str, Any]] = [
        {"turn": number, "mark": mark, "part": part, "value": value, "shown": shown, "order": order}
        for number, some in marks.items()
        for order, (mark, part, value, shown) in enumerate(some)
        if value
    ]
    if not rows:
        unpriced = "This model's price is unknown. Set one in Settings."
        st.html(
            f'<div class="cp-placeholder">{unpriced if chart == "Cost" else "Nothing to chart yet."}</div>'
        )
        return

    def picked() -> None:
        for point in st.session_state[key]["selection"][PICK]:
            if on_pick:
                on_pick(int(point["turn"]))

    parts = tuple(dict.fromkeys(str(row["part"]) for row in sorted(rows, key=lambda row: row["order"])))
    st.vega_lite_chart(
        rows,
        spec(chart, parts, unit),
        key=key,
        width="stretch",
        height="stretch",
        on_select=picked,
        alt=f"{chart} per {unit}. The Table button has the same figures.",
    )


def _marks(chart: str, turn: Ledger, total: Decimal | None, tallest: int) -> Iterator[Mark]:
    reply = turn.reply
    if chart in ("Tokens", "Resent") and reply.purpose != "reply":  # Such as a judge that blocked the turn.
        return
    if chart == "Tokens":
        yield from (("bar", source, tokens, f"{tokens:,}") for source, tokens in reply.by_source.items())
        if reply.full_history:
            yield "outline", FULL_HISTORY, reply.full_history, f"{reply.full_history:,}"
        if reply.window and reply.window <= _WINDOW_IN_VIEW * tallest:
            yield "line", "window", reply.window, f"{reply.window:,}"
    elif chart == "Resent":
        cached = min(reply.usage.cached, reply.estimate)
        shares = {"resent, cached": cached, "resent": max(0, reply.resent - cached)}
        shares["new"] = reply.estimate - sum(shares.values())
        for part, tokens in shares.items():
            yield "bar", part, tokens, f"{tokens:,} ({tokens / max(1, reply.estimate):.0%})"
    elif chart == "Cost":
        for mark, part, cost in (("bar", "this turn", turn.cost), ("line", "running total", total)):
            if cost is not None:
                yield mark, part, float(cost), dollars(cost)
    else:
        first, whole = reply.first_token_seconds or 0, sum(call.seconds or 0 for call in turn.calls)
        yield "bar", "to first token", first, f"{first:.2f}"
        yield "bar", "rest of the turn", whole - first, f"{whole - first:.2f} ({whole:.2f} in all)"


def _caption(chart: str, view: ChatView, tallest: int) -> str:
    if not view.ledger.turns:
        return "Simulated: none of these turns was sent from here."
    reply = view.ledger.turns[-1].reply
    if chart == "Tokens" and reply.full_history:
        change = reply.estimate / reply.full_history - 1
        if abs(change) < 0.005:
            return "As much as full history, so far."
        return f"Last turn: {abs(change):.0%} {'more' if change > 0 else 'less'} than full history."
    if chart == "Tokens" and reply.window and reply.window > _WINDOW_IN_VIEW * tallest:
        return f"The context window, {reply.window:,}, is off the chart."
    if chart == "Cost" and view.hosted:
        return f"The local model's turns are priced as on {view.hosted.name}."
    if chart == "Time" and not (reply.live or reply.model.is_local):
        return "These are the mock's times."
    return (
        f"The last {_TURNS_SHOWN} turns."
        if len(view.ledger.turns) > _TURNS_SHOWN
        else "Click a bar for its payload."
    )


def _pick(view: ChatView, number: int) -> None:
    pick_call(view.chat, view.ledger.turns[number - 1].reply.id)


def _simulated(view: ChatView) -> Ledger:
    """For a conversation that has replies but made no call here, such as an import."""
    conversation, chat = view.conversation, view.chat
    if view.worker or not view.preview or not any(message.role == "assistant" for message in conversation):
        return Ledger(())
    from playground.analysis.assumptions import Assumptions  # These load every file format.
    from playground.analysis.replay import Replayer
    from playground.transcripts import Transcript

    version = (chat.id, conversation.digest(len(conversation)), chat.setup, chat.notes, view.preview.facts)
    if st.session_state.get("simulated-turns", (None,))[0] != version:
        with showing_progress() as progress:
            replayer = Replayer(Transcript.of_chat(chat), Assumptions(settings=chat.workspace.settings()))
            baseline = replayer.baseline(partial(progress, "Simulating the turns"))
        st.session_state["simulated-turns"] = version, baseline.ledger
    ledger: Ledger = st.session_state["simulated-turns"][1]
    return ledger


def _show_table(view: ChatView, ledger: Ledger) -> None:
    turns = table(ledger)
    money = st.column_config.NumberColumn(format="$%.6f")
    chosen = st.dataframe(
        turns,
        hide_index=True,
        column_config={name: money for name in turns.columns if "USD" in name},
        on_select="rerun",
        selection_mode="single-row",
    )
    for row in chosen.selection.rows if view.ledger.turns else ():
        pick_call(view.chat, view.ledger.turns[row].reply.id)
        close()
    st.caption(
        f"{'Tick a turn for its payload.' if view.ledger.turns else 'These turns are simulated.'} "
        "Tokens by source are our count of its reply call; input, output and cost cover all its calls."
        + (f" The local model cost nothing, and is priced as on {view.hosted.name}." if view.hosted else "")
    )
    download_csv("turns.csv", lambda: turns)
