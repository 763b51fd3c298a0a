"""`playground experiment`: runs an experiment file, and fails if an expectation does."""

import shutil
import textwrap
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from playground.cli.choices import access_for, note_unused_address, open_workspace
from playground.cli.files import read_bytes
from playground.cli.options import BaseUrlOption, JsonOption, LiveOption
from playground.cli.output import FINDINGS, STOPPED, note, print_json, say, warn
from playground.core.billing import dollars
from playground.core.errors import InputError, PlaygroundError

if TYPE_CHECKING:
    from playground.features.experiments.report import Row, Summary
    from playground.features.experiments.run import Run

_FAILURES_SHOWN = 10


def experiment(
    file: Annotated[Path, Argument(metavar="FILE", help="An experiment in YAML or JSON, or - for stdin.")],
    model: Annotated[
        str | None,
        Option("--model", metavar="PROVIDER:NAME", help="The model for variants that name none."),
    ] = None,
    live: LiveOption = False,
    base_url: BaseUrlOption = None,
    concurrency: Annotated[
        int, Option("--concurrency", metavar="N", min=1, max=16, help="Live calls at a time.")
    ] = 4,
    resume: Annotated[bool, Option("--resume", help="Finish the last live run of this experiment.")] = False,
    only_estimate: Annotated[
        bool, Option("--estimate", help="Print what a live run would cost, and send nothing.")
    ] = False,
    csv: Annotated[
        Path | None, Option("--csv", metavar="PATH", help="Write every reply to this file.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Run an experiment's variants on its inputs. Status 1 if an expectation fails."""
    from playground.features.experiments.checking import cautions
    from playground.features.experiments.estimate import estimate_rest
    from playground.features.experiments.file import read_experiment
    from playground.features.experiments.report import report as experiment_report
    from playground.features.experiments.report import results_csv
    from playground.features.experiments.run import latest_run, new_run
    from playground.features.experiments.runner import start

    def read(path: Path) -> bytes:
        content = read_bytes(path)
        if csv and csv.exists() and path.exists() and csv.samefile(path):
            raise InputError(
                f"--csv would write the replies over {path}, which is an input. Name another file."
            )
        return content

    plan, remark = read_experiment(read(file), lambda name: read(file.parent / name))
    note_unused_address(base_url, live or only_estimate)
    if model is not None:
        plan = plan.with_model(model)
        if all(variant.model for variant in plan.variants) and not base_url:
            warn("Every variant names its own model, so --model changes nothing.")
    for caution in filter(None, (remark, *cautions(plan))):
        warn(caution)

    workspace, access = open_workspace(live or only_estimate), access_for(live, base_url)
    run = latest_run(workspace, plan, live=True) if resume else new_run(workspace, plan, live)
    if run is None:
        raise InputError(
            "There is no run to resume. It takes --live, and the same file and --model as before."
        )
    if live or only_estimate:
        expected = estimate_rest(run, access)
        for problem in expected.problems:
            warn(problem)
        summary = f"{len(run.remaining()):,} trials. {expected}"
        if only_estimate:
            costs = {"least_cost_usd": expected.least, "most_cost_usd": expected.most}
            figures = {"trials": len(run.remaining()), "input_tokens": expected.input_tokens, **costs}
            return print_json(figures) if as_json else say(summary)
        note(summary)

    if csv:
        _write(csv, None)  # Before anything is paid for.
    runner = start(run, access, concurrency)
    interrupted = False
    try:
        while not runner.done.wait(10):
            warn(f"{runner.finished:,} of {runner.total:,} trials", "Progress")
    except KeyboardInterrupt:
        interrupted = True
        runner.cancel.set()
        runner.done.wait()

    report = experiment_report(run)
    (_print_json if as_json else _print_table)(run, report)
    if csv:
        _write(csv, results_csv(run))
    if left := run.remaining():
        why = run.heading.halted or next((each.error for each in run.results.values() if each.error), "")
        again = " The finished ones are kept: add --resume to make only the rest." if live else ""
        problem = f"{len(left):,} of {runner.total:,} trials gave no reply to judge. {why}{again}"
        if not interrupted:
            raise PlaygroundError(problem)
        warn(problem)
        raise typer.Exit(STOPPED)
    if any(row.failed for row in report.rows):
        raise typer.Exit(FINDINGS)
    return None


def _write(path: Path, content: bytes | None) -> None:
    """With None, only finds out whether it can be written. A failed write leaves the file as it was."""
    try:
        with path.open("ab") as file:
            if content is None or not path.is_file():
                file.write(content or b"")
                return
        target = path.resolve()
        with TemporaryDirectory(dir=target.parent) as folder:
            (whole := Path(folder, target.name)).write_bytes(content)
            shutil.copymode(target, whole)
            whole.replace(target)
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror}.") from None


def _print_json(run: "Run", report: "Summary") -> None:
    from playground.features.experiments.report import MOCK_CAUTION, trial_records

    variants = [
        {
            "name": row.name,
            "model": row.model,
            "pass_rate": row.rate,
            "interval": row.interval,
            "passed": row.passed,
            "failed": row.failed,
            "errors": row.errors,
            "not_run": row.not_run,
            "broke": [at + 1 for at in row.broke],
            "fixed": [at + 1 for at in row.fixed],
            "input_tokens": row.usage.input,
            "cached_tokens": row.usage.cached,
            "output_tokens": row.usage.output,
            "estimated": row.estimated,
            "cost_usd": row.cost,
            "first_token_seconds": row.first_token_seconds,
            "seconds": row.seconds,
        }
        for row in report.rows
    ]
    if not run.heading.live:
        note(MOCK_CAUTION)
    print_json(
        {
            "name": run.experiment.name,
            "live": run.heading.live,
            "differences": run.experiment.differences(),
            "variants": variants,
            "winner": report.winner,
            "verdict": report.verdict,
            "cost_usd": run.spent(),
            "trials": trial_records(run),
        }
    )


def _print_table(run: "Run", report: "Summary") -> None:
    from playground.features.experiments.report import MOCK_CAUTION

    header = (
        "Variant",
        "Pass rate",
        "95% interval",
        "Passed",
        "Errors",
        "Tokens in",
        "Cached",
        "Out",
        "Cost",
        "First token",
        "Time",
    )
    table = [header, *map(_cells, report.rows)]
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    say("\n".join((*report.facts, report.certainty, "")))
    for name, *cells in table:
        say("  ".join([name.ljust(widths[0]), *map(str.rjust, cells, widths[1:])]))
    if not run.heading.live:
        say(MOCK_CAUTION)
    plan = run.experiment
    if plan.has_rubrics:
        say(run.judging())
    missed = {trial[:2]: result.misses[:3] for trial, result in sorted(run.results.items()) if result.misses}
    for (variant, at), misses in list(missed.items())[:_FAILURES_SHOWN]:
        text = textwrap.shorten(str(plan.inputs[at])[:200], 60, placeholder="…")
        warn(f"{plan.variants[variant].name}, input {at + 1} ({text}): {' '.join(misses)}", "Failed")
    if len(missed) > _FAILURES_SHOWN:
        warn(f"{len(missed) - _FAILURES_SHOWN:,} more. --csv and --json have every reply.", "Failed")


def _cells(row: "Row") -> tuple[str, ...]:
    about = "~" if row.estimated else ""
    return (
        " ".join(row.name.split()),
        "-" if row.rate is None else f"{row.rate:.0%}",
        "{:.0%} to {:.0%}".format(*row.interval) if row.interval else "-",
        f"{row.passed}/{row.passed + row.failed}",
        str(row.errors),
        f"{about}{row.usage.input:,}",
        f"{row.usage.cached:,}",
        f"{about}{row.usage.output:,}",
        (about if row.cost is not None else "") + dollars(row.cost),
        *(
            "-" if seconds is None else f"{seconds:.2f} s"
            for seconds in (row.first_token_seconds, row.seconds)
        ),
    )
