"""A Chart as inline SVG, which follows the page's colours and needs no script."""

import math
from collections.abc import Callable, Iterator
from html import escape

from playground.analysis.report.report import Chart, Series
from playground.text.wording import evenly

_LEFT, _RIGHT, _TOP, _BOTTOM = 66, 440, 10, 190
_MOST_BARS, _MOST_POINTS = 60, 400
Scale = Callable[[float], float]


def chart_html(chart: Chart) -> str:
    most = _MOST_BARS if chart.kind == "bars" else _MOST_POINTS
    series = [each._replace(points=evenly(each.points, most)) for each in chart.items]
    columns = zip(*(each.points for each in series), strict=True) if chart.kind == "bars" else ()
    heights = [sum(y for _, y in column) for column in columns] or [y for s in series for _, y in s.points]
    ticks = _ticks(max(heights, default=0), chart.y_format)

    def y_at(value: float) -> float:
        return round(_BOTTOM - value / ticks[-1] * (_BOTTOM - _TOP), 1)

    grid = (
        f'<path class="grid" d="M{_LEFT} {y_at(tick)}H{_RIGHT}"/>'
        f'<text x="{_LEFT - 6}" y="{y_at(tick) + 4}" text-anchor="end">{chart.y_format(tick)}</text>'
        for tick in ticks
    )
    marks = (_bars if chart.kind == "bars" else _points)(chart, series, y_at)
    total = len(chart.items[0].points)
    across = chart.x_label + (f" ({most} of {total:,} are drawn)" if total > most else "")
    keys = (f'<span><i style="background:{each.colour}"></i>{escape(each.label)}</span>' for each in series)
    return (
        f'<figure><figcaption>{escape(chart.title)}</figcaption><svg viewBox="0 0 470 230" role="img" '
        f'aria-label="{escape(chart.title)}">{"".join((*grid, *marks))}'
        f"{_label((_LEFT + _RIGHT) / 2, across, 224)}"
        f'</svg><div class="keys">{"".join(keys)}</div></figure>'
    )


def _bars(chart: Chart, series: list[Series], y_at: Scale) -> Iterator[str]:
    count = len(series[0].points)
    step = (_RIGHT - _LEFT) / count
    width = min(40, step * 0.8)
    for at, (x, _) in enumerate(series[0].points):
        middle, below = _LEFT + (at + 0.5) * step, 0.0
        for each in series:
            if value := each.points[at][1]:
                top = y_at(below + value)
                yield (
                    f'<rect x="{middle - width / 2:.1f}" y="{top}" width="{width:.1f}" '
                    f'height="{y_at(below) - top:.1f}" fill="{each.colour}">'
                    f"<title>{escape(each.label)}: {chart.y_format(value)}</title></rect>"
                )
                below += value
        if at % math.ceil(count / 8) == 0:
            yield _label(middle, chart.x_format(x))


def _points(chart: Chart, series: list[Series], y_at: Scale) -> Iterator[str]:
    ticks = _ticks(max(x for each in series for x, _ in each.points), chart.x_format)

    def x_at(value: float) -> float:
        return round(_LEFT + value / ticks[-1] * (_RIGHT - _LEFT), 1)

    yield from (_label(x_at(tick), chart.x_format(tick)) for tick in ticks)
    for each in series:
        if chart.kind == "lines":
            path = " ".join(f"{x_at(x)},{y_at(y)}" for x, y in each.points)
            yield f'<polyline points="{path}" stroke="{each.colour}"/>'
        for x, y in each.points if chart.kind == "dots" else each.points[-1:]:
            yield (
                f'<circle cx="{x_at(x)}" cy="{y_at(y)}" r="4" fill="{each.colour}">'
                f"<title>{escape(each.label)}: {chart.x_format(x)}, {chart.y_format(y)}</title></circle>"
            )


def _label(x: float, text: str, y: int = _BOTTOM + 16) -> str:
    return f'<text x="{x:.1f}" y="{y}" text-anchor="middle">{text}</text>'


def _ticks(highest: float, written: Callable[[float], str]) -> list[float]:
    """Round numbers from 0 to at least `highest`, no two of which are written alike."""
    highest = highest or 1
    power = 10 ** math.floor(math.log10(highest / 5))
    for step in (power * factor for factor in (1, 2, 5, 10, 20, 50)):
        ticks = [round(at * step, 12) for at in range(math.ceil(round(highest / step, 9)) + 1)]
        if len(ticks) <= 6 and len(set(map(written, ticks))) == len(ticks):
            break
    return ticks
