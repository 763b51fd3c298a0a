"""`playground trace`: what another app's recorded calls cost, where the money went, and what to fix."""

import json
import shlex
from collections.abc import Sequence
from dataclasses import asdict
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from playground.cli.compare_output import print_columns, progress_line
from playground.cli.files import source, warn_of
from playground.cli.options import AssumedCacheOption, ConversationOption, JsonOption
from playground.cli.output import note, print_json, say
from playground.core.billing import dollars
from playground.core.errors import InputError
from playground.core.model import Model
from playground.text.secrets import mask_secrets
from playground.text.wording import opening

if TYPE_CHECKING:
    from playground.analysis.finding import Finding
    from playground.features.traces.analysis import Analysis
    from playground.features.traces.totals import ConversationTotals, Totals

_ITEMS_SHOWN = 10
_DATES = ["%Y-%m-%d", "%Y-%m-%d %H:%M", "%Y-%m-%dT%H:%M:%S", "%Y%m%d", "%Y/%m/%d"]


def trace(
    files: Annotated[
        list[Path], Argument(metavar="FILE...", help="Logs of calls, folders of them, or - for stdin.")
    ],
    conversation: ConversationOption = None,
    model: Annotated[
        str | None,
        Option("--model", metavar="PROVIDER:NAME", help="Prices the calls whose own model has no price."),
    ] = None,
    call: Annotated[
        int | None, Option("--call", metavar="N", min=1, help="Print this call's request, from 1.")
    ] = None,
    search: Annotated[
        str | None, Option("--search", metavar="TEXT", help="Say when the model stopped seeing this.")
    ] = None,
    since: Annotated[
        datetime | None,
        Option(
            "--since",
            metavar="DATE",
            formats=_DATES,
            help="Read only the logs that end on or after this day, such as 2026-12-01.",
        ),
    ] = None,
    only_totals: Annotated[
        bool, Option("--totals", help="List each conversation's totals, from its usage alone.")
    ] = False,
    against: Annotated[
        Path | None, Option("--against", metavar="FILE", help="An earlier run, to set beside this one.")
    ] = None,
    cache_control: AssumedCacheOption = None,
    as_json: JsonOption = False,
) -> None:
    """Show what an app's recorded calls cost, where the money went, and what to fix."""
    from playground.analysis.assumptions import Assumptions
    from playground.features.traces.analysis import PIECED_TOGETHER, analyse, body_of
    from playground.features.traces.findings import findings_in
    from playground.features.traces.search import search as search_calls
    from playground.features.traces.totals import MOST_BROKEN_DOWN, files_since, totals_of
    from playground.transcripts import read_files

    if call is not None and search is not None:
        raise InputError("Give --call or --search, not both.")
    if against and (call is not None or search is not None or only_totals):
        raise InputError("--against takes no --call, --search or --totals.")
    sources, assumptions = list(map(source, files)), Assumptions(model or "", cache=cache_control)
    listed = files_since(sources, since.timestamp() if since else 0)
    is_large = not against and len(listed) > 1 and sum(each.size for each in listed) > MOST_BROKEN_DOWN
    is_narrowed = any(each is not None for each in (conversation, call, search))
    if only_totals and is_narrowed:
        raise InputError("--totals reads no messages, so it takes no --conversation, --call or --search.")
    if only_totals or (is_large and not is_narrowed):
        with progress_line() as progress:
            totals = totals_of(listed, assumptions, progress)
        return _print_totals(totals, as_json)
    if since:
        sources = list(listed)
    with progress_line() as progress:
        read = read_files(sources, progress=progress)
        warn_of(read.skipped, read.cautions)
        analysis = analyse(read, assumptions, progress)
        analysis = analysis if conversation is None else analysis.only(conversation)
        if against:
            earlier = read_files([source(against)], progress=progress)
            warn_of(earlier.skipped, earlier.cautions)
            return _print_against(analyse(earlier, assumptions, progress), analysis, as_json)
        findings = findings_in(analysis, progress) if call is None and search is None else []
    if call is not None:
        if (chosen := analysis.call(call)).request.body is None:
            note(PIECED_TOGETHER)
        print_json(json.loads(body_of(chosen)))
    elif search is not None:
        found = search_calls(analysis.calls, search)
        print_json(asdict(found)) if as_json else say(found.answer)
    else:
        for caution in analysis.notices:
            note(caution)
        if analysis.ledger.unpriced and not model:
            note("Price them with --model PROVIDER:NAME.")
        elif model and all(each.call.model != Model.parse(model) for each in analysis.calls):
            note("--model changes nothing here. To price the run on another model, use `playground compare`.")
        print_json(_as_json(analysis, findings)) if as_json else _print_report(analysis, findings)
    return None


def _print_against(before: "Analysis", after: "Analysis", as_json: bool) -> None:
    from playground.features.traces.against import TwoRuns

    runs = TwoRuns(before, after)
    for caution in dict.fromkeys((*before.notices, *after.notices)):
        note(caution)
    if as_json:
        return print_json({"before": _totals(before), "after": _totals(after), "by_source": runs.rows()})
    say(f"{runs.headline}\n")
    return print_columns(runs.table())


