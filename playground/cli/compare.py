"""`playground compare`: what each policy costs and remembers, and which to ship."""

from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Exit, Option

from playground.cli import options
from playground.cli.choices import access_for, note_models, note_unused_address, open_workspace
from playground.cli.compare_output import (
    models_of,
    plan_as_json,
    print_losses,
    print_plan,
    print_table,
    progress_line,
)
from playground.cli.files import read_bytes, read_with_skips
from playground.cli.output import FINDINGS, note, print_json, warn
from playground.core.billing import dollars
from playground.core.errors import InputError
from playground.text.wording import counted

if TYPE_CHECKING:
    from playground.analysis.replay import Replayer
    from playground.features.compare.comparison import Comparison
    from playground.features.compare.goal import Goal
    from playground.features.compare.live import ProbeJob
    from playground.features.compare.outcome import Outcome
    from playground.features.compare.probes import Probe
    from playground.memory import Policy
    from playground.store import Workspace

_FRONTIER_SHOWN = 8
_USUAL_VOLUME = 1000
"""Conversations a day in the JSON's `cost_per_month_usd`, without --per-day."""


def compare(
    file: options.FileArgument,
    policy: Annotated[
        list[str] | None,
        Option("--policy", metavar="POLICY", help="A policy to replay. Repeatable. Default: a sweep."),
    ] = None,
    probes: Annotated[
        Path | None,
        Option("--probes", metavar="FILE", help="Questions and their evidence, to judge policies by."),
    ] = None,
    conversation: options.ConversationOption = None,
    model: options.ModelOption = None,
    window: options.WindowOption = None,
    reply_limit: options.ReplyLimitOption = None,
    cache_control: options.AssumedCacheOption = None,
    min_recall: Annotated[
        float | None,
        Option("--min-recall", metavar="0..1", min=0, max=1, help="Status 1 below this recall."),
    ] = None,
    min_intact: Annotated[
        float | None,
        Option(
            "--min-intact", metavar="0..1", min=0, max=1, help="Status 1 below this share of calls intact."
        ),
    ] = None,
    max_cost: Annotated[
        float | None, Option("--max-cost", metavar="USD", min=0, help="Status 1 above this cost in all.")
    ] = None,
    count_summaries: Annotated[
        bool, Option("--count-summaries", help="A fact that is present in a summary counts as kept.")
    ] = False,
    per_day: Annotated[
        int | None,
        Option("--per-day", metavar="N", min=0, max=10**9, help="Conversations a day, to price a month."),
    ] = None,
    live: options.LiveOption = False,
    base_url: options.BaseUrlOption = None,
    as_json: options.JsonOption = False,
) -> None:
    """Replay a transcript under memory policies and other changes, and rank what each would save."""
    from playground.analysis.assumptions import Assumptions
    from playground.analysis.replay import FULL, Replayer
    from playground.features.compare.advice import cautions, warnings, worth_showing
    from playground.features.compare.comparison import Comparison
    from playground.features.compare.goal import Goal
    from playground.features.compare.suggesting import suggest_probes
    from playground.features.compare.sweep import Sweep, sweep
    from playground.memory import parse_policy
    from playground.savings.plan import plan_for
    from playground.text.wording import evenly

    if max_cost != max_cost:
        raise InputError("--max-cost takes a number of dollars.")
    if min_recall is not None and probes is None and not policy:
        raise InputError("Suggested probes decide no advice. With --min-recall, pass --probes or --policy.")
    asked = [parse_policy(each) for each in policy or ()]
    goal = Goal(Goal().share if min_recall is None else min_recall, count_summaries, min_intact)
    transcripts, skipped = read_with_skips(file, conversation)
    note_models(transcripts, model)
    note_unused_address(base_url, live)
    workspace = open_workspace(live) if live else None
    flags: dict[str, Any] = {"window": window, "reply_limit": reply_limit}
    settings = workspace.settings() if workspace else None
    replayers = [
        Replayer(each, Assumptions(cache=cache_control, settings=settings), model or "")
        for each in transcripts
    ]
    for replayer in replayers:
        replayer.setup = replace(replayer.setup, **{name: value for name, value in flags.items() if value})
    questions, strays = _probes(replayers, probes, whole_file=conversation is None)
    comparison, plan, safest = Comparison(replayers, questions), None, None

    with progress_line() as progress:
        if asked:
            found = Sweep(tuple(comparison.outcome(each, progress) for each in asked))
        else:
            found = sweep(comparison, goal, progress)
            plan, safest = (
                plan_for(comparison, found.outcomes, goal, progress),
                goal.lossless.best(found.outcomes),
            )
        best = plan and plan.best
        measured = [each for each in found.outcomes if goal.score(each) is not None]
        frontier = evenly(goal.frontier(measured), _FRONTIER_SHOWN)
        worth = {each.label for each in (best, *worth_showing(found.outcomes, goal), *frontier) if each}
        if probes is None and (as_json or live or (asked and min_recall is not None)):
            # The advice is settled, so the drafts decide none of it.
            comparison.set_probes([suggest_probes(each, len(replayers)) for each in replayers])
            again = (
                comparison.outcome(e.policy) if e.policy else comparison.baseline() for e in found.outcomes
            )
            found = replace(found, outcomes=tuple(again))
    outcomes = found.outcomes if asked else sorted(found.outcomes, key=lambda each: each.expense)
    judged = [each for each in found.outcomes if asked or (best and each.label == best.label)]

    run = None
    if workspace and judged:
        run = _run_live(comparison, [each.policy or FULL for each in judged], workspace, base_url or "")
        real = {each.label: each for each in run.outcomes}
        outcomes, judged = ([real.get(each.label, each) for each in some] for some in (outcomes, judged))
    missed = [why for each in judged for why in _missed(each, goal, min_recall, max_cost)]
    has_threshold = any(each is not None for each in (min_recall, min_intact, max_cost))
    if not judged and has_threshold:
        missed.append("No policy qualifies.")
    if (skipped and has_threshold) or (strays and min_recall is not None):
        missed.append("Part of the input was skipped, so the threshold cannot be shown to be met.")

    shown = [each for each in outcomes if asked or each.label in worth]
    simulated = [each for each in shown if not (run and each in run.outcomes)]
    for warning in warnings(replayers, judged):
        warn(warning)
    for caution in cautions(found, simulated, probes is None and bool(comparison.askings)):
        note(caution)
    if as_json:
        print_json(
            {
                "policies": [_row(each, per_day, run) for each in outcomes],
                "recommended": best.label if best else None,
                "lossless": safest.label if safest else None,
                "recommendation": plan and plan.in_words(per_day),
                "plan": plan and plan_as_json(plan),
                "model": models_of(comparison),
                "conversations": len(replayers),
                "probes": len(comparison.askings),
                "probes_suggested": probes is None,
                "missed": missed,
                "skipped": skipped,
                **({"spent_usd": run.spent} if run else {}),
            }
        )
    else:
        if plan:
            print_plan(plan, per_day)
        print_table(comparison, shown, len(outcomes), run)
        for each in judged:
            print_losses(each)
    for why in missed:
        warn(why, "Missed")
    if missed:
        raise Exit(FINDINGS)


