"""`playground report`: the page that Share saves, on standard output."""

from typing import TYPE_CHECKING, Annotated

from typer import Option

from playground.cli import options
from playground.cli.compare_output import progress_line
from playground.cli.files import source, warn_of
from playground.cli.output import note, print_exact, warn

if TYPE_CHECKING:
    from playground.analysis.report.report import Report
    from playground.core.job import Progress
    from playground.transcripts import Source


def report(
    file: options.FileArgument,
    compare: Annotated[
        bool, Option("--compare", help="Report on memory policies, as Compare does, and not on the calls.")
    ] = False,
    conversation: options.ConversationOption = None,
    model: Annotated[
        str | None,
        Option("--model", metavar="PROVIDER:NAME", help="As for `trace`, or with --compare for `compare`."),
    ] = None,
    keep_personal_data: Annotated[
        bool, Option("--keep-personal-data", help="Mask only keys and passwords, and not personal data.")
    ] = False,
) -> None:
    """Write one self-contained HTML page about a log, a transcript or an export."""
    from playground.analysis.report.masking import Masker
    from playground.analysis.report.page import as_html

    with progress_line() as progress:
        made = (_of_policies if compare else _of_calls)(source(file), conversation, model, progress)
    masker = Masker(personal_data=not keep_personal_data)
    print_exact(as_html(made, masker))
    for line in masker.masked():
        warn(line, label="Masked")
    nothing = "" if masker.masked() else "Nothing was masked. "
    note(nothing + masker.limits)


def _of_calls(file: "Source", number: int | None, model: str | None, progress: "Progress") -> "Report":
    from playground.analysis.assumptions import Assumptions
    from playground.features.traces.analysis import analyse
    from playground.features.traces.findings import findings_in
    from playground.features.traces.report import trace_report
    from playground.transcripts import read_files

    trace = read_files([file], progress=progress)
    warn_of(trace.skipped)
    analysis = analyse(trace, Assumptions(model or ""), progress)
    analysis = analysis if number is None else analysis.only(number)
    name = file[0] if isinstance(file, tuple) else file.name
    return trace_report(name or "Calls", analysis, findings_in(analysis, progress))


def _of_policies(file: "Source", number: int | None, model: str | None, progress: "Progress") -> "Report":
    from playground.analysis.replay import Replayer
    from playground.features.compare.advice import SENT_NOT_SOLVED, cautions, warnings, worth_showing
    from playground.features.compare.comparison import Comparison
    from playground.features.compare.goal import Goal
    from playground.features.compare.report import compare_report
    from playground.features.compare.sweep import sweep
    from playground.savings.plan import plan_for
    from playground.transcripts import read_files

    imported = read_files([file])
    warn_of(imported.skipped, imported.cautions)
    transcripts = imported.transcripts if number is None else (imported.pick(number),)
    replayers = [Replayer(each, model=model or "") for each in transcripts]
    goal, comparison = Goal(), Comparison(replayers, [()] * len(replayers))
    found = sweep(comparison, goal, progress)
    plan = plan_for(comparison, found.outcomes, goal, progress)
    shown = list(dict.fromkeys(filter(None, (plan.best, *worth_showing(found.outcomes, goal)))))
    notes = [
        *plan.remarks,
        SENT_NOT_SOLVED,
        *cautions(found, shown, suggested=False),
        *warnings(replayers, shown[:1]),
        *imported.skipped_in(number)[:3],
    ]
    return compare_report(found.outcomes, shown, goal, plan.headline(), plan.rows(), notes)
