"""A run's two tables as HTML: a row for each variant, and the replies side by side."""

from collections.abc import Sequence
from difflib import SequenceMatcher
from html import escape

from markupsafe import Markup

from playground.core.billing import dollars
from playground.features.experiments.experiment import Experiment, Input, Trial, Variant
from playground.features.experiments.factors import FACTORS, PARAMETER_FACTORS
from playground.features.experiments.report import Row, Summary, outcome_of
from playground.features.experiments.result import Result
from playground.features.experiments.run import Run
from playground.text.table import table_html
from playground.ui.experiments.parameters import as_text
from playground.ui.experiments.variants import POSITIONS
from playground.ui.widgets.message_parts import media_html
from playground.ui.widgets.text import counted, opening, plain

_REPLY_CHARACTERS = 2_000
_WORDS_COMPARED = 600
_STRETCHES_SHOWN = 12
_VALUES_SHOWN = 6
_MARKS = {"passed": "✓ passed", "failed": "✕ failed", "error": "! no reply to judge", "unchecked": ""}


def summary_html(run: Run, report: Summary) -> str:
    differences = run.experiment.differences()
    differs = ", ".join(FACTORS[factor].lower() for factor in differences) or "nothing"
    header: tuple[str, ...] = (
        "Variant",
        f"What differs: {differs}",
        "Pass rate, with its interval",
        "Passed",
        "Errors",
    )
    header += ("Tokens in", "Cached", "Out", "Cost", "First token", "Total time")
    lines = [
        [
            row.name + Markup(" <em>winner</em>" if row.name == report.winner else ""),
            Markup("<br>".join(_difference(run.experiment, variant, factor) for factor in differences)),
            Markup(_rate(row)),
            *_figures(row),
        ]
        for row, variant in zip(report.rows, run.experiment.variants, strict=True)
    ]
    return _table("cp-variants", header, lines)


def _table(kind: str, header: Sequence[str], lines: Sequence[Sequence[str]]) -> str:
    return f'<div class="cp-wide">{table_html(header, lines, kind, headed=True)}</div>'


def _difference(experiment: Experiment, variant: Variant, factor: str) -> str:
    value, first = experiment.value(factor, variant), experiment.value(factor, experiment.variants[0])
    if factor not in ("system", "instruction"):
        shown = "model's default" if value in (None, "", ()) else POSITIONS.get(value, as_text(value))
        named = PARAMETER_FACTORS.get(factor, "").lower()
        return escape(f"{named} {opening(shown, 140)}".strip())
    return _changes(first, value) if value != first else escape(opening(value, 140) or "(none)")


def _changes(before: str, after: str) -> str:
    """Against the first variant, word by word. Long stretches are cut to their ends."""
    old, new = before.split(), after.split()
    if old == new:
        return "Only its spacing or line breaks"
    same = next(
        (at for at, pair in enumerate(zip(old, new, strict=False)) if pair[0] != pair[1]),
        min(len(old), len(new)),
    )
    skip = max(0, same - 8)
    is_cut = max(len(old), len(new)) > skip + _WORDS_COMPARED
    old, new = old[skip : skip + _WORDS_COMPARED], new[skip : skip + _WORDS_COMPARED]
    pieces = ["…"] if skip else []
    stretches = SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
    for change, a, b, c, d in stretches[:_STRETCHES_SHOWN]:
        sides = [("span", old[a:b])] if change == "equal" else [("del", old[a:b]), ("ins", new[c:d])]
        for tag, words in sides:
            kept = words if len(words) <= 20 else [*words[:8], "…", *words[-8:]]
            if words:
                pieces += [f"<{tag}>{escape(opening(' '.join(kept), 200))}</{tag}>"]
    return " ".join(pieces + (["…"] if is_cut or len(stretches) > _STRETCHES_SHOWN else []))


def _rate(row: Row) -> str:
    if row.rate is None or row.interval is None:
        return "–"
    low, high = row.interval
    bar = f'<i style="left:{low:.1%};width:{high - low:.1%}"></i><u style="left:{row.rate:.1%}"></u>'
    return (
        f'<div class="cp-rate"><b>{row.rate:.0%}</b><span class="cp-interval">{bar}</span>'
        f'<span class="cp-quiet">{low:.0%} to {high:.0%}</span></div>'
    )


def _figures(row: Row) -> list[str]:
    about, judged = "~" if row.estimated else "", row.passed + row.failed
    return [
        f"{row.passed:,} of {judged:,}" if judged else "–",
        f"{row.errors:,}",
        f"{about}{row.usage.input:,}",
        f"{row.usage.cached:,}",
        f"{about}{row.usage.output:,}",
        (about if row.cost is not None else "") + dollars(row.cost),
        *("–" if each is None else f"{each:.2f} s" for each in (row.first_token_seconds, row.seconds)),
    ]


def replies_html(run: Run, inputs: Sequence[int]) -> str:
    experiment, lines = run.experiment, []
    for at in inputs:
        cells = [
            _cell([run.results.get(Trial(variant, at, repeat)) for repeat in range(experiment.repeats)])
            for variant in range(len(experiment.variants))
        ]
        asked = input_html(experiment.inputs[at], 300)
        lines.append([Markup(cell) for cell in (asked, *cells)])
    return _table("cp-replies", ("Input", *(variant.name for variant in experiment.variants)), lines)


def input_html(case: Input, length: int) -> str:
    values = "".join(
        f'<span class="cp-value"><small>{escape(opening(name, 30))}</small> '
        f"{escape(opening(value, 80))}</span>"
        for name, value in case.vars[:_VALUES_SHOWN]
    )
    more = " …" if len(case.vars) > _VALUES_SHOWN else ""
    return f"{escape(opening(case.text, length))} {values}{more}{''.join(map(media_html, case.images))}"


def _cell(repeats: Sequence[Result | None]) -> str:
    """Repeats that came out alike are shown once."""
    alike: dict[object, list[Result]] = {}
    for result in filter(None, repeats):
        alike.setdefault((result.reply, result.error, result.passed), []).append(result)
    return (
        "".join(_reply(same[0], len(same)) for same in alike.values())
        or '<span class="cp-quiet">Not run</span>'
    )


def _reply(result: Result, times: int) -> str:
    outcome = outcome_of(result)
    why = opening(" ".join((result.error, *result.misses, result.remark)), 400)
    text = result.reply[:_REPLY_CHARACTERS] + ("…" if len(result.reply) > _REPLY_CHARACTERS else "")
    payload = f'<button data-action="{escape(result.call_id)}">payload</button>' if result.call_id else ""
    payload += "".join(f'<button data-action="{escape(id)}">judge</button>' for id in result.judge_call_ids)
    count = f"<span>{counted(times, 'time')}</span>" if times > 1 else ""
    return (
        f'<div class="cp-trial cp-trial-{outcome}"><header><b>{_MARKS[outcome]}</b>{count}{payload}</header>'
        f'{plain(text)}<div class="cp-quiet">{escape(why)}</div></div>'
    )
