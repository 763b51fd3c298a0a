"""Which policy to ship: a transcript replayed under each, with its cost held against what it remembers.

Start at `replay.py`. `meter.py` prices a replay, `survival.py` asks what it kept, and `sweep.py`
looks for the cheapest policy that keeps enough.
"""

from playground.features.compare.advice import (
    MOCK_SUMMARIES,
    SUGGESTED,
    best_case,
    cautions,
    monthly,
    percent,
    recommend,
    runner_up,
)
from playground.features.compare.break_even import Curves, by_cached_price, by_length, by_pause
from playground.features.compare.comparison import Comparison, Outcome, Recall
from playground.features.compare.examples import EXAMPLES, example
from playground.features.compare.live import VERDICTS, Estimate, LiveRun, estimate
from playground.features.compare.meter import Charge, Meter, charges_for
from playground.features.compare.probes import Probe, probes_in, read_probes, write_probes
from playground.features.compare.progress import Progress
from playground.features.compare.replay import Player, Replay, Sent, replay
from playground.features.compare.scenario import PAUSE, Cue, Scenario, reply_positions, reply_tokens
from playground.features.compare.suggesting import evenly, suggest_probes
from playground.features.compare.survival import STATES, Column, State, survival
from playground.features.compare.sweep import FULL, Goal, Sweep, sweep
from playground.features.compare.tables import summary_row, turn_rows
from playground.features.compare.writers import MockWriter

__all__ = [
    "EXAMPLES",
    "FULL",
    "MOCK_SUMMARIES",
    "PAUSE",
    "STATES",
    "SUGGESTED",
    "VERDICTS",
    "Charge",
    "Column",
    "Comparison",
    "Cue",
    "Curves",
    "Estimate",
    "Goal",
    "LiveRun",
    "Meter",
    "MockWriter",
    "Outcome",
    "Player",
    "Probe",
    "Progress",
    "Recall",
    "Replay",
    "Scenario",
    "Sent",
    "State",
    "Sweep",
    "best_case",
    "by_cached_price",
    "by_length",
    "by_pause",
    "cautions",
    "charges_for",
    "estimate",
    "evenly",
    "example",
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
    "turn_rows",
    "write_probes",
]
