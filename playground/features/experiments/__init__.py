"""Experiments: variants of one conversation, tried on test inputs, to learn whether a change helped."""

from playground.features.experiments.cautions import cautions
from playground.features.experiments.checking import check
from playground.features.experiments.estimate import Estimate, estimate
from playground.features.experiments.evidence import inputs_needed
from playground.features.experiments.expectations import KINDS, Expectation
from playground.features.experiments.experiment import (
    MAX_EXPECTATIONS,
    MAX_FILLER,
    MAX_INPUTS,
    MAX_NAME_CHARACTERS,
    MAX_REPEATS,
    MAX_TRIALS,
    MAX_VARIANTS,
    Experiment,
    Input,
    Trial,
    Variant,
    from_chat,
)
from playground.features.experiments.factors import AFTER_INPUT, FACTORS, INSTRUCTION_ROLES, PARAMETER_FACTORS
from playground.features.experiments.file import read_experiment
from playground.features.experiments.images import check_images, read_image
from playground.features.experiments.inputs import (
    expectations_from,
    merged,
    read_inputs,
    typed_inputs,
    with_rows,
)
from playground.features.experiments.ready_made import READY_MADE, STARTER, ready_made
from playground.features.experiments.report import (
    MOCK_CAUTION,
    Row,
    Summary,
    outcome_of,
    report,
    results_csv,
    trial_records,
)
from playground.features.experiments.result import Result
from playground.features.experiments.run import Heading, Run, headings, latest_run, new_run, open_run
from playground.features.experiments.runner import CONCURRENCY, ExperimentJob, running, start
from playground.features.experiments.saving import write_experiment
from playground.features.experiments.trial import conversation_for
from playground.features.experiments.variables import braced, names_in

__all__ = [
    "AFTER_INPUT",
    "CONCURRENCY",
    "FACTORS",
    "INSTRUCTION_ROLES",
    "KINDS",
    "MAX_EXPECTATIONS",
    "MAX_FILLER",
    "MAX_INPUTS",
    "MAX_NAME_CHARACTERS",
    "MAX_REPEATS",
    "MAX_TRIALS",
    "MAX_VARIANTS",
    "MOCK_CAUTION",
    "PARAMETER_FACTORS",
    "READY_MADE",
    "STARTER",
    "Estimate",
    "Expectation",
    "Experiment",
    "ExperimentJob",
    "Heading",
    "Input",
    "Result",
    "Row",
    "Run",
    "Summary",
    "Trial",
    "Variant",
    "braced",
    "cautions",
    "check",
    "check_images",
    "conversation_for",
    "estimate",
    "expectations_from",
    "from_chat",
    "headings",
    "inputs_needed",
    "latest_run",
    "merged",
    "names_in",
    "new_run",
    "open_run",
    "outcome_of",
    "read_experiment",
    "read_image",
    "read_inputs",
    "ready_made",
    "report",
    "results_csv",
    "running",
    "start",
    "trial_records",
    "typed_inputs",
    "with_rows",
    "write_experiment",
]