def _probes(
    replayers: "Sequence[Replayer]", path: Path | None, whole_file: bool
) -> "tuple[list[tuple[Probe, ...]], bool]":
    """Each conversation's probes, and whether any had to be left out."""
    from playground.features.compare.probes import read_probes

    if path is None:
        return [()] * len(replayers), False
    lengths = {each.number: len(each.conversation) for each in replayers}
    strays: list[int] = []
    read = read_probes(read_bytes(path), lengths, strays.append)
    if strays and whole_file:
        warn(
            f"Recall leaves out {counted(len(strays), 'probe')} about a conversation that is missing or was "
            f"skipped, such as number {strays[0]}."
        )
    if not any(read.values()):
        warn(f"{path} has no probe for the conversations replayed, so recall is unknown.")
    return list(read.values()), bool(strays) and whole_file


def _run_live(
    comparison: "Comparison", policies: "list[Policy]", workspace: "Workspace", base_url: str
) -> "ProbeJob":
    from playground.features.compare.live import ProbeJob, estimate

    policies = list(dict.fromkeys(policies))
    expected = estimate(comparison, policies)
    warn(
        f"about {counted(expected.calls, 'real call')}, {expected.input:,} tokens in, "
        f"cost {dollars(expected.cost)}.",
        "Estimate",
    )
    run = ProbeJob(comparison, policies, workspace, access_for(True, base_url))
    run.start().wait()
    if run.error:
        raise InputError(
            f"{run.error} Before that, {counted(len(run.calls), 'call')} cost {run.spent_in_words}."
        )
    return run


def _row(outcome: "Outcome", per_day: int | None, run: "ProbeJob | None") -> dict[str, object]:
    from playground.features.compare.report import summary_row, worst_rows

    row = summary_row(outcome, _USUAL_VOLUME if per_day is None else per_day) | {"worst": worst_rows(outcome)}
    if run and outcome.policy and outcome.policy in run.policies:
        row["answers"] = {name.replace(" ", "_"): count for name, count in run.tally(outcome.policy).items()}
    return row


def _missed(outcome: "Outcome", goal: "Goal", min_recall: float | None, max_cost: float | None) -> list[str]:
    """A figure that is unknown cannot be shown to meet its threshold, so it misses."""
    missed, name = [], outcome.label
    if min_recall is not None:
        if (kept := goal.kept(outcome.recall)) is None:
            missed.append(f"The recall of {name} is unknown, as there are no probes.")
        elif kept < min_recall:
            missed.append(f"{name} keeps {kept:.4g} of the facts, under --min-recall {min_recall:g}.")
    if goal.intact is not None:
        if (intact := outcome.calls_intact) is None:
            missed.append(f"No call has Needs, so the calls intact under {name} are unknown.")
        elif intact < goal.intact:
            missed.append(
                f"{name} keeps {intact:.4g} of the calls intact, under --min-intact {goal.intact:g}."
            )
    if outcome.first_overflow is not None and not missed and (min_recall, goal.intact) != (None, None):
        missed.append(f"{name} overflows the window at turn {outcome.first_overflow:,}.")
    if max_cost is not None:
        if outcome.cost is None:
            missed.append(f"The cost of {name} is unknown, as the model has no price.")
        elif outcome.cost > Decimal(str(max_cost)):
            missed.append(f"{name} costs {dollars(outcome.cost)}, over --max-cost {max_cost:g}.")
    return missed
