"""What would make an experiment's results say less than they seem to."""

from playground.core.setup import Setup
from playground.features.experiments.experiment import FACTORS, Experiment, Variant
from playground.features.experiments.trial import conversation_for
from playground.wire import encode


def cautions(experiment: Experiment) -> list[str]:
    found, variants = [], experiment.variants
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
                f"{', '.join(others)} and {last} send the same request, so only chance can part them."
            )
    if experiment.repeats > 1 and all(experiment.value("temperature", each) == 0 for each in variants):
        found.append("At temperature 0 repeats are nearly alike. More inputs would tell you more.")
    return found


def _sent(experiment: Experiment, variant: Variant) -> object:
    """By the bytes, since a protocol may undo a difference: some gather all system text in one place."""
    model, policy, temperature = (
        experiment.value(each, variant) for each in ("model", "policy", "temperature")
    )
    messages = tuple(conversation_for(experiment, variant, "?"))
    return model, policy, encode(Setup(model, temperature=temperature).request(messages)).body
