"""The page's charts. A policy has one colour and one number on all of them."""

from collections.abc import Iterable, Mapping, Sequence
from html import escape
from typing import TYPE_CHECKING, Any

from playground.analysis.colours import ALERT, NEUTRAL, POLICY_COLOURS
from playground.features.compare.outcome import Outcome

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
