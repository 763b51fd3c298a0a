"""The page's charts. A policy has one colour on all of them."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from playground.lab.compare import Outcome
from playground.ui.colours import ALERT, NEUTRAL, swatch

if TYPE_CHECKING:
    from playground.ui.charting import alt

POLICY_COLOURS = ("#1aa67d", "#3573b9", "#d55e00", "#e6a700", "#cc79a7", "#8a6fd1", "#56b4e9", "#8c6d4f")
HEIGHT = 290
MONEY, COUNT = "$,~r", ",~f"

Rows = Sequence[Mapping[str, Any]]


def colours_of(outcomes: Sequence[Outcome]) -> dict[str, str]:
    return {str(each.policy): colour for each, colour in zip(outcomes, POLICY_COLOURS, strict=False)}


def frontier_chart(
    rows: Rows, colours: Mapping[str, str], goal: float, title: str, form: str
) -> "alt.LayerChart":
    """For rows of `Policy`, `x`, `kept`, `frontier`, `fits`, and `Cost` and `Kept` as text."""
    from playground.ui.charting import alt

    base = alt.Chart(alt.Data(values=list(rows))).encode(  # type: ignore[no-untyped-call]
        alt.X("x:Q", title=title, axis=alt.Axis(format=form, tickCount=5)),
        alt.Y(
            "kept:Q",
            title="Facts kept",
            axis=alt.Axis(format="%", tickCount=5),
            scale=alt.Scale(domain=[0, 1]),
        ),
    )
    shape = alt.Shape("fits:N", scale=alt.Scale(domain=[True, False], range=["circle", "cross"]), legend=None)
    points = base.encode(shape, tooltip=["Policy:N", "Cost:N", "Kept:N"])
    layers = [
        alt.Chart(alt.Data(values=[{"kept": goal}]))  # type: ignore[no-untyped-call]
        .mark_rule(strokeDash=[4, 4], color=NEUTRAL)
        .encode(y="kept:Q"),
        base.transform_filter("datum.frontier").mark_line(color=NEUTRAL, interpolate="step-after"),
        points.mark_point(filled=True, size=45, color=NEUTRAL, opacity=0.6),
        points.transform_filter(alt.FieldOneOfPredicate(field="Policy", oneOf=list(colours)))
        .mark_point(filled=True, size=190, opacity=1)
        .encode(_colour(colours)),
    ]
    return alt.LayerChart(layer=layers, height=HEIGHT)


def line_chart(
    rows: Rows,
    colours: Mapping[str, str],
    titles: tuple[str, str],
    form: str,
    limit: int | None = None,
    steps: Sequence[str] = (),
) -> "alt.LayerChart":
    """For rows of `Policy`, `x`, `y` and `shown`. `limit` is a line. `steps` order an x in words."""
    from playground.ui.charting import alt

    x = (
        alt.X("x:O", title=titles[0], sort=list(steps), axis=alt.Axis(labelAngle=0))
        if steps
        else alt.X(
            "x:Q", title=titles[0], axis=alt.Axis(tickMinStep=1, format=",d"), scale=alt.Scale(nice=False)
        )
    )
    lonely = len(rows) <= len(colours)
    layers = [
        alt.Chart(alt.Data(values=list(rows)))  # type: ignore[no-untyped-call]
        .mark_line(point=alt.OverlayMarkDef(size=60, opacity=int(lonely)), strokeWidth=2.2)
        .encode(
            x,
            alt.Y("y:Q", title=titles[1], axis=alt.Axis(format=form, tickCount=5)),
            _colour(colours),
            tooltip=[
                "Policy:N",
                alt.Tooltip("x:N", title=titles[0]),
                alt.Tooltip("shown:N", title=titles[1]),
            ],
        )
    ]
    if limit is not None:
        line = alt.Chart(alt.Data(values=[{"y": limit}]))  # type: ignore[no-untyped-call]
        layers.append(line.mark_rule(strokeDash=[4, 4], color=ALERT).encode(y="y:Q"))
    return alt.LayerChart(layer=layers, height=HEIGHT - 30)


def legend(colours: Mapping[str, str]) -> str:
    return "".join(swatch(colour, name) for name, colour in colours.items())


def _colour(colours: Mapping[str, str]) -> "alt.Color":
    from playground.ui.charting import alt

    return alt.Color(
        "Policy:N", scale=alt.Scale(domain=list(colours), range=list(colours.values())), legend=None
    )
