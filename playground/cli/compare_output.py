"""What `playground compare` shows on a terminal: its progress, and its table."""

import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

from playground.cli.output import say
from playground.core.billing import dollars
from playground.text.wording import counted

if TYPE_CHECKING:
    from playground.core.job import Progress
    from playground.features.compare.comparison import Comparison
    from playground.features.compare.live import ProbeJob
    from playground.features.compare.outcome import Outcome
    from playground.savings.changes import Change
    from playground.savings.plan import SavingsPlan

_HEADER = (
    "Policy",
    "Input",
    "Cached",
    "Cost",
    "Refetching",
    "Calls intact",
    "Recall",
    "In summary",
    "Stale",
    "Overflows",
)
_LACKS_SHOWN = 5


@contextmanager
def progress_line() -> Iterator["Progress"]:
    """One line on standard error, if that is a terminal and the work takes over a second."""
    due, width = time.monotonic() + 1, 0

    def show(doing: str, done: float) -> None:
        nonlocal due, width
        if time.monotonic() >= due and sys.stderr.isatty():
            line = f"{doing}: {done:.0%}".ljust(width)
            due, width = time.monotonic() + 0.1, len(line)
            sys.stderr.write(f"{line}\r")

    try:
        yield show
    finally:
        if width:
            sys.stderr.write(" " * width + "\r")


def print_columns(rows: "Sequence[Sequence[str]]") -> None:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for name, *cells in rows:
        say("  ".join([name.ljust(widths[0]), *map(str.rjust, cells, widths[1:])]))


def models_of(comparison: "Comparison") -> str:
    """Each conversation of a file may name its own."""
    return ", ".join(dict.fromkeys(str(replayer.facts.model) for replayer in comparison.replayers))


def plan_as_json(plan: "SavingsPlan") -> dict[str, object]:
    def listed(changes: "Sequence[Change]") -> list[dict[str, object]]:
        return [
            {
                "change": each.kind,
                "description": each.description,
                "saving_usd": each.saving,
                "evidence": each.evidence,
                "how": each.how,
                "name": each.name or None,
                "code": each.code or None,
            }
            for each in changes
        ]

    return {
        "baseline_usd": plan.baseline.cost,
        "together_usd": plan.together_cost,
        "changes": listed(plan.changes),
        "unvouched": listed(plan.unvouched),
    }


def print_plan(plan: "SavingsPlan", per_day: int | None) -> None:
    say(" ".join([plan.headline(per_day), *plan.remarks]) + "\n")
    for number, change in enumerate(plan.changes, 1):
        effect = plan.effect_of(change)
        say(
            f"{number}. {change.description} {effect and f'{effect}.'}\n   {change.evidence}\n   {change.how}"
        )
        say(f"   {change.code}\n" if change.code else "")
    for change in plan.unvouched:
        say(f"Priced, but not vouched for: {change.description} {plan.effect_of(change)}. {change.evidence}")
    if plan.unvouched:
        say("")


def print_table(
    comparison: "Comparison", outcomes: "Sequence[Outcome]", tried: int, run: "ProbeJob | None"
) -> None:
    from playground.features.compare.advice import SENT_NOT_SOLVED, percent

    rows = [
        (
            each.label,
            f"{each.usage.input:,}",
            f"{each.cached_share:.0%}",
            dollars(each.cost),
            dollars(each.refetches.cost) if each.lacks else "–",
            *map(percent, (each.calls_intact, each.recall.sent, each.recall.in_summary, each.recall.stale)),
            "no" if each.first_overflow is None else f"turn {each.first_overflow:,}",
        )
        for each in outcomes
    ]
    print_columns([_HEADER, *rows])
    replayers = comparison.replayers
    counts = {
        "conversation": len(replayers),
        "call": sum(len(each.pauses) + len(each.aside) for each in replayers),
        "probe": len(comparison.askings),
    }
    sizes = ", ".join(counted(number, noun) for noun, number in counts.items())
    say(f"\nSimulated on {models_of(comparison)}: {sizes}.")
    say(f"Each row is the policy on its own. The plan adds Refetching to Cost. {SENT_NOT_SOLVED}")
    if tried > len(outcomes):
        best = "These are the best for their cost. " if any(each.can_be_judged for each in outcomes) else ""
        say(f"{best}--json lists all {tried} policies tried.")
    if run:
        for policy in run.policies:
            tally = ", ".join(f"{count} {verdict}" for verdict, count in run.tally(policy).items() if count)
            say(f"Asked under {policy}: {tally or 'no probes'}.")
        say(f"{counted(len(run.calls), 'real call')} cost {run.spent_in_words}.")


def print_losses(outcome: "Outcome") -> None:
    """The conversations that fare worst, or for a single one its first calls that lack something."""
    from playground.features.compare.advice import losses_in

    several = len(outcome.replays) > 1
    if not (worst := outcome.worst()) or not (several or outcome.lacks):
        return
    say(f"\n{'Worst' if several else 'Lacking'} under {outcome.label}:")
    for part in worst:
        if several:
            say(f"  Conversation {part.replays[0].replayer.number}: {losses_in(part)}.")
        for _, number, _, needs in part.lacks[: 1 if several else _LACKS_SHOWN]:
            need, indent = needs[0], " " * (4 if several else 2)
            say(f"{indent}Call {number} used {need.value[:80]!r}, from message {need.source + 1}.")