def _print_totals(totals: "Totals", as_json: bool) -> None:
    from playground.features.traces.totals import ABOUT_ROWS

    def figures(each: "Totals | ConversationTotals") -> dict[str, object]:
        usage = each.usage
        tokens = {
            "input": usage.input,
            "cached": usage.cached,
            "cache_write": usage.cache_write,
            "output": usage.output,
        }
        return {
            "calls": each.calls,
            **{f"{name}_tokens": n for name, n in tokens.items()},
            "cost_usd": each.cost,
        }

    rows = totals.conversations
    paths = [str(row.file.content) if isinstance(row.file.content, Path) else "-" for row in rows]
    warn_of([], [each.text for each in totals.notices])
    if as_json:
        listed = [
            {"file": path, "conversation": row.number, "title": mask_secrets(row.title), **figures(row)}
            for path, row in zip(paths, rows, strict=True)
        ]
        notices = [each.text for each in totals.notices]
        return print_json(
            {"conversations": len(rows), **figures(totals), "by_conversation": listed, "notices": notices}
        )
    say(f"{'Last call':<10}{'Calls':>7}{'Tokens in':>15}{'Out':>11}{'Cost':>11}  Conversation")
    shared = {path for path, row in zip(paths, rows, strict=True) if row.number > 1}
    for path, row in zip(paths, rows, strict=True):
        counts = f"{row.calls:>7,}{row.usage.input:>15,}{row.usage.output:>11,}{dollars(row.cost):>11}"
        say(f"{row.day:<10}{counts}  {opening(mask_secrets(row.title), 50)}")
        say(f"  {shlex.quote(path)}" + (f" --conversation {row.number}" if path in shared else ""))
    say(f"\n{totals.headline}")
    return note(f"To break one down, give `playground trace` the line beneath it. {ABOUT_ROWS}")


def _totals(analysis: "Analysis") -> dict[str, object]:
    usage = analysis.ledger.usage
    return {
        "conversations": len(analysis.conversations),
        "calls": len(analysis.calls),
        "failed_calls": len(analysis.ledger.failed),
        "models": sorted({call.request.model_name for call in analysis.calls} - {""}),
        "input_tokens": usage.input,
        "cached_tokens": usage.cached,
        "cache_write_tokens": usage.cache_write,
        "output_tokens": usage.output,
        "cost_usd": analysis.ledger.known_cost,
        "unpriced_calls": len(analysis.ledger.unpriced),
        "standing": analysis.ledger.standing,
    }


def _as_json(analysis: "Analysis", findings: "Sequence[Finding]") -> dict[str, object]:
    return _totals(analysis) | {
        "by_source": {
            name: {"tokens": part.tokens, "cost_usd": part.cost} for name, part in analysis.by_source.items()
        },
        "items": [
            {
                "label": item.label,
                "source": item.source,
                "tool": item.tool or None,
                "tokens": item.tokens,
                "cost_usd": item.cost,
                "times_sent": item.sent,
                "first_call": item.first_call,
            }
            for item in analysis.items
        ],
        "findings": [
            {
                "rule": finding.rule,
                "message": finding.message,
                "saving_usd": finding.saving,
                "cost": finding.cost,
                "advice": finding.why,
                "quotes": [asdict(quote) for quote in finding.quotes],
                "calls": sorted(finding.calls),
            }
            for finding in findings
        ],
        "by_call": [
            {
                "call": call.number,
                "conversation": call.conversation,
                "model": call.request.model_name or None,
                "input_tokens": call.usage.input,
                "cached_tokens": call.usage.cached,
                "output_tokens": call.usage.output,
                "not_in_log_tokens": call.missing,
                "cost_usd": call.call.cost,
                "standing": call.call.standing,
                "error": call.call.error or None,
            }
            for call in analysis.calls
        ],
        "notices": analysis.notices,
        "skipped": analysis.imported.skipped,
    }


def _print_report(analysis: "Analysis", findings: "Sequence[Finding]") -> None:
    from playground.features.traces.findings import nothing_found
    from playground.features.traces.report import headline, share, token_line

    say(f"{headline(analysis)}\n{token_line(analysis)}\n")
    for finding in findings:
        say(f"[{finding.rule}] {finding.message}")
        for quote in finding.quotes:
            say(f"  {quote.place}: {quote.text}")
        say(f"  {finding.cost} {finding.why}\n" if finding.cost else f"  {finding.why}\n")
    if not findings:
        say(f"{nothing_found(analysis)}\n")
    say(f"{'Share':>5}{'Cost':>15}{'Tokens':>13}  Source")
    for name, part in analysis.by_source.items():
        say(f"{share(part, analysis):>5.0%}{dollars(part.cost):>15}{part.tokens:>13,}  {name}")
    say(f"\n{'Sent':>5}{'Cost':>15}{'Tokens':>13}  Costliest items")
    for item in analysis.items[:_ITEMS_SHOWN]:
        say(f"{item.sent:>5,}{dollars(item.cost):>15}{item.tokens:>13,}  {item.label}")
    note("For a ranked plan of what to change, run `playground compare` on this log.")
