"""The cost of a conversation against its length."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from playground.analysis.colours import NEUTRAL
from playground.core.billing import dollars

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
