"""What would make an experiment's results say less than they seem to."""

from playground.core.errors import InputError
from playground.features.experiments.experiment import Experiment, Variant
from playground.features.experiments.factors import FACTORS
from playground.features.experiments.trial import example
from playground.features.experiments.variables import braced, value_of
from playground.tools import offered
from playground.wire import encode


def cautions(experiment: Experiment) -> list[str]:
    found, variants = _of_variables(experiment), experiment.variants
    differing = [FACTORS[factor].lower() for factor in experiment.differences()]
    if len(differing) > 1:
        found.append(
            f"More than one thing differs ({', '.join(differing)}), so a result cannot say which mattered."
        )
    alike: dict[object, list[str]] = {}
    for variant in variants:
        alike.setdefault(_sent(experiment, variant), []).append(variant.name)
    for *others, last in alike.values():
        if others:
            found.append(
                f"{', '.join(others)} and {last} send the same request, "
                "so any difference between them is chance."
            )
    if experiment.repeats > 1 and all(experiment.value("temperature", each) == 0 for each in variants):
        found.append("At temperature 0 repeats are nearly alike. More inputs would tell you more.")
    return found


def _of_variables(experiment: Experiment) -> list[str]:
    names, inputs = experiment.variables(), experiment.inputs
    if names and inputs and not any(case.vars for case in inputs):
        return [
            f"No input has variables, so {braced(names)} is sent as it is written. "
            "To fill it, give the inputs `vars`, or use a CSV with a column of that name."
        ]
    for number, case in enumerate(inputs, 1):
        if empty := [name for name in names if value_of(name, case.vars) == ""]:
            return [f"Input {number} leaves {braced(empty)} empty."]
    return []


def _sent(experiment: Experiment, variant: Variant) -> object:
    """By the bytes, since a protocol may undo a difference: some gather all system text in one place."""
    try:
        setup = experiment.setup_of(variant)
    except InputError:  # It is still being edited, and `check` says what is wrong.
        return variant.name
    request = setup.request(example(experiment, variant, "?"), offered(setup, bool(experiment.documents)))
    return setup.model, setup.policy, encode(request).body
