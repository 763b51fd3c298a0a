"""Which policy to ship: a transcript replayed under each, with its cost held against what it keeps.

Start at `replay.py`. `meter.py` prices a replay, `needs.py` checks each call with hindsight,
`survival.py` asks the probes, and `sweep.py` looks for the cheapest policy that keeps enough.
"""

from playground.features.compare.advice import (
    advice,
    best_case,
    losses_in,
    monthly,
    percent,
    recommend,
    runner_up,
    worth_showing,
)
from playground.features.compare.break_even import Curves, by_cached_price, by_length, by_pause
from playground.features.compare.cautions import (
    MOCK_SUMMARIES,
    SENT_NOT_SOLVED,
    SUGGESTED,
    cautions,
    warnings,
)
from playground.features.compare.comparison import FULL, Comparison
from playground.features.compare.examples import EXAMPLES, example
from playground.features.compare.finding import text_of
from playground.features.compare.goal import Goal
from playground.features.compare.live import VERDICTS, Estimate, LiveRun, estimate
from playground.features.compare.meter import Charge, Meter, charges_for
from playground.features.compare.needs import Need
from playground.features.compare.outcome import Lack, Outcome, Recall
from playground.features.compare.probes import Probe, SavedProbes, probes_in, read_probes, write_probes
from playground.features.compare.replay import Player, Replay, Sent, replay
from playground.features.compare.scenario import PAUSE, Cue, Scenario, reply_positions, reply_tokens
from playground.features.compare.suggesting import evenly, suggest_probes
from playground.features.compare.survival import STATES, Asking, Column, State, survival
from playground.features.compare.sweep import Sweep, sweep
from playground.features.compare.tables import call_rows, summary_row, worst_rows
from playground.features.compare.writers import MockWriter
from playground.features.progress import Progress

__all__ = [
    "EXAMPLES",
    "FULL",
    "MOCK_SUMMARIES",
    "PAUSE",
    "SENT_NOT_SOLVED",
    "STATES",
    "SUGGESTED",
    "VERDICTS",
    "Asking",
    "Charge",
    "Column",
    "Comparison",
    "Cue",
    "Curves",
    "Estimate",
    "Goal",
    "Lack",
    "LiveRun",
    "Meter",
    "MockWriter",
    "Need",
    "Outcome",
    "Player",
    "Probe",
    "Progress",
    "Recall",
    "Replay",
    "SavedProbes",
    "Scenario",
    "Sent",
    "State",
    "Sweep",
    "advice",
    "best_case",
    "by_cached_price",
    "by_length",
    "by_pause",
    "call_rows",
    "cautions",
    "charges_for",
    "estimate",
    "evenly",
    "example",
    "losses_in",
    "monthly",
    "percent",
    "probes_in",
    "read_probes",
    "recommend",
    "replay",
    "reply_positions",
    "reply_tokens",
    "runner_up",
    "suggest_probes",
    "summary_row",
    "survival",
    "sweep",
    "text_of",
    "warnings",
    "worst_rows",
    "worth_showing",
    "write_probes",
]
