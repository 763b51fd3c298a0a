"""A run as HTML: its verdict, a row for each variant, and the replies side by side."""

from collections.abc import Sequence
from difflib import SequenceMatcher
from html import escape

from markupsafe import Markup

from playground.core.billing import dollars
from playground.features.experiments.experiment import Experiment, Trial, Variant
from playground.features.experiments.factors import FACTORS, PARAMETER_FACTORS
from playground.features.experiments.report import Row, Summary
from playground.features.experiments.run import Run
from playground.text.table import table_html
from playground.ui.experiments.parameters import as_text
from playground.ui.experiments.replies import Reply, asked_html, turns_html
from playground.ui.experiments.variants import POSITIONS
from playground.ui.widgets.text import counted, opening

_WORDS_COMPARED = 600
_STRETCHES_SHOWN = 12
_VALUES_SHOWN = 6


def verdict_html(report: Summary) -> str:
    def link(action: str, inputs: Sequence[int], verb: str) -> str:
        label = f"Show the {counted(len(inputs), 'input')} that it {verb}"
        return (
            f' <button class="cp-link" data-action="{action}" data-shows=".st-key-experiment-filter">{label}'
            "</button>"
            if inputs
            else ""
        )

    facts = (
        f"<p><b>{escape(fact)}</b>{link(f'broke:{at}', row.broke, 'breaks')}"
        f"{link(f'fixed:{at}', row.fixed, 'fixes')}</p>"
        for at, (fact, row) in enumerate(zip(report.facts, report.rows[1:], strict=True), 1)
    )
    return f'<div class="cp-verdict" role="status">{"".join(facts)}<p>{escape(report.certainty)}</p></div>'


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
    return f'<div class="cp-wide">{table_html(header, lines, "cp-variants", headed=True)}</div>'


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
    experiment, turns = run.experiment, []
    for at in inputs:
        case = experiment.inputs[at]
        results = [
            [
                result
                for each in range(experiment.repeats)
                if (result := run.results.get(Trial(variant, at, each)))
            ]
            for variant in range(len(experiment.variants))
        ]
        values = "".join(
            f'<span class="cp-value"><small>{escape(opening(name, 30))}</small> {escape(opening(value, 80))}'
            "</span>"
            for name, value in case.vars[:_VALUES_SHOWN]
        )
        for turn, asked in enumerate(experiment.asked(case)):
            place = f"Input {at + 1}" + (f", turn {turn + 1}" if case.earlier else "")
            cells = [
                [
                    Reply(each.by_turn[turn], bool(each.turns) and each.failed_turn == turn + 1)
                    for each in repeats
                    if turn < len(each.by_turn)
                ]
                for repeats in results
            ]
            turns.append((asked_html(place, asked) + ("" if turn else values), cells))
    return turns_html([escape(each.name) for each in experiment.variants], turns)
