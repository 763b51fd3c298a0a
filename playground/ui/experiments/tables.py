"""A run's two tables as HTML: a row for each variant, and the replies side by side."""

from collections.abc import Sequence
from difflib import SequenceMatcher
from html import escape

from playground.core.billing import dollars
from playground.features import experiments
from playground.ui.experiments.parameters import as_text
from playground.ui.experiments.variants import POSITIONS
from playground.ui.widgets.message_parts import media_html
from playground.ui.widgets.text import counted, opening, plain

_REPLY_CHARACTERS = 2_000
_WORDS_COMPARED = 600
_STRETCHES_SHOWN = 12
_VALUES_SHOWN = 6
_MARKS = {"passed": "✓ passed", "failed": "✕ failed", "error": "! no reply to judge", "unchecked": ""}


def summary_html(run: experiments.Run, report: experiments.Summary) -> str:
    differences = run.experiment.differences()
    differs = ", ".join(experiments.FACTORS[factor].lower() for factor in differences) or "nothing"
    header: tuple[str, ...] = (
        "Variant",
        f"What differs: {differs}",
        "Pass rate, with its interval",
        "Passed",
        "Errors",
    )
    header += ("Tokens in", "Cached", "Out", "Cost", "First token", "Total time")
    lines = [
        f"<tr><th>{escape(row.name)}{' <em>winner</em>' * (row.name == report.winner)}</th>"
        f"<td>{'<br>'.join(_difference(run.experiment, variant, factor) for factor in differences)}</td>"
        f"<td>{_rate(row)}</td>{''.join(f'<td>{cell}</td>' for cell in _figures(row))}</tr>"
        for row, variant in zip(report.rows, run.experiment.variants, strict=True)
    ]
    return _table("cp-variants", header, lines)


def _table(kind: str, header: Sequence[str], lines: Sequence[str]) -> str:
    head = "".join(f"<th>{escape(name)}</th>" for name in header)
    rows = f"<thead><tr>{head}</tr></thead><tbody>{''.join(lines)}</tbody>"
    return f'<div class="cp-wide"><table class="{kind}">{rows}</table></div>'


def _difference(experiment: experiments.Experiment, variant: experiments.Variant, factor: str) -> str:
    value, first = experiment.value(factor, variant), experiment.value(factor, experiment.variants[0])
    if factor not in ("system", "instruction"):
        shown = "model's default" if value in (None, "", ()) else POSITIONS.get(value, as_text(value))
        named = experiments.PARAMETER_FACTORS.get(factor, "").lower()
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
    pieces = ["…"] * bool(skip)
    stretches = SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
    for change, a, b, c, d in stretches[:_STRETCHES_SHOWN]:
        sides = [("span", old[a:b])] if change == "equal" else [("del", old[a:b]), ("ins", new[c:d])]
        for tag, words in sides:
            kept = words if len(words) <= 20 else [*words[:8], "…", *words[-8:]]
            pieces += [f"<{tag}>{escape(opening(' '.join(kept), 200))}</{tag}>"] * bool(words)
    return " ".join(pieces + ["…"] * (is_cut or len(stretches) > _STRETCHES_SHOWN))


def _rate(row: experiments.Row) -> str:
    if row.rate is None or row.interval is None:
        return "–"
    low, high = row.interval
    bar = f'<i style="left:{low:.1%};width:{high - low:.1%}"></i><u style="left:{row.rate:.1%}"></u>'
    return (
        f'<div class="cp-rate"><b>{row.rate:.0%}</b><span class="cp-interval">{bar}</span>'
        f'<span class="cp-quiet">{low:.0%} to {high:.0%}</span></div>'
    )


def _figures(row: experiments.Row) -> list[str]:
    about, judged = "~" * row.estimated, row.passed + row.failed
    return [
        f"{row.passed:,} of {judged:,}" if judged else "–",
        f"{row.errors:,}",
        f"{about}{row.usage.input:,}",
        f"{row.usage.cached:,}",
        f"{about}{row.usage.output:,}",
        about * (row.cost is not None) + dollars(row.cost),
        *("–" if each is None else f"{each:.2f} s" for each in (row.first_token_seconds, row.seconds)),
    ]


def replies_html(run: experiments.Run, inputs: Sequence[int]) -> str:
    experiment, lines = run.experiment, []
    for at in inputs:
        cells = [
            _cell(
                [
                    run.results.get(experiments.Trial(variant, at, repeat))
                    for repeat in range(experiment.repeats)
                ]
            )
            for variant in range(len(experiment.variants))
        ]
        asked = input_html(experiment.inputs[at], 300)
        lines.append(f"<tr><th>{asked}</th>{''.join(f'<td>{cell}</td>' for cell in cells)}</tr>")
    return _table("cp-replies", ("Input", *(variant.name for variant in experiment.variants)), lines)


def input_html(case: experiments.Input, length: int) -> str:
    values = "".join(
        f'<span class="cp-value"><small>{escape(opening(name, 30))}</small> '
        f"{escape(opening(value, 80))}</span>"
        for name, value in case.vars[:_VALUES_SHOWN]
    )
    more = " …" * (len(case.vars) > _VALUES_SHOWN)
    return f"{escape(opening(case.text, length))} {values}{more}{''.join(map(media_html, case.images))}"


def _cell(repeats: Sequence[experiments.Result | None]) -> str:
    """Repeats that came out alike are shown once."""
    alike: dict[object, list[experiments.Result]] = {}
    for result in filter(None, repeats):
        alike.setdefault((result.reply, result.error, result.passed), []).append(result)
    return (
        "".join(_reply(same[0], len(same)) for same in alike.values())
        or '<span class="cp-quiet">Not run</span>'
    )


def _reply(result: experiments.Result, times: int) -> str:
    outcome = experiments.outcome_of(result)
    why = opening(" ".join((result.error, *result.misses, result.remark)), 400)
    text = result.reply[:_REPLY_CHARACTERS] + "…" * (len(result.reply) > _REPLY_CHARACTERS)
    payload = f'<button data-action="{escape(result.call_id)}">payload</button>' * bool(result.call_id)
    payload += "".join(f'<button data-action="{escape(id)}">judge</button>' for id in result.judge_call_ids)
    count = f"<span>{counted(times, 'time')}</span>" * (times > 1)
    return (
        f'<div class="cp-trial cp-trial-{outcome}"><header><b>{_MARKS[outcome]}</b>{count}{payload}</header>'
        f'{plain(text)}<div class="cp-quiet">{escape(why)}</div></div>'
    )
