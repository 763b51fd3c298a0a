"""The Altair charts per turn. Each is built once, without data, since building is slower than drawing."""

from functools import cache
from typing import Any

from playground.analysis.colours import ALERT, NEUTRAL, SOURCE_COLOURS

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
